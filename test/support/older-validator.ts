import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

// What savepoint.py demands of a ready file, its scan for secrets aside. It shares no code with Cairn's linter, and
// like that tool it searches the text instead of parsing it, so its false alarms are here too.

const ONCE = ['Goal', 'Current state', 'Next action', 'Blocker'];
const NEVER_NONE = `Goal|Current state|Next action|Working directory|Git root|Branch|Short HEAD|\`git status --short\`
|\`git diff --stat\`|\`git diff --name-status\`|Latest commit|Instruction files loaded|Decisions/rationale|Risks/pitfalls
|Savepoint validation|Project validation|Secret redaction check|Observable completion criteria`.split(/\n?\|/);
const MAY_BE_NONE =
  `Blocker|\`git diff --cached --stat\`|\`git diff --cached --name-status\`|Durable state files checked
|Expected drift from captured state|Changed|Created|Deleted|Moved|Staged|Inspected without change|Unknown or unverified
|Unresolved questions or approval blockers|Skipped checks / next validation`.split(/\n?\|/);
const SECTIONS = `TL;DR / Operational Summary|Repo Snapshot|Required Reading|Change Manifest|Recovery Notes
|Validation Manifest|Resume Prompt|Markers`.split(/\n?\|/);

const readyMarker = (path: string, details: string) =>
  ['```text', 'SAVEPOINT_V1', `SAVEPOINT_PATH: ${path}`, 'SAVEPOINT_MODE: file', `DETAILS_READY: ${details}`]
    .concat(['PROMPT_READY', 'DISK_RECORDED', 'VALIDATION_RECORDED', 'REDACTION_CHECKED'].map((key) => `${key}: yes`))
    .concat('RESUME_READY: yes', 'BLOCKERS: none', 'END_SAVEPOINT_V1', '```')
    .join('\n');

const bare = (value: string) => value.replace(/^[\s`.]+|[\s`.]+$/g, '').toLowerCase();
const isBlank = (value: string) => /^(|unknown|tbd|todo|\?|n\/a\?)$/.test(bare(value)) || value.includes('<');
const isNone = (value: string) => /^(none|no|not[- ]needed)$/.test(bare(value));

/** The reasons why savepoint.py would not take this file as ready. */
export function olderValidatorFaults(path: string, text = readFileSync(path, 'utf8')) {
  const faults: string[] = [];
  const demand = (holds: boolean, fault: string) => holds || faults.push(fault);
  // Python also ends a line at these.
  // eslint-disable-next-line no-control-regex
  const lines = text.split(/\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/);
  const value = (label: string) => {
    const at = lines.findIndex((line) => line.startsWith(`- ${label}:`));
    const end = lines.findIndex((line, index) => index > at && /^\S/.test(line));
    const own = at < 0 ? [] : lines.slice(at, end).map((line) => line.trim());
    return own.join('\n').slice(label.length + 3);
  };

  const details = [...text.matchAll(/`(details\/[^`]+\.md)`/g)].map(([, name]) => name);
  for (const name of details) demand(existsSync(join(dirname(path), name)), `${name} is missing`);
  demand(text.trimEnd().endsWith(readyMarker(path, details.length > 0 ? 'yes' : 'not-needed')), 'no ready marker');
  demand(text.split('SAVEPOINT_V1').length === 3, 'more than one marker');
  for (const title of SECTIONS) demand(lines.includes(`## ${title}`), `no section ${title}`);
  for (const label of ONCE) demand(text.split(`- ${label}:`).length === 2, `${label} is not there once`);
  for (const label of [...NEVER_NONE, ...MAY_BE_NONE]) demand(!isBlank(value(label)), `${label} is blank`);
  for (const label of NEVER_NONE) demand(!isNone(value(label)), `${label} is none`);
  demand(/disk state wins|trust (the )?(working tree|disk state)/i.test(text), 'does not say that the disk wins');

  const [, status = '', rest = ''] = /^\s*([\w-]+):?([^]*)/.exec(value('Project validation')) ?? [];
  if (status === 'passed') {
    const words = rest.replaceAll('_', '-').replace(/\b(no|zero|0)\s+(failure|error)s?\b/gi, '');
    demand(!/\b(fail(s|ed|ing|ure)?|errors?|not[- ]run|skipped)\b/i.test(words), 'passed with a word of failure');
    return faults;
  }
  demand(status === 'failed-expected' || status === 'not-run-justified', `the status is ${status}`);
  const reason = status === 'failed-expected' ? (/;\s*reason:([^]*)/.exec(rest)?.[1] ?? '') : rest;
  demand(!isBlank(reason) && !isNone(reason), 'no reason');
  demand(!isNone(value('Skipped checks / next validation')), 'no next validation');
  demand(status !== 'failed-expected' || /failed: `[^`]+` - \S/.test(rest), 'no failed command');
  return faults;
}
