import * as vscode from 'vscode';
import type { CommandTable } from '../ui/commands';
import { createCheckpoint } from './create';
import type { CheckpointRow } from './rows';

export const checkpointCommands: CommandTable = {
  'cairn.createCheckpoint': createCheckpoint,
  'cairn.copyCheckpointId': (_, row: CheckpointRow) => vscode.env.clipboard.writeText(row.checkpoint.id),
};
