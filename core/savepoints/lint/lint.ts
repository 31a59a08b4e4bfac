import { findSecrets, REDACTED } from '../../redaction/redact';
import type { SavepointDocument } from '../format/document';
import { BODY_RULES } from './body-rules';
import { FILE_RULES } from './file-rules';
import { MARKER_RULES } from './marker-rules';
import { applyRules, type LintContext, type Problem, type Rule } from './problem';

const SECRET_RULE: Rule = {
  code: 'secret',
  severity: 'error',
  check: ({ text }) =>
    findSecrets(text).map(({ start, end, kind }) => ({
      message: `This looks like a secret (${kind}).`,
      range: { start, end },
      fix: { title: 'Redact this secret', edits: [{ range: { start, end }, text: REDACTED }] },
    })),
};

export const RULES: readonly Rule[] = [...MARKER_RULES, ...BODY_RULES, ...FILE_RULES, SECRET_RULE];

/** The problems in the order of the text. It touches neither the disk nor Git. */
export const lintSavepoint = (document: SavepointDocument, context: LintContext = {}): Problem[] =>
  applyRules(RULES, document, context);

/** A detail file has no fixed form, so only secrets can be wrong with it. */
export const lintDetail = (document: SavepointDocument): Problem[] => applyRules([SECRET_RULE], document, {});

export const isError = (problem: Problem): boolean => problem.severity === 'error';
