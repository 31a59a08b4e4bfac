import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECTIONS } from '../../core/savepoints/format/fields';

export const SAMPLE_PATH = '/projects/orchard/.savepoint/SAVEPOINT.md';

/** As the first release wrote it, not ready, with its paths moved to those of the sample. */
export const RELEASED = readFileSync(join(__dirname, 'released-savepoint.txt'), 'utf8');

const VALUES = {
  Goal: 'Retry failed uploads.',
  'Next action': 'Cap the delay in `src/retry.ts`.',
  Changed: '`src/upload.ts`, `src/retry.ts`',
  'Project validation': 'passed: `npm test` - 31 tests',
};
const BODIES = {
  'Required Reading': '1. Files to inspect first: `src/retry.ts`',
  'Resume Prompt': '```text\nIf this differs from the files, disk state wins.\n```',
};

export const sampleMarker = (path = SAMPLE_PATH) =>
  [
    '```text',
    'SAVEPOINT_V1',
    `SAVEPOINT_PATH: ${path}`,
    'SAVEPOINT_MODE: file',
    'DETAILS_READY: not-needed',
    'PROMPT_READY: yes',
    'DISK_RECORDED: yes',
    'VALIDATION_RECORDED: yes',
    'REDACTION_CHECKED: yes',
    'RESUME_READY: yes',
    'BLOCKERS: none',
    'END_SAVEPOINT_V1',
    '```',
  ].join('\n');

/** A valid, ready Savepoint, after replacing each key of `changes` with its value. */
export function sample(changes = {}, path = SAMPLE_PATH) {
  const line = ({ label, mayBeNone }) => `- ${label}: ${VALUES[label] ?? (mayBeNone ? 'none' : 'recorded')}`;
  const body = ({ title, fields }) =>
    title === 'Markers' ? sampleMarker(path) : (BODIES[title] ?? fields.map(line).join('\n'));
  let text = `# Savepoint\n\n${SECTIONS.map((section) => `## ${section.title}\n\n${body(section)}\n`).join('\n')}`;
  for (const [before, after] of Object.entries<string>(changes)) {
    assert.ok(text.includes(before), `The sample has no "${before}".`);
    text = text.replace(before, () => after);
  }
  return text;
}

export const textAt = (text, { start, end }) => text.slice(start, end);

/** The same text as editors and systems save it. */
export const SAVED_FORMS = {
  LF: (text) => text,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a byte order mark': (text) => `\uFEFF${text}`,
  'trailing spaces': (text) => text.replaceAll('\n', ' \t\n'),
  'no final line ending': (text) => text.trimEnd(),
};
