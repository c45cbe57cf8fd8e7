import { isDeepStrictEqual } from 'node:util';
import { holds } from '../../../adapters/ports/planner.ts';
import { type ActionEntry, type Entry, recordsOf } from './entries.ts';
import { type Line, linesOf } from './lines.ts';

/** Every record of an entry that has something to say. */
export function tell(entry: Entry): Line[] {
  if (entry.kind === 'action') return recordsOf(entry).flatMap(linesOf);
  if (entry.kind === 'task') return linesOf(entry.result);
  // The result or the refusal that follows such a choice says the same.
  return entry.record.type === 'choice' ? [] : linesOf(entry.record);
}

/** For a long story: an action that went as predicted needs only what it was and what came of it. */
export function tellBriefly(entry: Entry): Line[] {
  if (entry.kind !== 'action') return tell(entry);
  const isAsChosen = isDeepStrictEqual(entry.choice?.action, entry.proposal.action);
  const lines = tell(entry).filter(({ type }) => type !== 'choice' || !isAsChosen);
  if (entry.outcome?.outcome !== 'verified' || entry.approval) return lines;
  const hasSurprise = entry.readback?.checks.some((check) => !holds(check));
  return lines.flatMap((line) => {
    if (line.type === 'readback') return hasSurprise ? [line] : [];
    return line.type === 'decision' || line.type === 'permit' ? [] : [{ ...line, details: [] }];
  });
}

export function concerns(entry: ActionEntry, seq: number): boolean {
  return recordsOf(entry).some((record) => record.seq === seq);
}
