import * as z from 'zod/mini';
import type { Action } from '../platform/actions';

/** In `cairn/` of a worktree's Git directory, in `cairn/shared/` of the one that all share, or in `~/.cairn/`. */
export type Scope = 'worktree' | 'shared' | 'home';

export interface Declaration {
  scope: Scope;
  /** From its scope's folder. Each `*` stands for one part of a key. */
  name: string;
}

/** A JSON file. */
export interface FileDeclaration extends Declaration {
  /** A file says which it has in a top-level `format`. Without one, it has version 1. */
  version: number;
  /**
   * `rebuilt`: it is made again from what Git and the transcripts hold.
   * `set aside`: the work goes on without it, and the next write keeps it under another name.
   * `refused`: going on without it would break a promise, so whatever needs it stops.
   */
  damaged: 'rebuilt' | 'set aside' | 'refused';
  /** What the user has lost with it. */
  loss?: string;
  /** The lock that its writers hold, where that is not its own name with `.lock`. */
  lock?: string;
  /** A function, so that a hook builds only the few that it reads. */
  shape: () => z.ZodMiniType;
}

const strings = () => z.array(z.string());
const maybeString = () => z.optional(z.string());
const maybeNumber = () => z.optional(z.number());
const count = () => z.number().check(z.gte(0));
const sessionName = () => ({ agent: z.string(), id: z.string(), path: z.string() });

/** How Points that nobody named are read: as one line of work, this Git branch's first, and perhaps only in part. */
const reading = () =>
  z.object({ only: z.optional(z.object({ sessions: strings(), resumed: z.optional(z.boolean()) })) });

/** The files at one moment of a turn. */
const capture = () =>
  z.object({
    checkpoint: z.string(),
    fingerprint: z.object({ tree: z.string(), stamps: z.array(z.object({ path: z.string(), stamp: z.string() })) }),
    head: z.nullable(z.string()),
    branch: z.nullable(z.string()),
    /** The Checkpoint's number, what it skipped, and the ignore rules that are not in its files. */
    number: maybeNumber(),
    skipped: z.optional(z.array(z.object({ path: z.string(), reason: z.string() }))),
    excludes: maybeString(),
    /** By the file system's clock. */
    at: maybeNumber(),
  });

/** A Session's latest turn in this worktree. It lasts until a person's next prompt in that Session. */
const turn = (captured = z.optional(capture())) =>
  z.object({
    session: z.object(sessionName()),
    startedAt: z.number(),
    /** Tells the same prompt, reported twice, from a new one. The prompt itself is not kept. */
    prompt: z.string(),
    /** The prompt said not to commit. */
    optedOut: z.boolean(),
    /** Undefined when no Checkpoint could be taken. */
    baseline: captured,
    /** The baseline of the Session's blocked work that it goes on with. Its milestone starts there. */
    carried: captured,
    /** Up to here, its changes are in a Point. A turn can stop several times. */
    recorded: captured,
    /** Names the milestone policy that it began under. Undefined when milestones were off. */
    policy: maybeString(),
    /** Set once its milestone has been offered. */
    offered: z.optional(z.object({ at: z.number(), blocked: z.boolean() })),
    /** Set while it is stopped. */
    stoppedAt: maybeNumber(),
  });

/** A revert, restore or rewind, which took away what these Sessions had done to these files after a time. */
export const undoingShape = () =>
  z.object({
    at: z.number(),
    how: z.enum(['revert', 'restore', 'rewind']),
    /** Hashes. Without `paths`, it holds for every file. */
    sessions: strings(),
    paths: z.optional(strings()),
    after: z.number(),
    /** For a revert, which leaves later work alone. */
    until: maybeNumber(),
    /** What the files went back to. */
    checkpoint: maybeString(),
  });

const FORGOTTEN_MAY_RETURN = 'Cairn cannot tell what was forgotten, and so stores and sends nothing that might hold it';

