import { basename } from 'node:path';
import { asRecord, asRecords, asString, type JsonRecord } from '../json';
import { newTally, type Adapter, type Tally } from '../profile';
import { eventsAfter, readDocument, type EventPosition } from '../rewritten';
import { replayLog } from './log';
import { folderOf, locateChats } from './storage';
import { chatEvents, promptOf } from './turns';

const stateIn = (head: JsonRecord[]) => asRecord(head[0]?.kind === 0 ? head[0].v : head[0]);

export const vscode: Adapter<EventPosition> = {
  agent: 'vscode',

  recognizes(head) {
    const state = stateIn(head);
    return Array.isArray(state.requests) && ('sessionId' in state || 'responderUsername' in state);
  },

  async describe(path, head) {
    const state = stateIn(head);
    const mutations = (key: string) => head.filter(({ k }) => Array.isArray(k) && k.length === 1 && k[0] === key);
    const [first] = [state.requests, ...mutations('requests').map(({ v }) => v)].flatMap(asRecords);
    return {
      id: asString(state.sessionId) ?? basename(path).replace(/\.jsonl?$/, ''),
      cwd: await folderOf(path),
      title: asString(mutations('customTitle').at(-1)?.v ?? state.customTitle) ?? promptOf(first ?? {}),
      version: asString(asRecord(first?.agent).extensionVersion),
    };
  },

  locate: locateChats,

  async *read({ path }, position, tally) {
    // The whole chat is read each time. What was not understood counts only along with new events.
    const counts = newTally();
    const { turns, whole } = await (path.endsWith('.json') ? readTurns : replayLog)(path, counts);
    const events = chatEvents(turns, whole, counts);
    if (asRecord(position).count !== events.length || events.length === 0) {
      tally.unreadable += counts.unreadable;
      Object.assign(tally.unknown, counts.unknown);
    }
    return yield* eventsAfter(events, position, tally);
  },
};

async function readTurns(path: string, tally: Tally) {
  const document = await readDocument(path);
  if (!document) tally.unreadable++;
  return { turns: asRecords(document?.requests).map((request) => ({ request })), whole: true };
}
