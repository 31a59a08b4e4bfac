import type { Plan } from '../agents/profile';
import { isFromPerson, isPrompt, takeBack, type Extent, type SessionEvent } from '../agents/session';
import { classifyPrompt, isInterruption, isSaveCall, typedPart, type PromptKind } from '../agents/wording';
import { addressOf, type PointWithEvents } from '../points/events';
import type { Manifest, Undoing } from '../points/manifest';
import { listedEdits, undoneOf, type Edit, type Undone } from '../points/undone';
import { commitsIn, dropsCommit, runOf, type Commit, type Run } from './checks';
import { concernsPlan, planAfter } from './plan';

/** Words of a Session, and where they are. An event that no Point holds yet has an empty address. */
export interface Said {
  text: string;
  address: string;
}

/** What a person said and what came of it, or a handoff. */
export interface Stage extends Said {
  kind: PromptKind | 'handoff';
  /** The id of its first event. */
  id: string;
  lastIds: string[];
  /** When it was saved. */
  at: number;
  /** Whether it starts a turn. */
  prompt: boolean;
  midTurn?: SessionEvent['midTurn'];
  /** The agent's last message, and whether no call or interruption followed it. */
  answer?: Said & { final: boolean };
  /** Its messages before that. */
  remarks: (Said & { final: boolean })[];
  /** The agent's own account of the Session, at a compaction. */
  summary?: Said;
  usedTools: boolean;
  interrupted: boolean;
  /** The agent called for a save, and what it says from there on is about that. */
  saving: boolean;
  /** The plan, if it changed here. */
  plan?: Plan;
  /** One a file, the latest last. A path is as its tool gave it, until `settle`. */
  edits: (Edit & { callId?: string | undefined; listed?: true })[];
  /** The file that its latest call failed to edit. */
  failedEdit?: string | undefined;
  runs: Run[];
  commits: Commit[];
  /** The user took this part of the conversation back. */
  rewound?: true;
  /** What its turn did to the files was taken away. */
  undone?: Undone | undefined;
}

/** A Session in bounded memory: how it began, and its latest stages. Briefings and drafts are both made from it. */
export type Outline = Stage[];

/** Where an event is, and what its Point knows of it. */
interface Origin extends Partial<Pick<Edit, 'at' | 'checkpoint'>> {
  address: string;
  /** The project's own test commands. */
  patterns?: string[];
}

const KEPT = { stages: 1000, edits: 50, ids: 20, remarks: 40, runs: 30, text: 16_000 };

export const newStage = (kind: Stage['kind'], text: string, id: string, address: string, at: number): Stage => ({
  ...{ kind, id, address, at, text: bounded(text), prompt: false, usedTools: false, interrupted: false, saving: false },
  ...{ lastIds: [], remarks: [], edits: [], runs: [], commits: [] },
});

/** The whole lines at both ends. They are copied, since a slice would keep a megabyte in memory. */
function bounded(text: string): string {
  if (text.length <= 2 * KEPT.text) return text;
  const [start, end] = [text.slice(0, KEPT.text), text.slice(-KEPT.text)];
  const ends = [...start.matchAll(/\n|[.!?] |[。！？]/g)];
  const head = start.slice(0, (ends.at(-1)?.index ?? start.lastIndexOf(' ')) + 1);
  return Buffer.from(`${head}\n${end.replace(/^.*?(?:\n|[.!?] |[。！？]|$)/s, '')}`).toString();
}

/** Whether stages have had to make way. */
export const isFull = (outline: Outline): boolean => outline.length >= KEPT.stages;

export const standing = (outline: Outline): Outline => outline.filter(({ rewound }) => !rewound);

export const latestPlan = (outline: Outline): Plan =>
  outline.findLast(({ plan, rewound }) => plan && !rewound)?.plan ?? [];

/** A question that was only answered set no work. */
export const setsWork = ({ kind, text, edits, answer }: Stage): boolean =>
  kind === 'task' && (!/[?？]$/.test(text.trim()) || edits.length > 0 || !answer);

