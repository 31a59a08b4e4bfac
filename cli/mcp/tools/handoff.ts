import * as z from 'zod';
import { CairnError } from '../../../core/platform/errors';
import { VALIDATION_STATUSES, type ValidationStatus } from '../../../core/savepoints/format/validation';
import { refreshSavepoint } from '../../../core/savepoints/refresh';
import { renderReport } from '../../../core/savepoints/report';
import { saveSavepoint } from '../../../core/savepoints/save';
import { loadNamed } from '../../../core/savepoints/verify';
import { readStatus } from '../../../core/workflows/status';
import { describeSaved, savedWarnings } from '../../reports/saving';
import { describeStatus } from '../../reports/status';
import { toolSentence } from '../failure';
import { page } from '../paging';
import { defineTool, OFFSET, optionalFlag, optionalList, optionalText, SESSION } from '../tool';

export const status = defineTool({
  name: 'status',
  title: 'Show what Cairn holds',
  description:
    'Says what Cairn holds for this repository: the Savepoint and whether it still matches the files, the newest ' +
    'Checkpoint, the Point branches, what the next Session will continue, test results that it observed, and whether agents are being recorded.',
  effect: 'reads',
  input: { offset: OFFSET },
  async run(repo, { offset }) {
    return page([[`Repository: ${repo.root}`, ...describeStatus(await readStatus(repo))].join('\n')], offset);
  },
});

const CHECK = z.strictObject({
  command: z.string(),
  result: z.enum(['passed', 'failed']),
  summary: z.string().describe('What it reported.'),
});

export const save = defineTool({
  name: 'save',
  title: 'Create a Savepoint',
  description:
    'Writes a Savepoint, a handoff that a fresh agent can verify, to .savepoint/SAVEPOINT.md in place of the last ' +
    'one, and records this Session and the files with it. Call it when the user wants to hand over, or to go on ' +
    'later. Every argument is optional: a goal, state, next action or files that you leave out are drafted by ' +
    'quoting the Session, but your own words are better. State only what you know. Secrets are redacted. ' +
    'Tell the user the RESUME_READY line of the result, and any reasons under it.',
  effect: 'changes-files',
  input: {
    goal: optionalText('What the work is meant to achieve.'),
    current_state: optionalText('How far it has come.'),
    next_action: optionalText('The first concrete thing to do next.'),
    files_to_inspect_first: optionalList("Where the next agent should start, from the repository's root."),
    decisions: optionalList('What was decided, each with its reason.'),
    risks: optionalList('Pitfalls for whoever continues.'),
    failed_approaches: optionalText('What was tried and did not work, and why.'),
    unresolved_blockers: optionalText('A question or approval that must be settled first. It blocks resuming.'),
    checks: z.array(CHECK).optional().describe('Tests or builds that you ran on the files as they are now.'),
    project_status: z
      .enum(Object.keys(VALIDATION_STATUSES) as ValidationStatus[])
      .optional()
      .describe('How the checks stand. By default, their results decide, with those that Cairn observed.'),
    reason: optionalText('Why a check fails, or was not run.'),
    next_validation: optionalText('The command to check the work with next.'),
    assert_no_active_commands: optionalFlag('True if no command that you started is still running.'),
    force: optionalFlag("Replace a SAVEPOINT.md that is tracked, edited or not Cairn's. Only if the user agrees."),
    refresh: optionalFlag('Save the existing Savepoint again, with its edits, following renamed files.'),
    drop_missing: optionalFlag('Refresh, and drop the files to inspect first that are missing.'),
    session: SESSION,
  },
  async run(repo, input) {
    const { goal, decisions, risks, reason, force, session } = input;
    const handoff = {
      goal,
      currentState: input.current_state,
      nextAction: input.next_action,
      filesToInspectFirst: input.files_to_inspect_first,
      decisions,
      risks,
      failedApproaches: input.failed_approaches,
      unresolvedBlockers: input.unresolved_blockers,
      validation: {
        status: input.project_status,
        reason,
        nextValidation: input.next_validation,
        commands: input.checks,
      },
    };
    const options = { assertNoActiveCommands: input.assert_no_active_commands, role: 'assistant' } as const;
    const refreshes = input.refresh === true || input.drop_missing === true;
    const { validation, ...parts } = handoff;
    if (refreshes && Object.values({ ...parts, ...validation }).some((part) => part !== undefined)) {
      throw new CairnError('invalid-argument', 'A refresh keeps the handoff that is in the file, and takes no other.', {
        hint: 'Edit the file first, or save without refreshing.',
      });
    }
    const saved = refreshes
      ? await refreshSavepoint(repo, undefined, { ...options, dropMissing: input.drop_missing })
      : await saveSavepoint(repo, handoff, { ...options, force, session, draft: 'always' });
    return [...describeSaved(saved, toolSentence), ...savedWarnings(saved)];
  },
});

export const load = defineTool({
  name: 'load',
  title: 'Check a Savepoint',
  description:
    'Checks a Savepoint against the files as they are now, and gives its goal, next action, test evidence and every ' +
    'file that changed since. Call it, then read the Savepoint itself, before you continue from one. ' +
    'Where the two disagree, the files are ' +
    'right. If it says RESUME_READY: no, tell the user why before you change anything.',
  effect: 'reads',
  input: {
    file: optionalText("A Savepoint's file, or a Point that holds one. By default, this Git branch's."),
    offset: OFFSET,
  },
  async run(repo, { file, offset }) {
    return page([renderReport(await loadNamed(repo.root, file, { sentence: toolSentence }), Infinity)], offset);
  },
});
