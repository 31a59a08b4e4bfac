// Prints the editor that would be found on another system: `search.ts PLATFORM ROOT PORT`.
import https from 'node:https';
import { connect } from 'node:net';
import { searchForEditor } from '../../../scripts/editor/find';
import { runScript } from '../../../scripts/project';

const [platform, root, port] = process.argv.slice(2);
Object.defineProperties(process, { platform: { value: platform }, arch: { value: 'x64' } });
// The library's addresses are fixed. Every request goes to the test's server instead, so none leaves the machine.
Object.assign(https.globalAgent, { createConnection: () => connect(Number(port), '127.0.0.1') });

runScript(async () => console.log(`\n${JSON.stringify(await searchForEditor(root))}`));
