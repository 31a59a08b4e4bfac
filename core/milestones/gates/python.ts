import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Repo } from '../../git/repo';
import { withTemporaryFolder } from '../../git/scratch';
import { isWithin } from '../../platform/paths';
import { findPrograms, searchFolders } from '../../platform/programs';
import { redact } from '../../redaction/redact';
import { listPaths } from '../model';
import { fileNamed, newContents } from './contents';
import { refuseAt, turnGate } from './gate';

const TIMEOUT_MS = 20_000;

/** Compiles the files 0, 1, … of its folder, and runs none. */
const PROGRAM = `
import json, sys
faults = []
for index in range(int(sys.argv[1])):
    with open(str(index), 'rb') as file:
        try:
            compile(file.read(), 'file', 'exec', dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            faults.append([index, getattr(error, 'lineno', None) or 1, getattr(error, 'msg', None) or type(error).__name__])
print(json.dumps({'version': sys.version.split()[0], 'faults': faults}))
`;

interface Parsed {
  version: string;
  faults: [index: number, line: number, cause: string][];
}

export const invalidPython = turnGate('invalid-python', async (facts) => {
  const isPython = fileNamed(/\.py[iw]?$/i);
  if (!facts.work.changes.some((change) => change.after && isPython(change))) return [];
  return withTemporaryFolder(async (folder) => {
    const paths: string[] = [];
    for await (const { path, content } of newContents(facts, isPython))
      await writeFile(join(folder, String(paths.push(path) - 1)), content);
    const parsed = await parseAll(facts.repo, folder, paths.length);
    if (!parsed) return [{ remark: `Python was not checked, since no interpreter was found: ${listPaths(paths)}.` }];
    return refuseAt(
      parsed.faults.map(([index, line, cause]) => ({ path: paths[index] ?? '', line, detail: redact(cause).text })),
      `Python ${parsed.version} cannot parse these files.`,
      'Mend the syntax.',
    );
  });
});

async function parseAll(repo: Repo, folder: string, count: number): Promise<Parsed | undefined> {
  const folders = searchFolders().filter((each) => isForeign(repo, each));
  const interpreters = ['python3', 'python'].flatMap((name) => findPrograms(name, folders, ['.exe']));
  // A version manager's shim picks its interpreter by the folder that it starts in, and by the PATH.
  const options = { cwd: folder, env: { ...process.env, PATH: folders.join(delimiter) }, windowsHide: true };
  for (const interpreter of interpreters.filter((each) => isForeign(repo, each))) {
    const run = (...args: string[]) =>
      promisify(execFile)(interpreter, ['-I', '-S', '-W', 'ignore', '-c', ...args], {
        ...options,
        timeout: TIMEOUT_MS,
      });
    try {
      return JSON.parse((await run(PROGRAM, String(count))).stdout) as Parsed;
    } catch (cause) {
      // A stub or Python 2 cannot run anything, and is passed over. A real one that gave up has not checked the files.
      const [probe] = await Promise.allSettled([run('pass')]);
      if (probe.status === 'fulfilled') throw new Error(`${interpreter} failed or took too long.`, { cause });
    }
  }
  return undefined;
}

/** Whether it exists outside the project, whose own programs Cairn never runs. */
function isForeign(repo: Repo, path: string): boolean {
  if (!existsSync(path)) return false;
  const roots = basename(repo.commonDir) === '.git' ? [repo.root, dirname(repo.commonDir)] : [repo.root];
  return roots.every((root) => [path, realpathSync.native(path)].every((each) => !isWithin(root, each)));
}
