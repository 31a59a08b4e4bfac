import { getNodeValue, parseTree } from 'jsonc-parser';
import { asRecords, asString } from '../agents/json';
import type { Plan, PlanReader } from '../agents/profile';
import { PROFILES } from '../agents/profiles';
import type { SessionEvent } from '../agents/session';

/** An agent may write the list inside a script, where keys need no quotes, so the parser must be a lenient one. */
const wholeList: PlanReader = (text, plan) => {
  const start = text.search(/\[\s*[{\]]/);
  const json = text
    .slice(start)
    .replace(/"(?:\\.|[^"\\])*"|(\w+)(?=\s*:)/g, (all, key?: string) => (key ? `"${key}"` : all));
  const tree = start < 0 ? undefined : parseTree(json);
  if (!tree) return undefined;
  const items = asRecords(getNodeValue(tree)).map((item) => ({
    id: asString(item.id),
    text: asString(item.content ?? item.step ?? item.title ?? item.description) ?? '',
    status: asString(item.status) ?? 'pending',
  }));
  return /^merge: true$/m.test(text) ? merged(plan, items) : items;
};

/** A call that merges lists only the items that change, and may leave out their text. */
function merged(plan: Plan, changes: Plan): Plan {
  const changed = plan.map((item) => {
    const change = changes.find(({ id }) => id === item.id);
    return change ? { ...change, text: change.text || item.text } : item;
  });
  return [...changed, ...changes.filter(({ id }) => !plan.some((item) => item.id === id))];
}

/** By the event's type and its tool's name. */
const READERS = new Map(
  PROFILES.flatMap(({ wording: { planLists = [], planChanges = {} } = {} }) => [
    ...planLists.map((tool) => [`tool_call ${tool}`, wholeList] as const),
    ...Object.entries(planChanges),
  ]),
);

const readerOf = ({ type, tool }: SessionEvent) => READERS.get(`${type} ${tool?.name ?? ''}`);

export const concernsPlan = (event: SessionEvent): boolean => readerOf(event) !== undefined;

const MAX_ITEMS = 200;

/** The plan after this event, or undefined if the event says nothing of it. */
export const planAfter = (event: SessionEvent, plan: Plan): Plan | undefined =>
  readerOf(event)?.(event.text, plan)?.slice(-MAX_ITEMS);

/** What is under way, then what is still to do. */
export function openItems(plan: Plan): string[] {
  const all = (status: RegExp) => plan.filter((item) => item.text !== '' && status.test(item.status));
  return [...all(/^in.progress$/), ...all(/^(?:pending|not.started)$/)].map(({ text }) => text);
}
