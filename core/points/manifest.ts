import * as z from 'zod/mini';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { undoingShape } from '../state/declarations';

export const POINT_FORMAT = 1;

const POINT_KINDS = ['turn', 'stash', 'savepoint', 'commit', 'link', 'join', 'note'] as const;

// A fetched manifest is untrusted, and its ids become arguments to Git.
const objectId = z.string().check(z.regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/));

const fileMode = z.string().check(z.regex(/^(100644|100755|120000)$/));

const changesSchema = z.object({
  /** The Checkpoint of the files before the turn. */
  baseline: objectId,
  files: z.array(
    z.object({
      path: z.string(),
      /** Blob ids as Git would commit them. Null where there is no such file. */
      before: z.nullable(objectId),
      after: z.nullable(objectId),
      /** Before and after, unless both are those of a plain file. */
      modes: z.optional(z.tuple([fileMode, fileMode])),
      /** Where the blobs are a Checkpoint's: whether each is the bytes on disk, and not as Git would commit them. */
      raw: z.optional(z.tuple([z.boolean(), z.boolean()])),
      /** Old start, old count, new start, new count. */
      hunks: z.array(z.tuple([z.number(), z.number(), z.number(), z.number()])),
      /** A short hash of each added line. */
      lines: z.array(z.string()),
    }),
  ),
  /** The hunks of each of `files`, in their order, as `trace.ts` spells them. */
  traces: z.optional(z.array(z.array(z.string()))),
  /** How many more files changed than a manifest lists. */
  omitted: z.optional(z.number()),
  /** The first of the paths that changed where a Checkpoint could not see. */
  uncaptured: z.optional(z.array(z.object({ path: z.string(), reason: z.string() }))),
  /** Some of these changes may be another Session's work: those to the `shared` paths, or without that key any. */
  concurrent: z.optional(z.boolean()),
  shared: z.optional(z.array(z.string())),
});

const sourceSchema = z.object({
  agent: z.string(),
  session: z.string(),
  /** Where to read on in the transcript. */
  position: z.optional(z.unknown()),
  /** A hash of the Session's first event, which its forks share. */
  root: z.optional(z.string()),
  forkedFrom: z.optional(z.string()),
});

const tokens = z.int().check(z.gte(0));

const usageSchema = z.object({
  /** Empty where the agent did not name it. It is shown as it is, so it can hold no markup or control character. */
  model: z.string().check(z.regex(/^[\w .:/@+-]{0,100}$/)),
  input: tokens,
  output: tokens,
  cacheRead: tokens,
  cacheWrite: tokens,
});

export const manifestSchema = z.object({
  format: z.literal(POINT_FORMAT),
  kind: z.enum(POINT_KINDS),
  title: z.string(),
  createdAt: z.iso.datetime({ offset: true }),
  parents: z.array(objectId),
  /** The Points that the Session really read. Other parents only keep a branch moving forward. */
  resumedFrom: z.array(objectId),
  /** Null when its Session was detached. */
  branch: z.nullable(z.string()),
  /** Null for a Point that no Session made. */
  source: z.nullable(sourceSchema),
  git: z.object({
    head: z.nullish(objectId),
    branch: z.nullish(z.string()),
    /** The Git branch that a detached HEAD had left. */
    left: z.optional(z.string()),
    checkpoint: z.nullish(objectId),
    /** The commit of a `commit` or `link` Point. */
    commit: z.nullish(objectId),
    /** On a `link` Point: the commits that were amended, rebased or squashed into `commit`. */
    replaces: z.optional(z.array(objectId)),
  }),
  changes: z.optional(changesSchema),
  /** Files that the turn wrote where no baseline saw them before, so that only `calls` tells of the lines. */
  written: z.optional(z.array(z.string())),
  /** What the edit calls wrote that `changes` does not cover. `line` is the call's in `session.jsonl`. */
  calls: z.optional(z.array(z.object({ path: z.string(), line: z.number(), trace: z.array(z.string()) }))),
  /** What was reverted, restored or rewound in its worktree since the Session's last Point. */
  undone: z.optional(z.array(undoingShape())),
  /** The tokens of its own events, by model. The main conversation's model is first. */
  usage: z.optional(z.array(usageSchema)),
  /** How many lines `session.jsonl` has. */
  events: z.optional(z.number()),
});

export type Manifest = z.infer<typeof manifestSchema>;

export type Changes = z.infer<typeof changesSchema>;
export type TracedCall = NonNullable<Manifest['calls']>[number];
export type FileChange = Changes['files'][number];

export type Undoing = NonNullable<Manifest['undone']>[number];

export type PointKind = Manifest['kind'];

/** The files that a Point's turn changed, from the root. */
export const changedPaths = (manifest: Manifest | undefined): string[] => [
  ...new Set([...(manifest?.changes?.files.map(({ path }) => path) ?? []), ...(manifest?.written ?? [])]),
];

export function damagedPoint(id: string, cause: string): CairnError {
  return new CairnError('damaged-point', `Point ${shortId(id)} is damaged: ${cause}.`);
}

/** Keys that this version does not know are left out. */
export function parseManifest(id: string, text: string, schema = manifestSchema): Manifest {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw damagedPoint(id, 'manifest.json is not JSON');
  }
  const format = value instanceof Object && 'format' in value ? value.format : undefined;
  if (typeof format === 'number' && format > POINT_FORMAT) {
    throw new CairnError('newer-format', `Point ${shortId(id)} has format ${format}, which this version cannot read.`, {
      hint: 'Update Cairn.',
    });
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw damagedPoint(id, `manifest.json has no valid ${result.error.issues[0]?.path.join('.') || 'content'}`);
}
