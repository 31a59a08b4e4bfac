import { join } from 'node:path';
import { bisect, type BisectResult } from '../../core/history/bisect/bisect';
import { commandOfLine } from '../../core/history/bisect/typed';
import type { Called } from './protocol';

const VERDICTS = { pass: 'Passed.', fail: 'Failed.', skip: 'Skipped.' };

/** Bisects with a typed line, in a folder named from the root, and reports its runs as progress. */
export function bisectLine(repo: Called, line: string, folder: string): Promise<BisectResult> {
  let [done, total] = [0, 1];
  const print = (output: string) => repo.onProgress(done, total, { output });
  return bisect({ ...repo, cwd: join(repo.root, folder) }, { command: commandOfLine(line) }, (event) => {
    if (event.type === 'output') print(event.text);
    else if (event.type === 'verdict') print(`${VERDICTS[event.verdict]}\n\n`);
    else {
      [done, total] = [event.run - 1, event.run - 1 + event.left];
      const step = `Run ${event.run} of about ${total}, on the files ${event.files}`;
      repo.onProgress(done, total, { step });
      print(`${step}\n`);
    }
  });
}
