import { objectSizes } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { shortId } from '../platform/text';
import { openCatalog, pointsWith, TAGS } from './catalog';
import { streamPoints, type Point } from './log';
import type { Manifest } from './manifest';
import { BRANCH_REFS } from './refs';
import { appendPoint } from './store';

export interface CommitLink {
  /** The Point's commit, or what amends and rebases have made of it. */
  commit: string;
  /** False when no branch, tag or remote here has it: it was dropped, squashed elsewhere, or never fetched. */
  linked: boolean;
}

/** As much of a Point as tells which commit it cites. */
export interface CitingPoint {
  id: string;
  manifest?: Pick<Manifest, 'git'>;
}

/** Records that commits were amended or rebased, with a `link` Point on each branch that has a Point for one. */
export async function relinkCommits(repo: Repo, rewritten: [from: string, to: string][]): Promise<number> {
  const points = await pointsCiting(repo, rewritten.flat());
  // A squash makes one commit of several.
  const links = new Map<string, { branch: string; commit: string; replaces: string[] }>();
  for (const [from, commit] of rewritten.filter(([old, now]) => old !== now)) {
    const citing = points.filter(({ manifest }) => manifest?.git.commit === from);
    const linking = points.filter(
      ({ manifest }) => manifest?.git.commit === commit && manifest.git.replaces?.includes(from),
    );
    const [holding, linked] = await Promise.all([branchesWith(repo, citing), branchesWith(repo, linking)]);
    for (const branch of holding.filter((name) => !linked.includes(name))) {
      const key = `${branch} ${commit}`;
      links.set(key, { branch, commit, replaces: [...(links.get(key)?.replaces ?? []), from] });
    }
  }
  for (const { branch, commit, replaces } of links.values()) {
    const title = `${replaces.map(shortId).join(', ')} became ${shortId(commit)}`;
    await appendPoint(repo, { kind: 'link', title, branch, git: { commit, replaces }, events: [] });
  }
  return links.size;
}

/** Allows for clocks that differ. */
const DAY_MS = 24 * 3600_000;

/** Git tells of a rewrite only once, so a hook that lacks the catalog reads back to when the commits were made. */
async function pointsCiting(repo: Repo, commits: string[]): Promise<Point[]> {
  const catalog = await openCatalog(repo);
  if (!catalog.isPartial) return catalog.read(catalog.rowsWith(commits.map(TAGS.commit)));
  const input = commits.map((id) => `${id}\n`).join('');
  const times = await git(repo, ['rev-list', '--no-walk', '--timestamp', '--ignore-missing', '--stdin'], { input });
  const since = 1000 * Math.min(...(times.match(/^\d+/gm) ?? []).map(Number)) - DAY_MS;
  const [wanted, points] = [new Set(commits), [] as Point[]];
  for await (const point of streamPoints(repo)) {
    if (Date.parse(point.createdAt) < since) break;
    if (wanted.has(point.manifest?.git.commit ?? '')) points.push(point);
  }
  return points;
}

/** The branches that hold any of these Points. */
async function branchesWith(repo: Repo, points: Point[]): Promise<string[]> {
  if (points.length === 0) return [];
  const holding = points.map(({ id }) => `--contains=${id}`);
  return (
    (await git(repo, ['for-each-ref', ...holding, '--format=%(refname:lstrip=3)', BRANCH_REFS])).match(/.+/g) ?? []
  );
}

/** The commit of each of these Points that has one, by Point id. `points` run newest first, so a link comes before what it follows. */
export async function commitLinks(repo: Repo, points: CitingPoint[]): Promise<Map<string, CommitLink>> {
  const became = new Map<string, string>();
  const commits = new Map<string, string>();
  for (const { id, manifest } of points) {
    const { commit, replaces = [] } = manifest?.git ?? {};
    if (!commit) continue;
    const latest = became.get(commit) ?? commit;
    commits.set(id, latest);
    for (const from of replaces) if (!became.has(from)) became.set(from, latest);
  }
  const present = await objectSizes(repo, [...new Set(commits.values())]);
  const input = [...present.keys()].map((id) => `${id}\n`).join('');
  const args = ['rev-list', '--stdin', '--ignore-missing', '--not', '--branches', '--tags', '--remotes', 'HEAD', '--'];
  const unreachable = new Set(input === '' ? [] : (await git(repo, args, { input })).split('\n'));
  return new Map(
    [...commits].map(([id, commit]) => [id, { commit, linked: present.has(commit) && !unreachable.has(commit) }]),
  );
}

/** As `commitLinks`, for a part of the history. The links that follow it may lie outside. */
export async function commitLinksOf(repo: Repo, points: Point[]): Promise<Map<string, CommitLink>> {
  if (points.length === 0) return new Map();
  const ids = new Set(points.map(({ id }) => id));
  const links = (await pointsWith(repo, [TAGS.kind('link')])).filter(({ id }) => !ids.has(id));
  const newestFirst = [...links, ...points].sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  return commitLinks(repo, newestFirst);
}
