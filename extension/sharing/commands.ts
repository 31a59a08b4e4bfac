import type { CommandTable } from '../ui/commands';
import { fetchPoints } from './fetch';
import { pushBranch } from './push';

export const sharingCommands: CommandTable = {
  'cairn.push': pushBranch,
  'cairn.fetch': fetchPoints,
};