/** "You're welcome" and "Saved" are answers too, but say nothing of the work. */
export function hasRealAnswer({ kind, answer, usedTools, edits }: Stage): boolean {
  if (!answer) return false;
  if (kind === 'task' || edits.length > 0) return true;
  return kind !== 'housekeeping' && (usedTools || answer.text.length > 80);
}

/** Adds a Point's events, and the files that it lists as changed. */
export function addPoint(outline: Outline, point: PointWithEvents, patterns?: string[]): void {
  const { id, kind, title, events, manifest, createdAt } = point;
  const [saved, checkpoint] = [Date.parse(createdAt), manifest?.git.checkpoint];
  for (const [index, event] of events.entries()) {
    // Any other Point may hold turns from long before it.
    const at = kind === 'turn' ? saved : Math.min(Date.parse(event.at ?? '') || saved, saved);
    addEvent(outline, event, { address: addressOf(id, index), at, checkpoint, patterns });
  }
  const commit = kind === 'commit' && manifest?.git.commit;
  if (commit) addCommit(outline, { id: commit, subject: title, point: id });
  const own = (turnsOf(standing(outline)).at(-1) ?? []).filter((stage) => stage.kind !== 'handoff');
  const stage =
    own.findLast(({ edits }) => edits.length > 0) ?? own.findLast(({ usedTools }) => usedTools) ?? own.at(-1);
  if (stage && manifest)
    addEdits(
      stage,
      listedEdits(manifest).map((edit) => ({ ...edit, listed: true })),
    );
}

export function addEvent(outline: Outline, event: SessionEvent, origin: Origin = { address: '' }): void {
  const { id, type, text, midTurn } = event;
  const { address, at = Date.parse(event.at ?? '') || Date.now() } = origin;
  if (type === 'rewind') rewind(outline, event.undoes);
  else if (type === 'handoff') {
    // The turn that saved goes on after it.
    addStage(outline, { ...newStage('handoff', text, id, address, at), saving: outline.at(-1)?.saving ?? false });
  } else if (isFromPerson(event)) {
    const typed = typedPart(text);
    const kind = midTurn === 'answer' ? 'filler' : classifyPrompt(typed);
    addStage(outline, { ...newStage(kind, typed, id, address, at), prompt: isPrompt(event), midTurn });
  } else {
    if (outline.length === 0 || outline.at(-1)?.rewound) outline.push(newStage('filler', '', id, address, at));
    addWork(outline, event, { ...origin, at });
  }
}

function addWork(outline: Outline, event: SessionEvent, origin: Origin & { at: number }): void {
  const { type, role, text, tool, subagent } = event;
  const { address, at, checkpoint } = origin;
  const stage = outline.at(-1);
  if (!stage) return;
  stage.lastIds = [...stage.lastIds, event.id].slice(-KEPT.ids);
  if (type === 'tool_result') addResult(outline, stage, event, origin);
  else if (tool?.edits)
    addEdits(stage, tool.paths?.map((path) => ({ path, at, checkpoint, callId: tool.callId })) ?? []);
  if (subagent !== undefined) return;
  if (concernsPlan(event)) stage.plan = planAfter(event, latestPlan(outline)) ?? stage.plan;
  if (type === 'summary') stage.summary = { text: bounded(text), address };
  if (isInterruption(event)) stage.interrupted = true;
  if (stage.answer && !stage.saving && isInterruption(event)) stage.answer.final = false;
  if (type === 'tool_call' && isSaveCall(event)) stage.saving = true;
  else if (type === 'tool_call') {
    stage.usedTools = true;
    stage.failedEdit = undefined;
    if (tool?.edits) stage.saving = false;
    if (stage.answer) stage.answer.final = false;
  } else if (type === 'message' && role === 'assistant' && !stage.saving && /\S/.test(text)) {
    const announcesSave = text.length < 120 && /\b(?:savepoint|handoff)\b/i.test(text);
    if (announcesSave && stage.answer) return;
    if (stage.answer) stage.remarks = [...stage.remarks, stage.answer].slice(-KEPT.remarks);
    stage.answer = { text: bounded(text), address, final: true };
  }
}

