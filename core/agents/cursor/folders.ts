import { homedir } from 'node:os';
import { join } from 'node:path';
import { homeFolder } from '../profile';

export const userFolder = (): string => join(homedir(), '.cursor');

export const dataFolder = homeFolder('CURSOR_DATA_DIR', '.cursor');

export const projectsFolder = (): string => join(dataFolder(), 'projects');

export const TRANSCRIPTS = 'agent-transcripts';

/** What a workspace's folder is called among the projects. */
export const slugOf = (path: string): string => path.replace(/[^a-z\d]+/gi, '-').replace(/^-|-$/g, '');

export const transcriptPath = (workspace: string, id: string): string =>
  join(projectsFolder(), slugOf(workspace), TRANSCRIPTS, id, `${id}.jsonl`);
