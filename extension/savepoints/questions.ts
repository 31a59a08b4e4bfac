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
export async function settleAnswers(
  title: string,
  draft: SavepointDraft,
  answers: Answers,
  askChecks: boolean,
): Promise<boolean> {
  const askFrom = (first: number) => askQuestions(title, draft, answers, first);
  if (askChecks && HANDOFF_PARTS.every((name) => answers[name])) return askFrom(HANDOFF.length);
  const { session } = draft;
  if (!session || !HANDOFF_PARTS.every((name) => session[name])) return askFrom(0);
  const drafted = draftedAnswers(draft, answers);
  const { task, request } = splitGoal(answers.goal);
  const row = (label: string, description: string, text: string, settle: () => Promise<boolean>) => ({
    ...entry('edit', label, description),
    detail: literal(oneLine(text, 300)),
    settle,
  });
  const parts = HANDOFF_PARTS.map((name, step) =>
    row(TEXTS[name].label, drafted[name] ? `from ${drafted[name]}` : '', name === 'goal' ? task : answers[name], () =>
      askFrom(step),
    ),
  );
  const makeItTheGoal = () => {
    answers.goal = request;
    return askFrom(0);
  };
  if (request) parts.splice(1, 0, row('Latest request', 'choose it to make it the goal', request, makeItTheGoal));
  const rows: (Entry & { settle?: () => Promise<boolean> })[] = [
    { ...entry('check', 'Save', describeValidation(draft, answers)), settle: () => Promise.resolve(true) },
    ...section(`Drafted from ${agentName(session.agent)}`, parts),
    {
      ...entry('edit', 'Checks', 'say whether they pass, or why they were not run'),
      settle: () => askFrom(HANDOFF.length),
    },
  ];
  const chosen = await pickOne(rows, { title, placeHolder: 'Enter saves this draft. Choose a part to change it.' });
  return chosen?.settle?.() ?? false;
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
function askQuestions(title: string, draft: SavepointDraft, answers: Answers, first: number): Promise<boolean> {
  // A goal that is left alone keeps its latest request, and one that is typed stands for both.
  const ask = ([name, question, placeholder]: Question): Step => {
    const { task, request } = name === 'goal' ? splitGoal(answers.goal) : { task: answers[name], request: '' };
    const prompt = request ? literal(`${question} The latest request was "${oneLine(request, 200)}".`) : question;
    return textStep({ prompt, placeholder, value: task, keep: (value) => (answers[name] = value) });
  };
  return runSteps(
    title,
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
