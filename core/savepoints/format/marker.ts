import { posix, win32 } from 'node:path';
import type { Advice } from '../../platform/actions';
import { SAVEPOINT_FILE } from './fields';

export const MARKER_START = 'SAVEPOINT_V1';
export const MARKER_END = 'END_SAVEPOINT_V1';
export const NOT_WRITTEN = 'not-written';

export interface MarkerKeySpec {
  about: string;
  /** The fixed values, each with its meaning. */
  values: Readonly<Record<string, string>>;
  /** Whether other text is allowed too. */
  open?: true;
}

const SPECS = {
  SAVEPOINT_PATH: {
    about: 'The absolute path of this file.',
    values: { [NOT_WRITTEN]: 'The handoff is text, with no file.' },
    open: true,
  },
  SAVEPOINT_MODE: {
    about: 'The form of this handoff.',
    values: { file: 'A file that can be checked against the repository.', text: 'Text to paste. It is never ready.' },
  },
  DETAILS_READY: {
    about: 'The state of the files cited as `details/NAME.md`.',
    values: {
      yes: 'At least one is cited, and all are written.',
      no: 'They are unfinished, so the Savepoint is not ready.',
      'not-needed': 'None is cited.',
    },
  },
  PROMPT_READY: {
    about: 'Whether there is a prompt for the next agent.',
    values: { yes: 'The resume prompt is written.', no: 'The resume prompt is missing or unfinished.' },
  },
  DISK_RECORDED: {
    about: 'Whether the state of the repository was recorded.',
    values: { yes: 'The snapshot comes from Git.', no: 'The snapshot is missing or incomplete.' },
  },
  VALIDATION_RECORDED: {
    about: "Whether the outcome of the project's checks was recorded.",
    values: { yes: 'A result, or the reason for having none, is given.', no: 'The outcome is unknown.' },
  },
  REDACTION_CHECKED: {
    about: 'Whether this file and its details were scanned for secrets.',
    values: { yes: 'They were scanned, and hold none.', no: 'They may hold secrets.' },
  },
  RESUME_READY: {
    about: 'Whether a fresh agent can check the state and go on. It does not say that the work is right.',
    values: {
      yes: 'Needs file mode, the four flags above at `yes`, details not at `no`, and no blockers.',
      no: '`BLOCKERS` says why not.',
    },
  },
  BLOCKERS: {
    about: 'Why the Savepoint is not ready: short reasons, joined by commas.',
    values: { none: 'Nothing stands in the way.' },
    open: true,
  },
} satisfies Record<string, MarkerKeySpec>;

export type MarkerKey = keyof typeof SPECS;
export type MarkerValues = Record<MarkerKey, string>;

export const MARKER_SPECS: Readonly<Record<MarkerKey, MarkerKeySpec>> = SPECS;
/** In the order that the format demands. */
export const MARKER_KEYS = Object.keys(SPECS) as readonly MarkerKey[];

export const isMarkerKey = (key: string): key is MarkerKey => Object.hasOwn(SPECS, key);

export function isMarkerValue(key: MarkerKey, value: string): boolean {
  const { open, values } = MARKER_SPECS[key];
  return open ? value !== '' : Object.hasOwn(values, value);
}

/** A Savepoint travels between systems, so either kind of path is well formed on both. */
export const namesSavepointFile = (path: string): boolean =>
  (posix.isAbsolute(path) || win32.isAbsolute(path)) && win32.basename(path) === SAVEPOINT_FILE;

/** What `RESUME_READY: yes` demands of the other keys. */
export const READY_NEEDS: readonly (readonly [MarkerKey, readonly string[]])[] = [
  ['SAVEPOINT_MODE', ['file']],
  ['DETAILS_READY', ['yes', 'not-needed']],
  ['PROMPT_READY', ['yes']],
  ['DISK_RECORDED', ['yes']],
  ['VALIDATION_RECORDED', ['yes']],
  ['REDACTION_CHECKED', ['yes']],
  ['BLOCKERS', ['none']],
];

export const splitBlockers = (value: string): string[] =>
  value === 'none' ? [] : value.split(',').flatMap((blocker) => blocker.trim() || []);

/** What Cairn's blockers say of the two flags that depend on them. */
export function flagsFor(codes: string[]): Pick<MarkerValues, 'VALIDATION_RECORDED' | 'REDACTION_CHECKED'> {
  const unrecorded = codes.some((code) => code.startsWith('validation-') && code !== 'validation-failed-blocking');
  return {
    VALIDATION_RECORDED: unrecorded ? 'no' : 'yes',
    REDACTION_CHECKED: codes.includes('redaction-check-failed') ? 'no' : 'yes',
  };
}

/** The marker with its fence, and no final line ending. */
export const renderMarker = (values: MarkerValues): string =>
  ['```text', MARKER_START, ...MARKER_KEYS.map((key) => `${key}: ${values[key]}`), MARKER_END, '```'].join('\n');

/** A reason why work cannot simply go on. Scripts match on `code`. */
export interface Blocker extends Pick<Advice, 'next'> {
  code: string;
  message: string;
}

export const blockerIf = (applies: boolean, code: string, message: string): Blocker[] =>
  applies ? [{ code, message }] : [];

export const blockerCodes = (blockers: Blocker[]): string[] => [...new Set(blockers.map(({ code }) => code))];
