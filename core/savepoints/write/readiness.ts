import { oneLine, someOf } from '../../platform/text';
import { redact } from '../../redaction/redact';
import { isAnswer } from '../format/fields';
import { blockerIf, type Blocker } from '../format/marker';
import { HANDOFF_PARTS, TEXTS, type Handoff } from '../input';
import { isPresent } from '../location';
import type { Change } from './snapshot';

export const ACTIVE_COMMANDS = 'active-commands-not-asserted';

function missingTexts(handoff: Handoff): Blocker[] {
  return HANDOFF_PARTS.flatMap((name) => {
    const { key, label } = TEXTS[name];
    const flag = key.replace('_', '-');
    const message = `The ${label.toLowerCase()} is missing. Say it in a sentence, as with --${flag}.`;
    return blockerIf(!isAnswer(handoff[name]), `missing-${flag}`, message);
  });
}

export function authorBlockers(handoff: Handoff, noActiveCommands: boolean, running: string[] = []): Blocker[] {
  const seen = someOf(running.map((command) => `\`${oneLine(redact(command).text, 80)}\``));
  return [
    ...missingTexts(handoff),
    ...blockerIf(
      handoff.unresolvedBlockers !== '',
      'unresolved-blockers-recorded',
      'A question or an approval is still open; see Recovery Notes. Settle it first.',
    ),
    ...blockerIf(
      !noActiveCommands,
      ACTIVE_COMMANDS,
      `${seen || 'A command'} may still be running and changing files. Once none is, save with --assert-no-active-commands.`,
    ),
  ];
}

export const missingFiles = (root: string, required: string[]): string[] =>
  required.filter((path) => !isPresent(root, path));

/** What the working tree itself holds against going on, when saving and when loading. */
export function diskBlockers(changes: Change[], missing: string[]): Blocker[] {
  const conflicts = changes.filter(({ conflicted }) => conflicted).map(({ path }) => path);
  return [
    ...blockerIf(conflicts.length > 0, 'unresolved-conflicts', `Conflicts are unresolved in ${someOf(conflicts)}.`),
    ...blockerIf(
      missing.length > 0,
      'required-file-missing',
      `A file to inspect first is missing: ${someOf(missing)}.`,
    ),
  ];
}
