import type { Measurement } from './measure';

export const meetsTarget = ({ subject, baseline, target }: Measurement) => subject / baseline <= target;

export function formatTable(measurements: Measurement[]) {
  const header = ['', 'measured', 'baseline', 'ratio', 'target', ''];
  const rows = [
    header,
    ...measurements.map((row) => [
      row.name,
      `${row.subject.toFixed(1)} ms`,
      `${row.baseline.toFixed(1)} ms`,
      (row.subject / row.baseline).toFixed(2),
      `≤ ${row.target}`,
      meetsTarget(row) ? 'met' : 'MISSED',
    ]),
  ];
  const widths = header.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column]!);
  return rows.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd()).join('\n');
}
