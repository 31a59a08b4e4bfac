import { open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { readTail } from '../../agents/head';
import { asRecord, asRecords } from '../../agents/json';
import { identifySession } from '../../agents/read';
import { agentName, type Session } from '../../agents/session';
import { CairnError, hasCode } from '../../platform/errors';
import type { Payload } from './payload';

const PATIENCE_MS = 1000;
const TAIL_BYTES = 512 * 1024;

/** Undefined while the agent has not written it yet. */
export async function sessionOf({ agent, path }: Payload): Promise<Session | undefined> {
  try {
    const session = await identifySession(path);
    if (session.agent !== 'jsonl') return session;
  } catch (error) {
    if (hasCode(error, 'missing-transcript', 'empty-transcript', 'not-json-lines', 'subagent-transcript'))
      return undefined;
    throw error;
  }
  // As plain JSON Lines, an agent's reasoning and system prompt could be stored.
  throw new CairnError('unknown-transcript', `${path} is not in a format of ${agentName(agent)} that Cairn knows.`, {
    hint: 'A newer Cairn may read it.',
  });
}

/** After a quick first turn, Copilot's stop hook can fire before the transcript exists at all. */
export async function awaitSession(payload: Payload): Promise<Session | undefined> {
  const deadline = Date.now() + PATIENCE_MS;
  let session;
  while (!(session = await sessionOf(payload)) && Date.now() < deadline) await sleep(25);
  return session;
}

/** The stop hook can fire before the last message is on disk. One that comes even later goes into the next Point. */
export async function awaitLastMessage(payload: Payload): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await isWritten(payload)) && Date.now() < deadline) await sleep(25);
}

async function isWritten({ agent, path, lastMessage }: Payload): Promise<boolean> {
  if (lastMessage) {
    const file = await open(path);
    const start = Math.max(0, (await file.stat()).size - TAIL_BYTES);
    const tail = Buffer.concat(await file.createReadStream({ start, highWaterMark: TAIL_BYTES }).toArray());
    // The cut may fall inside a surrogate pair.
    const ending = lastMessage
      .trim()
      .slice(-80)
      .replace(/^[\udc00-\udfff]/, '');
    return tail.includes(JSON.stringify(ending).slice(1, -1));
  }
  if (agent !== 'copilot') return true;
  const said = /^(user\.message|assistant\.message|tool\.execution_\w+)$/;
  const last = (await readTail(path)).findLast(({ type, agentId }) => !agentId && said.test(String(type)));
  return last?.['type'] === 'assistant.message' && asRecords(asRecord(last['data'])['toolRequests']).length === 0;
}
