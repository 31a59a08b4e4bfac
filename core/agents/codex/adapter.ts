import { homedir } from 'node:os';
import { join } from 'node:path';
import { isRecord, type JsonRecord } from '../json';
import { newTally, type Adapter } from '../profile';
import { parseHeader, rolloutsIn } from './rollouts';
import { textOf } from './text';
import { readThread, type ThreadPosition } from './thread';

const TYPES = new Set<unknown>(['session_meta', 'response_item', 'event_msg', 'turn_context']);

export const codex: Adapter<ThreadPosition> = {
  agent: 'codex',

  recognizes: (head) =>
    head.some(({ type, payload }) => TYPES.has(type) && isRecord(payload)) ||
    (parseHeader(head[0]).format === 'bare' && typeof head[0]?.id === 'string' && 'timestamp' in head[0]),

  async describe(path, head) {
    const { id, cwd, version, forkedFrom, isSubagent } = parseHeader(head[0]);
    if (isSubagent) return undefined;
    const named = /([^\\/]+?)(?:\.jsonl)?$/.exec(path)?.[1] ?? '';
    return { id: id ?? named, cwd: cwd ?? cwdToldToModel(head), version, forkedFrom, title: await firstPrompt(path) };
  },

  async locate() {
    const rollouts = await rolloutsIn(process.env.CODEX_HOME || join(homedir(), '.codex'));
    return [...new Map(rollouts.map(({ thread, path }) => [thread, path])).values()];
  },

  read: (session, position, tally) => readThread(session.path, position, tally),
};

async function firstPrompt(path: string): Promise<string> {
  for await (const events of readThread(path, undefined, newTally()))
    return events.find(({ role }) => role === 'user')?.text ?? '';
  return '';
}

/** The earliest rollouts name their folder nowhere else. */
function cwdToldToModel(head: JsonRecord[]): string | undefined {
  const context = head.map(({ content }) => textOf(content)).find((text) => text.startsWith('<environment_context>'));
  return /(?:<cwd>|Current working directory: )([^<\n]+)/.exec(context ?? '')?.[1];
}
