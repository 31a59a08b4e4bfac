import { agentName } from '../../core/agents/profiles';
import { oneLine } from '../../core/platform/text';
import type { SavepointDraft } from '../../core/savepoints/draft';
import { draftedAnswers, standingResults, type Answers } from '../../core/savepoints/drafting/answers';
import { splitGoal } from '../../core/savepoints/handoff-event';
import { HANDOFF_PARTS, TEXTS } from '../../core/savepoints/input';
import { entry, pickOne, section, type Entry } from '../ui/questions';
import { choiceStep, runSteps, textStep, type Choice, type Step } from '../ui/steps';
import { literal } from '../ui/text';

/** One confirmation when the Session gave the whole handoff, else the questions. False when the user gives up. */
export async function settleAnswers(draft: SavepointDraft, answers: Answers, askChecks: boolean): Promise<boolean> {
  if (askChecks && HANDOFF_PARTS.every((name) => answers[name])) return askQuestions(draft, answers, HANDOFF.length);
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

type TextAnswer = Exclude<keyof Answers, 'validation'>;
type Question = [answer: TextAnswer, prompt: string, placeholder: string];

const HANDOFF: Question[] = [
  ['goal', 'What is this work meant to achieve?', 'Goal'],
  ['currentState', 'What is done, and what is not?', 'Current state'],
  ['nextAction', 'What should whoever picks this up do first?', 'Next action'],
];

const FAILING: Question = ['command', 'Which command fails?', 'Command, such as npm test'];
const NEXT_CHECK: Question = ['nextValidation', 'Which check should run next?', 'Next check, such as npm test'];

const FOLLOW_UPS: Partial<Record<Answers['validation'], Question[]>> = {
  passed: [['command', 'Which command passed?', 'Command, such as npm test']],
  'failed-blocking': [FAILING],
  'failed-expected': [FAILING, ['reason', 'Why is that failure expected?', 'Reason'], NEXT_CHECK],
  'not-run-justified': [['reason', 'Why were no checks run?', 'Reason'], NEXT_CHECK],
};

function validationChoices(draft: SavepointDraft): Choice<Answers['validation']>[] {
  const describe = (checks: { command: string; result: string }[] = []) =>
    checks.map(({ command, result }) => `${command} ${result}`).join(', ');
  const standing = standingResults(draft);
  const seen = draft.observed.length > 0;
  const choices: (Choice<Answers['validation']> | false)[] = [
    !!standing && {
      value: 'unchanged',
      icon: 'history',
      label: 'As last saved',
      description: describe(standing.commands),
    },
    seen && { value: 'observed', icon: 'eye', label: 'As observed', description: describe(draft.observed) },
    { value: 'passed', icon: 'pass', label: 'They pass', description: 'recorded as your claim' },
    { value: 'not-run-justified', icon: 'debug-step-over', label: 'Not run, for a reason' },
    { value: 'failed-expected', icon: 'warning', label: 'One fails, as expected' },
    { value: 'failed-blocking', icon: 'error', label: 'One fails', description: 'saved as not ready' },
    !seen && { value: 'not-run-unknown', icon: 'question', label: 'Unknown', description: 'saved as not ready' },
  ];
  return choices.filter((choice) => choice !== false);
}

function describeValidation(draft: SavepointDraft, { validation }: Answers): string {
  const choice = validationChoices(draft).find(({ value }) => value === validation);
  return `Checks: ${[choice?.label.toLowerCase(), choice?.description].filter(Boolean).join(', ')}`;
}

/** Fills in `answers`, from the step at `first`. False when the user gives up. */
function askQuestions(draft: SavepointDraft, answers: Answers, first = 0): Promise<boolean> {
  // A goal that is left alone keeps its latest request, and one that is typed stands for both.
  const offered = (name: TextAnswer) => (name === 'goal' ? splitGoal(answers.goal).task : answers[name]);
  const ask = ([name, prompt, placeholder]: Question): Step =>
    textStep({ prompt, placeholder, value: offered(name), keep: (value) => (answers[name] = value) });
  return runSteps(
    'Create Savepoint',
    () => [
      ...HANDOFF.map(ask),
      choiceStep({
        placeholder: "Do the project's checks pass on these files?",
        choices: validationChoices(draft),
        value: answers.validation,
        keep: (value) => (answers.validation = value),
      }),
      ...(FOLLOW_UPS[answers.validation] ?? []).map(ask),
    ],
    first,
  );
}
