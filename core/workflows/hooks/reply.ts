import type { Payload } from './payload';

/** Every agent takes this much context whole. */
export const CONTEXT_BYTES = 9_500;

/** Starts what Cairn says to an agent, so that it is never taken for a person's prompt. */
export const CAIRN_PREFIX = '[cairn]';

/** What a hook prints, as JSON. */
export type Reply = Record<string, unknown>;

export function contextReply({ agent, name }: Payload, additionalContext: string): Reply {
  return {
    ...(agent === 'copilot' && { additionalContext }),
    ...(name !== undefined && { hookSpecificOutput: { hookEventName: name, additionalContext } }),
  };
}
