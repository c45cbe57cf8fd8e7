import { count } from '../../../adapters/text.ts';
import type { LogRecord } from '../../log/records/record.ts';
import type { AuditResult } from '../audit.ts';
import { Changes, type SiteChange } from './changes.ts';
import { type Entry, EntryReader, type Gaps } from './entries.ts';
import { type Filter, Selection } from './filter.ts';
import type { Line } from './lines.ts';
import { type Period, type UnderWay, underWayIn } from './moments.ts';
import { concerns, tell, tellBriefly } from './story.ts';
import { type Summary, Tally } from './summary.ts';

export type Audited = Pick<AuditResult, 'records' | 'findings'>;

/** Sees every entry, and whether the filter lets it through. */
export type Visitor = (entry: Entry, isSelected: boolean) => void;

export interface Request {
  filter: Filter;
  /** Tells the story of all that the filter lets through, or of the action that has this record. */
  story?: true | number;
  /** Also lists the actions that were under way then. */
  at?: Period;
  visit?: Visitor;
  /** Awaited between blocks of the log, so that a writer can keep up. */
  drain?: () => Promise<void>;
}

export interface Reading {
  summary: Summary;
  story?: Line[];
  at?: UnderWay[];
  /** Of the whole log, whatever the filter. */
  changes: SiteChange[];
  /** Why the figures may be wrong or incomplete. */
  caveats: string[];
}

const MAX_STORY_ENTRIES = 1000;

export const isDamaged = ({ findings }: Audited): boolean => findings.some(({ code }) => code.startsWith('integrity.'));

function gapCaveats({ unreadable, stray, cutShort }: Gaps): string[] {
  return [
    unreadable > 0 && `Left out: ${count(unreadable, 'line')} that cannot be read as a record of this version.`,
    stray > 0 && `Left out: ${count(stray, 'record')} that no readable action or task accounts for.`,
    cutShort !== undefined && `The reading ended early: ${cutShort}`,
  ].filter((text) => text !== false);
}

/** A reader, and what it has made of all that it was given. */
function startReading(
  dir: string,
  { filter, story, at, visit }: Request,
): { reader: EntryReader; result(audit: Audited): Reading } {
  const selection = new Selection(filter);
  const tally = new Tally();
  const told: Line[][] = [];
  const changes = new Changes(dir);
  const underWay: UnderWay[] = [];
  let untold = 0;
  const reader = new EntryReader((entry) => {
    const isSelected = selection.includes(entry);
    visit?.(entry, isSelected);
    if (isSelected) tally.add(entry);
    if (entry.kind === 'event' && entry.record.type === 'run') changes.note(entry.record);
    const moving = at && isSelected && entry.kind === 'action' && underWayIn(entry, at);
    if (moving && underWay.length < MAX_STORY_ENTRIES) underWay.push(moving);
    const isWanted =
      typeof story === 'number' ? entry.kind === 'action' && concerns(entry, story) : story && isSelected;
    if (!isWanted) return;
    const lines = story === true ? tellBriefly(entry) : tell(entry);
    if (lines.length > 0 && told.length >= MAX_STORY_ENTRIES) untold += 1;
    else if (lines.length > 0) told.push(lines);
  });
  const result = (audit: Audited): Reading => {
    const caveats = [...gapCaveats(reader.gaps), ...selection.misses(), ...changes.caveats()];
    if (underWay.length === MAX_STORY_ENTRIES)
      caveats.push('More actions may have been under way. Give --at a finer time.');
    if (isDamaged(audit))
      caveats.unshift('The log failed its integrity check, so what is read from it may be false or incomplete.');
    if (untold > 0) caveats.push(`The story leaves out ${count(untold, 'later step')}. --since shows those.`);
    if (typeof story === 'number' && told.length === 0) caveats.push(`Record ${story} is no part of an action.`);
    return {
      summary: tally.summary(),
      ...(story !== undefined && { story: told.flat() }),
      ...(at && { at: underWay }),
      changes: changes.listed,
      caveats,
    };
  };
  return { reader, result };
}

/** Reads an audited log once more, for what happened rather than for what is wrong. */
export async function readLog(dir: string, audit: Audited, request: Request): Promise<Reading> {
  const { reader, result } = startReading(dir, request);
  await reader.read(dir, audit.records, request.drain);
  return result(audit);
}

/** Follows the records of an audit, which spares a second reading unless the audit had to leave some out. */
export interface ReadAlong {
  onRecord(record: LogRecord): void;
  finish(audit: Audited): Promise<Reading>;
}

export function readAlong(dir: string, request: Pick<Request, 'filter' | 'story' | 'at'>): ReadAlong {
  const { reader, result } = startReading(dir, request);
  let records = 0;
  return {
    onRecord(record) {
      reader.add(record);
      records += 1;
    },
    async finish(audit) {
      if (records !== audit.records) return readLog(dir, audit, request);
      reader.end();
      return result(audit);
    },
  };
}
