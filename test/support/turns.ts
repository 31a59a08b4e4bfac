import type { Changes } from '../../core/points/manifest';
import { commitPoint } from '../../core/points/store';
import { changesBetween } from '../../core/recording/changes';
import { captureFiles } from '../../core/recording/turn';
import { prompt, reply } from './history';
import type { Files, TestRepo } from './repo';

/** Records a turn on `master` without starting a hook, and returns its Point. `changes` overrides what was seen. */
export async function turnIn(
  repo: TestRepo,
  text: string,
  edit: Files | (() => unknown),
  changes: Partial<Changes> = {},
) {
  const open = await repo.open();
  const start = await captureFiles(open, 'Before');
  if (typeof edit === 'function') await edit();
  else repo.write(edit);
  const end = await captureFiles(open, 'After');
  const seen = await changesBetween(open, start, end);
  const events = [prompt(text), reply('Done.')].map(
    (event, at) => `${JSON.stringify({ id: `${text}-${at}`, ...event })}\n`,
  );
  const { id } = await commitPoint(
    open,
    {
      kind: 'turn',
      title: text,
      parents: [],
      resumedFrom: [],
      branch: 'master',
      source: { agent: 'claude', session: 'one' },
      git: { head: end.head, branch: end.branch, checkpoint: end.checkpoint },
      changes: { baseline: start.checkpoint, ...seen, ...changes },
    },
    { 'session.jsonl': events.join('') },
    { branch: 'master' },
  );
  return id;
}

/** Deletes every Checkpoint, and lets Git collect what only they kept. */
export function dropCheckpoints(repo: TestRepo) {
  for (const ref of repo.git('for-each-ref', '--format=%(refname)', 'refs/checkpoints').split('\n'))
    repo.git('update-ref', '-d', ref);
  repo.git('gc', '--quiet', '--prune=now');
}
