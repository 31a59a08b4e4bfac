import type { Measurement } from './measure';

export const meetsTarget = ({ subject, baseline, target = Infinity }: Measurement) => subject / baseline <= target;

export function formatTable(measurements: Measurement[]) {
  const header = ['', 'measured', 'baseline', 'ratio', 'target', ''];
  const rows = [
    header,
    ...measurements.map((row) => [
      row.name,
      `${row.subject.toFixed(1)} ${row.unit ?? 'ms'}`,
      `${row.baseline.toFixed(1)} ${row.unit ?? 'ms'}`,
      (row.subject / row.baseline).toFixed(2),
      row.target === undefined ? '' : `≤ ${row.target}`,
      row.target === undefined ? '' : meetsTarget(row) ? 'met' : 'MISSED',
    ]),
  ];
  const widths = header.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column]!);
  return rows.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd()).join('\n');
}
