import * as vscode from 'vscode';
import type { CommandTable } from '../ui/commands';
import { compareCheckpoints, compareWithWorkingTree, openCheckpointChange } from './compare';
import { createCheckpoint } from './create';
import { deleteCheckpoint, pruneCheckpoints } from './remove';
import { restoreCheckpoint, restoreCheckpointFile, restoreFileVersion } from './restore';
import type { ChosenCheckpoint } from './rows';

export const checkpointCommands: CommandTable = {
  'cairn.createCheckpoint': createCheckpoint,
  'cairn.openCheckpointChange': openCheckpointChange,
  'cairn.compareWithWorkingTree': compareWithWorkingTree,
  'cairn.compareCheckpoints': compareCheckpoints,
  'cairn.restoreCheckpoint': restoreCheckpoint,
  'cairn.restoreCheckpointFile': restoreCheckpointFile,
  'cairn.restoreFileVersion': restoreFileVersion,
  'cairn.deleteCheckpoint': deleteCheckpoint,
  'cairn.pruneCheckpoints': pruneCheckpoints,
  'cairn.copyCheckpointId': (_, { checkpoint }: ChosenCheckpoint) => vscode.env.clipboard.writeText(checkpoint.id),
};
