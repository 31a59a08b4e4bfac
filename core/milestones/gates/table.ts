import { invalidJson, secret, whitespace } from './contents';
import type { Gate } from './gate';
import { largeFile, pathDenied } from './paths';
import { invalidPython } from './python';
import { conflicts, gitOperation, stagedChanges } from './repository';
import {
  dirtyBaseline,
  headMoved,
  modeOff,
  noBaseline,
  noChanges,
  optedOut,
  otherSessionActive,
  validationFailed,
} from './turn';

/** In the order in which blockers are reported. */
export const GATES: Gate[] = [
  modeOff,
  noBaseline,
  noChanges,
  optedOut,
  dirtyBaseline,
  headMoved,
  stagedChanges,
  conflicts,
  gitOperation,
  otherSessionActive,
  pathDenied,
  secret,
  largeFile,
  whitespace,
  invalidJson,
  invalidPython,
  validationFailed,
];