function addResult(outline: Outline, stage: Stage, event: SessionEvent, { address, patterns }: Origin): void {
  const { failed, callId } = event.tool ?? {};
  if (failed && callId !== undefined) {
    stage.failedEdit = stage.edits.find((edit) => edit.callId === callId)?.path;
    stage.edits = stage.edits.filter((edit) => edit.callId !== callId);
  }
  const run = runOf(event, address, patterns);
  if (run) stage.runs = [...stage.runs, run].slice(-KEPT.runs);
  if (dropsCommit(event)) outline.findLast(({ commits }) => commits.length > 0)?.commits.pop();
  for (const commit of commitsIn(event)) addCommit(outline, commit);
}

/** A commit is known from its command's output, from its own Point, or from both. */
function addCommit(outline: Outline, commit: Commit): void {
  const known = outline.slice(-3).flatMap(({ commits }) => commits);
  const same = known.find(({ id }) => id.startsWith(commit.id) || commit.id.startsWith(id));
  if (same) same.point ??= commit.point;
  else
    standing(outline)
      .findLast(({ kind }) => kind !== 'handoff' && kind !== 'housekeeping')
      ?.commits.push(commit);
}

function addEdits(stage: Stage, edits: Stage['edits']): void {
  const before = new Set(stage.edits.map(({ path }) => path));
  // A call that fails must not take an earlier one's edit with it.
  const added = edits.slice(-KEPT.edits).map((edit) => (before.has(edit.path) ? { ...edit, callId: undefined } : edit));
  const paths = new Set(added.map(({ path }) => path));
  stage.edits = [...stage.edits.filter(({ path }) => !paths.has(path)), ...added].slice(-KEPT.edits);
  for (const run of stage.runs) if (edits.some(({ listed }) => !listed)) run.overtaken = true;
}

function addStage(outline: Outline, stage: Stage): void {
  outline.push(stage);
  if (outline.length > KEPT.stages) outline.splice(1, 1);
}

/** A rewind may name an event at the end of a stage, which then is the last to stay. */
function rewind(outline: Outline, { from, after, prompts }: Extent = {}): void {
  const stages = standing(outline);
  const ending = stages.findLast(({ lastIds }) => lastIds.some((id) => id === (after ?? from)));
  for (const stage of takeBack(stages, { from, after: ending?.id ?? after, prompts })) stage.rewound = true;
}

/** A prompt, and what was said in mid-turn after it. */
function turnsOf(outline: Outline): Stage[][] {
  const turns: Stage[][] = [];
  for (const stage of outline) {
    const turn = turns.at(-1);
    if (turn && !stage.prompt) turn.push(stage);
    else turns.push([stage]);
  }
  return turns;
}

/** Gives each edit its path from the root, or drops it if it has none, and says of each turn whether it was undone. */
export function settle(
  outline: Outline,
  fromRoot: (path: string) => string | undefined,
  source: Manifest['source'],
  undoings: Undoing[],
): void {
  for (const turn of turnsOf(outline)) {
    for (const stage of turn) {
      for (const run of stage.runs) run.folder &&= (fromRoot(`${run.folder}/.`) ?? '').replace(/\/?\.$/, '');
      const edits = stage.edits.map((edit) => ({
        ...edit,
        path: edit.listed ? edit.path : (fromRoot(edit.path) ?? ''),
      }));
      stage.edits = [...new Map(edits.map((edit) => [edit.path, edit])).values()].filter(({ path }) => path !== '');
    }
    const all = turn.flatMap(({ edits }) => edits);
    // A Point's own list is exact, where a tool may have changed a file back, or one that Git ignores.
    const undone = undoneOf(
      undoings,
      source,
      all.some(({ listed }) => listed) ? all.filter(({ listed }) => listed) : all,
    );
    for (const stage of turn) if (stage.kind !== 'handoff') stage.undone = undone;
  }
}
