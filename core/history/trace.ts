import { join } from 'node:path';
import { isSafePath } from '../checkpoints/paths';
import { objectId, readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { lstatIfExists } from '../platform/files';
import { MB } from '../platform/text';
import type { FileChange } from '../points/manifest';
import { lineHash } from '../recording/changes';
import { resembles } from './align';
import { locateInText, placeBefore, textLines, wroteByHashes, type LineInText } from './locate';

/** What one Point changed. Only a file in which it wrote the text in question keeps its `lines`. */
export interface Step {
  files: FileChange[];
  /** The Git branch. */
  branch: string | null | undefined;
}

/** A line on its way back through the history. */
interface Trail {
  path: string;
  /** Where it was last seen in a text. */
  place: LineInText;
  /** Where it stands in a blob, which need not exist any more. */
  exact?: { id: string | null; at: number };
}

interface History {
  repo: Repo;
  /** Newest first. */
  steps: Step[];
  read: (id: string | null) => Promise<string[] | undefined>;
}

export const MAX_TEXT_BYTES = 20 * MB;
const READ_AHEAD_BYTES = 8 * MB;
const MAX_RENAME_CANDIDATES = 20;

/** The place in `steps`, which are newest first, of the one that wrote a line. */
export function traceLine(
  repo: Repo,
  steps: Step[],
  path: string,
  text: string,
  at: number,
): Promise<number | undefined> {
  const id = objectId(repo, 'blob', Buffer.from(text));
  const ids = [id, objectId(repo, 'blob', Buffer.from(text.replaceAll('\r\n', '\n')))];
  const own = steps.flatMap(({ files }) => files.filter((file) => file.path === path));
  const exact = { id: own.find(({ after }) => ids.includes(after ?? ''))?.after ?? id, at };
  const read = blobReader(repo, own, Math.ceil(READ_AHEAD_BYTES / (text.length + 1000)));
  return follow({ repo, steps, read }, 0, { path, place: { lines: textLines(text), at }, exact });
}

async function follow(history: History, start: number, trail: Trail): Promise<number | undefined> {
  const { steps, read } = history;
  const oldestClaim = steps.findLastIndex(({ files }) => files.some(({ lines }) => lines.length > 0));
  const firstSeen = steps.findLastIndex(({ files }) => files.some(({ path }) => path === trail.path));
  // The Git branches on which a later turn found the file without the line, so that a person has written it since.
  const absent = new Set<Step['branch']>();
  for (const [index, { files, branch }] of steps.entries()) {
    if (index < start || (index > oldestClaim && index > firstSeen)) continue;
    if (index > firstSeen) {
      const change = absent.size === 0 && (await wroteUnderOldName(history, files, trail));
      if (change) return throughRename(history, index, change, trail);
      continue;
    }
    const change = files.find(({ path }) => path === trail.path);
    if (!change) continue;
    const at = await locate(history, trail, change.after);
    if (at === 'unknown') {
      const wrote = change.lines.length > 0 && wroteByHashes(change, trail.place, await read(change.before));
      if (wrote) return absent.has(branch) ? undefined : throughRename(history, index, change, trail);
    } else if (at === 'absent') {
      // If this turn removed the line, it has been taken back since, and the line is its first writer's again.
      const earlier = await locate(history, trail, change.before);
      if (typeof earlier === 'number') absent.delete(branch);
      else absent.add(branch);
    } else {
      const earlier = placeBefore(change, at);
      if (earlier === undefined && change.lines.length > 0 && !absent.has(branch))
        return throughRename(history, index, change, { ...trail, exact: { id: change.after, at } });
      if (earlier === undefined) return undefined;
      // A binary or outsize change has no hunks, and so tells nothing of places.
      if (change.hunks.length > 0) trail.exact = { id: change.before, at: earlier };
    }
  }
  return undefined;
}

/** Finds the line in a blob, and moves the trail up to the last text that is known to hold it. */
async function locate({ read }: History, trail: Trail, id: string | null): Promise<number | 'absent' | 'unknown'> {
  if (id === null) return 'absent';
  if (trail.exact?.id === id) return trail.exact.at;
  if (trail.exact) {
    const [lines, { at }] = [await read(trail.exact.id), trail.exact];
    if (lines && lines[at] === trail.place.lines[trail.place.at]) trail.place = { lines, at };
  }
  const lines = await read(id);
  return lines ? (locateInText(trail.place, lines) ?? 'absent') : 'unknown';
}

/** A turn that renames a file seems to write all of it. */
async function throughRename(history: History, index: number, change: FileChange, trail: Trail) {
  const deleted = change.before === null ? (history.steps[index]?.files.filter(({ after }) => !after) ?? []) : [];
  const same = deleted.find(({ before }) => before === change.after);
  if (same) return follow(history, index + 1, { ...trail, path: same.path });
  for (const { path, before } of deleted.slice(0, MAX_RENAME_CANDIDATES)) {
    const lines = await history.read(before);
    if (!lines) {
      const earlier = await follow(history, index + 1, { ...trail, path });
      if (earlier !== undefined || (await stoodIn(history, index + 1, path, trail))) return earlier;
    } else if (resembles(lines, (await history.read(change.after)) ?? trail.place.lines)) {
      const at = await locate(history, trail, before);
      if (typeof at === 'number') return follow(history, index + 1, { ...trail, path, exact: { id: before, at } });
    }
  }
  return index;
}

/** Whether the newest version of a file that still exists, from before `start`, has the line. */
async function stoodIn(history: History, start: number, path: string, trail: Trail): Promise<boolean> {
  for (const { before } of history.steps
    .slice(start)
    .flatMap(({ files }) => files.filter((file) => file.path === path))) {
    const at = await locate(history, trail, before);
    if (at !== 'unknown') return at !== 'absent';
  }
  return false;
}

/** No Point records a person's rename. It shows as a file that is gone, and whose content is in this one. */
async function wroteUnderOldName(history: History, files: FileChange[], trail: Trail) {
  for (const change of files) {
    const { path, lines, before, after } = change;
    if (lines.length === 0 || !isSafePath(path) || path.includes('\0')) continue;
    if (lstatIfExists(join(history.repo.root, path))) continue;
    const at = await locate(history, trail, after);
    if (at === 'absent') continue;
    if (at === 'unknown') {
      const present = new Set(trail.place.lines.map(lineHash));
      const mostlyHere = 2 * lines.filter((hash) => present.has(hash)).length > lines.length;
      if (mostlyHere && wroteByHashes(change, trail.place, await history.read(before))) return change;
    } else if (placeBefore(change, at) === undefined) {
      const text = await history.read(after);
      if (!text || resembles(text, trail.place.lines)) return change;
    }
  }
  return undefined;
}

/** Reads a file's older versions along with the one asked for, since a process for each would take most of the time. */
function blobReader(repo: Repo, changes: FileChange[], most: number): History['read'] {
  const distinct = (ids: (string | null)[]) => [...new Set(ids)].filter((id) => id !== null);
  const all = distinct(changes.flatMap(({ after, before }) => [after, before]));
  // While hunks lead the way, only the versions on either side of a person's edit are needed.
  let order = distinct(
    changes.flatMap(({ after }, at) =>
      changes[at - 1]?.before === after ? [] : [changes[at - 1]?.before ?? null, after],
    ),
  );
  let batch = new Map<string, Buffer | undefined>();
  const missing = new Set<string>();
  let size = 4;
  return async (id) => {
    if (id === null || missing.has(id)) return undefined;
    if (!batch.has(id)) {
      if (!order.includes(id) && all.includes(id)) order = all;
      const next = order.indexOf(id) + 1;
      const ids = [id, ...order.slice(next, next + Math.min((size *= 4), most))];
      const objects = await readObjects(repo, ids, MAX_TEXT_BYTES);
      batch = new Map(ids.map((each, at) => [each, objects[at]?.content]));
      for (const [each, content] of batch) if (!content) missing.add(each);
    }
    const content = batch.get(id);
    return content && textLines(content.toString());
  };
}
