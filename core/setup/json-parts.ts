import { CairnError } from '../platform/errors';
import { isHookCommand, isMcpServer, mcpServer, type HookName } from './invocations';
import { insert, remove, valueAt, type JsonPath } from './json-edit';
import type { Part } from './model';

/** How one agent spells its hooks. */
export interface HookFormat {
  events: Record<string, HookName>;
  handler: (hook: HookName, event: string) => object;
  /** Copilot lists handlers without groups around them, in a file that states its version. */
  flat?: boolean;
}

const fields = (value: unknown) => Object(value) as Record<string, unknown>;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Where one of our handlers for this event is, or its group if it is alone there. */
function locate(text: string | null, event: string, hook: HookName): JsonPath | undefined {
  const isOurs = (handler: unknown) => isHookCommand(fields(handler).bash ?? fields(handler).command, hook);
  for (const [index, entry] of listOf(valueAt(text, ['hooks', event])).entries()) {
    const handlers = listOf(fields(entry).hooks);
    const at = handlers.findIndex(isOurs);
    if (isOurs(entry) || (at === 0 && handlers.length === 1)) return ['hooks', event, index];
    if (at >= 0) return ['hooks', event, index, 'hooks', at];
  }
  return undefined;
}

/** The events that lack our hook. */
export const missingHooks = (text: string | null, { events }: HookFormat): string[] =>
  Object.entries(events).flatMap(([event, hook]) => (locate(text, event, hook) ? [] : [event]));

export const hooksPart = (path: string, { events, handler, flat }: HookFormat): Part => ({
  path,
  add(text, empties) {
    if (flat && valueAt(text, ['version']) === undefined) text = insert(text, ['version'], 1, empties);
    for (const [event, hook] of Object.entries(events)) {
      if (locate(text, event, hook)) continue;
      // Last in the list, since Codex keys its approvals by position.
      const entry = flat ? handler(hook, event) : { hooks: [handler(hook, event)] };
      text = insert(text, ['hooks', event, 0], entry, empties);
    }
    return text ?? '';
  },
  remove(original, empties) {
    let text: string | null = original;
    for (const [event, hook] of Object.entries(events)) {
      for (let at; text !== null && (at = locate(text, event, hook));) text = remove(text, at, empties);
    }
    if (!flat || text === null || text === original) return text;
    return Object.keys(fields(valueAt(text, []))).join() === 'version' ? remove(text, ['version'], empties) : text;
  },
});

const SERVER = ['mcpServers', 'cairn'];

export const foreignServer = (): CairnError =>
  new CairnError('foreign', 'It already has an MCP server named "cairn" that set-up did not add.');

export const mcpPart = (path: string, extra: object = {}): Part => ({
  path,
  add(text, empties) {
    const entry = valueAt(text, SERVER);
    if (text === null || entry === undefined) return insert(text, SERVER, { ...mcpServer(), ...extra }, empties);
    if (!isMcpServer(entry)) throw foreignServer();
    return text;
  },
  remove: (text, empties) => (isMcpServer(valueAt(text, SERVER)) ? remove(text, SERVER, empties) : text),
});
