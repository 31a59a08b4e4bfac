import type { Session } from '../agents/session';
import { textSetting, type Repo } from '../git/repo';
import { wordAdvice, type Advice } from '../platform/actions';
import { firstFew, oneLine, plural, quotePath, someOf } from '../platform/text';

/** From the strictest to the loosest. */
export const MODES = ['off', 'remind', 'smart'] as const;

export type MilestoneMode = (typeof MODES)[number];

export const MODE_SETTING = 'cairn.milestoneMode';

export const MODE_MEANINGS: Record<MilestoneMode, string> = {
  off: 'No milestones are made.',
  remind: 'Cairn says when a milestone is ready. Only you can commit it.',
  smart: 'When the gates pass, the agent is asked once whether to commit its turn.',
};

export const isMode = (value: unknown): value is MilestoneMode => MODES.some((mode) => mode === value);

export const stricter = (a: MilestoneMode, b: MilestoneMode): MilestoneMode =>
  MODES.indexOf(a) <= MODES.indexOf(b) ? a : b;

/** Costs nothing, so hooks ask this before they load the rest. */
export const hasOptedIn = (repo: Repo): boolean => (textSetting(repo, MODE_SETTING) ?? 'off') !== 'off';

/** Where a gate found its cause. Lines count from 1. */
export interface FileLine {
  path: string;
  line?: number;
  detail?: string;
}

export interface Blocker extends Advice {
  code: string;
  message: string;
  paths: string[];
  places: FileLine[];
}

export interface Validation {
  command: string;
  folder: string;
  exitCode: number;
}

export interface MilestoneStatus {
  ready: boolean;
  mode: MilestoneMode;
  /** What the commit would hold. */
  paths: string[];
  blockers: Blocker[];
  /** What was not checked, and what is left out of the commit. */
  notes: string[];
  /** Each test command's latest observed result on exactly these files. */
  validation: Validation[];
  /** The commands whose last run failed since HEAD was committed, on other files than these. `notes` says so too. */
  unrepeated: Validation[];
  /** Whose turn was judged. */
  session: Pick<Session, 'agent' | 'id'> | null;
  /** Names the content that was judged. */
  tree: string | null;
}

const LISTED = 20;

export const listPaths = (paths: string[]): string => someOf(paths.map(quotePath), LISTED);

export const describeUnrepeated = ({ command, folder }: Validation): string =>
  `The last run of \`${oneLine(command, 100)}\`${folder && ` in ${folder}`} failed, and was not repeated after the files changed.`;

export function describeBlocker({ code, message, places, ...advice }: Blocker): string[] {
  const lines = places.map(
    ({ path, line, detail }) => `${quotePath(path)}${line ? `:${line}` : ''}${detail ? ` (${detail})` : ''}`,
  );
  return [
    `${code}: ${message}`,
    ...firstFew(lines, LISTED).map((line) => `    ${line}`),
    ...[wordAdvice(advice) ?? []].flat().map((words) => `  ${words}`),
  ];
}

export function summarizeStatus({ ready, paths, blockers }: Pick<MilestoneStatus, 'ready' | 'paths' | 'blockers'>) {
  const codes = [...new Set(blockers.map(({ code }) => code))];
  return ready ? `ready (${plural(paths.length, 'file')})` : `not ready (${codes.join(', ')})`;
}
