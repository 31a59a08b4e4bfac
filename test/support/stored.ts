import { readFileSync } from 'node:fs';
import path from 'node:path';
import { cairn, cairnJson } from './cli';
import { tempRepo, type TestRepo } from './repo';

/** A folder for each release that stored something new. None is ever changed. */
export const STORED = path.join(__dirname, '../stored');

export const readStored = (version: string, name: string) =>
  JSON.parse(readFileSync(path.join(STORED, version, name), 'utf8'));

/** A repository as that release left it, in a new folder. */
export function unpack(version: string) {
  const repo = tempRepo();
  const { settings, files } = readStored(version, 'state.json');
  repo.git('fetch', '--quiet', '--update-head-ok', path.join(STORED, version, 'refs.bundle'), 'refs/*:refs/*');
  // With plain Git, so that getting the files back does not depend on the code under test.
  const [newest] = repo
    .git('for-each-ref', '--sort=-version:refname', '--format=%(objectname)', 'refs/checkpoints')
    .split('\n');
  repo.git('read-tree', '--reset', '-u', newest);
  repo.git('reset', '--quiet');
  for (const [key, value] of settings) repo.git('config', '--add', key, value);
  repo.write(files);
  return repo;
}

const pick = (value, ...keys: string[]) => Object.fromEntries(keys.map((key) => [key, value[key]]));

/** What the command line says of everything stored, less what depends on the time or the folder. */
export function observe(repo: TestRepo) {
  const run = (...args: string[]) => cairnJson(repo, args);
  const points = run('log', '--all').sort((a, b) => a.id.localeCompare(b.id));
  const tips = repo.git('for-each-ref', '--format=%(objectname)', 'refs/points').split('\n');
  const events = run('resume', '--peek', ...new Set(tips)).points.sort((a, b) => a.id.localeCompare(b.id));
  return {
    branches: run('branch'),
    points: points.map((point) => pick(point, 'id', 'parents', 'kind', 'title', 'agent', 'commit')),
    events: events.map((point) =>
      point.events.map((event) => pick(event, 'id', 'role', 'type', 'text', 'tool', 'target')),
    ),
    checkpoints: run('checkpoint', 'list').map(({ id }) =>
      pick(
        run('checkpoint', 'show', id),
        'id',
        'number',
        'kind',
        'description',
        'createdAt',
        'files',
        'staged',
        'skipped',
      ),
    ),
    undo: pick(run('undo', '--dry-run'), 'written', 'deleted'),
    savepoint: pick(
      JSON.parse(cairn(repo, ['load', '--json']).stdout),
      'resumeReady',
      'drift',
      'checkpoint',
      'point',
      'validation',
    ),
    evidence: run('status').evidence.map((each) => pick(each, 'command', 'exitCode', 'stale')),
    milestones: run('milestone', 'list').map((each) => pick(each, 'commit', 'subject', 'session')),
    why: pick(run('why', 'tax.js:1'), 'point', 'address', 'prompt'),
  };
}
