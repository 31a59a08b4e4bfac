import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, TomlError } from 'smol-toml';
import skill from '../../skills/cairn/SKILL.md';
import {
  HOOK_EVENTS,
  type HookCommand,
  type HookEvent,
  type HookSettings,
  type McpShape,
  type Setup,
  type SetupEntry,
  type SetupPlace,
} from '../agents/profile';
import { PROFILES } from '../agents/profiles';
import { commandLine, typed } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { shortHash } from '../platform/hash';
import { thisSystem, type System } from '../platform/system';
import {
  hookCommand,
  isHookCommand,
  isMcpServer,
  isOutdatedServer,
  judgeLine,
  mcpServer,
  type Server,
} from './invocations';
import { insert, lineEnding, remove, replace, valueAt, type JsonPath } from './json-edit';
import { agentFolder, type Part, type Scope } from './settings';
import { SLASH_COMMANDS, type SlashCommand } from './slash-commands';

export const partsOf = (setup: Setup, place: SetupPlace, system = thisSystem()): Part[] => [
  hooksPartOf(setup, place, system),
  ...setup.entries(agentFolder(setup, place), place).flatMap((entry) => entryParts(entry, system)),
];

interface HooksPart extends Part {
  /** Whether a file holds any of our hooks, the events that then lack one, and whether any cannot reach Cairn here. */
  inspect(text: string | null): { connected: boolean; missing: string[]; broken?: boolean };
}

export function hooksPartOf(setup: Setup, place: SetupPlace, system = thisSystem()): HooksPart {
  const { hooks } = setup;
  const path = join(agentFolder(setup, place), hooks.file);
  if ('events' in hooks) return hooksPart(path, hooks, place.scope, system);
  const commands = Object.fromEntries(HOOK_EVENTS.map((hook) => [hook, hookCommand(hook, place.scope, system)]));
  return {
    ...ownFile(path, hooks.plugin(commands as Record<HookEvent, HookCommand>), [], '//'),
    inspect: (text) => ({ connected: STAMP.test(plain(text ?? '')), missing: [] }),
  };
}

function entryParts(entry: SetupEntry, system: System): Part | Part[] {
  switch (entry.kind) {
    case 'json-mcp':
      return mcpPart(entry.path, entry, system);
    case 'toml-mcp':
      return tomlMcpPart(entry.path, system);
    case 'skill':
      return skillPart(entry.folder);
    case 'markdown-commands':
      return markdownCommands(entry.folder, entry.args);
    case 'toml-commands':
      return tomlCommands(entry.folder, entry.args);
    case 'skill-commands':
      return skillCommands(entry.folder, entry.rivals);
  }
}

const fields = (value: unknown) => Object(value) as Record<string, unknown>;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Where one of our handlers for this event is, or its group if it is alone there. */
function locate(text: string | null, event: string, hook: HookEvent): JsonPath | undefined {
  const isOurs = (handler: unknown) => isHookCommand(fields(handler).bash ?? fields(handler).command, hook);
  for (const [index, entry] of listOf(valueAt(text, ['hooks', event])).entries()) {
    const handlers = listOf(fields(entry).hooks);
    const at = handlers.findIndex(isOurs);
    if (isOurs(entry) || (at === 0 && handlers.length === 1)) return ['hooks', event, index];
    if (at >= 0) return ['hooks', event, index, 'hooks', at];
  }
  return undefined;
}

/** The lines of our handlers that set-up would write otherwise today. The rest of a handler is the user's to tune. */
function faultyLines(text: string | null, { events, handler }: HookSettings, scope: Scope, system: System) {
  return Object.entries(events).flatMap(([event, hook]) => {
    const at = locate(text, event, hook);
    if (!at) return [];
    const isGroup = Array.isArray(fields(valueAt(text, at)).hooks);
    return Object.entries(fields(handler(hookCommand(hook, scope, system), event))).flatMap(([key, wanted]) => {
      const path = [...at, ...(isGroup ? ['hooks', 0] : []), key];
      const verdict = judgeLine(valueAt(text, path), wanted, hook, system);
      return verdict === 'good' ? [] : [{ path, wanted, verdict }];
    });
  });
}

