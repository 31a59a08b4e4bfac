import { HANDOFF_PARTS, TEXTS, type Handoff } from './input';
import { DRAFTED, draftedItems, REQUEST } from './write/fields';

/** In a drafted goal, what parts the task from the turn that it last took. */
const LATEST_REQUEST = `\n${REQUEST}: `;

/** A goal's task, and the latest request if it has one. A Savepoint gives each a field of its own. */
export function splitGoal(goal: string): { task: string; request: string } {
  const [task = '', ...rest] = goal.split(LATEST_REQUEST);
  return { task, request: rest.join(LATEST_REQUEST) };
}

export const joinGoal = (task: string, request: string): string => (request ? task + LATEST_REQUEST + request : task);

/** What a Savepoint is listed under. The work may have left its first task long ago. */
export function titleOfGoal(goal: string): string {
  const { task, request } = splitGoal(goal);
  return request || task;
}

/** Where a drafted part came from, when an earlier handoff still has the last word. */
export const FROM_HANDOFF = 'the last handoff';

/** The text of the `handoff` event that ends a `savepoint` Point, which is what a briefing quotes. */
export function handoffEventText(handoff: Handoff): string {
  const drafted = draftedItems(handoff.drafted);
  const lines = HANDOFF_PARTS.map((name) => `${TEXTS[name].label}: ${handoff[name]}`);
  return [...lines, ...(drafted.length > 0 ? [`${DRAFTED}: ${drafted.join('; ')}`] : [])].join('\n');
}

const EVENT = new RegExp(
  `^${HANDOFF_PARTS.map((name) => `${TEXTS[name].label}: ([^]*?)`).join('\n')}(?:\n${DRAFTED}: .*)?$`,
);

export function readHandoffEvent(text: string): Pick<Handoff, (typeof HANDOFF_PARTS)[number]> {
  // A quoted answer can have a line that starts like the last label, so the last such line is the field.
  const [, goal = '', state = '', rest = ''] = EVENT.exec(text) ?? [];
  const label = `\n${TEXTS.nextAction.label}: `;
  const parts = rest.split(label);
  return { goal, nextAction: parts.pop() ?? '', currentState: [state, ...parts].join(label) };
}
