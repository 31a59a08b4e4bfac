import { plural } from '../../platform/text';
import { NEXT_VALIDATION, PROJECT_VALIDATION } from '../format/fields';
import { escapeCode, escapeLine, reference } from './escape';
import { bullets, EVIDENCE, field, optionalField, textValue } from './fields';
import type { Check, Validation } from './validation';

/** The older validator takes any of these for a failure, even in "0 failed" or a file's name. */
const ALARMING = /fail|error|skipped|not[-_ ]run/i;

/** In this field `reason:` opens the reason, and punctuation after a status or a dash is only a separator. */
const disarm = (escaped: string): string => escaped.replace(/^[:;,.–—-]|(?<=\breason):/gi, reference);

const commandAndSummary = ({ command, summary }: Check): string =>
  `${disarm(escapeCode(command || 'unnamed command'))}${summary && ` - ${disarm(escapeLine(summary))}`}`;

export const describeCheck = (check: Check): string =>
  `${check.result} (${check.evidence}): ${commandAndSummary(check)}`;

function projectValue({ status, checks, reason }: Validation): string {
  if (status === 'passed') {
    const detail = checks.map(commandAndSummary).join('; ') || 'no command recorded';
    return `passed: ${ALARMING.test(detail) ? `${plural(checks.length, 'command')}, as listed below` : detail}`;
  }
  if (status === 'not-run-justified') return `${status}: ${disarm(escapeLine(reason))}`.trim();
  const failures = checks
    .filter(({ result }) => result === 'failed')
    .map((check) => `failed: ${commandAndSummary(check)}`);
  const parts = reason ? [...failures, `reason: ${disarm(escapeLine(reason))}`] : failures;
  return parts.length > 0 ? `${status}: ${parts.join('; ')}` : status;
}

export const validationFields = (validation: Validation): string[] => [
  field(PROJECT_VALIDATION, projectValue(validation)),
  ...optionalField(EVIDENCE, bullets(validation.checks.map(describeCheck))),
  field(NEXT_VALIDATION, textValue(validation.nextValidation) || 'none'),
];
