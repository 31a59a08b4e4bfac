import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { logPoints } from '../../core/points/log';
import { appendPoint } from '../../core/points/store';
import { fetchPoints } from '../../core/sharing/fetch';
import { applyPush, planPush } from '../../core/sharing/push';
import { tempFolder } from './environment';
import { tempRepo, TestRepo } from './repo';

export const MASTER = 'refs/points/heads/master';

export function bareRemote(objectFormat = 'sha1') {
  const remote = new TestRepo(tempFolder('remote'));
  remote.git('init', '--quiet', '--bare', `--object-format=${objectFormat}`);
  return remote;
}

/** Two repositories whose `origin` is the same bare remote on disk. */
export function team(objectFormat = 'sha1') {
  const remote = bareRemote(objectFormat);
  const member = () => {
    const repo = tempRepo({ '.gitignore': 'private/\n', 'app.ts': 'one' }, { objectFormat });
    repo.git('remote', 'add', 'origin', remote.root);
    return repo;
  };
  return { remote, ours: member(), theirs: member() };
}

export const prompt = (text: string, id = `event-${text.length}-${text.slice(-4)}`) =>
  ({ id, role: 'user', type: 'message', text }) as const;

/** Saves a Point of a Session with one prompt, and returns its id. */
export async function say(repo: TestRepo, session: string, text: string, draft = {}) {
  const source = { agent: 'claude', session, position: { offset: 7 } };
  const point = { kind: 'stash' as const, title: text, git: {}, source, events: [prompt(text)], ...draft };
  return (await appendPoint(await repo.open(), point)).id;
}

export async function push(repo: TestRepo, options = {}) {
  const plan = await planPush(await repo.open(), options);
  await applyPush(await repo.open(), plan, options);
  return plan;
}

export const fetch = async (repo: TestRepo, options = {}) => fetchPoints(await repo.open(), options);

export const titles = async (repo: TestRepo) => (await logPoints(await repo.open())).map(({ title }) => title);

export const refsOf = (repo: TestRepo) => repo.git('for-each-ref', '--format=%(refname)').split('\n').filter(Boolean);

/** The content of every object that a ref or reflog keeps. */
export function reachableText(repo: TestRepo) {
  const ids = repo.git('rev-list', '--objects', '--no-object-names', '--all', '--reflog').split('\n');
  return repo.git('show', '--no-patch', '--format=raw', ...ids);
}

/** Adds a commit with exactly these files to a Point branch, as another tool or an older version might. */
export function forge(repo: TestRepo, files: Record<string, string>, { ref = MASTER, message = 'Forged' } = {}) {
  const source = tempRepo(files);
  repo.git('fetch', '--quiet', '--no-write-fetch-head', source.root, 'main');
  const parent = repo.git('for-each-ref', '--format=%(objectname)', ref);
  const tree = source.git('rev-parse', 'main^{tree}');
  const id = repo.git('commit-tree', '-m', message, ...(parent ? ['-p', parent] : []), tree);
  repo.git('update-ref', ref, id);
  return id;
}

export function writeScript(folder: string, name: string, body: string) {
  const path = join(folder, name);
  writeFileSync(path, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return path;
}
