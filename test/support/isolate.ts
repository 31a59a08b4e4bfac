// Loaded before every test, so that even a bare `mocha` cannot reach the user's home or agents.
import { isolatedEnvironment, tempFolder } from './environment';

const environment = isolatedEnvironment(tempFolder('home'));
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, environment);
