import { redact } from '../redaction/redact';
import { isNone } from './format/fields';
import type { ValidationStatus } from './format/validation';

/** `result` is a word such as `passed` or `failed`. All three parts are needed, unless `cairn run` saw the command. */
export interface ClaimedCheck {
  command: string;
  result: string;
  summary: string;
}

export interface ClaimedValidation {
  /** Without one, the results decide, with those that `cairn run` recorded on the files as they are. */
  status?: ValidationStatus | undefined;
  reason?: string | undefined;
  nextValidation?: string | undefined;
  commands?: ClaimedCheck[] | undefined;
}

/** The parts of a handoff that hold one text each: their key in an input file, and their label in a Savepoint. */
export const TEXTS = {
  goal: { key: 'goal', label: 'Goal' },
  currentState: { key: 'current_state', label: 'Current state' },
  nextAction: { key: 'next_action', label: 'Next action' },
  focus: { key: 'focus', label: 'Next-session focus' },
  unresolvedBlockers: { key: 'unresolved_blockers', label: 'Unresolved questions or approval blockers' },
  failedApproaches: { key: 'failed_approaches', label: 'Failed approaches' },
  expectedDrift: { key: 'expected_drift', label: 'Expected drift from captured state' },
  unknownUnverified: { key: 'unknown_unverified', label: 'Unknown or unverified' },
  stateFileConflicts: { key: 'state_file_conflicts', label: 'State-file conflicts' },
  observableCompletion: { key: 'observable_completion', label: 'Observable completion criteria' },
} as const;

/** The texts that every handoff must have. */
export const HANDOFF_PARTS = ['goal', 'currentState', 'nextAction'] as const;

/** The parts that hold a list. */
export const LISTS = {
  filesToInspectFirst: { key: 'files_to_inspect_first', label: 'Files to inspect first' },
  decisions: { key: 'decisions', label: 'Decisions/rationale' },
  risks: { key: 'risks', label: 'Risks/pitfalls' },
  relevantArtifacts: { key: 'relevant_artifacts', label: 'Relevant artifacts' },
  instructionFilesLoaded: { key: 'instruction_files_loaded', label: 'Instruction files loaded' },
  durableStateFilesChecked: { key: 'durable_state_files_checked', label: 'Durable state files checked' },
  inspectedWithoutChange: { key: 'inspected_without_change', label: 'Inspected without change' },
} as const;

export type TextName = keyof typeof TEXTS;
export type ListName = keyof typeof LISTS;

/** The parts that can be drafted from a Session, as a Savepoint names them when it says so. */
export const DRAFTABLE = {
  goal: 'goal',
  currentState: 'current state',
  nextAction: 'next action',
  filesToInspectFirst: 'files',
} as const;

export type DraftableName = keyof typeof DRAFTABLE;

/** Where each part that nobody typed was quoted from, as in "the first request". */
export type Drafted = { [Name in DraftableName]?: string | undefined };

/** What only the author of a handoff knows. A path is absolute, or relative to the current folder or the root. */
export type SavepointInput = { [Name in TextName]?: string | undefined } & {
  [Name in ListName]?: string[] | undefined;
} & { validation?: ClaimedValidation | undefined; drafted?: Drafted | undefined };

export interface CleanValidation {
  status: ValidationStatus | undefined;
  reason: string;
  nextValidation: string;
  commands: ClaimedCheck[];
}

/** Input that is tidied and redacted, with every part present. A part that said nothing is empty. */
export type Handoff = Record<TextName, string> &
  Record<ListName, string[]> & { validation: CleanValidation; drafted: Drafted };

export function mapParts<Name extends string, Part, Value>(
  parts: Record<Name, Part>,
  read: (name: Name, part: Part) => Value,
): Record<Name, Value> {
  const names = Object.keys(parts) as Name[];
  return Object.fromEntries(names.map((name) => [name, read(name, parts[name])])) as Record<Name, Value>;
}

/** What a Savepoint says in a field that may not say `none`, when its author gave nothing. */
export const NOT_RECORDED = 'nothing recorded';

const saysNothing = (text: string): boolean => isNone(text) || text === NOT_RECORDED;

/** Without blank lines around it, trailing spaces, and the indentation that all its lines share. */
export function tidy(text: string): string {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const indent = lines.reduce((least, line) => (line ? Math.min(least, line.search(/[^ \t]/)) : least), Infinity);
  return lines
    .map((line) => line.slice(indent))
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
}

export function cleanInput(input: SavepointInput): { handoff: Handoff; redactions: number } {
  let redactions = 0;
  const clean = (text = ''): string => {
    const redacted = redact(tidy(text));
    redactions += redacted.count;
    return saysNothing(redacted.text) ? '' : redacted.text;
  };
  const { status, reason, nextValidation, commands = [] } = input.validation ?? {};
  const handoff = {
    ...mapParts(TEXTS, (name) => clean(input[name])),
    ...mapParts(LISTS, (name) => (input[name] ?? []).map((item) => clean(item).trimStart()).filter(Boolean)),
    drafted: Object.fromEntries(
      Object.entries(input.drafted ?? {}).flatMap(([name, from]) => (from ? [[name, clean(from)]] : [])),
    ),
    validation: {
      status,
      reason: clean(reason).trimStart(),
      nextValidation: clean(nextValidation),
      commands: commands
        .map((check) => ({
          command: clean(check.command),
          result: clean(check.result),
          summary: clean(check.summary).trimStart(),
        }))
        .filter((check) => check.command || check.result || check.summary),
    },
  };
  return { handoff, redactions };
}
