import { shortHash } from '../../platform/hash';
import type { RecordContext } from '../files';
import { asRecord, asTime, type JsonRecord } from '../json';
import type { SessionEvent } from '../session';

/** `taken` went to the model in mid-turn. `told` has a record of its own already, but has not left the queue. */
type Stage = 'waiting' | 'taken' | 'told';

const MAX_QUEUED = 50;

/**
 * Follows what is typed while the agent works. A message leaves the queue by `dequeue`, to become the next prompt, by
 * `popAll`, to be edited, or by `remove`, to join the turn. Only some versions then give it a record of its own, so it
 * is told when the conversation goes on without one.
 */
export function messageQueue(wordsOf: (content: unknown) => string) {
  // By the offset of the `enqueue`. The position holds each one's stage, and the record is fed again for its text.
  const messages = new Map<string, { text: string; at: string | undefined }>();
  const stagesOf = ({ memory }: RecordContext) => asRecord(memory.queue);
  const inStage = (context: RecordContext, ...stages: Stage[]) =>
    [...messages].filter(([key]) => stages.some((stage) => stage === stagesOf(context)[key]));

  function move(key: string, stage: Stage | undefined, context: RecordContext): void {
    if (stage === undefined) {
      messages.delete(key);
      context.release(`queued ${key}`);
    }
    const stages = [...messages.keys()].map((each) => [each, each === key ? stage : stagesOf(context)[each]]);
    context.memory.queue = stages.length > 0 ? Object.fromEntries(stages) : undefined;
  }

  return {
    operate({ operation, content, timestamp }: JsonRecord, context: RecordContext): void {
      const text = wordsOf(content);
      const queued = inStage(context, 'waiting', 'told');
      if (operation === 'enqueue') {
        messages.set(String(context.offset), { text, at: asTime(timestamp) });
        context.retain(`queued ${context.offset}`);
        if (context.replayed) return;
        move(String(context.offset), 'waiting', context);
        if (messages.size > MAX_QUEUED) move(messages.keys().next().value ?? '', undefined, context);
      } else if (operation === 'popAll') {
        for (const [key] of queued) move(key, undefined, context);
      } else {
        const [key] = queued.find(([, message]) => !content || message.text === text) ?? [];
        if (key === undefined) return;
        move(key, operation === 'remove' && stagesOf(context)[key] === 'waiting' ? 'taken' : undefined, context);
      }
    },

    /** The messages that go before these events of the main conversation. */
    before(events: SessionEvent[], context: RecordContext): SessionEvent[] {
      if (messages.size === 0) return [];
      for (const { text, midTurn } of events.filter(({ role }) => role === 'user')) {
        const candidates = midTurn ? inStage(context, 'taken', 'waiting') : inStage(context, 'taken');
        const [key] = candidates.find(([, message]) => message.text !== '' && text.includes(message.text)) ?? [];
        if (key !== undefined) move(key, stagesOf(context)[key] === 'taken' ? undefined : 'told', context);
      }
      if (!events.some(({ role, midTurn }) => role === 'assistant' || (role === 'user' && !midTurn))) return [];
      return inStage(context, 'taken').flatMap(([key, { text, at }]): SessionEvent[] => {
        move(key, undefined, context);
        // Only 16 bits of the text: an id must not confirm a guess at a redacted secret.
        const id = `${at ?? key}#${shortHash(text, 4)}`;
        return text === '' ? [] : [{ id, at, role: 'user', type: 'message', text, midTurn: 'steering' }];
      });
    },
  };
}
