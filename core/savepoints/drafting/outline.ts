import type { Plan } from '../../agents/profile';
import { isFromPerson, isPrompt, takeBack, type Extent, type SessionEvent } from '../../agents/session';
import { concernsPlan, planAfter } from './plan';
import { classifyPrompt, isInterruption, isSaveCall, typedPart, type PromptKind } from './wording';

/** A prompt and what came of it, or a handoff, which stands for everything before it. */
export interface Stage {
  kind: PromptKind | 'handoff';
  /** The id of its first event. */
  id: string;
  lastIds: string[];
  /** Whether a rewind counts it as a prompt. */
  prompt: boolean;
  text: string;
  /** The agent's last message, and whether no call or interruption followed it. */
  answer?: { text: string; final: boolean };
  usedTools: boolean;
  /** The agent called for a save, and what it says from there on is about that. */
  saving: boolean;
  /** The plan, if it changed here. */
  plan?: Plan;
  edited: string[];
}

/** A Session in bounded memory: how it began, and its latest stages. Rewound stages are gone. */
export type Outline = Stage[];

/** Words of a Session, and where in it they stand. */
export interface Quote {
  text: string;
  from: string;
}

const KEPT_STAGES = 200;
const KEPT_EDITS = 50;
const KEPT_IDS = 20;

export const newStage = (kind: Stage['kind'], text: string, id = ''): Stage => ({
  kind,
  id,
  lastIds: [],
  prompt: false,
  text,
  usedTools: false,
  saving: false,
  edited: [],
});

export const latestPlan = (outline: Outline): Plan => outline.findLast(({ plan }) => plan)?.plan ?? [];

/** A question that was only answered set no work. */
export const setsWork = ({ kind, text, edited, answer }: Stage): boolean =>
  kind === 'task' && (!text.trim().endsWith('?') || edited.length > 0 || !answer);

/** "You're welcome" and "Saved" are answers too, but say nothing of the work. */
export function hasRealAnswer({ kind, answer, usedTools, edited }: Stage): boolean {
  if (!answer) return false;
  if (kind === 'task' || edited.length > 0) return true;
  return kind !== 'housekeeping' && (usedTools || answer.text.length > 80);
}

/** The stage that says what the work is for: the latest handoff, else the first request. */
export const openingOf = (outline: Outline): Stage | undefined =>
  outline.findLast(({ kind }) => kind === 'handoff') ??
  outline.find(setsWork) ??
  outline.find(({ kind }) => kind === 'task');

export function addEvent(outline: Outline, event: SessionEvent): void {
  const { id, type, text } = event;
  if (type === 'rewind') rewind(outline, event.undoes);
  else if (type === 'handoff') {
    // The turn that saved goes on after it.
    addStage(outline, { ...newStage('handoff', text, id), saving: outline.at(-1)?.saving ?? false });
  } else if (isFromPerson(event) && event.midTurn !== 'answer') {
    const typed = typedPart(text);
    addStage(outline, { ...newStage(classifyPrompt(typed), typed, id), prompt: isPrompt(event) });
  } else addWork(outline, event);
}

function addWork(outline: Outline, event: SessionEvent): void {
  const { type, role, text, tool, subagent } = event;
  if (outline.length === 0) outline.push(newStage('filler', ''));
  const stage = outline.at(-1);
  if (!stage) return;
  stage.lastIds = [...stage.lastIds, event.id].slice(-KEPT_IDS);
  if (type === 'tool_call' && tool?.edits) trackEdited(outline, tool.paths ?? []);
  if (subagent !== undefined) return;
  if (concernsPlan(event)) stage.plan = planAfter(event, latestPlan(outline)) ?? stage.plan;
  if (stage.answer && !stage.saving && isInterruption(event)) stage.answer.final = false;
  if (type === 'tool_call' && isSaveCall(event)) stage.saving = true;
  else if (type === 'tool_call') {
    stage.usedTools = true;
    if (tool?.edits) stage.saving = false;
    if (stage.answer) stage.answer.final = false;
  } else if (type === 'message' && role === 'assistant' && !stage.saving && /\S/.test(text)) {
    const announcesSave = text.length < 120 && /\b(?:savepoint|handoff)\b/i.test(text);
    if (!announcesSave || !stage.answer) stage.answer = { text, final: true };
  }
}

export function trackEdited(outline: Outline, paths: string[]): void {
  const stage = outline.at(-1);
  if (stage) stage.edited = [...stage.edited.filter((path) => !paths.includes(path)), ...paths].slice(-KEPT_EDITS);
}

function addStage(outline: Outline, stage: Stage): void {
  outline.push(stage);
  if (outline.length > KEPT_STAGES) outline.splice(outline[0] === openingOf(outline) ? 1 : 0, 1);
}

/** A rewind may name an event at the end of a stage, which then is the last to stay. */
function rewind(outline: Outline, { from, after, prompts }: Extent = {}): void {
  const ending = outline.findLast(({ lastIds }) => lastIds.some((id) => id === (after ?? from)));
  takeBack(outline, { from, after: ending?.id ?? after, prompts });
}
