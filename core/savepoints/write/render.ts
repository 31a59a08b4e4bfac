import { typed } from '../../platform/actions';
import { plural } from '../../platform/text';
import {
  BLOCKER,
  EXACT,
  FILES_TO_INSPECT,
  MARKERS,
  NEXT_VALIDATION,
  PROJECT_VALIDATION,
  QUESTIONS,
  QUOTING,
  REQUIRED_READING,
  RESUME_PROMPT,
  SECTIONS,
  SEE_EXACT,
  SUMMARY,
} from '../format/fields';
import { blockerCodes, flagsFor, renderMarker, type Blocker } from '../format/marker';
import { splitGoal } from '../handoff-event';
import { LISTS, NOT_RECORDED, TEXTS, type Handoff, type ListName, type TextName } from '../input';
import { escapeCode, escapeLine, escapeText, guardSeparators } from './escape';
import {
  bullets,
  draftedField,
  EVIDENCE,
  field,
  listValue,
  optionalField,
  pathValue,
  REQUEST,
  textValue,
} from './fields';
import { blockerSentence, OPEN_QUESTION } from './readiness';
import { manifestFields, snapshotFields } from './render-snapshot';
import type { Snapshot } from './snapshot';
import type { Check, Validation } from './validation';

export interface SavepointContent {
  path: string;
  handoff: Handoff;
  snapshot: Snapshot;
  validation: Validation;
  blockers: Blocker[];
  /** What a person typed under `Blocker`, as it stands there. */
  typedBlocker?: string | undefined;
  redactions: number;
}

export const TITLE = '# Savepoint';

export const PROMPT_LINES = [
  '```text',
  `You are taking over this work. Run ${typed({ action: 'load' })} on this file first: it compares the handoff with the files as they are.`,
  'Without Cairn, compare the Repo Snapshot with what Git shows. Where they differ, disk state wins: say so before editing.',
  'Then read the required files, and take the next action only if the user wants the work continued and the marker says ready.',
  '```',
];

/** Everything above the marker. */
export function renderBody(content: SavepointContent): string {
  const { handoff, snapshot, validation, blockers, redactions } = content;
  const text = (name: TextName, empty: string): string => field(TEXTS[name].label, textValue(handoff[name]) || empty);
  const list = (name: ListName, empty: string): string => field(LISTS[name].label, listValue(handoff[name]) || empty);
  const optional = (name: TextName): string[] => optionalField(TEXTS[name].label, textValue(handoff[name]));
  const has = (code: string): boolean => blockerCodes(blockers).includes(code);
  const scanned = redactions > 0 ? `passed, after redacting ${redactions}` : 'passed';

  const sections = new Map(
    Object.entries({
      [SUMMARY.title]: [
        ...summaryFields(handoff),
        field(BLOCKER, blockerValue(content) || 'none'),
        ...optional('focus'),
        ...draftedField(handoff.drafted),
      ],
      'Repo Snapshot': [
        ...snapshotFields(snapshot),
        list('instructionFilesLoaded', NOT_RECORDED),
        list('durableStateFilesChecked', 'none'),
        text('expectedDrift', 'none'),
        field(QUOTING, 'as typed'),
      ],
      [REQUIRED_READING]: [
        `1. ${FILES_TO_INSPECT}:${bullets(handoff.filesToInspectFirst.map(pathValue), '   ') || ' none'}`,
      ],
      'Change Manifest': [
        ...manifestFields(snapshot),
        list('inspectedWithoutChange', 'none'),
        text('unknownUnverified', 'none'),
      ],
      'Recovery Notes': [
        list('decisions', NOT_RECORDED),
        list('risks', NOT_RECORDED),
        ...optional('failedApproaches'),
        text('unresolvedBlockers', 'none'),
        ...optional('stateFileConflicts'),
        ...optionalField(LISTS.relevantArtifacts.label, listValue(handoff.relevantArtifacts)),
      ],
      'Validation Manifest': [
        field('Savepoint validation', has('savepoint-validation-failed') ? 'failed' : 'passed'),
        ...validationFields(validation),
        field('Secret redaction check', has('redaction-check-failed') ? 'failed' : scanned),
        text('observableCompletion', NOT_RECORDED),
      ],
    }),
  );
  sections.set(RESUME_PROMPT, PROMPT_LINES);
  const rendered = [...sections].map(
    ([title, lines]) => `## ${title}\n\n${lines.flatMap(forOlderValidator).join('\n')}`,
  );
  return [TITLE, ...rendered, `## ${MARKERS}`].join('\n\n');
}

