import { stash } from '../../core/recording/stash';
import { saveSavepoint } from '../../core/savepoints/save';
import { loadSavepoint } from '../../core/savepoints/verify';
import { resumeInWorktree } from '../../core/workflows/resume-worktree';
import { tempFolder } from './environment';
import { tempRepo, TestRepo, type Files } from './repo';
import { bareRemote } from './team';
import { ClaudeTranscript } from './transcripts/claude';

/** A project whose first commit is on a bare `origin`, and a way to clone that. */
export function publishedProject(files: Files = { 'app.ts': 'one\n' }, options: Parameters<typeof tempRepo>[1] = {}) {
  const [ours, remote] = [tempRepo(files, options), bareRemote(options.objectFormat)];
  remote.git('symbolic-ref', 'HEAD', 'refs/heads/main');
  ours.git('remote', 'add', 'origin', remote.root);
  ours.git('push', '--quiet', 'origin', 'main');
  return { ours, remote };
}

/** Writes the files, and saves a Savepoint that is ready. */
export async function saveWith(repo: TestRepo, files: Files = {}) {
  repo.write(files);
  const handoff = { goal: 'Round totals', currentState: 'Half done', nextAction: 'Round in app.ts' };
  const validation = {
    status: 'not-run-justified',
    reason: 'There are no tests yet',
    nextValidation: 'npm test',
  } as const;
  return saveSavepoint(await repo.open(), { ...handoff, validation }, { assertNoActiveCommands: true });
}

/** Writes the files, and stashes a new Session. Returns its Point. */
export async function stashWith(repo: TestRepo, files: Files = {}, prompt = 'Round the totals') {
  repo.write(files);
  const { path } = new ClaudeTranscript(tempFolder(), repo.root).turn(prompt, 'Done');
  return (await stash(await repo.open(), { sessionFile: path })).id as string;
}

export async function inWorktree(repo: TestRepo, request = {}, folder = `${tempFolder()}/side`) {
  const resumed = await resumeInWorktree(await repo.open(), folder, request);
  return { ...resumed, side: new TestRepo(resumed.worktree.path) };
}

export const load = (repo: TestRepo) => loadSavepoint(repo.path('.savepoint/SAVEPOINT.md'));

/** Every object in a repository, reachable or not. */
export const objectsOf = (repo: TestRepo) =>
  repo.git('cat-file', '--batch-all-objects', '--batch-check=%(objectname)').split('\n');
