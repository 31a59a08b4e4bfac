import type { CommandTable } from '../ui/commands';
import { addNote } from './note';
import { revertTurn } from './revert';
import { rewind } from './rewind';
import { whyLine } from './why';
import { resumeInWorktree } from './worktree';

export const turnCommands: CommandTable = {
  'cairn.revertTurn': revertTurn,
  'cairn.rewind': rewind,
  'cairn.resumeInWorktree': resumeInWorktree,
  'cairn.whyLine': whyLine,
  'cairn.addNote': addNote,
};
