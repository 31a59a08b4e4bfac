import { shellSentence, type Action } from '../../platform/actions';
import { oneLine, someOf } from '../../platform/text';
import { redact } from '../../redaction/redact';
import { isAnswer } from '../format/fields';
import { blockerIf, type Blocker } from '../format/marker';
import { HANDOFF_PARTS, TEXTS, type Handoff } from '../input';
import type { Change } from './snapshot';

export const OPEN_QUESTION = 'unresolved-blockers-recorded';
export const ACTIVE_COMMANDS = 'active-commands-not-asserted';

const SAY_IT = 'Say it in a sentence.';

/** What clears each blocker of the author's, and how the file puts it: it cannot know which host its reader has. */
const REMEDIES = new Map<string, [Action, string]>([
  ['missing-goal', [{ action: 'give-part', part: 'goal' }, SAY_IT]],
  ['missing-current-state', [{ action: 'give-part', part: 'current-state' }, SAY_IT]],
  ['missing-next-action', [{ action: 'give-part', part: 'next-action' }, SAY_IT]],
  [ACTIVE_COMMANDS, [{ action: 'confirm-idle' }, 'Once none is, save again and say so.']],
  ['validation-not-run-unknown', [{ action: 'settle-checks' }, 'Run them and save again, or say why not.']],
  ['validation-command-missing', [{ action: 'record-checks' }, 'Run them and save again.']],
  ['validation-failed-blocking', [{ action: 'excuse-failure' }, 'Fix it and run it again, or say why it is expected.']],
]);

export function withRemedy(blocker: Blocker): Blocker {
  const [action] = REMEDIES.get(blocker.code) ?? [];
  return action ? { ...blocker, next: [action] } : blocker;
}

export const blockerSentence = ({ code, message }: Blocker): string =>
  [message, REMEDIES.get(code)?.[1] ?? []].flat().join(' ');

/** Undoes `blockerSentence`. An older file has the remedy in the shell's words, and an edited one in its own. */
export function recallBlocker(code: string, sentence: string): Blocker {
  const remedy = REMEDIES.get(code);
  const ending = remedy && [remedy[1], shellSentence(remedy[0])].find((words) => sentence.endsWith(` ${words}`));
  return ending ? withRemedy({ code, message: sentence.slice(0, -ending.length - 1) }) : { code, message: sentence };
}

function missingTexts(handoff: Handoff): Blocker[] {
  return HANDOFF_PARTS.flatMap((name) => {
    const { key, label } = TEXTS[name];
    const code = `missing-${key.replace('_', '-')}`;
    return blockerIf(!isAnswer(handoff[name]), code, `The ${label.toLowerCase()} is missing.`);
  });
}

export const stillOpen = (text: string): Blocker[] => blockerIf(text !== '', OPEN_QUESTION, `Still open: ${text}`);

export function authorBlockers(handoff: Handoff, noActiveCommands: boolean, running: string[] = []): Blocker[] {
  const seen = someOf(running.map((command) => `\`${oneLine(redact(command).text, 80)}\``));
  return [
    ...missingTexts(handoff),
    ...stillOpen(handoff.unresolvedBlockers),
    ...blockerIf(!noActiveCommands, ACTIVE_COMMANDS, `${seen || 'A command'} may still be running and changing files.`),
  ];
}

export function conflictBlockers(changes: Change[]): Blocker[] {
  const conflicts = changes.filter(({ conflicted }) => conflicted).map(({ path }) => path);
  return blockerIf(conflicts.length > 0, 'unresolved-conflicts', `Conflicts are unresolved in ${someOf(conflicts)}.`);
}
