import { addNote } from '../../core/briefing/notes';
import type { Repo } from '../../core/git/repo';
import { planRevert } from '../../core/history/revert';
import { whyLine } from '../../core/history/why';
import { oneLine } from '../../core/platform/text';
import { addressOf, streamEvents } from '../../core/points/events';
import { requireFilesOfPoint } from '../../core/points/files';
import { resolvePoint } from '../../core/points/refs';
import { requireFreeFolder } from '../../core/workflows/new-worktree';
import { resumeInWorktree } from '../../core/workflows/resume-worktree';
import { applyRewind, planRewind, type RewindPlan } from '../../core/workflows/rewind';
import type { OperationTable } from '../worker/protocol';

/** What was said in a Point, without its tool calls, which can run to many thousands. */
async function listStatements(repo: Repo, name: string) {
  const said = [];
  for await (const { id, events } of streamEvents(repo, [await resolvePoint(repo, name)])) {
    for (const [index, { role, tool, text }] of events.entries()) {
      const spoken = !tool && role !== 'tool' && text.trim() !== '';
      if (spoken) said.push({ address: addressOf(id, index), role, text: oneLine(text, 300) });
    }
  }
  return said;
}

// The editor may have been started from an agent's shell, and have its variables. It is still a person who acts here.
export const turnOperations = {
  planRevert,
  planRewind,
  applyRewind: (repo, plan: RewindPlan) => applyRewind(repo, plan, { next: true }),
  async requirePointFiles(repo, id: string) {
    await requireFilesOfPoint(repo, await resolvePoint(repo, id));
  },
  requireFreeFolder,
  resumeInWorktree,
  whyLine,
  listStatements,
  addNote: (repo, address: string, text: string) => addNote(repo, { address, text, role: 'user' }),
} satisfies OperationTable;
