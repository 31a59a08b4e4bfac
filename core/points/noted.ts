import { objectSizes } from '../git/objects';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { isReadOnly } from '../platform/errors';
import { stateFile } from '../state/store';
import { openCatalog, TAGS } from './catalog';
import { readPoints, streamPoints, type Point } from './log';
import { BRANCH_REFS, REMOTE_REFS } from './refs';

// The few Points that matter however old they are, found without reading the whole history each time.

/** Those of these Points that `tips` do not reach. */
export async function beyond(repo: Repo, ids: string[], tips: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const input = [...ids, ...tips.map((tip) => `^${tip}`), ''].join('\n');
  return new Set((await git(repo, ['rev-list', '--stdin'], { input, env: { GIT_FLUSH: '0' } })).match(/\w+/g));
}

/** The `note`, `savepoint` and `link` Points of every branch, oldest first. Only what is new since last time is read. */
export async function notedPoints(repo: Repo): Promise<Point[]> {
  const tips = [...new Set((await listRefs(repo, BRANCH_REFS, REMOTE_REFS)).values())].sort();
  const file = stateFile(repo, 'noted');
  let known = file.glance();
  if (String(known?.tips ?? []) !== String(tips)) {
    // A branch that was deleted or rewritten takes its Points along.
    const old = known?.tips ?? [];
    const stillThere = (await objectSizes(repo, old)).size === old.length && (await beyond(repo, old, tips)).size === 0;
    const isKept = stillThere && old.length > 0;
    const listed = isKept ? undefined : await fromCatalog(repo, tips);
    const points = listed ?? (isKept ? [...(known?.points ?? [])] : []);
    for await (const { id, kind } of listed
      ? []
      : streamPoints(repo, { from: tips, not: isKept ? old : [], oldestFirst: true }))
      if (KINDS.some((each) => each === kind)) points.push(id);
    known = { tips, points };
    await file.writeUnlessNewer(known).catch((error: unknown) => {
      if (!isReadOnly(error)) throw error;
    });
  }
  return known?.points.length ? readPoints(repo, known.points) : [];
}

const KINDS = ['note', 'savepoint', 'link'] as const;

async function fromCatalog(repo: Repo, tips: string[]): Promise<string[] | undefined> {
  const catalog = await openCatalog(repo);
  if (catalog.isPartial) return undefined;
  const ids = catalog.rowsWith(KINDS.map(TAGS.kind)).map(catalog.idOf).reverse();
  const elsewhere = await beyond(repo, ids, tips);
  return ids.filter((id) => !elsewhere.has(id));
}
