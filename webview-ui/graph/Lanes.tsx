import { type Line, widthOf } from '../../core/points/graph/layout';
import type { ViewRow } from '../../core/points/graph/view';
import { Mark, RunMark } from './Mark';

export const ROW_HEIGHT = 30;
const MIDDLE = ROW_HEIGHT / 2;
const MARGIN = 20;
const SIDE_COLOURS = 5;

/** How far apart lanes are, and how many every row leaves room for, so that titles line up. */
export interface Spacing {
  pitch: number;
  lanes: number;
}

export function spacingOf(rows: ViewRow[]): Spacing {
  const widest = rows.reduce((most, { lanes }) => Math.max(most, widthOf(lanes)), 1);
  return { pitch: Math.max(6, Math.min(20, Math.floor(240 / widest))), lanes: Math.min(widest, 6) };
}

export const lanesWidth = ({ pitch, lanes }: Spacing): number => MARGIN + (lanes - 1) * pitch + 18;

/** The first colour is the trunk's alone. */
export const colourClass = ({ colour }: Line): string => `lane-${colour && 1 + ((colour - 1) % SIDE_COLOURS)}`;

export function Lanes({ row: { lanes, point, run }, spacing }: { row: ViewRow; spacing: Spacing }) {
  const x = ({ lane }: Line) => MARGIN + lane * spacing.pitch;
  const stroke = (line: Line, d: string) => (
    <path class={`line ${colourClass(line)} ${line.loose ? 'loose' : ''}`} d={d} />
  );
  /** From the top or bottom edge, round a corner, to the mark. */
  const toMark = (line: Line, edge: number) => {
    const corner = Math.max(-MIDDLE, Math.min(MIDDLE, x(lanes) - x(line)));
    return stroke(line, `M${x(line)} ${edge}Q${x(line)} ${MIDDLE} ${x(line) + corner} ${MIDDLE}H${x(lanes)}`);
  };
  const width = lanesWidth({ ...spacing, lanes: Math.max(spacing.lanes, widthOf(lanes)) });
  return (
    <svg class="lanes" width={width} height={ROW_HEIGHT} aria-hidden="true">
      {lanes.passing.map((line) => stroke(line, `M${x(line)} 0V${ROW_HEIGHT}`))}
      {lanes.incoming.toReversed().map((line) => toMark(line, 0))}
      {lanes.outgoing.toReversed().map((line) => toMark(line, ROW_HEIGHT))}
      <g class="mark" data-mark={run?.folded ? 'run' : point.kind} transform={`translate(${x(lanes)} ${MIDDLE})`}>
        {run?.folded ? <RunMark /> : <Mark kind={point.kind} />}
      </g>
    </svg>
  );
}
