import type { Repo } from '../git/repo';
import type { SessionChoice } from '../recording/choose';
import { redact } from '../redaction/redact';
import { blockerSentences, markerCodes, typedBlocker } from './blocker-field';
import { fillIn, needsDraft, nothingToDraftFrom } from './draft';
import { readLiveSession } from './drafting/live-session';
import type { SavepointDocument } from './format/document';
import { STATUS_WORDS } from './format/validation';
import { cleanInput, HANDOFF_PARTS, LISTS, TEXTS, type Handoff, type SavepointInput } from './input';
import { handNotes } from './notes';
import { observedNow } from './observed';
import { recallFields } from './recall';
import { citeDetails, escapeLine } from './write/escape';
import { bullets, draftedField, field, listValue, optionalField, pathValue, textValue } from './write/fields';
import { OPEN_QUESTION } from './write/readiness';
import { describeCheck, summaryFields } from './write/render';
import { resolveValidation, type Check } from './write/validation';

/** A handoff to paste into a chat. It has no marker, since nothing in it can be checked against the files. */
export function renderText(input: SavepointInput): { text: string; redactions: number } {
  const { handoff, redactions } = cleanInput(input);
  return { text: render(handoff), redactions };
}

/** The same, with what `input` lacks drafted from the Session, and the results seen on these files. Writes nothing. */
export async function draftText(
  repo: Repo,
  input: SavepointInput = {},
  choice: Omit<SessionChoice, 'newest'> = {},
): Promise<{ text: string; redactions: number; warnings: string[] }> {
  const { live, unread } = await readLiveSession(repo, choice);
  const drafts = needsDraft(input);
  if (drafts && !live) throw nothingToDraftFrom(unread);
  const { handoff, redactions } = cleanInput(drafts && live ? await fillIn(repo, input, live) : input);
  const text = render(handoff, { observed: (await observedNow(repo, live)).observed });
  const named = choice.session !== undefined || choice.sessionFile !== undefined;
  return { text, redactions, warnings: live?.warnings ?? (named && unread ? [unread] : []) };
}

/** The text form of a Savepoint. */
export function handoffText(document: SavepointDocument): string {
  const sentences = blockerSentences(document);
  // An open question is shown in its own words.
  const recorded = markerCodes(document).flatMap((code) =>
    code === OPEN_QUESTION ? [] : (sentences.get(code) ?? code),
  );
  const blockers = [typedBlocker(document), ...recorded].filter(Boolean);
  const clean = (text: string): string => redact(text).text;
  return render(recallFields(document), { blockers: blockers.map(clean), notes: clean(handNotes(document)) });
}

interface Extras {
  blockers?: string[];
  /** What was typed into the file outside its fields. */
  notes?: string;
  observed?: Check[];
}

function render(handoff: Handoff, { blockers = [], notes = '', observed = [] }: Extras = {}): string {
  const others = namesOf(TEXTS).filter((name) => !HANDOFF_PARTS.some((part) => part === name));
  const { filesToInspectFirst, ...lists } = LISTS;
  const { status, checks, reason, nextValidation } = resolveValidation(handoff.validation, observed);
  const lines = [
    ...summaryFields(handoff),
    ...optionalField('Blocker', blockers.length > 1 ? listValue(blockers) : textValue(blockers[0] ?? '')),
    ...optionalField(filesToInspectFirst.label, bullets(handoff.filesToInspectFirst.map(pathValue))),
    ...draftedField(handoff.drafted),
    ...others.flatMap((name) => optionalField(TEXTS[name].label, textValue(handoff[name]))),
    ...namesOf(lists).flatMap((name) => optionalField(lists[name].label, listValue(handoff[name]))),
    field(
      'Project validation',
      `${STATUS_WORDS[status]}${reason && `: ${escapeLine(reason)}`}${bullets(checks.map(describeCheck))}`,
    ),
    ...optionalField('Next validation', textValue(nextValidation)),
    ...optionalField('Notes added by hand', textValue(notes)),
  ];
  const caveat =
    'This handoff is text only: it cannot recover files, and nothing in it was checked against them. ' +
    'Where the repository differs, disk state wins.';
  return `# Handoff\n\n${citeDetails(lines.join('\n'), () => true)}\n\n${caveat}\n`;
}

const namesOf = <Name extends string>(parts: Record<Name, unknown>): Name[] => Object.keys(parts) as Name[];
