import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { JsonRecord } from './json';
import type { Agent, Session, SessionEvent, SessionKey } from './session';

/** All that Cairn knows of an agent. Every hook loads every profile, so what is large stays behind `sessions`. */
export interface Profile {
  /** Its folder's name. Points store it. */
  name: Agent;
  label: string;
  /** Two characters, which is all that the editor allows. */
  badge: string;
  /** Its place in lists. Those without one follow, by name. */
  order?: number;
  /** The variables that move its folders. */
  variables: string[];
  /** Where it keeps Sessions or credentials, besides `setup.userFolder`. No Checkpoint holds any of these. */
  ownPaths?: () => string[];
  sessions: { files: () => Promise<Transcripts> } | { store: () => Promise<SessionStore> };
  hooks?: Hooks;
  /** Connecting that agent connects this one too, which has no `setup` of its own. */
  runsHooksOf?: Profile;
  setup?: Setup;
  program?: Program;
  /** It is started as a view of the editor that runs the extension. */
  isEditorChat?: true;
  shell?: Shell;
  /** What it cannot give, each as a phrase that follows "Cairn gets no". `status` and the manual list these. */
  lacks?: string[];
  wording?: Wording;
}

/** How to start it in a terminal. The first prompt follows `promptFlag`. `package` is npm's, and `installer` a command. */
export type Program = { name: string; promptFlag?: string } & ({ package: string } | { installer: string });

export const installCommand = (program: Program): string =>
  'package' in program ? `npm install --global ${program.package}` : program.installer;

// Sessions

/** What a read found besides events. */
export interface Tally {
  /** Records that were damaged or past a limit. */
  unreadable: number;
  /** Where the first of them starts, in the file that holds it. */
  firstUnreadable?: number;
  /** Records of a kind that the parser does not know, by kind. */
  unknown: Record<string, number>;
  /**
   * The read began at the start, as there was no position or it no longer fitted the file.
   * Set before any event that may have been read before is yielded. The caller drops those by id.
   */
  restarted: boolean;
}

/** Where to look for a worktree's Sessions. */
export interface Scope {
  root: string;
  /** Further folders of VS Code's `workspaceStorage`, which only the editor knows. */
  workspaceStorage?: string[];
}

type Description = Omit<Session, 'agent' | 'path' | 'updatedAt'>;

interface Reader {
  /**
   * Yields the events after `position`, a batch at a time, and returns where to read on. A position is JSON that goes
   * into a Point, so it holds no text of the conversation and no path, and it comes back untrusted.
   */
  read(session: Session, position: unknown, tally: Tally): AsyncGenerator<SessionEvent[], unknown>;
}

/** For an agent that gives each Session a file of JSON, which changes only when that Session does. */
export interface Transcripts extends Reader {
  /** Whether a file is this agent's, by the top-level structure of its first records. */
  recognizes(head: JsonRecord[]): boolean;
  /** Whether a file that no agent recognizes lies where only this one writes. */
  owns?(path: string): boolean;
  /** Undefined for a file that is no Session of its own, such as a subagent's. Reads only the ends of the file. */
  describe(path: string, head: JsonRecord[]): Promise<Description | undefined>;
  /** Transcripts that may belong to the scope. The caller confirms each by its recorded folder. */
  locate(scope: Scope): Promise<string[]>;
  /** Whether the turn's answer is on disk, where the stop hook can fire first and does not quote it. */
  endsWithAnswer?(path: string): Promise<boolean>;
}

/** For an agent that keeps its Sessions in any other way, such as a database. Nothing else opens their `path`. */
export interface SessionStore extends Reader {
  /** Sessions that may belong to the scope. The caller confirms each by its `cwd`. */
  list(scope: Scope): Promise<Omit<Session, 'agent'>[]>;
  find(key: SessionKey): Promise<Omit<Session, 'agent'> | undefined>;
  /** Asked often, so it reads no events. */
  growth(key: SessionKey): Promise<Growth | undefined>;
  /** Whether the turn's answer is stored, where the stop hook can fire first. */
  endsWithAnswer?(key: SessionKey, answer: string | undefined): Promise<boolean>;
}

/** When one Session last grew, and its size in any unit, which tells apart two changes of the same moment. */
export interface Growth {
  at: number;
  size: number;
}

export const newTally = (): Tally => ({ unreadable: 0, unknown: {}, restarted: false });

export function countUnknown(tally: Tally, kind: unknown): void {
  const name = typeof kind === 'string' && /^[a-z][\w./:$-]{0,60}$/i.test(kind) ? kind : 'unnamed';
  tally.unknown[name] = (Object.hasOwn(tally.unknown, name) ? (tally.unknown[name] ?? 0) : 0) + 1;
}

// Hooks

export const HOOK_EVENTS = ['start', 'prompt', 'tool', 'stop', 'compact', 'end'] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

/** What a hook is told. The transcript may not exist yet. */
export interface Payload extends SessionKey {
  cwd?: string;
  /** The agent's own name for the event. */
  name?: string;
  /** By the agent's clock, where it says. */
  at?: number;
  source?: string;
  prompt: string;
  turnId?: string;
  /** This stop follows one that a hook blocked. */
  afterBlock: boolean;
  /** The user broke the turn off, and no stop follows. */
  interrupted?: boolean;
  lastMessage?: string;
  /** It came in Cairn's own form, and takes its reply in that. */
  isNeutral?: true;
}

/** A payload as far as the keys that most agents share tell it. */
export type CommonPayload = Omit<Payload, keyof SessionKey> & Partial<Pick<Payload, 'id' | 'path'>>;

/** What a hook prints, as JSON. */
export type Reply = Record<string, unknown>;

