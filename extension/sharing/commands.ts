import type { CommandTable } from '../ui/commands';
import { fetchPoints } from './fetch';
import { pushBranch, pushWithFiles } from './push';

export const sharingCommands: CommandTable = {
  'cairn.push': pushBranch,
  'cairn.pushWithFiles': pushWithFiles,
  'cairn.fetch': fetchPoints,
};
