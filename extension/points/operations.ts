import { writeBriefing } from '../../core/briefing/briefing';
import { showPoint } from '../../core/briefing/show';
import { applyForget } from '../../core/forget/apply';
import { planForget } from '../../core/forget/plan';
import { createBranch, deleteBranch, listBranches, planBranchDeletion, renameBranch } from '../../core/points/branches';
import { readPoints } from '../../core/points/log';
import { resolvePoint } from '../../core/points/refs';
import { searchPoints } from '../../core/points/search';
import { branchOverview, listPoints, locatePoint } from '../../core/workflows/overview';
import { resumeInNextSession } from '../../core/workflows/resume';
import type { OperationTable } from '../worker/protocol';

// An id that a command was given is resolved before it reaches Git: a link can hold any text.
export const pointOperations = {
  listBranches,
  branchOverview,
  listPoints,
  locatePoint,
  createBranch,
  renameBranch,
  planBranchDeletion,
  deleteBranch,
  resumeInNextSession,
  searchPoints,
  planForget,
  applyForget,
  readPoint: async (repo, id: string) => (await readPoints(repo, [await resolvePoint(repo, id)]))[0],
  pointDocument: async (repo, id: string) => (await showPoint(repo, id)).markdown,
  briefingOf: async (repo, ids: string[]) =>
    writeBriefing(repo, await Promise.all(ids.map((id) => resolvePoint(repo, id)))),
} satisfies OperationTable;
