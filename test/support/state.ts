import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { FILES, FOLDERS, LOCKS, MARKERS, type Declaration, type FileDeclaration } from '../../core/state/declarations';
import { cairn, cairnJson } from './cli';
import { fireHook, HookedClaude } from './hooked';
import { smartRepo } from './milestones';
import { TestRepo } from './repo';
import { bareRemote, writeScript } from './team';

/** How docs/formats.md writes a declared name. */
export const spelled = ({ scope, name }: Declaration) =>
  ({ worktree: '', shared: 'shared/', home: '~/.cairn/' })[scope] + name;

const matches = (pattern: string, name: string) =>
  new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '[^/]+')}$`).test(name);

export const kindOf = (name: string) =>
  Object.entries({ ...FILES, ...MARKERS }).find(([, declared]) => matches(spelled(declared), name))?.[0];

export const LOCK_NAMES = [
  ...Object.values<FileDeclaration>(FILES).map((file) => ({ ...file, name: file.lock ?? `${file.name}.lock` })),
  ...Object.values(LOCKS),
].map(spelled);

export const isDeclared = (name: string) =>
  kindOf(name) !== undefined ||
  Object.values(FOLDERS).some((folder) => name.startsWith(`${spelled(folder)}/`)) ||
  LOCK_NAMES.some((lock) => matches(`${lock}/*`, name));

export const pathOfState = (repo: TestRepo, name: string) =>
  name.startsWith('~/') ? join(process.env.HOME, name.slice(2)) : repo.path(`.git/cairn/${name}`);

/** Every file that Cairn keeps for this repository and this user, by its spelled name. */
export const stateOnDisk = (repo: TestRepo): Record<string, Buffer> =>
  Object.fromEntries(
    ['', '~/.cairn/'].flatMap((scope) =>
      readdirSync(pathOfState(repo, scope), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => join(parentPath, name))
        .map((path) => [scope + relative(pathOfState(repo, scope), path).replaceAll('\\', '/'), readFileSync(path)]),
    ),
  );

/** Uses the built CLI until it has written every kind of state file. */
export function useEverything() {
  const repo = smartRepo();
  const run = (...args: string[]) => cairnJson(repo, args);
  new TestRepo(process.env.HOME).write({ '.claude/settings.json': '{"hooks":{}}' });
  run('setup', '--agent', 'claude', '--apply');
  run('milestone', 'init', '--mode', 'smart');
  repo.git('remote', 'add', 'origin', bareRemote().root);

  const [agent, other] = [new HookedClaude(repo), new HookedClaude(repo)];
  other.prompt('Say nothing of this');
  other.transcript.write('../in-no-repository.md', '');
  other.stop();
  const call = { tool_name: 'Shell', tool_input: { command: 'ls' } };
  fireHook(repo, 'tool', { conversation_id: 'chat', workspace_roots: [repo.root], ...call });
  agent.turn('Round the totals', { 'app.txt': 'two\n' });
  run('checkpoint', 'restore', '1', '--yes');
  run('undo', '--yes');
  run('run', '--', 'git', 'status');
  run('stash', '--session', agent.id);
  run('forget', `claude/${other.id}`, '--yes');
  run('save', '--goal', 'Round the totals', '--next-action', 'Run the tests', '--session', agent.id);
  run('push', '--yes');
  run('sessions');
  setState(repo, 'space.json', '{"count":1,"newest":"","bytes":0}\n');
  cairn(repo, ['hooks', 'run', 'post-commit']);
  run('resume', 'master', '--session', agent.id);
  run('resume', 'master');

  // An intent lasts only while its commit runs, so a Git hook keeps a copy. An invalid setting makes a hook fail.
  const hook = writeScript(repo.path('.git/hooks'), 'pre-commit', 'cp -R .git/cairn/commits .git/attempts; exit 1');
  cairn(repo, ['milestone', 'commit', '-m', 'Round the totals', '--session', agent.id]);
  rmSync(hook);
  cpSync(repo.path('.git/attempts'), repo.path('.git/cairn/commits'), { recursive: true });
  repo.git('config', 'cairn.maxFileSize', 'plenty');
  agent.prompt('Go on');
  repo.git('config', '--unset', 'cairn.maxFileSize');
  return { repo, agent };
}

export const NEWER = '{"format":2,"from":"a later release"}\n';

/** What can become of a file. `null` deletes it. */
export const DAMAGE: Record<string, (whole: Buffer) => string | Buffer | null> = {
  missing: () => null,
  empty: () => '',
  'cut short': (whole) => whole.subarray(0, whole.length >> 1),
  'of the wrong shape': () => '[{"runs":7}]\n',
  newer: () => NEWER,
};

export function setState(repo: TestRepo, name: string, content: string | Buffer | null) {
  const path = pathOfState(repo, name);
  new TestRepo(dirname(path)).write({ [basename(path)]: content });
}