export const hooksPart = (
  path: string,
  { events, handler, flat }: HookSettings,
  scope: Scope = 'user',
  system = thisSystem(),
): HooksPart => ({
  path,
  inspect(text) {
    const missing = Object.entries(events).flatMap(([event, hook]) => (locate(text, event, hook) ? [] : [event]));
    const broken = faultyLines(text, { events, handler }, scope, system).some(({ verdict }) => verdict === 'broken');
    return { connected: missing.length < Object.keys(events).length, missing, broken };
  },
  add(text, empties) {
    if (flat && valueAt(text, ['version']) === undefined) text = insert(text, ['version'], 1, empties);
    for (const [event, hook] of Object.entries(events)) {
      if (locate(text, event, hook)) continue;
      // Last in the list, since an agent may key its approvals by position.
      const ours = handler(hookCommand(hook, scope, system), event);
      text = insert(text, ['hooks', event, 0], flat ? ours : { hooks: [ours] }, empties);
    }
    return faultyLines(text, { events, handler }, scope, system).reduce(
      (mended, line) => replace(mended, line.path, line.wanted),
      text ?? '',
    );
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

const foreignServer = (): CairnError =>
  new CairnError('foreign', 'It already has an MCP server named "cairn" that set-up did not add.');

export function mcpPart(
  path: string,
  { key = 'mcpServers', commandList, extra }: McpShape = {},
  system = thisSystem(),
): Part {
  const at = [key, 'cairn'];
  function serverIn(entry: unknown): unknown {
    const [command, ...args] = listOf(fields(entry).command);
    return commandList ? { command, args } : entry;
  }
  return {
    path,
    add(text, empties) {
      const [entry, { command, args }] = [valueAt(text, at), mcpServer(system)];
      const server = commandList ? { command: [command, ...args] } : { command, args };
      if (text === null || entry === undefined) return insert(text, at, { ...server, ...extra }, empties);
      if (!isMcpServer(serverIn(entry))) throw foreignServer();
      if (!isOutdatedServer(serverIn(entry), system)) return text;
      return Object.entries(server).reduce((mended, [name, value]) => replace(mended, [...at, name], value), text);
    },
    remove: (text, empties) => (isMcpServer(serverIn(valueAt(text, at))) ? remove(text, at, empties) : text),
  };
}

// The block has no closing mark: the agent adds its own tables before a comment that ends the file.
const COMMENT = `# Added by ${typed({ action: 'connect' })}, and taken out by ${typed({ action: 'disconnect' })}.`;

// The agent gives a server few variables unless asked. With these, Cairn finds every agent's Sessions.
const VARIABLES = [...new Set(PROFILES.flatMap(({ variables }) => variables))];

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

const tomlList = (items: string[]) => `[${items.map((item) => JSON.stringify(item)).join(', ')}]`;
const serverKeys = ({ command, args }: Server) => [`command = "${command}"`, `args = ${tomlList(args)}`];

/** Changes the two lines that set-up wrote, and so keeps what the agent or the user has added to the table. */
function withServerMended(text: string, found: Server, wanted: Server): string {
  const [before, after] = [found, wanted].map((server) => serverKeys(server).join(lineEnding(text))) as [
    string,
    string,
  ];
  return checked(
    text,
    text.replace(before, () => after),
    true,
  );
}

export const tomlMcpPart = (path: string, system = thisSystem()): Part => ({
  path,
  add(original, empties) {
    const text = original ?? '';
    const { server } = read(text);
    if (isOutdatedServer(server, system)) return withServerMended(text, server as Server, mcpServer(system));
    if (isMcpServer(server)) return text;
    if (server !== undefined) throw foreignServer();
    if (original?.trim() === '') empties.file = original;
    const eol = lineEnding(text);
    const keys = [...serverKeys(mcpServer(system)), `env_vars = ${tomlList(VARIABLES)}`];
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
const STAMP = /^(?:#|\/\/) Written by cairn setup \(([0-9a-f]{12})\)\..*\n/m;
const plain = (text: string) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
const digest = (text: string) => shortHash(text, 12);

/** Adds the stamp as a comment of the front matter, the TOML or the script, where no model reads it. */
const stamped = (text: string, comment: string) =>
  text.replace(
    /^(---\n)?/,
    `$1${comment} Written by ${commandLine({ action: 'connect' })} (${digest(text)}). Once edited, it is left alone.\n`,
  );

export const unstamped = (text: string): string => text.replace(STAMP, '');

function isOurs(text: string): boolean {
  const stamp = STAMP.exec(plain(text));
  if (!stamp) return false;
  if (stamp[1] === digest(unstamped(plain(text)))) return true;
  throw new CairnError('edited', 'It was edited after set-up wrote it. Delete it if you no longer want your version.');
}

const ownFile = (path: string, content: string, rivals: string[] = [], comment = '#'): Part => ({
  path,
  rivals,
  add(text) {
    if (text !== null && !isOurs(text)) throw new CairnError('foreign', "It is not Cairn's.");
    return text !== null && plain(text) === stamped(content, comment) ? text : stamped(content, comment);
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

const markdownCommands = (folder: string, args: string): Part[] =>
  Object.entries(SLASH_COMMANDS).map(([name, command]) =>
    ownFile(commandPath(folder, name, '.md'), markdown(command, [], args), [skillPath(folder, name)]),
  );

const tomlCommands = (folder: string, args: string): Part[] =>
  Object.entries(SLASH_COMMANDS).map(([name, { description, prompt }]) =>
    ownFile(
      commandPath(folder, name, '.toml'),
      `description = ${JSON.stringify(description)}\nprompt = '''\n${prompt(args)}\n'''\n`,
    ),
  );

/** For an agent whose slash commands are skills. A skill's name cannot hold a colon. */
const skillCommands = (folder: string, otherFolders: string[]): Part[] => [
  ownFile(
    skillPath(folder, 'savepoint'),
    markdown(SLASH_COMMANDS.savepoint, ['name: savepoint'], 'whatever the user typed after the command'),
    otherFolders.map((other) => skillPath(other, 'savepoint')),
  ),
];
