import { HOOK_EVENTS } from '../core/agents/profile';
import { repoAt } from '../core/git/repo';
import { toCairnError } from '../core/platform/errors';
import { runHook } from '../core/workflows/hooks/run';
import { takeRepo } from './early-repo';
import { warn } from './output';

/** Records an agent's event from standard input, and prints the reply. It never fails. */
export async function handleHook(name: string | undefined, folder: string): Promise<void> {
  const event = HOOK_EVENTS.find((each) => each === name);
  if (!event || process.stdin.isTTY) {
    warn(`cairn: Agents call this with their payload, for one of these events: ${HOOK_EVENTS.join(', ')}.`);
    return;
  }
  try {
    // `node:stream/consumers` would load the web's streams for this.
    const payload: Buffer[] = [];
    for await (const chunk of process.stdin) payload.push(chunk as Buffer);
    const reply = await runHook(event, Buffer.concat(payload), folder, (place) => repoAt(place, takeRepo));
    if (reply) process.stdout.write(`${JSON.stringify(reply)}\n`);
  } catch (error) {
    warn(`cairn: ${toCairnError(error).message}`);
  }
}
