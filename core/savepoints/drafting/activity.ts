import type { SessionEvent } from '../../agents/events';
import { isPrompt } from '../../briefing/document';
import { parseShellLine } from '../../evidence/shell-line';
import { isInterruption, isSaveCall } from './wording';

/** What a transcript shows to be running. */
export interface Activity {
  /** The calls without a result, by call id. */
  open: Map<string, { name: string; text: string }>;
  /** The commands that outlived their call, by the id that the agent follows them with. */
  background: Map<string, string>;
}

export const noActivity = (): Activity => ({ open: new Map(), background: new Map() });

/** How each agent says that a command or a subagent goes on, with its id. */
const GOES_ON = [
  /^Command (?:is |was )?(?:running in|moved to|did not complete|manually backgrounded)[^\n]*?\b(?:ID|PID):? ([\w-]+)/,
  /^Async agent launched[^]*?agentId: (\w+)/,
  /^(?:Process|Script) running with (?:session|cell) ID (\w+)/m,
  /^Background PIDs: (\d+)/m,
  /<command [^>\n]*?(?:shellId|sessionId): ([\w-]+) is still running/,
  /<command started in [^>\n]*?(?:shellId|sessionId): ([\w-]+)/,
];
const ENDED =
  /<status>(?:completed|failed|killed|stopped)<|\b(?:exited|completed) with (?:exit )?code|^Script completed|^Successfully (?:killed|stopped)|^<command [^>]* stopped>/m;

export function noteActivity({ open, background }: Activity, event: SessionEvent): void {
  const { type, role, tool, text } = event;
  const callId = tool?.callId ?? '';
  if (type === 'tool_call') {
    const name = tool?.command ?? tool?.name ?? 'a tool';
    if (!isSaveCall(event) || detaches(tool?.command ?? '')) open.set(callId, { name, text: text.slice(0, 500) });
    return;
  }
  if (isPrompt(event) || isInterruption(event)) open.clear();
  if (type !== 'tool_result' && role !== 'system') return;

  const call = type === 'tool_result' ? open.get(callId) : undefined;
  if (call) open.delete(callId);
  const ends = text.length > 1000 ? `${text.slice(0, 500)}\n${text.slice(-500)}` : text;
  // A command's own output can say anything, and a file's content too.
  const mayGoOn =
    call !== undefined && !tool?.paths && (tool?.exitCode === undefined || ends.includes('Background PIDs'));
  const id = mayGoOn ? GOES_ON.map((pattern) => pattern.exec(ends)?.[1]).find(Boolean) : undefined;
  if (call && id !== undefined) background.set(id, background.get(id) ?? call.name);
  else if (tool?.command !== undefined) {
    if (detaches(tool.command)) background.set(callId, tool.command);
  } else if (background.size > 0 && (tool?.exitCode !== undefined || ENDED.test(ends))) {
    const named = `${call?.text ?? ''}\n${ends}`.matchAll(/id\b["']?[:> ]+["']?([\w-]+)/gi);
    for (const [, each = ''] of named) background.delete(each);
  }
}

function detaches(command: string): boolean {
  if (!/(?<![&>|])&(?![&>])/.test(command)) return false;
  const steps = parseShellLine(command);
  if (!steps) return /[^&]& *(?:$|\))/m.test(command);
  const last = steps.findLastIndex(({ then }) => then === '&');
  return last >= 0 && !steps.slice(last).some(({ words }) => /^(?:wait|p?kill)$/.test(words[0] ?? ''));
}

export const stillRunning = ({ open, background }: Activity): string[] => [
  ...Array.from(open.values(), ({ name }) => name),
  ...background.values(),
];
