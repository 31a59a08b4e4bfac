import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifExists, lstatIfExists } from '../../platform/files';
import { spellingsOf } from '../../platform/named-paths';
import { listFolder } from '../files';
import { asString, parseRecord } from '../json';
import { projectsFolder, slugOf, TRANSCRIPTS } from './folders';

// A transcript names no workspace. Only the name of the project's folder does, and that has lost its punctuation.

const plain = (name: string) => slugOf(name).toLowerCase();

const isWithin = (slug: string, outer: string) => slug === outer || slug.startsWith(`${outer}-`);

/** The roots that were searched, since one that has been renamed cannot be found on the disk. */
const searched = new Map<string, string>();

/** The projects whose names fit this folder, or one inside it. */
export async function projectsUnder(root: string): Promise<string[]> {
  const slugs = spellingsOf(root).map(plain);
  for (const slug of slugs) searched.set(slug, root);
  return (await listFolder(projectsFolder())).filter((project) =>
    slugs.some((slug) => isWithin(plain(basename(project)), slug)),
  );
}

/** Undefined for a copy that lies elsewhere. */
export const projectOf = (transcript: string): string | undefined => {
  const folder = [dirname(transcript), dirname(dirname(transcript))].find((each) => basename(each) === TRANSCRIPTS);
  return folder && dirname(folder);
};

/** Newer versions give each Session a folder. */
export async function transcriptsOf(project: string): Promise<string[]> {
  return (await listFolder(join(project, TRANSCRIPTS)))
    .map((path) => (path.endsWith('.jsonl') ? path : join(path, `${basename(path)}.jsonl`)))
    .filter((path) => lstatIfExists(path));
}

/** Undefined where two folders have the same name among the projects. */
export async function workspaceOf(project: string): Promise<string | undefined> {
  const marker = await ifExists(readFile(join(project, '.workspace-trusted')));
  const trusted = marker && asString(parseRecord(marker)?.workspacePath);
  if (trusted) return trusted;
  const slug = plain(basename(project));
  const found = await (process.platform === 'win32'
    ? foldersNamed(`${slug.charAt(0)}:\\`, slug.slice(2))
    : foldersNamed('/', slug));
  return found.length > 1 ? undefined : (found[0] ?? searched.get(slug));
}

async function foldersNamed(folder: string, slug: string): Promise<string[]> {
  if (slug === '') return [folder];
  // A folder that cannot be listed is only a wrong guess.
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const below = entries
    .filter((entry) => !entry.isFile() && isWithin(slug, plain(entry.name)))
    .map(({ name }) => foldersNamed(join(folder, name), slug.slice(plain(name).length + 1)));
  return (await Promise.all(below)).flat();
}
