import path from 'node:path';
import { runMocha } from '../scripts/mocha';
import { build, describeFailure, ROOT, runScript } from '../scripts/project';
import { selectTests } from '../scripts/selection';
import { AGENTS } from './agents';
import { installAgent } from './install';
import { loopbackOnly } from './network';

async function runStories() {
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const { files, mochaArgs } = selectTests(process.argv.slice(2), ['agents'], path.join(ROOT, 'test'), cwd);
  AGENTS.forEach(installAgent);
  build(['cli']);
  const wrapper = loopbackOnly();
  if (!wrapper)
    console.error('This system gives no network namespace, so only their settings keep the agents offline.');
  return runMocha(['--timeout', '300000', '--slow', '0', ...files.get('agents')!, ...mochaArgs], {}, wrapper);
}

runScript(async () => {
  const { passed, failed, skipped } = await runStories().catch((error) => {
    console.error(describeFailure(error));
    return { passed: 0, failed: 1, skipped: 0 };
  });
  if (passed + failed + skipped === 0) console.error('No test matched.');
  console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`);
  return failed > 0 || passed === 0 ? 1 : 0;
});
