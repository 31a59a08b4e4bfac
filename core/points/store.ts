import type { SessionEvent } from '../agents/session';
import { importCommits, Mode, signature, userIdentity } from '../git/fast-import';
import { mindingLocks } from '../git/locks';
import { startMaintenance } from '../git/maintenance';
import { resolveCommit } from '../git/objects';
import type { PackWriter } from '../git/pack';
import { updateRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { GitError } from '../git/run';
import { CairnError } from '../platform/errors';
import { shortHash } from '../platform/hash';
import { MB } from '../platform/text';
import { redact } from '../redaction/redact';
import { encodeTree, EVENTS_FILE, MANIFEST_FILE } from './contents';
import { cleanTitle, encodeEvent } from './encode';
import { POINT_FORMAT, type Manifest } from './manifest';
import { branchRef, DEFAULT_BRANCH, isReachable } from './refs';

export interface PointDraft
  extends Pick<Manifest, 'kind' | 'title' | 'git'>, Partial<Pick<Manifest, 'parents' | 'resumedFrom' | 'source'>> {
  /** The branch to move; `master` by default. */
  branch?: string;
  events: SessionEvent[];
  /** Further files of the Point's tree, by path. Their text must be redacted already. */
  files?: Record<string, string>;
}

export interface SavedPoint {
  id: string;
  parents: string[];
  branch: string;
  events: number;
  redactions: number;
}

/** The refs that move to a new Point. */
export interface Moves {
  branch: string | null;
  session?: { ref: string; from: string | undefined };
  /** The branch takes the Point by a join, so that the Session does not come to descend from others. */
  apart?: boolean;
}

/** A file's content, or a large one that Git has already. */
export type PointFile = string | Uint8Array | { id: string };

export type ManifestDraft = Omit<Manifest, 'format' | 'createdAt'>;

export const KIN_TRAILER = 'Cairn-Session: ';

export const sessionHash = (agent: string, session: string): string => shortHash(`${agent}/${session}`);

/** Hashes in a Point's commit message, its own Session's first. A fork shares one with its origin. */
export function kinOf({ agent, session, root, forkedFrom }: NonNullable<Manifest['source']>): string[] {
  return [session, forkedFrom, root].flatMap((name) => (name === undefined ? [] : sessionHash(agent, name)));
}

/** Stores a Point and moves its branch forward to it. */
export async function appendPoint(repo: Repo, draft: PointDraft): Promise<SavedPoint> {
  const { kind, title, git, branch = DEFAULT_BRANCH, parents = [], resumedFrom = [], source = null } = draft;
  const encoded = draft.events.map(encodeEvent);
  const events = encoded.length;
  const point = await commitPoint(
    repo,
    { kind, title, parents, resumedFrom, branch, source, git, events },
    { ...draft.files, 'session.jsonl': encoded.map(({ line }) => line).join('') },
    { branch },
  );
  return { ...point, branch, events, redactions: encoded.reduce((sum, event) => sum + event.redactions, 0) };
}

/** Writes a Point and moves its refs together. When another writer moves the branch first, it builds on theirs. */
export async function commitPoint(
  repo: Repo,
  draft: ManifestDraft,
  files: Record<string, PointFile>,
  { branch, session, apart }: Moves,
): Promise<{ id: string; parents: string[] }> {
  const ref = branch === null ? undefined : branchRef(branch);
  if (ref === undefined && session?.from !== undefined && draft.parents.includes(session.from)) {
    // Git moves a ref only forward, so the process that writes the Point can do that too.
    const id = await mindingLocks(repo, () => writePoint(repo, draftManifest(draft), files, session.ref)).catch(
      (cause: unknown) => {
        throw cause instanceof GitError && /not updating|but expected/i.test(cause.stderr) ? sessionMoved() : cause;
      },
    );
    return { id, parents: draft.parents };
  }
  for (let attempt = 0; attempt < 100; attempt++) {
    const tip = ref && (await resolveCommit(repo, ref));
    const own = draft.parents;
    const others = tip === undefined || (await isReachable(repo, tip, own)) ? [] : [tip];
    const parents = apart ? own : [...others, ...own];
    const id = await writePoint(repo, draftManifest({ ...draft, parents }), files);
    const to = apart && others.length > 0 ? await writeJoin(repo, branch, 'Accept a Session', [id, ...others]) : id;
    const moves = [...(ref ? [{ ref, from: tip, to }] : []), ...(session ? [{ ...session, to: id }] : [])];
    if (await updateRefs(repo, moves)) return { id, parents };
    if (session && (await resolveCommit(repo, session.ref)) !== session.from) throw sessionMoved();
  }
  throw new CairnError('branch-busy', `Others keep moving the branch ${branch ?? ''}.`, { hint: 'Try again.' });
}

const sessionMoved = () =>
  new CairnError('session-moved', "The Session's Points were rewritten meanwhile.", { hint: 'Try again.' });

/** A Point that only has parents. It has the files of the first. */
export function writeJoin(repo: Repo, branch: string | null, title: string, parents: string[]): Promise<string> {
  const manifest = draftManifest({
    kind: 'join',
    title,
    parents,
    resumedFrom: [],
    branch,
    source: null,
    git: {},
    events: 0,
  });
  return writePoint(repo, manifest, { 'session.jsonl': '' });
}

const MAX_WRITTEN = 10_000;

/** Completes a manifest, and redacts what it quotes. */
export function draftManifest(draft: ManifestDraft, time = new Date()): Manifest {
  const { kind, parents, resumedFrom, branch, source, git, changes, written, calls, undone, usage, events } = draft;
  // A position cannot be redacted. Without one, the next read starts over and drops what is stored.
  const unsafe = source?.position !== undefined && stringsOf(source.position).some((text) => redact(text).count > 0);
  return {
    format: POINT_FORMAT,
    kind,
    title: cleanTitle(draft.title),
    createdAt: time.toISOString(),
    parents,
    resumedFrom,
    branch,
    source: unsafe ? { ...source, position: undefined } : source,
    git: { ...git, branch: git.branch && redact(git.branch).text, left: git.left && redact(git.left).text },
    changes: changes && {
      ...changes,
      files: changes.files.map(redactPath),
      shared: changes.shared?.map((path) => redact(path).text),
      uncaptured: changes.uncaptured?.map(redactPath),
    },
    written: written?.length ? written.slice(0, MAX_WRITTEN).map((path) => redact(path).text) : undefined,
    calls: calls?.length ? calls.map(redactPath) : undefined,
    undone,
    usage,
    events,
  };
}

const redactPath = <File extends { path: string }>(file: File): File => ({ ...file, path: redact(file.path).text });

function stringsOf(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(stringsOf);
  return value instanceof Object ? Object.entries(value).flatMap(stringsOf) : [];
}

/** Git turns a pack of few objects into loose ones, which compresses everything a second time. */
const KEEP_PACKED = { 'fastimport.unpackLimit': '0' };

const isStored = (file: PointFile): file is { id: string } => typeof file !== 'string' && 'id' in file;

/** Writes a Point's objects. Until a ref moves to it, it is part of no history. */
export async function writePoint(
  repo: Repo,
  manifest: Manifest,
  files: Record<string, PointFile>,
  ref?: string,
): Promise<string> {
  const tree: typeof files = { ...files, [MANIFEST_FILE]: manifestText(manifest) };
  const isLarge = Object.values(files).some((file) => isStored(file) || file.length > MB);
  const [commit] = await importCommits(
    repo,
    [
      {
        author: userIdentity(repo),
        time: new Date(manifest.createdAt),
        message: messageOf(manifest),
        parents: manifest.parents,
        ref,
        edits: Object.entries(tree).map(([path, content]) => ({
          path,
          mode: Mode.file,
          ...(isStored(content)
            ? content
            : { read: () => (typeof content === 'string' ? Buffer.from(content) : content) }),
        })),
      },
    ],
    isLarge ? KEEP_PACKED : {},
  );
  if (!commit) throw new CairnError('git-failed', 'Git did not report the new Point.');
  if (isLarge) startMaintenance(repo);
  return commit.id;
}

/** The same for one of many, whose id the next needs at once. Git has it when the pack is flushed. */
export async function packPoint(repo: Repo, pack: PackWriter, manifest: Manifest, events: Buffer): Promise<string> {
  const tree = encodeTree([
    { mode: Mode.file, name: MANIFEST_FILE, id: await pack.add('blob', Buffer.from(manifestText(manifest))) },
    { mode: Mode.file, name: EVENTS_FILE, id: await pack.add('blob', events) },
  ]);
  const who = signature(userIdentity(repo), new Date(manifest.createdAt));
  const parents = manifest.parents.map((id) => `parent ${id}\n`).join('');
  const head = `tree ${await pack.add('tree', tree)}\n${parents}author ${who}\ncommitter ${who}\n`;
  return pack.add('commit', Buffer.from(`${head}\n${messageOf(manifest)}`));
}

const manifestText = (manifest: Manifest) => `${JSON.stringify(manifest, null, 2)}\n`;

const messageOf = ({ title, kind, source }: Manifest) =>
  `${title.trim() || kind}\n${source ? `\n${KIN_TRAILER}${kinOf(source).join(' ')}\n` : ''}`;
