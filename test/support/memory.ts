import { readFileSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { CLI } from './cli';
import { tempFolder } from './environment';

/** On Linux `maxRSS` starts from that of the parent, which may be the larger. */
const REPORTER = `process.on('exit', () => {
  const fs = require('node:fs');
  const own = process.platform === 'linux' && /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];
  fs.writeFileSync(__dirname + '/peak', String(own || process.resourceUsage().maxRSS));
})`;

/** Runs the built CLI, and also gives its time and the most memory that it held. Git's memory is not counted. */
export function measureCairn(
  cwd: string,
  args: string[],
  { heapMb, ...options }: { heapMb?: number; env?: NodeJS.ProcessEnv; input?: string } = {},
) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'report.js'), REPORTER);
  writeFileSync(join(folder, 'peak'), 'NaN');
  const flags = ['--require', join(folder, 'report.js'), ...(heapMb ? [`--max-old-space-size=${heapMb}`] : [])];
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, CLI, ...args], {
    ...options,
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const ms = performance.now() - began;
  return { code: status, stdout, stderr, ms, peakMb: Number(readFileSync(join(folder, 'peak'), 'utf8')) / 1024 };
}
