import type { Drift } from '../checkpoints/drift';
import { firstFew, oneLine, printable, quotePath } from '../platform/text';
import type { Blocker } from './format/marker';
import type { ValidationStatus } from './format/validation';
import { TEXTS } from './input';
import { REQUEST } from './write/fields';
import type { Evidence } from './write/validation';

export interface ReportLine {
  label: string;
  text: string;
  /** A `note` is worth knowing and does not block. */
  level: 'ok' | 'note' | 'problem';
  /** Shown below the line, one each. */
  items: string[];
}

export interface SavepointDrift extends Drift {
  /** Whether the Savepoint lists it under expected drift, so that it does not block. */
  expected: boolean;
}

export interface SavepointReport {
  path: string;
  /** The worktree that was compared, which the paths in `drift` and `missingFiles` are relative to. */
  root: string | null;
  resumeReady: boolean;
  /** `drifted` when the files are not the saved ones, `blocked` for any other reason not to go on. */
  state: 'ready' | 'drifted' | 'blocked';
  blockers: string[];
  /** The blockers, each with its cause and next step. */
  reasons: Blocker[];
  drift: SavepointDrift[];
  /** `status` is the weaker check. `unknown`: the files differ, or there is no repository, and nothing says how. */
  comparedBy: 'content' | 'status' | 'unknown';
  missingFiles: string[];
  /** Where those of them that were renamed are now. */
  renamedFiles: Record<string, string>;
  /** Null unless this repository has it. */
  checkpoint: string | null;
  point: string | null;
  /** It was read from that Point, and the file at `path` is another. */
  held?: true;
  validation: { status: ValidationStatus; evidence: Evidence; stale: boolean };
  goal: string;
  /** Empty unless the Session has gone on from its goal to a further request. */
  latestRequest: string;
  nextAction: string;
  lines: ReportLine[];
}

type Shown = Pick<SavepointReport, 'lines'> & Partial<Pick<SavepointReport, 'goal' | 'latestRequest'>>;

const SHOWN_ITEMS = 50;
const SHOWN_GOAL = 200;

/** The report as plain text, for a terminal or an editor. No value can start a line of its own. */
export function renderReport({ lines, goal = '', latestRequest = '' }: Shown, limit = SHOWN_ITEMS): string {
  const about = Object.entries({ [TEXTS.goal.label]: goal, [REQUEST]: latestRequest }).flatMap(([label, text]) =>
    text ? `${label}: ${printable(oneLine(text, SHOWN_GOAL))}` : [],
  );
  const indented = (text: string): string => printable(text).replace(/[\n\u2028\u2029]/g, '\n    ');
  const rendered = lines.flatMap(({ label, text, items }) => [
    `${label}: ${indented(text)}`,
    ...firstFew(items, limit).map((item) => `  ${indented(item)}`),
  ]);
  return `${[...about, ...rendered].join('\n')}\n`;
}

export const describeDrift = ({ path, change, expected }: SavepointDrift): string =>
  `${change} ${quotePath(path)}${expected ? ' (expected)' : ''}`;
