import type { AuditResult } from '../audit/audit.ts';
import { describeFilter } from '../audit/report/filter.ts';
import { Collector } from '../audit/report/html/collect.ts';
import { reportPage } from '../audit/report/html/page.ts';
import { learnedIn } from '../audit/report/learned.ts';
import { writeOutFile } from '../audit/report/out-file.ts';
import { type Reading, type Request, readLog } from '../audit/report/reading.ts';
import { changeLines, storyLines, summaryLines, underWayLines } from '../audit/report/text.ts';
import { say } from './output.ts';

export interface Showing extends Pick<Request, 'filter'> {
  isSummed: boolean;
  isQuiet?: boolean;
  /** The path of the report to write. */
  html?: string;
}

export function writeReport(dir: string, audit: AuditResult, request: Request, path: string): Promise<Reading> {
  return writeOutFile(path, { path: dir, name: 'the log' }, async (write) => {
    const collected = new Collector(dir, audit);
    const reading = await readLog(dir, audit, { ...request, visit: collected.visit });
    collected.end();
    const learned = await learnedIn(dir, audit, request.filter.carton);
    await write(reportPage({ dir, audit, reading, collected, learned, filter: describeFilter(request.filter) }));
    return reading;
  });
}

/** Prints a reading, unless it is to be quiet. */
export function show(reading: Reading, { filter, isSummed, isQuiet, html }: Showing): void {
  const paragraphs = [
    reading.caveats.map((caveat) => `warning: ${caveat}`),
    isSummed ? [`Summary of ${describeFilter(filter) || 'the whole log'}`, ...summaryLines(reading.summary)] : [],
    changeLines(reading.changes),
    reading.at ? underWayLines(reading.at) : [],
    storyLines(reading.story ?? []),
    html === undefined ? [] : [`Wrote ${html}`],
  ];
  for (const lines of isQuiet ? [] : paragraphs) for (const line of lines.length > 0 ? ['', ...lines] : []) say(line);
}
