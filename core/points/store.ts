import { CAIRN_AUTHOR, importCommits, Mode } from '../git/fast-import';
import { resolveCommit } from '../git/objects';
import { updateRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { textSetting } from '../git/settings';
import { CairnError } from '../platform/errors';
import { oneLine } from '../platform/text';
import { redact } from '../redaction/redact';
import type { SessionEvent } from '../sessions/events';
import { encodeEvent } from './encode';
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

/** Stores a Point and moves its branch forward to it. When another writer gets there first, it builds on theirs. */
export async function appendPoint(repo: Repo, draft: PointDraft): Promise<SavedPoint> {
  const { branch = DEFAULT_BRANCH, parents: own = [], resumedFrom = [], source = null } = draft;
  const ref = branchRef(branch);
  const encoded = draft.events.map(encodeEvent);
  const title = oneLine(redact(draft.title).text, 120);
  const files = { ...draft.files, 'session.jsonl': encoded.map(({ line }) => line).join('') };
  const redactions = encoded.reduce((sum, event) => sum + event.redactions, 0);

  for (let attempt = 0; attempt < 100; attempt++) {
    const tip = await resolveCommit(repo, ref);
    const parents = tip === undefined || (await isReachable(repo, tip, own)) ? own : [tip, ...own];
    const createdAt = new Date().toISOString();
    const { kind, git } = draft;
    const events = encoded.length;
    const manifest = {
      format: POINT_FORMAT,
      kind,
      title,
      createdAt,
      parents,
      resumedFrom,
      branch,
      source,
      git,
      events,
    } as const;
    const id = await writePoint(repo, manifest, files);
    if (await updateRefs(repo, [{ ref, from: tip, to: id }])) return { id, parents, branch, events, redactions };
  }
  throw new CairnError('branch-busy', `Others keep moving the branch ${branch}.`, { hint: 'Try again.' });
}

/** Writes a Point's objects. Until a ref moves to it, it is part of no history. */
export async function writePoint(
  repo: Repo,
  manifest: Manifest,
  files: Record<string, string | Uint8Array>,
): Promise<string> {
  const tree = { ...files, 'manifest.json': `${JSON.stringify(manifest, null, 2)}\n` };
  const [commit] = await importCommits(repo, [
    {
      author: {
        name: textSetting(repo, 'user.name') || CAIRN_AUTHOR.name,
        email: textSetting(repo, 'user.email') || CAIRN_AUTHOR.email,
      },
      time: new Date(manifest.createdAt),
      message: `${manifest.title}\n`,
      parents: manifest.parents,
      edits: Object.entries(tree).map(([path, content]) => ({
        path,
        mode: Mode.file,
        read: () => (typeof content === 'string' ? Buffer.from(content) : content),
      })),
    },
  ]);
  if (!commit) throw new CairnError('git-failed', 'Git did not report the new Point.');
  return commit.id;
}
