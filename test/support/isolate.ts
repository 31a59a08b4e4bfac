// Loaded before every test, so that even a bare `mocha` cannot reach the user's home or agents.
import fc from 'fast-check';
import { isolatedEnvironment, tempFolder } from './environment';

const environment = isolatedEnvironment(tempFolder('home'));
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, environment);

// Property tests try the same cases on every run, unless CAIRN_SEED asks for others.
fc.configureGlobal({ seed: Number(process.env.CAIRN_SEED ?? 1) });
