import { fieldValue } from './format/document';
import { cleanInput, LISTS, NOT_RECORDED, TEXTS, type Handoff, type SavepointInput } from './input';
import { readMarked, recallHandoff } from './recall';
import { escapeLine, escapeText, unescapeText } from './write/escape';
import { bullets, field, listValue, optionalField, pathValue, textValue } from './write/fields';
import { describeCheck } from './write/render-validation';
import { resolveValidation } from './write/validation';

/** A handoff to paste into a chat. It has no marker, since nothing in it can be checked against the files. */
export function renderText(input: SavepointInput): { text: string; redactions: number } {
  const { handoff, redactions } = cleanInput(input);
  return { text: render(handoff, ''), redactions };
}

/** The text form of a Savepoint that is on disk. */
export async function handoffText(file: string): Promise<string> {
  const document = await readMarked(file);
  const { handoff } = cleanInput({ unresolvedBlockers: unescapeText(fieldValue(document, 'Blocker') ?? '') });
  return render(recallHandoff(document), handoff.unresolvedBlockers);
}

function render(handoff: Handoff, blocker: string): string {
  const { goal, currentState, nextAction, ...notes } = TEXTS;
  const { filesToInspectFirst, ...lists } = LISTS;
  const { status, checks, reason, nextValidation } = resolveValidation(handoff.validation, []);
  const lines = [
    field(goal.label, escapeText(handoff.goal) || NOT_RECORDED),
    field(currentState.label, escapeText(handoff.currentState) || NOT_RECORDED),
    field(nextAction.label, escapeText(handoff.nextAction) || NOT_RECORDED),
    ...optionalField(
      'Blocker',
      blocker.startsWith('- ') ? listValue(blocker.slice(2).split('\n- ')) : textValue(blocker),
    ),
    ...optionalField(filesToInspectFirst.label, bullets(handoff.filesToInspectFirst.map(pathValue))),
    ...namesOf(notes).flatMap((name) => optionalField(notes[name].label, textValue(handoff[name]))),
    ...namesOf(lists).flatMap((name) => optionalField(lists[name].label, listValue(handoff[name]))),
    field('Project validation', `${status}${reason && `: ${escapeLine(reason)}`}${bullets(checks.map(describeCheck))}`),
    ...optionalField('Next validation', textValue(nextValidation)),
  ];
  const caveat =
    'This handoff is text only: it cannot recover files, and nothing in it was checked against them. ' +
    'Where the repository differs, disk state wins.';
  return `# Handoff\n\n${lines.join('\n')}\n\n${caveat}\n`;
}

const namesOf = <Name extends string>(parts: Record<Name, unknown>): Name[] => Object.keys(parts) as Name[];