export const FILES = {
  /** Which list of Checkpoints is this worktree's. */
  ledger: {
    scope: 'worktree',
    name: 'checkpoints.json',
    version: 1,
    damaged: 'rebuilt',
    lock: 'checkpoints.lock',
    shape: () =>
      z.object({
        /** Random, so that a new worktree never inherits the list of a removed one with the same name. */
        worktree: z.string().check(z.regex(/^\w+$/)),
        /** The highest number given so far, even if that Checkpoint was deleted. */
        last: z.int().check(z.gte(0)),
        /** What was stored since retention last ran. */
        unpruned: z.optional(z.object({ count: count(), bytes: count() })),
      }),
  },
  /** By the Checkpoint's id. */
  captions: {
    scope: 'worktree',
    name: 'captions.json',
    version: 1,
    damaged: 'set aside',
    loss: 'Checkpoints that quoted a prompt or a goal show a plain description',
    shape: () =>
      z.record(
        z.string(),
        z.object({
          /** Redacted, and on one line. */
          text: z.string(),
          /** The id of the Session that it quotes, where known. */
          session: maybeString(),
        }),
      ),
  },
  /** What the user's index holds that `git status` does not tell, by the version of that index. */
  indexFacts: {
    scope: 'worktree',
    name: 'index/*.json',
    version: 1,
    damaged: 'rebuilt',
    shape: () =>
      z.object({
        assumeUnchanged: strings(),
        skipWorktree: strings(),
        submodules: z.array(z.object({ path: z.string(), mode: z.string(), id: z.string() })),
        /** Of the private copy of that index. Git would read one that was cut short without a word. */
        bytes: maybeNumber(),
      }),
  },
  evidence: {
    scope: 'worktree',
    name: 'evidence.json',
    version: 1,
    damaged: 'set aside',
    loss: 'Checks that were observed before must be run again',
    lock: 'evidence.lock',
    shape: () =>
      z.object({
        format: z.optional(z.literal(1)),
        runs: z.array(
          z.object({
            command: z.string(),
            /** Where it ran, from the worktree's root. `npm test` in two packages is two commands. */
            folder: z.string(),
            exitCode: z.number(),
            /** The id of the files that it ran on. */
            fingerprint: z.string(),
            at: z.string(),
            source: z.enum(['run', 'transcript', 'editor']),
            /** It ran on a copy of the files, for a bisect. */
            copy: z.optional(z.boolean()),
          }),
        ),
      }),
  },
  /** The disk space of the first `count` Checkpoints, the last of which is `newest`. */
  space: {
    scope: 'worktree',
    name: 'space.json',
    version: 1,
    damaged: 'rebuilt',
    shape: () => z.object({ count: count(), newest: z.string(), bytes: count() }),
  },
  /** A `resume` that no Session called. */
  pendingResume: {
    scope: 'worktree',
    name: 'resumed.json',
    version: 1,
    damaged: 'set aside',
    loss: 'The next Session is not briefed with what was resumed here',
    shape: () =>
      z.object({
        points: strings(),
        branch: z.nullable(z.string()),
        deleted: z.optional(z.boolean()),
        /** Nobody named the branch, so the Session goes by its Git branch. */
        follows: z.optional(z.boolean()),
        reading: z.optional(reading()),
        at: z.string(),
      }),
  },
  /** Each Session's last count. It stands while `key`, its transcript and the Points of its family, does. */
  unsaved: {
    scope: 'worktree',
    name: 'unsaved.json',
    version: 1,
    damaged: 'rebuilt',
    shape: () =>
      z.record(
        z.string(),
        z.object({ root: maybeString(), key: z.string(), unsavedEvents: count(), warning: maybeString() }),
      ),
  },
  /** What the hooks keep about a Session between events. */
  hookState: {
    scope: 'worktree',
    name: 'turns/*.json',
    version: 1,
    damaged: 'set aside',
    loss: "One turn's Point does not list the files that it changed",
    shape: (latest = turn()) =>
      z.object({
        turn: z.optional(latest),
        /** The turn as it would be if the last prompt was misjudged, until the next stop tells. */
        otherwise: z.optional(z.object({ turn: latest, continues: z.boolean() })),
        /** When the agent can first have gone on from its last stop, by its own clock. */
        releasedAt: maybeNumber(),
        /** The Points to brief from with the next prompt. Not their text, which `forget` would miss here. */
        pending: z.optional(strings()),
        reading: z.optional(reading()),
      }),
  },
  /** When each Session had a turn under way, oldest first. `to` is undefined until a hook says that it ended. */
  spans: {
    scope: 'worktree',
    name: 'spans.json',
    version: 1,
    damaged: 'set aside',
    loss: 'Turns that were under way together are not known to have been',
    shape: () => z.array(z.object({ ...sessionName(), from: z.number(), to: maybeNumber() })),
  },
  /** What ties Sessions to this worktree, besides the folder that their agent recorded. */
  whereabouts: {
    scope: 'worktree',
    name: 'whereabouts.json',
    version: 1,
    damaged: 'set aside',
    loss: 'Sessions that began elsewhere, or before this folder was renamed, are not listed until their next turn here',
    shape: () =>
      z.object({ roots: strings(), visitors: z.array(z.object({ ...sessionName(), guest: z.optional(z.boolean()) })) }),
  },
  /** The latest turn near here that no repository could record, whole or in part. `files` are in none. */
  unrecorded: {
    scope: 'worktree',
    name: 'unrecorded.json',
    version: 1,
    damaged: 'rebuilt',
    shape: () => z.object({ at: z.string(), agent: z.string(), id: z.string(), folder: z.string(), files: strings() }),
  },
  /** The files that a Session's edit calls have changed. */
  edits: {
    scope: 'worktree',
    name: 'edits/*/*.json',
    version: 1,
    damaged: 'rebuilt',
    shape: () =>
      z.object({
        /** The log is of use only while this file exists. */
        transcript: maybeString(),
        /** The transcript's `updatedAt` when it was last read, and where to read on. */
        readAt: maybeString(),
        position: z.optional(z.unknown()),
        /** Each path, with the time of its latest change. */
        edits: z.array(z.tuple([z.string(), z.number()])),
      }),
  },
  // A file for each fact, so that no writer needs a lock.
  lastRecorded: {
    scope: 'worktree',
    name: 'activity/*.recordedAt.json',
    version: 1,
    damaged: 'rebuilt',
    shape: () => z.string(),
  },
  lastFailure: {
    scope: 'worktree',
    name: 'activity/*.failure.json',
    version: 1,
    damaged: 'set aside',
    loss: "A hook's last failure is not known",
    shape: () =>
      z.object({
        at: z.string(),
        event: z.string(),
        code: z.string(),
        message: z.string(),
        hint: maybeString(),
        next: z.optional(z.array(z.custom<Action>((each) => 'action' in Object(each)))),
      }),
  },
  /** The milestone policy that a person last chose. */
  approval: {
    scope: 'worktree',
    name: 'milestone-policy.json',
    version: 1,
    damaged: 'set aside',
    loss: 'The milestone policy counts as not approved',
    shape: () => z.object({ digest: z.string(), at: z.number() }),
  },
  /** A commit to be made: this tree, on top of this HEAD. */
  intent: {
    scope: 'worktree',
    name: 'commits/*/intent.json',
    version: 1,
    damaged: 'set aside',
    loss: 'The index may be behind a milestone commit that was interrupted',
    lock: 'commit.lock',
    shape: () => z.object({ head: z.nullable(z.string()), branch: z.nullable(z.string()), tree: z.string() }),
  },
  /** What this clone knows of a Session beyond its newest Point. */
  binding: {
    scope: 'shared',
    name: 'sessions/*.json',
    version: 1,
    damaged: 'set aside',
    loss: 'One Session goes on from its newest Point, without what it has resumed since',
    lock: 'sessions/*.lock',
    shape: () =>
      z.object({
        /** What it has resumed since. */
        points: strings(),
        /** Overrides the branch of its newest Point. */
        branch: z.optional(z.nullable(z.string())),
        /** The branch was deleted, and saving must not bring it back. */
        deleted: z.optional(z.boolean()),
        /** Stands for the last fetch whose branches were searched for Points of this Session. */
        fetched: maybeString(),
      }),
  },
  /** Oldest first. `worktree` is its Git directory, and `files` are the first that it changed. */
  undone: {
    scope: 'shared',
    name: 'undone.json',
    version: 1,
    damaged: 'set aside',
    loss: 'Work that was undone since the last Point is not known to be',
    shape: () =>
      z.array(
        z.object({ undoing: undoingShape(), worktree: z.string(), files: strings(), undo: z.optional(z.boolean()) }),
      ),
  },
  /** Which of the Points that `tips` reach may hold notes, so that nobody reads the whole history for them. */
  noted: {
    scope: 'shared',
    name: 'noted.json',
    version: 1,
    damaged: 'rebuilt',
    shape: (ids = z.array(z.string().check(z.regex(/^[\da-f]+$/)))) => z.object({ tips: ids, points: ids }),
  },
  /** What `forget` removed, so that it is never imported again. It holds ids only. */
  forgotten: {
    scope: 'shared',
    name: 'forgotten.json',
    version: 1,
    damaged: 'refused',
    loss: FORGOTTEN_MAY_RETURN,
    shape: () =>
      z.object({
        /** `<agent>/<session id>` */
        sessions: strings(),
        /** `<agent>/<event id>`. A fork has the same event ids, so this covers forks too. */
        events: strings(),
      }),
  },
  /** Recognises what was forgotten, in any Point, without holding its text. Apart from the ids, which every save reads. */
  tombstones: {
    scope: 'shared',
    name: 'forget/marks.json',
    version: 1,
    damaged: 'refused',
    loss: FORGOTTEN_MAY_RETURN,
    lock: 'forget.lock',
    shape: () =>
      z.object({
        /** `<agent>/<session id>` */
        sessions: strings(),
        events: strings(),
        /** Events that are Cairn's own output, and keep all but their text. */
        quotations: z.optional(strings()),
        titles: strings(),
        /** Object ids of what a Point holds besides its manifest and events. */
        attachments: strings(),
      }),
  },
  /** Each Point that `forget` replaced, with the one that stands in its place now. */
  replacements: {
    scope: 'shared',
    name: 'forget/replacements.json',
    version: 1,
    damaged: 'refused',
    loss: FORGOTTEN_MAY_RETURN,
    lock: 'forget.lock',
    shape: () => z.array(z.tuple([z.string(), z.string()])),
  },
  lastRemote: {
    scope: 'shared',
    name: 'remote.json',
    version: 1,
    damaged: 'refused',
    loss: 'Cairn cannot tell which remote you last used, so name one',
    shape: () => z.object({ remote: z.string() }),
  },
  launcher: {
    scope: 'home',
    name: 'launcher.json',
    version: 1,
    damaged: 'set aside',
    loss: 'The launcher forgets the other copies of Cairn that it could start',
    shape: () =>
      z.object({
        /** The first that is still there runs. So removing one copy of Cairn does not silence the hooks of another. */
        installations: z.optional(z.array(z.object({ node: z.string(), cli: z.string(), version: z.string() }))),
        /** The user has run set-up. Until then, hooks that came with a cloned repository record nothing. */
        agents: z.optional(z.boolean()),
        /** False while only an editor has written the launcher. Git's hooks then record nothing either. */
        commits: z.optional(z.boolean()),
      }),
  },
  /** Where a Session's latest turn began, which is known to no one repository. */
  journey: {
    scope: 'home',
    name: 'journeys/*.json',
    version: 1,
    damaged: 'rebuilt',
    shape: () =>
      z.object({
        startedAt: z.number(),
        /** No hook has said yet that it is over. */
        open: z.boolean(),
        /** The worktree whose hooks ran at the prompt, and the others that have a baseline of it. */
        began: maybeString(),
        roots: strings(),
        /** Where to read on in the transcript. */
        position: z.optional(z.unknown()),
      }),
  },
  /** What a Session's hooks were told that its transcript lacks, by agent and id. */
  asides: {
    scope: 'home',
    name: 'asides/*/*.json',
    version: 1,
    damaged: 'set aside',
    loss: "One Session's unsaved turns have no tokens or exit codes",
    shape: (flag = z.optional(z.boolean())) =>
      z.object({
        path: z.string(),
        folder: z.string(),
        told: z.array(
          z.object({
            key: z.string(),
            at: z.number(),
            /** The id of the transcript's last event then. */
            after: maybeString(),
            /** A command has ended. It is named by a hash. */
            run: z.optional(z.object({ command: z.string(), ms: count(), exitCode: maybeNumber(), failed: flag })),
            /** A turn has ended, perhaps `stopped` early. */
            usage: z.optional(
              z.object({ model: z.string(), input: count(), output: count(), cacheRead: count(), cacheWrite: count() }),
            ),
            stopped: flag,
            compacted: flag,
          }),
        ),
      }),
  },
  /** What is meant to be connected: since when each agent is, and the repositories that set-up has changed. */
  connected: {
    scope: 'home',
    name: 'connected.json',
    version: 1,
    damaged: 'set aside',
    loss: 'A hook that was removed is not missed, and uninstalling leaves idle lines in the Git hooks of other repositories',
    shape: () => z.object({ agents: z.record(z.string(), z.number()), gitHooks: strings() }),
  },
  /** By settings file: the empty folders, files, objects and lists that set-up found and filled, each with its text. */
  empties: {
    scope: 'home',
    name: 'setup.json',
    version: 1,
    damaged: 'set aside',
    loss: 'Removing the set-up also removes the empty files and keys that were there before it',
    shape: () => z.record(z.string(), z.record(z.string(), z.string())),
  },
} as const satisfies Record<string, FileDeclaration>;

