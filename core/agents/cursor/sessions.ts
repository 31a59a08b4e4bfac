import { basename } from 'node:path';
import { ifExists } from '../../platform/files';
import { shortHash } from '../../platform/hash';
import { isInWorktree } from '../files';
import { asId, isRecord } from '../json';
import { delegated, eventsAfter } from '../parsing';
import type { Tally, Transcripts } from '../profile';
import { titleFrom, type SessionEvent } from '../session';
import { hookedSessions, readAsides } from './asides';
import { readExchanges } from './parser';
import { projectOf, projectsUnder, transcriptsOf, workspaceOf } from './projects';
import { candidatesFor, firstQuery, isNested, withoutSubagents } from './subagents';
import { weave } from './weave';

const idOf = (path: string) => asId(basename(path, '.jsonl')) ?? shortHash(basename(path));

export const transcripts: Transcripts = {
  recognizes: (head) =>
    head.some((record) => Object.keys(record).sort().join() === 'message,role' && isRecord(record.message)),

  owns: (path) => projectOf(path) !== undefined,

  async describe(path, head) {
    if (isNested(path)) return undefined;
    const [id, project] = [idOf(path), projectOf(path)];
    const cwd = readAsides(id)?.folder ?? (project && (await workspaceOf(project)));
    return { id, cwd, title: titleFrom(firstQuery(head) ?? '') };
  },

  async locate({ root }) {
    const [projects, paths] = [await projectsUnder(root), [] as string[]];
    for (const project of projects) paths.push(...(await withoutSubagents(await transcriptsOf(project))));
    // The project of a workspace with several folders is named after none of them.
    const others = hookedSessions().filter(
      ({ path, folder }) => !projects.includes(projectOf(path) ?? '') && isInWorktree(root, folder),
    );
    return [...paths, ...(await withoutSubagents(others.map(({ path }) => path)))];
  },

  async *read({ path }, position, tally) {
    return yield* eventsAfter(await eventsOf(path, tally), position, tally);
  },
};

type Candidates = Awaited<ReturnType<typeof candidatesFor>>;

/** A subagent's events follow the call that started it. Each file of `unclaimed` is taken once. */
async function eventsOf(path: string, tally: Tally, unclaimed?: Candidates): Promise<SessionEvent[]> {
  const exchanges = await readExchanges(path, idOf(path), tally);
  const own = weave(exchanges, readAsides(idOf(path))?.told);
  const tasks = new Map(exchanges.flatMap((exchange) => [...exchange.tasks]));
  if (tasks.size === 0) return own;

  const candidates = unclaimed ?? (await candidatesFor(path, Date.parse(own[0]?.at ?? '') || 0));
  const events: SessionEvent[] = [];
  for (const event of own) {
    events.push(event);
    const index = tasks.has(event.id) ? candidates.findIndex(({ prompt }) => prompt === tasks.get(event.id)) : -1;
    const [child] = index < 0 ? [] : candidates.splice(index, 1);
    if (!child) continue;
    for (const each of (await ifExists(eventsOf(child.path, tally, candidates))) ?? [])
      events.push(delegated(each, each.subagent ?? idOf(child.path)));
  }
  return events;
}
