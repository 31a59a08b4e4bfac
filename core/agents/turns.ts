import { MB } from '../platform/text';
import { isPrompt, type SessionEvent } from './session';
import { classifyPrompt } from './wording';

/** A longer turn comes in pieces, so that memory does not grow with it. */
const MAX_CHARACTERS = 8 * MB;

const isAgents = ({ role }: SessionEvent) => role === 'assistant';

/** A prompt, other than a command such as `/clear` that the agent's harness answers. */
export const isRequest = (event: SessionEvent): boolean =>
  isPrompt(event) && classifyPrompt(event.text) !== 'housekeeping';

export const isAnswered = (turn: SessionEvent[]): boolean => turn.some(isAgents);

export interface TurnEvents {
  events: SessionEvent[];
  /** The agent has done nothing after it. */
  isLatest: boolean;
}

/** Divides a Session's events into turns. What no agent was asked, such as `/exit`, goes with the turn beside it. */
export async function* byTurn(batches: AsyncIterable<SessionEvent[]>): AsyncGenerator<TurnEvents> {
  let [waiting, turn] = [[] as SessionEvent[][], [] as SessionEvent[]];
  let [begun, size] = [false, 0];
  for await (const batch of batches) {
    for (const event of batch) {
      if ((begun && isPrompt(event)) || size > MAX_CHARACTERS) {
        waiting.push(turn);
        [turn, begun, size] = [[], size > MAX_CHARACTERS && !isPrompt(event), 0];
      }
      if (isAgents(event)) for (const events of waiting.splice(0)) yield { events, isLatest: false };
      turn.push(event);
      begun ||= isAgents(event) || isRequest(event);
      size += event.text.length;
    }
  }
  const last = begun ? undefined : waiting.pop();
  waiting = [...waiting, last ? last.concat(turn) : turn];
  for (const events of waiting) if (events.length > 0) yield { events, isLatest: true };
}

/** Sees a Session's events, and keeps those of the last turn in which the agent did anything. */
export class LatestTurn {
  events: SessionEvent[] = [];
  private next: SessionEvent[] = [];

  see(batch: SessionEvent[]): void {
    for (const whole of batch) {
      // What tools printed is most of a long turn, and says nothing of what it changed.
      const event = whole.role === 'tool' ? { ...whole, text: whole.text.slice(0, 100) } : whole;
      // A prompt that comes straight after a call steers the turn that is under way.
      const isOver = this.next.length > 0 || (isPrompt(event) && !this.isWorking());
      (isOver ? this.next : this.events).push(event);
      if (isOver && isAgents(event)) [this.events, this.next] = [this.next, []];
    }
  }

  private isWorking(): boolean {
    const last = this.events.at(-1);
    return last?.type === 'tool_call' || last?.type === 'tool_result';
  }
}
