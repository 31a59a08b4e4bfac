import { isDeepStrictEqual } from 'node:util';
import { parse, TomlError } from 'smol-toml';
import { CairnError } from '../platform/errors';
import { isMcpServer, mcpServer } from './invocations';
import { lineEnding } from './json-edit';
import { foreignServer } from './json-parts';
import type { Part } from './model';

// The block has no closing mark: Codex adds its own tables before a comment that ends the file.
const COMMENT = '# Added by `cairn setup`, and taken out by `cairn setup --remove`.';

// Codex gives a server few variables unless asked. With these, Cairn finds every agent's Sessions.
const VARIABLES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'COPILOT_HOME', 'XDG_CONFIG_HOME'];

/** Our server's entry, and everything else. */
function read(text: string): { server: unknown; rest: unknown } {
  try {
    const { mcp_servers: servers, ...others } = parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });
    const { cairn: server, ...otherServers } = Object(servers) as Record<string, unknown>;
    return { server, rest: [others, otherServers] };
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    throw new CairnError('malformed', `It is not valid TOML (line ${cause.line}).`, { cause });
  }
}

/** Gives `after` back if it differs from `before` in our server alone. */
function checked(before: string, after: string, wanted: boolean): string {
  const refusal = (cause?: unknown) =>
    new CairnError('unsupported', 'Its "mcp_servers" is not written as [mcp_servers.NAME] tables.', { cause });
  let result;
  try {
    result = read(after);
  } catch (cause) {
    throw refusal(cause);
  }
  if (isMcpServer(result.server) !== wanted || !isDeepStrictEqual(result.rest, read(before).rest)) throw refusal();
  return after;
}

/** Takes out our table and those below it, each with the blank line before it. */
function withoutServer(text: string): string {
  const lines = text.split(/(?<=\n)/);
  const isOurs = (line: string) => /^\s*\[\s*mcp_servers\.cairn\s*[.\]]/.test(line);
  for (let start; (start = lines.findIndex(isOurs)) >= 0;) {
    let end = start + 1;
    for (let at = end; at < lines.length && !/^\s*\[/.test(lines[at] ?? ''); at++) {
      if (!/^\s*(#|$)/.test(lines[at] ?? '')) end = at + 1;
    }
    if (lines[start - 1]?.trim() === COMMENT) start--;
    if (lines[start - 1]?.trim() === '') start--;
    lines.splice(start, end - start);
  }
  return text.endsWith('\n') ? lines.join('') : lines.join('').replace(/\r?\n$/, '');
}

export const tomlMcpPart = (path: string): Part => ({
  path,
  add(original, empties) {
    const text = original ?? '';
    const { server } = read(text);
    if (isMcpServer(server)) return text;
    if (server !== undefined) throw foreignServer();
    if (original?.trim() === '') empties.file = original;
    const eol = lineEnding(text);
    const { command, args } = mcpServer();
    const list = (items: string[]) => `[${items.map((item) => JSON.stringify(item)).join(', ')}]`;
    const keys = [`command = "${command}"`, `args = ${list(args)}`, `env_vars = ${list(VARIABLES)}`];
    const block = [COMMENT, '[mcp_servers.cairn]', ...keys].join(eol);
    if (text === '') return block + eol;
    return checked(text, text.endsWith('\n') ? text + eol + block + eol : text + eol + eol + block, true);
  },
  remove(text, empties) {
    if (!isMcpServer(read(text).server)) return text;
    const after = checked(text, withoutServer(text), false);
    return after.trim() === '' ? (empties.file ?? null) : after;
  },
});
