import type { Tool } from '../tool';
import { branch } from './branch';
import { checkpointCreate } from './checkpoint-create';
import { checkpointList } from './checkpoint-list';
import { checkpointRestore } from './checkpoint-restore';
import { load } from './load';
import { milestoneCommit } from './milestone-commit';
import { note } from './note';
import { resume } from './resume';
import { revert } from './revert';
import { rewind } from './rewind';
import { save } from './save';
import { search } from './search';
import { show } from './show';
import { stash } from './stash';
import { status } from './status';
import { why } from './why';

/** None of them may reach a remote: publishing is the user's decision. */
export const TOOLS: Tool[] = [
  status,
  save,
  load,
  stash,
  resume,
  rewind,
  search,
  show,
  branch,
  checkpointCreate,
  checkpointList,
  checkpointRestore,
  milestoneCommit,
  revert,
  why,
  note,
];
