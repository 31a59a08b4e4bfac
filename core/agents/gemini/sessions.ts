import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifExists } from '../../platform/files';
import { spellingsOf } from '../../platform/named-paths';
import { followFile, readHead } from '../files';
import { asRecord, asString, parseRecord, type JsonRecord } from '../json';
import { eventsAfter, readDocument, subagentFiles } from '../parsing';
import { newTally, type Tally, type Transcripts } from '../profile';
import { chatParser } from './parser';

const isHeader = (record: JsonRecord) => typeof record.sessionId === 'string' && 'projectHash' in record;

export const transcriptsIn = (projects: string): Transcripts => ({
  recognizes: (head) => head.some(isHeader),

  async describe(path, head) {
    const header = head.find(isHeader);
    if (!header || header.kind === 'subagent') return undefined;
    const events = eventsOf(head, newTally());
    const source = /^Imported session from (.+)/.exec(events[0]?.role === 'system' ? events[0].text : '')?.[1];
    return {
      id: asString(header.sessionId) ?? '',
      cwd: await folderOf(path, header.projectHash),
      title: asString(header.summary) ?? events.find(({ role }) => role === 'user')?.text ?? '',
      forkedFrom: source === undefined ? undefined : await idOfSibling(path, source),
    };
  },

  locate: ({ root }) => locateChats(projects, root),

  async *read({ id, path }, position, tally) {
    if (path.endsWith('.json')) {
      const document = await readDocument(path);
      if (!document) tally.unreadable++;
      return yield* eventsAfter(eventsOf(document ? [document] : [], tally), position, tally);
    }
    const saved = asRecord(position);
    const folder = join(dirname(path), id.replace(/[^\w-]/g, '_'));
    const subagents = subagentFiles(
      saved.subagents,
      (agent) => Promise.resolve({ path: join(folder, `${agent}.jsonl`), name: agent, parse: chatParser() }),
      tally,
    );
    const file = yield* subagents.weave(followFile(path, saved.file, chatParser(), tally));
    return { file, subagents: yield* subagents.finish() };
  },
});

function eventsOf(records: JsonRecord[], tally: Tally) {
  const parse = chatParser();
  const context = { offset: 0, replayed: false, memory: {}, retain: () => {}, release: () => {}, tally };
  return records.flatMap((record) => parse(record, context)).filter(({ id }) => id !== '');
}

/** A transcript may name any path, so only a chat in the same folder is opened. */
async function idOfSibling(path: string, named: string): Promise<string | undefined> {
  const name = /session-[\w-]{1,100}\.jsonl$/.exec(named)?.[0];
  const head = name ? await ifExists(readHead(join(dirname(path), name), isHeader)) : undefined;
  return asString(head?.[0]?.sessionId);
}

const hashOf = (folder: string) => createHash('sha256').update(folder).digest('hex');

/** Older versions keep only a hash of the folder, which can be matched but not read. */
const hashedFolders = new Map<string, string>();

/** The folder that a chat was started in. */
export async function folderOf(chat: string, projectHash: unknown): Promise<string | undefined> {
  const project = dirname(dirname(chat));
  const marked = await ifExists(readFile(join(project, '.project_root'), 'utf8'));
  if (marked?.trim()) return marked.trim();
  const registry = await ifExists(readFile(join(project, '..', '..', 'projects.json')));
  const folders = Object.entries(asRecord(registry && parseRecord(registry)?.projects));
  const found = folders.find(([folder, slug]) => slug === basename(project) || hashOf(folder) === projectHash);
  return found?.[0] ?? hashedFolders.get(basename(project));
}

export async function locateChats(projects: string, root: string): Promise<string[]> {
  const names = (await ifExists(readdir(projects))) ?? [];
  if (names.some((name) => /^[\da-f]{64}$/.test(name)))
    for (const folder of await foldersUnder(root, 2))
      for (const spelled of spellingsOf(folder)) hashedFolders.set(hashOf(spelled), folder);
  const chats = names.map(async (name) => {
    const folder = join(projects, name, 'chats');
    const files = new Set(await ifExists(readdir(folder)));
    // Resuming an old document copies it into a log beside it.
    const current = [...files].filter((file) => /^session-.*\.jsonl?$/.test(file) && !files.has(`${file}l`));
    return current.map((file) => join(folder, file));
  });
  return (await Promise.all(chats)).flat();
}

async function foldersUnder(folder: string, depth: number): Promise<string[]> {
  const entries = depth > 0 ? ((await ifExists(readdir(folder, { withFileTypes: true }))) ?? []) : [];
  const below = entries.filter((entry) => entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name));
  return [folder, ...(await Promise.all(below.map(({ name }) => foldersUnder(join(folder, name), depth - 1)))).flat()];
}
