import * as vscode from 'vscode';
import type { CommandTable } from '../ui/commands';
import { createBranch, deleteBranch, renameBranch } from './branches';
import type { PointTarget } from './choose';
import { openPoint } from './document';
import { forget } from './forget';
import { continueFromPoints, copyBriefing } from './resume';
import { searchPoints } from './search';

export const pointCommands: CommandTable = {
  'cairn.openPoint': openPoint,
  'cairn.copyBriefing': copyBriefing,
  'cairn.continueFromPoints': continueFromPoints,
  'cairn.createBranch': createBranch,
  'cairn.renameBranch': renameBranch,
  'cairn.deleteBranch': deleteBranch,
  'cairn.forget': forget,
  'cairn.searchPoints': searchPoints,
  'cairn.copyPointId': (_, { id }: PointTarget) => vscode.env.clipboard.writeText(id),
  'cairn.copyAddress': (_, { address }: { address: string }) => vscode.env.clipboard.writeText(address),
};
