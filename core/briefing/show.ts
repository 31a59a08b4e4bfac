import { sep } from 'node:path';
import type { SessionEvent } from '../agents/session';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { addressOf, readEvents, resolveAddress } from '../points/events';
import type { CommitLink } from '../points/links';
import { readPoints, type Point } from '../points/log';
import { resolvePoint } from '../points/names';
import { usageUpTo } from '../points/session-usage';
import { undoneIn, type Undone } from '../points/undone';
import { describeSessionUsage, describeUsage, type Usage } from '../points/usage';
import { readAnnotations, type Note } from './annotations';
import { pointBlocks, renderEvent } from './document';
import { inline } from './markdown';

export interface ShownEvent extends SessionEvent {
  address: string;
  notes?: Note[];
  rewound?: true;
}

export interface ShownPoint extends Point {
  /** All of them, or the one that an address names. */
  events: ShownEvent[];
  /** Its commit as amended or rebased. */
  link?: CommitLink;
  undone?: Undone;
  /** Its Session's total, up to and with it. Not for a single event. */
  sessionUsage?: Usage[];
  markdown: string;
}

/** A Point as a readable document or, for `POINT:N`, one of its events. */
export async function showPoint(repo: Repo, name: string): Promise<ShownPoint> {
  const single = name.includes(':') ? await resolveAddress(repo, name) : undefined;
  const id = single?.point ?? (await resolvePoint(repo, name));
  const [point] = await readPoints(repo, [id]);
  if (!point?.manifest) throw new CairnError('damaged-point', point?.title ?? `Point ${name} cannot be read.`);
  const [events, annotations, sessionUsage] = await Promise.all([
    single ? [single.event] : readEvents(repo, id),
    readAnnotations(repo, point.parents),
    single ? undefined : usageUpTo(repo, point),
  ]);
  const shorten = (event: SessionEvent) => withShortPaths(event, repo.root);
  const blocks = single
    ? [renderEvent({ ...single, event: shorten(single.event) }, annotations)]
    : [...pointBlocks({ ...point, events: events.map(shorten) }, annotations)];
  const { usage } = point.manifest;
  const spending = [usage?.length && `Used ${describeUsage(usage)}`, describeSessionUsage(usage, sessionUsage)];
  if (!single) blocks.splice(1, 0, ...spending.flatMap((line) => (line ? inline(line) : [])));
  return {
    ...point,
    sessionUsage,
    link: annotations.commits.get(id),
    undone: undoneIn(annotations.undoings, point.manifest),
    events: events.map((event, index) => {
      const address = single?.address ?? addressOf(id, index);
      const rewound = annotations.rewound.has(address) || undefined;
      return { address, ...event, notes: annotations.notes.get(address), rewound };
    }),
    markdown: `${blocks.join('\n\n')}\n`,
  };
}

/** Agents name files in full. Those of this worktree read better from its root. */
function withShortPaths(event: SessionEvent, root: string): SessionEvent {
  const prefix = root + sep;
  const paths = event.tool?.paths?.map((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : path));
  return event.tool ? { ...event, tool: { ...event.tool, paths } } : event;
}
