import { basename, dirname } from 'node:path';
import { spellingsOf } from '../../platform/named-paths';
import { followFile, listFolder, readTail } from '../files';
import { asId, asRecord, asString, type JsonRecord } from '../json';
import type { Transcripts } from '../profile';
import { titleFrom } from '../session';
import { piParser, typedText } from './parser';

/** How the name of a folder of Sessions begins, for those started in or below a path. */
const folderFor = (path: string) => `--${path.replace(/^[/\\]/, '').replace(/[/\\:]/g, '-')}-`.toLowerCase();

/** An id that the user chose can hold dots. */
const sessionId = (id: unknown) => asId(asString(id)?.replaceAll('.', '_'));

const idInName = (path: string | undefined) => sessionId(/(?:^|[/\\])[^/\\_]+_([^/\\]+)\.jsonl$/.exec(path ?? '')?.[1]);

const isHeader = ({ type, id, cwd, timestamp }: JsonRecord) =>
  type === 'session' && [id, cwd, timestamp].every((value) => typeof value === 'string');

/** `projects` has a folder for each place where it was started. `flat` holds the Sessions of all places together. */
export const transcriptsIn = (projects: string, flat: string | undefined): Transcripts => ({
  recognizes: ([first = {}]) => isHeader(first),
  owns: (path) => dirname(dirname(path)) === projects,

  async describe(path, head) {
    const header = head.find(isHeader) ?? {};
    const id = sessionId(header.id) ?? idInName(path);
    if (id === undefined) return undefined;
    const name = [...head, ...(await readTail(path))].findLast(({ type }) => type === 'session_info')?.name;
    const prompt = head.map(({ message }) => asRecord(message)).find(({ role }) => role === 'user');
    return {
      id,
      cwd: asString(header.cwd),
      title: titleFrom(asString(name) || typedText(prompt?.content)),
      forkedFrom: idInName(asString(header.parentSession)),
    };
  },

  async locate({ root }) {
    const starts = spellingsOf(root).map(folderFor);
    const folders = (await listFolder(projects)).filter((folder) =>
      starts.some((start) => basename(folder).toLowerCase().startsWith(start)),
    );
    const files = await Promise.all(folders.concat(flat ?? []).map(listFolder));
    return files.flat().filter((path) => path.endsWith('.jsonl'));
  },

  read: ({ path }, position, tally) => followFile(path, position, piParser(), tally),
});
