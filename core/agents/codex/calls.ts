import type { RecordContext } from '../follow';
import type { JsonRecord } from '../json';
import type { SessionEvent } from '../session';
import { rawCall, rawOutcome, type Call, type Outcome } from './tools';

interface OpenCall extends Call {
  /** A code-mode script whose work shows as items. It is told only if it fails. */
  hidden: boolean;
  /** Some tool of the script has an item, so its output would be a repeat. */
  echoes: boolean;
}

/** How many settled calls wait for a second account of themselves. */
const MAX_SETTLED = 64;
const HAS_ITEM = /^(?:exec_command|shell_command|write_stdin|apply_patch|view_image|mcp__.+|web__.+)$/;

/** Codex can record a call three times (the call, an item, the output). This tells each call and result once. */
export function callLedger(hasItems: boolean) {
  const open = new Map<string, OpenCall>();
  const settled = new Set<string>();

  const callEvent = (callId: string, { tool, input }: Call): SessionEvent => ({
    id: `${callId}:call`,
    role: 'assistant',
    type: 'tool_call',
    text: input,
    tool: { ...tool, callId },
  });
  const resultEvent = (
    callId: string,
    { tool }: Call,
    { output, exitCode, failed }: Outcome,
    as = 'result',
  ): SessionEvent => ({
    id: `${callId}:${as}`,
    role: 'tool',
    type: 'tool_result',
    text: output,
    tool: { ...tool, callId, ...(exitCode === undefined ? {} : { exitCode }), ...(failed && { failed }) },
  });
  const forget = (id: string, context: RecordContext) => {
    context.release(`settled ${id}`);
    return settled.delete(id);
  };
  const settle = (id: string, context: RecordContext) => {
    open.delete(id);
    context.release(`open ${id}`);
    // The calls inside a script have no second account.
    if (id.startsWith('exec-')) return;
    settled.add(id);
    context.retain(`settled ${id}`);
    if (settled.size > MAX_SETTLED) forget(settled.values().next().value ?? '', context);
  };

  return {
    called(id: string, payload: JsonRecord, context: RecordContext): SessionEvent[] {
      const call = { ...rawCall(payload), hidden: false, echoes: false };
      if (call.tool.name === 'exec') {
        const used = [...new Set([...call.input.matchAll(/\btools\.(\w+)\(/g)].map(([, name = '']) => name))];
        call.echoes = hasItems && used.some((name) => HAS_ITEM.test(name));
        call.hidden = call.echoes && used.every((name) => HAS_ITEM.test(name));
        if (used.join() === 'update_plan') call.tool.name = 'update_plan';
      }
      open.set(id, call);
      context.retain(`open ${id}`);
      return call.hidden ? [] : [callEvent(id, call)];
    },

    answered(id: string, payload: JsonRecord, context: RecordContext): SessionEvent[] {
      if (forget(id, context)) return [];
      const call = open.get(id) ?? { tool: { name: 'unknown' }, input: '', hidden: false, echoes: false };
      const outcome = rawOutcome(payload, call.tool);
      // The command outlives the call, and its item may come much later.
      if (call.tool.command !== undefined && outcome.exitCode === undefined)
        return [resultEvent(id, call, outcome, 'output')];
      settle(id, context);
      if (call.echoes) forget(id, context);
      const fine = call.echoes ? /^Script (?:completed|running)/.exec(outcome.output) : null;
      if (fine) return call.hidden ? [] : [resultEvent(id, call, { output: fine[0] })];
      return [...(call.hidden ? [callEvent(id, call)] : []), resultEvent(id, call, outcome)];
    },

    finished(id: string, item: Call & Outcome, context: RecordContext): SessionEvent[] {
      if (forget(id, context)) return [];
      const call = open.get(id);
      settle(id, context);
      return call ? [resultEvent(id, call, item)] : [callEvent(id, item), resultEvent(id, item, item)];
    },

    /** Every account of a settled call precedes the next prompt. */
    newTurn(context: RecordContext): void {
      for (const id of settled) forget(id, context);
    },
  };
}
