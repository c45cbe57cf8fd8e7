import { holds } from '../loop/readback.ts';
import { type ActionEntry, type Entry, recordsOf } from './entries.ts';
import { type Line, linesOf } from './lines.ts';

/** Every record of an entry that has something to say. */
export function tell(entry: Entry): Line[] {
  if (entry.kind === 'action') return recordsOf(entry).flatMap(linesOf);
  return linesOf(entry.kind === 'task' ? entry.result : entry.record);
}

/** For a long story: an action that went as predicted needs only what it was and what came of it. */
export function tellBriefly(entry: Entry): Line[] {
  if (entry.kind !== 'action' || entry.outcome?.outcome !== 'verified' || entry.approval) return tell(entry);
  const hasSurprise = entry.readback?.checks.some((check) => !holds(check));
  return tell(entry).flatMap((line) => {
    if (line.type === 'readback') return hasSurprise ? [line] : [];
    return line.type === 'decision' || line.type === 'permit' ? [] : [{ ...line, details: [] }];
  });
}

export function concerns(entry: ActionEntry, seq: number): boolean {
  return recordsOf(entry).some((record) => record.seq === seq);
}
