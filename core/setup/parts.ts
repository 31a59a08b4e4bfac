import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, TomlError } from 'smol-toml';
import skill from '../../skills/cairn/SKILL.md';
import { CairnError } from '../platform/errors';
import { shortHash } from '../platform/hash';
import { insert, lineEnding, remove, valueAt, type JsonPath } from './json-edit';
import { isHookCommand, isMcpServer, mcpServer, type HookName } from './launcher';
import {
  agentFolder,
  AGENTS,
  hooksPath,
  type HookFormat,
  type Part,
  type SetupAgent,
  type SetupPlace,
} from './settings';
import { SLASH_COMMANDS, type SlashCommand } from './slash-commands';

/** Each agent's MCP entry, skill and commands. All but Claude Code read skills from `.agents`. */
const PARTS: Record<SetupAgent, (folder: string, place: SetupPlace) => Part[]> = {
  claude: (folder, { scope, root }) => [
    mcpPart(
      scope === 'repo' ? join(root, '.mcp.json') : join(process.env.CLAUDE_CONFIG_DIR ? folder : root, '.claude.json'),
    ),
    skillPart(folder),
    ...claudeCommands(folder),
  ],
  codex: (folder, { root }) => [tomlMcpPart(join(folder, 'config.toml')), skillPart(join(root, '.agents'))],
  gemini: (folder) => [
    mcpPart(join(folder, 'settings.json')),
    // GEMINI_CLI_HOME moves this folder too.
    skillPart(join(dirname(folder), '.agents')),
    ...geminiCommands(folder),
  ],
  copilot: (folder, { scope, root }) => [
    scope === 'repo' ? mcpPart(join(root, '.mcp.json')) : mcpPart(join(folder, 'mcp-config.json'), { tools: ['*'] }),
    skillPart(join(root, '.agents')),
    ...copilotCommands(folder, [join(root, '.agents'), join(root, '.claude')]),
  ],
};

export const partsOf = (agent: SetupAgent, place: SetupPlace): Part[] => [
  hooksPart(hooksPath(agent, place), AGENTS[agent].hooks),
  ...PARTS[agent](agentFolder(agent, place), place),
];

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

// The stamp travels with the file, so a teammate's Cairn also knows whose it is and whether it was edited.
const STAMP = /^# Written by cairn setup \(([0-9a-f]{12})\)\..*\n/m;
const plain = (text: string) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
const digest = (text: string) => shortHash(text, 12);

/** Adds the stamp as a comment of the front matter or the TOML, where no model reads it. */
const stamped = (text: string) =>
  text.replace(/^(---\n)?/, `$1# Written by cairn setup (${digest(text)}). Once edited, it is left alone.\n`);

function isOurs(text: string): boolean {
  const stamp = STAMP.exec(plain(text));
  if (!stamp) return false;
  if (stamp[1] === digest(plain(text).replace(STAMP, ''))) return true;
  throw new CairnError('edited', 'It was edited after set-up wrote it. Delete it if you no longer want your version.');
}

const ownFile = (path: string, content: string, rivals: string[] = []): Part => ({
  path,
  rivals,
  add(text) {
    if (text !== null && !isOurs(text)) throw new CairnError('foreign', "It is not Cairn's.");
    return text !== null && plain(text) === stamped(content) ? text : stamped(content);
  },
  remove: (text) => (isOurs(text) ? null : text),
});

const skillPath = (folder: string, name: string) => join(folder, 'skills', name, 'SKILL.md');

export const skillPart = (folder: string): Part => ownFile(skillPath(folder, 'cairn'), plain(skill));

const markdown = ({ description, hint, prompt }: SlashCommand, keys: string[], args: string) =>
  [
    '---',
    ...keys,
    `description: ${JSON.stringify(description)}`,
    `argument-hint: ${JSON.stringify(hint)}`,
    'disable-model-invocation: true',
    '---',
    '',
    `${prompt(args)}\n`,
  ].join('\n');

const commandPath = (folder: string, name: string, extension: string) =>
  join(folder, 'commands', ...name.split(':')) + extension;

export const claudeCommands = (folder: string): Part[] =>
  Object.entries(SLASH_COMMANDS).map(([name, command]) =>
    ownFile(commandPath(folder, name, '.md'), markdown(command, [], '$ARGUMENTS'), [skillPath(folder, name)]),
  );

export const geminiCommands = (folder: string): Part[] =>
  Object.entries(SLASH_COMMANDS).map(([name, { description, prompt }]) =>
    ownFile(
      commandPath(folder, name, '.toml'),
      `description = ${JSON.stringify(description)}\nprompt = '''\n${prompt('{{args}}')}\n'''\n`,
    ),
  );

/** Copilot's slash commands are skills, and a skill's name cannot hold a colon. */
export const copilotCommands = (folder: string, otherFolders: string[]): Part[] => [
  ownFile(
    skillPath(folder, 'savepoint'),
    markdown(SLASH_COMMANDS.savepoint, ['name: savepoint'], 'whatever the user typed after the command'),
    otherFolders.map((other) => skillPath(other, 'savepoint')),
  ),
];
