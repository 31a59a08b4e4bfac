// Usage: redaction-process.ts INPUT LENGTH. Prints the milliseconds that redacting that much of the input takes.
import { redact } from '../../core/redaction/redact';
import { INPUTS } from './redaction-inputs';

const [input = '', length] = process.argv.slice(2);
const piece = INPUTS[input]!();
const text = ''.padEnd(Number(length), piece);

// Compiling is a fixed cost, which would flatter the ratio if it were counted.
for (let pass = 0; pass < 3; pass++) redact(text.slice(0, 100_000));

const start = performance.now();
redact(text);
console.log(performance.now() - start);
