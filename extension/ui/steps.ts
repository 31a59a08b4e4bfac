import * as vscode from 'vscode';
import { literal } from './text';

export type Outcome = 'next' | 'back' | 'cancel';

export interface Position {
  title: string;
  step: number;
  totalSteps: number;
}

/** Asks one question and keeps the answer where its caller can find it. */
export type Step = (position: Position) => Promise<Outcome>;

/** Runs the steps, which may depend on the answers so far. False when the user gives up. */
export async function runSteps(title: string, listSteps: () => Step[], first = 0): Promise<boolean> {
  for (let index = first; ;) {
    const steps = listSteps();
    const step = steps[index];
    if (!step) return true;
    const outcome = await step({ title, step: index + 1, totalSteps: steps.length });
    if (outcome === 'cancel') return false;
    index += outcome === 'next' ? 1 : -1;
  }
}

function show(input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>, at: Position, accept: () => boolean) {
  // An answer may add a step, so "1/1" could be followed by "2/2".
  Object.assign(input, at.totalSteps > 1 ? at : { title: at.title });
  input.ignoreFocusOut = true;
  input.buttons = at.step > 1 ? [vscode.QuickInputButtons.Back] : [];
  return new Promise<Outcome>((resolve) => {
    input.onDidAccept(() => {
      if (accept()) resolve('next');
    });
    input.onDidTriggerButton(() => resolve('back'));
    input.onDidHide(() => resolve('cancel'));
    input.show();
  }).finally(() => input.dispose());
}

interface TextQuestion {
  prompt: string;
  placeholder: string;
  value: string | undefined;
  /** Also called on Back, so that what was typed is still there on the way forward. */
  keep(value: string): void;
}

export function textStep(question: TextQuestion): Step {
  return async (position) => {
    const input = vscode.window.createInputBox();
    input.prompt = question.prompt;
    input.placeholder = question.placeholder;
    // The box holds one line. An answer that is left alone keeps its own line breaks.
    const offered = question.value?.replace(/\s*\n\s*/g, ' ') ?? '';
    input.value = offered;
    input.onDidChangeValue(() => (input.validationMessage = undefined));
    const outcome = await show(input, position, () => {
      const answered = input.value.trim() !== '';
      if (!answered) input.validationMessage = `This needs an answer. ${question.prompt}`;
      return answered;
    });
    if (input.value !== offered) question.keep(input.value.trim());
    return outcome;
  };
}

export interface Choice<Value> {
  value: Value;
  icon: string;
  label: string;
  description?: string;
}

interface ChoiceQuestion<Value> {
  placeholder: string;
  choices: Choice<Value>[];
  value: Value | undefined;
  keep(value: Value): void;
}

function listChoices<Value>(question: Pick<ChoiceQuestion<Value>, 'placeholder' | 'choices'>) {
  const input = vscode.window.createQuickPick<vscode.QuickPickItem & { value: Value }>();
  input.placeholder = question.placeholder;
  input.items = question.choices.map(({ value, icon, label, description }) => ({
    value,
    iconPath: new vscode.ThemeIcon(icon),
    label: literal(label),
    description: description && literal(description),
  }));
  return input;
}

export function choiceStep<Value>(question: ChoiceQuestion<Value>): Step {
  return (position) => {
    const input = listChoices(question);
    const current = input.items.find(({ value }) => value === question.value);
    if (current) input.activeItems = [current];
    return show(input, position, () => {
      const [chosen] = input.selectedItems;
      if (chosen) question.keep(chosen.value);
      return chosen !== undefined;
    });
  };
}

interface ChoicesQuestion<Value> {
  placeholder: string;
  choices: Choice<Value>[];
  values: Value[];
  keep(values: Value[]): void;
}

/** Asks for one or more of the choices. */
export function choicesStep<Value>(question: ChoicesQuestion<Value>): Step {
  return (position) => {
    const input = listChoices(question);
    input.canSelectMany = true;
    input.selectedItems = input.items.filter(({ value }) => question.values.includes(value));
    return show(input, position, () => {
      const chosen = input.items.filter((item) => input.selectedItems.includes(item));
      if (chosen.length > 0) question.keep(chosen.map(({ value }) => value));
      else input.placeholder = 'Tick at least one, or press Escape';
      return chosen.length > 0;
    });
  };
}
