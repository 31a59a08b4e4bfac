import { splitGoal } from '../handoff-event';
import { NOT_RECORDED, TEXTS, type Handoff } from '../input';
import { escapeText } from './escape';
import { field, optionalField, REQUEST } from './fields';

/** The fields that a handoff opens with, in a file and as text. */
export function summaryFields({ goal, currentState, nextAction }: Handoff): string[] {
  const { task, request } = splitGoal(goal);
  return [
    field(TEXTS.goal.label, escapeText(task) || NOT_RECORDED),
    ...optionalField(REQUEST, escapeText(request)),
    field(TEXTS.currentState.label, escapeText(currentState) || NOT_RECORDED),
    field(TEXTS.nextAction.label, escapeText(nextAction) || NOT_RECORDED),
  ];
}
