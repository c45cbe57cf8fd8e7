import type { ExperimentResult } from './experiment.ts';
import { setting, type Table, tablesOf, VERDICTS } from './tables.ts';

function aligned({ title, headings, rows }: Table): string[] {
  const lines = [headings.map((heading) => heading.replace(/^>/, '')), ...rows];
  const widths = headings.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  const padded = (cell: string, column: number): string =>
    headings[column]?.startsWith('>') ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return ['', title, ...lines.map((cells) => `  ${cells.map(padded).join('  ')}`.trimEnd())];
}

export function experimentLines(result: ExperimentResult): string[] {
  const { conclusion, log } = result;
  return [
    setting(result),
    ...tablesOf(result).flatMap(aligned),
    '',
    `${VERDICTS[conclusion.verdict]}. ${conclusion.text}`,
    ...(log === undefined ? [] : [`Log: ${log}`]),
  ];
}
