import {
  claimsReady,
  type Field,
  findField,
  findSection,
  isTextMode,
  openQuestions,
  projectValidation,
  type SavepointDocument,
} from '../format/document';
import {
  type FieldSpec,
  isAnswer,
  isNone,
  isPlaceholder,
  NEXT_VALIDATION,
  PROJECT_VALIDATION,
  RESUME_PROMPT,
  SECTIONS,
  type SectionSpec,
  SUMMARY,
} from '../format/fields';
import { type Range, rangeOf } from '../format/lines';
import { addField, addSection, addTrustSentence } from './fixes';
import type { Rule } from './problem';

const requiredSections = (document: SavepointDocument): readonly SectionSpec[] =>
  isTextMode(document) ? [SUMMARY] : SECTIONS;

/** Where to show a fault that has no place of its own. */
const top = ({ lines }: SavepointDocument): Range =>
  rangeOf(lines.find(({ text }) => text !== '') ?? { start: 0, end: 0 });

const valueOrLabel = (field: Field): Range => (field.value === '' ? field.labelRange : field.valueRange);

/** A rule on each required value of a file that claims to be ready. */
function valueRule(code: string, fault: (value: string, spec: FieldSpec) => string | false): Rule {
  return {
    code,
    severity: 'error',
    check: (document) =>
      (claimsReady(document) ? SECTIONS : [])
        .flatMap(({ fields }) => fields)
        .flatMap((spec) => {
          const field = findField(document, spec.label);
          const message = field && fault(field.value, spec);
          return message ? { message, range: valueOrLabel(field) } : [];
        }),
  };
}

/** A rule on the project validation of a file that claims to be ready, shown on the field with this label. */
function validationRule(
  code: string,
  label: string,
  fault: (validation: ReturnType<typeof projectValidation>) => string | false,
): Rule {
  return {
    code,
    severity: 'error',
    check(document) {
      const field = findField(document, label);
      if (!field || !claimsReady(document) || !isAnswer(findField(document, PROJECT_VALIDATION)?.value ?? ''))
        return [];
      const message = fault(projectValidation(document));
      return message ? [{ message, range: valueOrLabel(field) }] : [];
    },
  };
}

const TRUSTS_DISK = /disk\s+state\s+wins|trust\s+(?:the\s+)?(?:current\s+)?(?:working\s+tree|disk)/i;

const needsJustifying = (status: string): boolean => status === 'failed-expected' || status === 'not-run-justified';

export const BODY_RULES: readonly Rule[] = [
  {
    code: 'section-missing',
    severity: 'error',
    check: (document) =>
      (isTextMode(document) ? [] : SECTIONS)
        .filter(({ title }) => !findSection(document, title))
        .map((spec) => ({
          message: `The section "## ${spec.title}" is missing.`,
          range: top(document),
          fix: addSection(document, spec),
        })),
  },
  {
    code: 'field-missing',
    severity: 'error',
    check: (document) =>
      requiredSections(document).flatMap((spec) => {
        const section = findSection(document, spec.title);
        const missing = spec.fields.filter(({ label }) => !findField(document, label));
        // One problem, the missing section, stands for all of its fields.
        if (!section && !isTextMode(document)) return [];
        return missing.map((field) => ({
          message: `The field "${field.label}" is missing from "${spec.title}".`,
          range: section?.heading ?? top(document),
          fix: section ? addField(document, section, spec, field) : addSection(document, spec),
        }));
      }),
  },
  {
    code: 'field-duplicate',
    severity: 'error',
    check: (document) =>
      SUMMARY.fields.flatMap(({ label }) =>
        document.fields
          .filter((field) => field.label === label)
          .slice(1)
          .map(({ labelRange }) => ({ message: `"${label}" may appear only once.`, range: labelRange })),
      ),
  },
  {
    code: 'blocker-unmarked',
    severity: 'warning',
    check: (document) =>
      (claimsReady(document) ? openQuestions(document) : []).map((field) => ({
        message: 'This blocks the Savepoint, but its marker still says ready.',
        range: field.valueRange,
      })),
  },
  valueRule(
    'field-placeholder',
    (value, { label }) => isPlaceholder(value) && `"${label}" must be filled in before the Savepoint is ready.`,
  ),
  valueRule(
    'field-none',
    (value, { label, mayBeNone }) => !mayBeNone && isNone(value) && `"${label}" cannot be none in a ready Savepoint.`,
  ),
  {
    code: 'trust-order-missing',
    severity: 'error',
    check(document) {
      const prompt = findSection(document, RESUME_PROMPT);
      if (!prompt || !claimsReady(document)) return [];
      if (TRUSTS_DISK.test(document.text)) return [];
      const message = 'A ready Savepoint must tell its reader that "disk state wins".';
      return [{ message, range: prompt.heading, fix: addTrustSentence(document, prompt) }];
    },
  },
  validationRule('validation-not-ready', PROJECT_VALIDATION, ({ status, explicit }) => {
    if (status === 'passed' || needsJustifying(status)) return false;
    return explicit
      ? `A Savepoint whose project validation is ${status} cannot be ready.`
      : `This reads as ${status}, which cannot be ready. Start with passed, failed-expected or not-run-justified.`;
  }),
  validationRule(
    'validation-contradiction',
    PROJECT_VALIDATION,
    ({ status, reportsFailure }) =>
      status === 'passed' && reportsFailure && 'The status is passed, but the text reports a failure.',
  ),
  validationRule(
    'validation-evidence-missing',
    PROJECT_VALIDATION,
    ({ status, hasFailureEvidence }) =>
      status === 'failed-expected' &&
      !hasFailureEvidence &&
      'An expected failure needs evidence, written as "failed: `command` - summary".',
  ),
  validationRule(
    'validation-reason-missing',
    PROJECT_VALIDATION,
    ({ status, reason }) =>
      needsJustifying(status) && reason === undefined && `The status ${status} needs a reason. Add "; reason: …".`,
  ),
  validationRule(
    'validation-next-missing',
    NEXT_VALIDATION,
    ({ status, nextValidation }) =>
      needsJustifying(status) && isNone(nextValidation) && `The status ${status} needs a check to run next.`,
  ),
];
