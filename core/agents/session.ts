/** The name in an agent's profile, or `jsonl`. A fetched Point may come from one that this version does not know. */
export type Agent = string;

/** Undefined for a name that could not be a part of refs and of file names. */
export const agentNamed = (name: unknown): Agent | undefined =>
  typeof name === 'string' && /^[a-z][a-z\d-]{0,31}$/.test(name) ? name : undefined;

/** One conversation with an agent, and where it is kept now. */
export interface Session {
  agent: Agent;
  id: string;
  /** The file that holds it, perhaps among other Sessions. Only `core/agents` opens it. */
  path: string;
  /** The folder that the agent recorded as its own. */
  cwd?: string;
  /** The Git branch that the agent last recorded, if it records one. */
  gitBranch?: string;
  /** The agent's title for it, else its first prompt. Not redacted yet. */
  title: string;
  /** The agent's version, for when its format is not understood. */
  version?: string;
  /** The id of the Session that this one is a fork of, where the transcript says. */
  forkedFrom?: string;
  /** When it last grew. */
  updatedAt: string;
}

/** Enough to find a Session again. */
export type SessionKey = Pick<Session, 'agent' | 'id' | 'path'>;

/** Long, and with its line breaks, since redaction comes later and needs a secret whole and in its setting. */
export const titleFrom = (text: string): string => text.slice(0, 10_000).trim();

export const ROLES = ['user', 'assistant', 'tool', 'system'] as const;

export const EVENT_TYPES = [
  'message',
  'tool_call',
  'tool_result',
  'summary',
  'rewind',
  'handoff',
  'note',
  'other',
] as const;

export const MID_TURN = ['steering', 'rejection', 'answer'] as const;

export const NOTE_KINDS = ['decision', 'rule', 'dead-end', 'correction'] as const;

export type NoteKind = (typeof NOTE_KINDS)[number];

/** One thing that a participant of a Session could see: one line of a Point's `session.jsonl`. */
export interface SessionEvent {
  /** Stable: the same event has the same id in every import, and in a fork of its Session. */
  id: string;
  at?: string;
  /** `user` is only ever what a person wrote. */
  role: (typeof ROLES)[number];
  type: (typeof EVENT_TYPES)[number];
  text: string;
  /** A result repeats its call's `name`, `command` and `paths`. */
  tool?: {
    name: string;
    callId?: string;
    command?: string;
    /** The files that the call reads or edits, as the agent gave them. */
    paths?: string[];
    /** The call changes its `paths`. */
    edits?: true;
    /** On a result, and only when certain. */
    exitCode?: number;
    /** On a result: the call failed or was refused, so it edited nothing. */
    failed?: true;
  };
  /** On a person's message that starts no turn: typed while the agent worked, given for refusing a call, or asked for. */
  midTurn?: (typeof MID_TURN)[number];
  /** Where the agent records it with each event. A Point keeps it in its manifest. */
  gitBranch?: string;
  /** Names the subagent whose event this is. */
  subagent?: string;
  /** On a note: the address of the event that it is about, and of the note that it takes the place of. */
  target?: string;
  replaces?: string;
  /** On a note. Without one, it is a correction if it has a target, and else a decision. */
  kind?: NoteKind;
  /** On a note: the files and folders that it is about, from the root. */
  paths?: string[];
  /** On a rewind, where the agent recorded it. */
  undoes?: Extent;
  /** Only between a parser and `readSession`, on what is no event but tells of tokens. */
  mark?: Usage;
  /** The tokens that go with it, where a read asked for them. A Point keeps their sum in its manifest. */
  spent?: Spent[];
}

/** The tokens that one model took. All are 0 where an agent records only the model. */
export interface Usage {
  /** Empty where the agent did not name it. */
  model: string;
  /** Without the cached tokens. */
  input: number;
  /** With reasoning. */
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Spent extends Usage {
  /** By a subagent. */
  delegated: boolean;
}

/** What a rewind took back, up to the rewind itself. The first of these that names a stored event counts. */
export interface Extent {
  /** The id of the first event to go. */
  from?: string;
  /** The id of the last event to stay. Empty when none did. */
  after?: string;
  /** How many of the latest prompts went. */
  prompts?: number;
}

export const rewindEvent = (id: string, undoes: Extent, text = 'Rewound to an earlier prompt.'): SessionEvent => ({
  id: `${id}:rewind`,
  role: 'system',
  type: 'rewind',
  text,
  undoes,
});

/** Removes what a rewind is known to have undone. */
export function takeBack<Item extends { id: string; prompt: boolean }>(
  earlier: Item[],
  { from, after, prompts = 0 }: Extent = {},
): Item[] {
  const indexOf = (name?: string) => earlier.findLastIndex(({ id }) => id === name);
  const [first, last] = [indexOf(from), indexOf(after)];
  if (first >= 0) return earlier.splice(first);
  if (last >= 0 || after === '') return earlier.splice(last + 1);
  const [oldest] = prompts > 0 ? earlier.filter(({ prompt }) => prompt).slice(-prompts) : [];
  return oldest ? earlier.splice(earlier.lastIndexOf(oldest)) : [];
}

/** Whatever a person said, be it a prompt or in mid-turn. */
export const isFromPerson = ({ role, type, subagent, midTurn }: SessionEvent): boolean =>
  role === 'user' && type === 'message' && (subagent === undefined || midTurn !== undefined);

/** What starts a turn. */
export const isPrompt = (event: SessionEvent): boolean => isFromPerson(event) && event.midTurn === undefined;

export const noteKindOf = ({ kind, target }: SessionEvent): NoteKind =>
  kind ?? (target === undefined ? 'decision' : 'correction');
