import { type Command, InvalidArgumentError, Option } from 'commander';
import type { AuditResult } from '../audit/audit.ts';
import type { Filter } from '../audit/report/filter.ts';
import type { Period } from '../audit/report/moments.ts';
import type { Reading } from '../audit/report/reading.ts';
import type { LogRecord } from '../log/records/record.ts';
import { wholeNumber } from './options.ts';

export interface ReadingFlags extends Filter {
  story?: string;
  action?: number;
  at?: Period;
  summary?: boolean;
  html?: string;
  integrityOnly?: boolean;
  json?: boolean;
}

/** The keys that the reading adds to the audit's JSON document. */
export type ReadingFields = Partial<Reading> & { filter?: Filter; html?: string };

const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/i;

/** A time is UTC unless it says otherwise. As an end, it takes in the whole of the day, minute or second that it names. */
function instant(isEnd: boolean): (text: string) => string {
  const rest = isEnd ? ['23:59', ':59', '.999'] : ['00:00', ':00', '.000'];
  return (text) => {
    const [, day, minute = rest[0], second = rest[1], fraction = rest[2], zone = 'Z'] = INSTANT.exec(text) ?? [];
    const time = new Date(`${day}T${minute}${second}${fraction}${zone.toUpperCase()}`);
    // Date takes 30 February for 2 March.
    const isReal = !Number.isNaN(time.getTime()) && new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`);
    if (isReal) return time.toISOString();
    throw new InvalidArgumentError(
      'Give a date or a time, such as 2026-03-01, 2026-03-01T14:30 or 2026-03-01T14:30+01:00.',
    );
  };
}

/** As it is printed, with or without its `#`. */
export const recordNumber = (text: string): number => wholeNumber(0)(text.replace(/^#/, ''));

export function addFilterOptions(command: Command): Command {
  return command
    .option('--carton <id>', 'read only what concerns this carton')
    .option('--operator <name>', 'read only what this person asked for, approved or did')
    .option('--robot <id>', 'read only what this robot did')
    .option(
      '--since <time>',
      'read only what was under way at or after this time (UTC, unless it gives a zone)',
      instant(false),
    )
    .option('--until <time>', 'read only what began at or before this time', instant(true))
    .hook('preAction', () => {
      const { since, until } = command.opts<Filter>();
      if (since && until && since > until) command.error('error: --since is later than --until.', { exitCode: 2 });
    });
}

export function filterOf({ carton, operator, robot, since, until }: Filter): Filter {
  return Object.fromEntries(
    Object.entries({ carton, operator, robot, since, until }).filter(([, value]) => value !== undefined),
  );
}

export function addReadingOptions(command: Command): Command {
  return addFilterOptions(command)
    .addOption(new Option('--story <carton>', 'tell all that happened to one carton').conflicts(['carton', 'action']))
    .option('--action <seq>', 'tell all about the action that this record belongs to', recordNumber)
    .option('--at <time>', 'tell what moved at this time, and on whose word', (text) => ({
      from: instant(false)(text),
      to: instant(true)(text),
    }))
    .option('--summary', 'give the summary even with --integrity-only, --story, --action or --at')
    .option('--html <file>', 'write a self-contained report');
}

/** What the flags ask to be read from a log, besides its audit. */
export interface WantedReading {
  /** For the audit to call. */
  onRecord?: (record: LogRecord) => void;
  /** Prints it. With `json` it prints nothing, and the caller adds the result to its document. */
  show(result: AuditResult): Promise<ReadingFields>;
}

export async function wantedReading(dir: string, flags: ReadingFlags): Promise<WantedReading | undefined> {
  const { html, at } = flags;
  const filter = filterOf({ ...flags, carton: flags.story ?? flags.carton });
  const story = flags.action ?? (flags.story === undefined ? undefined : true);
  const isFiltered = Object.keys(filter).length > 0;
  const isSummed = flags.summary || (story === undefined && !at && (isFiltered || !flags.integrityOnly));
  if (!isSummed && story === undefined && !at && html === undefined) return undefined;

  const [{ readAlong }, { show, writeReport }] = await Promise.all([
    import('../audit/report/reading.ts'),
    import('./report.ts'),
  ]);
  const request = { filter, story, at } as const;
  const along = readAlong(dir, request);
  return {
    ...(html === undefined && { onRecord: along.onRecord }),
    async show(result) {
      const reading = await (html === undefined ? along.finish(result) : writeReport(dir, result, request, html));
      show(reading, { filter, isSummed, html, isQuiet: flags.json });
      return { ...reading, ...(isFiltered && { filter }), ...(html !== undefined && { html }) };
    },
  };
}
