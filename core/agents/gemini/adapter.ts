import { dirname, join } from 'node:path';
import { ifExists } from '../../platform/files';
import { followFile, type FilePosition } from '../follow';
import { readHead } from '../head';
import { asRecord, asString, type JsonRecord } from '../json';
import { newTally, type Adapter, type Tally } from '../profile';
import { eventsAfter, readDocument, type EventPosition } from '../rewritten';
import { subagentFiles, type SubagentPositions } from '../subagent-files';
import { chatParser } from './parser';
import { folderOf, locateChats } from './projects';

type ChatPosition = { file: FilePosition; subagents: SubagentPositions } | EventPosition;

const isHeader = (record: JsonRecord) => typeof record.sessionId === 'string' && 'projectHash' in record;

export const gemini: Adapter<ChatPosition> = {
  agent: 'gemini',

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

  locate: locateChats,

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
};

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