/** Empty files, whose names say all. So they have no shape to damage, and a new meaning takes a new name. */
export const MARKERS = {
  /** `<worktree id>.<last number>`: a second copy of the ledger. */
  lastCheckpoint: { scope: 'worktree', name: 'last-checkpoint/*' },
  /** Tells a Session that a fork may have stored events that it has yet to read. */
  overtaken: { scope: 'shared', name: 'sessions/*.overtaken' },
  /** A fetched Point can say anything, its author included, so only a file outside Git tells that it was made here. */
  savedHere: { scope: 'shared', name: 'saved-here/*' },
  /** The same for a note, by a hash of what it says, since `forget` can give its Point another id. */
  notedHere: { scope: 'shared', name: 'noted-here/*' },
} as const satisfies Record<string, Declaration>;

/** Folders of files that are no JSON, as those that Git or a shell works in. What they hold is made again when it is needed. */
export const FOLDERS = {
  index: { scope: 'worktree', name: 'index' },
  restore: { scope: 'worktree', name: 'restore' },
  commits: { scope: 'worktree', name: 'commits' },
  cache: { scope: 'shared', name: 'cache' },
  bin: { scope: 'home', name: 'bin' },
  /** cli/loader/code-cache.ts keeps this one, since it runs before core is loaded. */
  compiled: { scope: 'home', name: 'compiled' },
} as const satisfies Record<string, Declaration>;

/** Locks that guard more than one file. */
export const LOCKS = {
  commit: { scope: 'worktree', name: 'commit.lock' },
  savepoint: { scope: 'worktree', name: 'savepoint.lock' },
  forget: { scope: 'shared', name: 'forget.lock' },
  /** A Session and its forks share events, so they are saved one at a time. */
  family: { scope: 'shared', name: 'sessions/*.lock' },
} as const satisfies Record<string, Declaration>;

export type FileKind = keyof typeof FILES;

/** What a kind of file holds. */
export type State<Kind extends FileKind> = z.infer<ReturnType<(typeof FILES)[Kind]['shape']>>;
