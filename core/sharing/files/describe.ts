import { plural, quotePath, shortId } from '../../platform/text';
import { section } from '../section';
import type { FilesPlan } from './plan';

const FILES_CHANGED =
  'The files have changed since the last Point was saved, and go as they were then. To send them as they are now, ' +
  'save or stash first.';

const COMMITS_UNSURE = 'The remote may have some of these already. After `git fetch`, Cairn can tell.';

/** The user agrees to these lists, so they are never cut short. */
export function describeFiles(files: FilesPlan, remote: string): string[] {
  const changes = files.changes.map(({ path, change }) => `${change.padEnd(8)} ${quotePath(path)}`);
  const leftOut = files.leftOut.map(({ path, reason }) => `${quotePath(path)} (${reason})`);
  const commits = files.commits.map(({ id, subject }) => `${shortId(id)} ${subject}`);
  const sent =
    changes.length > 0 ? section(`Uncommitted files for ${remote}:`, changes, Infinity) : ['No file is uncommitted.'];
  return [
    ...(files.upToDate ? [`${remote} has the files already.`] : sent),
    ...section('Not included:', leftOut, Infinity),
    ...section(`${plural(commits.length, 'unpushed commit')} of the project will go along:`, commits, Infinity),
    ...(files.unfetched && commits.length > 0 ? [COMMITS_UNSURE] : []),
    ...(files.changedSince ? [FILES_CHANGED] : []),
  ];
}

export const listFileSecrets = (files: FilesPlan): string[] =>
  placeFileSecrets(files).map(({ where, what }) => `${where}  ${what}`);

/** Never holds a secret itself. */
export const placeFileSecrets = (files: FilesPlan): { where: string; what: string }[] =>
  files.secrets.map(({ commit, path, line, kind }) => {
    const place = path === null ? 'the message' : `${quotePath(path)}${line === null ? '' : `:${line}`}`;
    const what = line === null ? 'an environment file or a private key' : kind;
    return { where: commit === files.commit ? place : `${place} in commit ${shortId(commit)}`, what };
  });
