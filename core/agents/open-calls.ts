import type { RecordContext } from './follow';
import type { SessionEvent } from './session';

export type Tool = NonNullable<SessionEvent['tool']>;

const MAX_OPEN = 200;

/** Pairs a result with its call, also when the call came in an earlier read. */
export function openCalls() {
  const calls = new Map<string, Tool>();
  return {
    open(tool: Tool, context: RecordContext): Tool {
      if (tool.callId === undefined) return tool;
      calls.set(tool.callId, tool);
      context.retain(tool.callId);
      if (calls.size > MAX_OPEN) calls.delete(calls.keys().next().value ?? '');
      return tool;
    },
    /** What the result repeats of its call. */
    close(callId: string | undefined, context: RecordContext): Tool {
      const { name = 'unknown', command, paths } = calls.get(callId ?? '') ?? {};
      calls.delete(callId ?? '');
      context.release(callId ?? '');
      return { name, callId, command, paths };
    },
  };
}
