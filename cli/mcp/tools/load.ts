import { resolve } from 'node:path';
import { defaultSavepointPath } from '../../../core/savepoints/location';
import { renderReport } from '../../../core/savepoints/report';
import { loadSavepoint } from '../../../core/savepoints/verify';
import { page } from '../paging';
import { defineTool, OFFSET, optionalText } from '../tool';

export const load = defineTool({
  name: 'load',
  title: 'Check a Savepoint',
  description:
    'Checks a Savepoint against the files as they are now, and gives its goal, next action, test evidence and every ' +
    'file that changed since. Call it, then read the Savepoint itself, before you continue from one. ' +
    'Where the two disagree, the files are ' +
    'right. If it says RESUME_READY: no, tell the user why before you change anything.',
  effect: 'reads',
  input: { file: optionalText('The Savepoint. By default, .savepoint/SAVEPOINT.md.'), offset: OFFSET },
  async run(repo, { file, offset }) {
    const path = file === undefined ? defaultSavepointPath(repo) : resolve(repo.root, file);
    return page([renderReport(await loadSavepoint(path, { folder: repo.root }), Infinity)], offset);
  },
});
