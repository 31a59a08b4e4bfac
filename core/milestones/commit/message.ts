import { CairnError } from '../../platform/errors';
import { oneLine } from '../../platform/text';
import { findSecrets } from '../../redaction/redact';
import type { MilestoneStatus } from '../model';
import { describeValidation } from '../work';

export const MILESTONE_TRAILER = 'Cairn-Milestone';
export const VALIDATION_TRAILER = 'Cairn-Validation';

const MAX_CHARACTERS = 20_000;

const FAULTS: [test: (text: string) => boolean, cause: string][] = [
  [(text) => text === '', 'is empty'],
  [(text) => text.length > MAX_CHARACTERS, 'is longer than 20,000 characters'],
  [(text) => /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/u.test(text), 'holds a control character'],
  [(text) => /^[ \t]*cairn-(milestone|validation)[ \t]*:/im.test(text), 'holds a trailer that only Cairn writes'],
  // Git would look for the trailers above it.
  [(text) => /-{24} >8 -{24}/.test(text), "holds Git's scissors line"],
  [(text) => findSecrets(text).length > 0, 'holds what looks like a credential'],
];

/** The message as it will be committed. Throws if it cannot be. */
export function checkMessage(message: string): string {
  const text = message.replaceAll('\r\n', '\n').trim();
  const [, cause] = FAULTS.find(([test]) => test(text)) ?? [];
  if (cause === undefined) return text;
  throw new CairnError('invalid-message', `The commit message ${cause}.`, {
    hint: 'Say in plain words what the change does.',
  });
}

/** Git takes only the last paragraph for trailers, so nothing in the message becomes one. */
export function withTrailers(message: string, { session, validation }: MilestoneStatus): string {
  const results = validation.length === 0 ? ['none observed'] : validation.map(describeValidation);
  const trailers = [
    `${MILESTONE_TRAILER}: ${oneLine(`${session?.agent ?? ''}/${session?.id ?? ''}`)}`,
    ...results.map((result) => `${VALIDATION_TRAILER}: ${result}`),
  ];
  return `${message}\n\n${trailers.join('\n')}\n`;
}