export interface Hooks {
  /** Whether a payload has a mark of this agent. The settings that ran the hook do not tell: agents run each other's. */
  recognizes?: (record: JsonRecord, common: CommonPayload) => boolean;
  /** Whether to take a payload without any agent's mark for this agent's, until its transcript tells. */
  resembles?: (record: JsonRecord, common: CommonPayload) => boolean;
  /** Fills in and corrects what the common keys say. Undefined for an event to ignore. */
  payload?: (common: CommonPayload, record: JsonRecord) => CommonPayload | undefined;
  /** Keeps what only a payload tells, for the parser. It runs first, and is all that the `tool` hook does. */
  keep?: (event: HookEvent, payload: Payload, record: JsonRecord) => Promise<void>;
  /** What it needs besides `hookSpecificOutput`, to take text as context. */
  contextReply?: (context: string) => Reply;
  /** What it needs besides `decision` and `reason`, to go on after a stop. */
  blockReply?: (payload: Payload, decision: Reply) => Reply | undefined;
  /** Context from the start hook would be lost, so the briefing waits for the first prompt. */
  briefsAtPrompt?: true;
  /** No start hook follows a compaction, so that briefing comes with the next prompt. */
  startsOnce?: true;
  /** It sends another hook's reason for blocking a stop as a prompt, unmarked. Only its next stop tells. */
  sendsBlockAsPrompt?: true;
}

// Set-up

/** Where set-up writes: the home folder, or a worktree. */
export interface SetupPlace {
  scope: 'user' | 'repo';
  root: string;
}

/** One of Cairn's hooks: the line that runs it in each shell, and how long it may take. */
export interface HookCommand {
  hook: HookEvent;
  shell: string;
  powershell: string;
  /** For an agent that may start it from PowerShell or from cmd. */
  windows: string;
  /** For the one setting of an agent that uses a POSIX shell, and on Windows may use PowerShell. */
  either: string;
  /** For the one setting of an agent that puts it in a pipeline on Windows, where only a program can stand. */
  piped: string;
  seconds: number;
}

/** Entries under `hooks` in a JSON file, which the user's own hooks share. */
export interface HookSettings {
  events: Record<string, HookEvent>;
  handler: (command: HookCommand, event: string) => object;
  /** Handlers are listed without groups around them, in a file that states its version. */
  flat?: true;
}

/** A JavaScript file that is wholly Cairn's, and passes payloads to these commands. */
export interface HookPlugin {
  plugin: (commands: Record<HookEvent, HookCommand>) => string;
}

/** How an MCP server's entry differs from `mcpServers.NAME = {command, args}`. */
export interface McpShape {
  key?: string;
  /** `command` lists the program and its arguments. */
  commandList?: true;
  extra?: object;
}

/** Something besides hooks that set-up adds. `args` is how the agent spells what the user typed after a command. */
export type SetupEntry =
  | ({ kind: 'json-mcp'; path: string } & McpShape)
  | { kind: 'toml-mcp'; path: string }
  | { kind: 'skill'; folder: string }
  | { kind: 'markdown-commands' | 'toml-commands'; folder: string; args: string }
  /** `rivals` are the other folders whose skills it reads. */
  | { kind: 'skill-commands'; folder: string; rivals: string[] };

export interface Setup {
  userFolder: () => string;
  repoFolder: string;
  /** `file` is inside either folder. `offSwitch` is its key that, when true, turns every hook off. */
  hooks: { file: string; offSwitch?: string } & (HookSettings | HookPlugin);
  entries: (folder: string, place: SetupPlace) => SetupEntry[];
  /** Cairn's plugin, which the agent's own command installs from the repository in place of all this. */
  installable?: {
    /** When it was installed, if it is on in this worktree, or else for the user. */
    enabledSince: (root?: string) => Promise<number | undefined>;
    /** The command that takes it out. */
    removal: string;
  };
  /** What is left to the user. */
  steps?: Partial<Record<SetupPlace['scope'] | 'any', string>>;
}

/** A folder in the home folder, unless a variable replaces it. */
export const homeFolder = (variable: string, name: string) => (): string =>
  resolve(process.env[variable] || join(homedir(), name));

// Commands and words

/** The shell that runs its commands. */
export interface Shell {
  /** The variables that hold the Session's id there. */
  sessionVariables?: string[];
  /** A variable which says that this agent runs the command, but not in which Session. */
  agentVariable?: string;
  /** Whether a Session's commands look like a person's, so that only a turn under way tells. */
  isUnmarked?(session: SessionKey): boolean;
  /** It stays where a command left it, within the project. */
  keepsCwd?: true;
}

/** Stored events do not name their agent, so every agent's wording is tried on each. */
export interface Wording {
  /** The `system` event which says that the user broke a turn off. */
  interruption?: RegExp;
  /** What its harness sends through the prompt hook. */
  harnessPrompt?: RegExp;
  /** Ends what its editor puts ahead of the words that were typed. */
  promptHeading?: RegExp;
  /** The tools whose call lists the whole plan. */
  planLists?: string[];
  /** The events that change a part of the plan, by their type and their tool's name. */
  planChanges?: Record<string, PlanReader>;
}

/** An agent's plan or to-do list. */
export type Plan = { id?: string | undefined; text: string; status: string }[];

/** The plan after an event with this text, or undefined if the event says nothing of it. */
export type PlanReader = (text: string, plan: Plan) => Plan | undefined;

export const withStatus = (plan: Plan, ids: (string | undefined)[], status: string | undefined): Plan =>
  plan.map((item) => (status !== undefined && ids.includes(item.id) ? { ...item, status } : item));
