// Loaded before every test, so that even a bare `mocha` cannot reach the user's home or agents.
import fc from 'fast-check';
import { isolatedEnvironment, tempFolder } from './environment';

const environment = isolatedEnvironment(tempFolder('home'));
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, environment);

// Property tests try the same cases on every run, unless CAIRN_SEED asks for others.
fc.configureGlobal({ seed: Number(process.env.CAIRN_SEED ?? 1) });

// Tests start Git some 20,000 times, and each start costs in proportion to the memory of the process that asks. So what
// a test with a large input leaves is collected at once, and glibc is told to give it back. The variable reaches only
// mocha's workers, which clear it before they start anything.
if (process.argv.includes('--parallel')) process.env.MALLOC_MMAP_THRESHOLD_ = String(128 * 1024);

export const mochaHooks: Mocha.RootHookObject = {
  afterEach() {
    if (process.memoryUsage.rss() > 120_000_000) globalThis.gc?.();
  },
};
