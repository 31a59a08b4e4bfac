import type { SavepointDocument } from '../format/document';
import type { Range } from '../format/lines';
import type { DiskFacts } from './disk';

/** Only an error makes a Savepoint invalid. */
export type Severity = 'error' | 'warning' | 'information';

export interface TextEdit {
  range: Range;
  text: string;
}

export interface Fix {
  title: string;
  edits: TextEdit[];
}

export interface Finding {
  message: string;
  range: Range;
  fix?: Fix;
  /** Another way to deal with it. */
  otherFix?: Fix;
}

export interface Problem extends Finding {
  code: string;
  severity: Severity;
}

export interface LintContext {
  /** The Savepoint's absolute path, which fixes write into the marker. */
  path?: string;
  /** Without these, the text alone is judged. */
  disk?: DiskFacts;
  /** The file as it was saved, from which a repair takes a value that is lost. */
  saved?: SavepointDocument | undefined;
  /** Accepts a `SAVEPOINT_PATH` that does not exist. */
  allowExamplePaths?: boolean;
}

export interface Rule<Context = LintContext> {
  /** Stable: people search for it and scripts match on it. */
  code: string;
  severity: Severity;
  check(document: SavepointDocument, context: Context): Finding[];
}

export function applyRules<Context>(
  rules: readonly Rule<Context>[],
  document: SavepointDocument,
  context: Context,
): Problem[] {
  return rules
    .flatMap((rule) =>
      rule.check(document, context).map((finding) => ({ code: rule.code, severity: rule.severity, ...finding })),
    )
    .sort((a, b) => a.range.start - b.range.start);
}