const SEE_QUESTIONS = {
  code: OPEN_QUESTION,
  message: 'A question or an approval is still open; see Recovery Notes. Settle it first.',
};

/** The code after each sentence tells it from what a person typed. Open questions have their own field. */
function blockerValue({ handoff, blockers, typedBlocker = '' }: SavepointContent): string {
  const own = [
    ...(handoff.unresolvedBlockers ? [SEE_QUESTIONS] : []),
    ...blockers.filter(({ code }) => code !== OPEN_QUESTION),
  ];
  return typedBlocker + bullets(own.map((blocker) => `${escapeLine(blockerSentence(blocker))} (${blocker.code})`));
}

/** A file that names a blocker is not ready, and the validator does not judge its values. */
const REQUIRED = SECTIONS.flatMap(({ fields }) => fields.map(({ label }) => label)).filter(
  (label) => label !== BLOCKER && label !== QUESTIONS,
);

/** It takes any `<` in a required value for a placeholder, and does not read further fields. */
function forOlderValidator(line: string): string[] {
  const label = line.includes('<') ? REQUIRED.find((each) => line.startsWith(`- ${each}:`)) : undefined;
  if (label === undefined) return [line];
  // It needs the status, the command and the reason in the field itself.
  const standIn = label === PROJECT_VALIDATION ? `${line.replaceAll('<', '‹')} ${SEE_EXACT}` : field(label, SEE_EXACT);
  return [standIn, `- ${EXACT}${line.slice(2)}`];
}

export function renderMarkers({ path, blockers }: SavepointContent, citesDetails: boolean): string {
  const codes = blockerCodes(blockers);
  const marker = renderMarker({
    SAVEPOINT_PATH: path,
    SAVEPOINT_MODE: 'file',
    DETAILS_READY: citesDetails ? 'yes' : 'not-needed',
    PROMPT_READY: 'yes',
    DISK_RECORDED: 'yes',
    ...flagsFor(codes),
    RESUME_READY: codes.length === 0 ? 'yes' : 'no',
    BLOCKERS: codes.join(',') || 'none',
  });
  return `${marker}\n`;
}

/** The fields that a handoff opens with, in a file and as text. */
export function summaryFields({ goal, currentState, nextAction }: Handoff): string[] {
  const { task, request } = splitGoal(goal);
  return [
    field(TEXTS.goal.label, escapeText(task) || NOT_RECORDED),
    ...optionalField(REQUEST, escapeText(request)),
    field(TEXTS.currentState.label, escapeText(currentState) || NOT_RECORDED),
    field(TEXTS.nextAction.label, escapeText(nextAction) || NOT_RECORDED),
  ];
}

/** The older validator takes `<` for a placeholder and these words for a failure, even in "0 failed" or a file's name. */
const ALARMING = /fail|error|skipped|not[-_ ]run|</i;

const commandAndSummary = ({ command, summary }: Check): string =>
  `\`${guardSeparators(escapeCode(command || 'unnamed command').slice(1, -1))}\`${summary && ` - ${guardSeparators(escapeLine(summary))}`}`;

export const describeCheck = (check: Check): string =>
  `${check.result} (${check.evidence}): ${commandAndSummary(check)}`;

function projectValue({ status, checks, reason }: Validation): string {
  if (status === 'passed') {
    const detail = checks.map(commandAndSummary).join('; ') || 'no command recorded';
    return `passed: ${ALARMING.test(detail) ? `${plural(checks.length, 'command')}, as listed below` : detail}`;
  }
  if (status === 'not-run-justified') return `${status}: ${guardSeparators(escapeLine(reason))}`.trim();
  const failures = checks
    .filter(({ result }) => result === 'failed')
    .map((check) => `failed: ${commandAndSummary(check)}`);
  const parts = reason ? [...failures, `reason: ${guardSeparators(escapeLine(reason))}`] : failures;
  return parts.length > 0 ? `${status}: ${parts.join('; ')}` : status;
}

const validationFields = (validation: Validation): string[] => [
  field(PROJECT_VALIDATION, projectValue(validation)),
  ...optionalField(EVIDENCE, bullets(validation.checks.map(describeCheck))),
  field(NEXT_VALIDATION, textValue(validation.nextValidation) || 'none'),
];
