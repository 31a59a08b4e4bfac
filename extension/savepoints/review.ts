import { agentName } from '../../core/agents/session';
import { oneLine } from '../../core/platform/text';
import type { SavepointDraft } from '../../core/savepoints/draft';
import { draftedAnswers, type Answers } from '../../core/savepoints/drafting/answers';
import { splitGoal } from '../../core/savepoints/handoff-event';
import { HANDOFF_PARTS, TEXTS } from '../../core/savepoints/input';
import { entry, section, type Entry } from '../ui/entries';
import { pickOne } from '../ui/questions';
import { literal } from '../ui/text';
import { askQuestions, describeValidation } from './questions';

/** One confirmation when the Session gave the whole handoff, else the questions. False when the user gives up. */
export async function settleAnswers(draft: SavepointDraft, answers: Answers): Promise<boolean> {
  const { session } = draft;
  if (!session || !HANDOFF_PARTS.every((name) => session[name])) return askQuestions(draft, answers);
  const drafted = draftedAnswers(draft, answers);
  const accept = entry('check', 'Save', describeValidation(draft, answers));
  const parts = HANDOFF_PARTS.map((name): Entry => ({
    ...entry('edit', TEXTS[name].label, drafted[name] ? `from ${drafted[name]}` : ''),
    detail: literal(oneLine(name === 'goal' ? splitGoal(answers.goal).task : answers[name], 300)),
  }));
  const checks = entry('edit', 'Checks', 'say whether they pass, or why they were not run');
  const chosen = await pickOne([accept, ...section(`Drafted from ${agentName(session.agent)}`, parts), checks], {
    title: 'Create Savepoint',
    placeHolder: 'Enter saves this draft. Choose a part to change it.',
  });
  return (
    chosen === accept || (chosen !== undefined && askQuestions(draft, answers, [...parts, checks].indexOf(chosen)))
  );
}
