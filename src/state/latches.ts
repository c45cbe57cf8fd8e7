import type { RecordOf } from '../log/records/record.ts';

export type Latch = RecordOf<'latch'>;

/** The latches that stand, the oldest first. Each is named by the seq of its record. */
export function latchesAfter(standing: readonly Latch[], record: Latch | RecordOf<'reset'>): Latch[] {
  if (record.type === 'reset') return standing.filter(({ seq }) => record.latches && !record.latches.includes(seq));
  // A button that is pressed again stays one latch, under a name that no earlier reset can know.
  const isRenewed = ({ cause, by }: Latch): boolean => cause === record.cause && by?.name === record.by?.name;
  return [...standing.filter((latch) => !isRenewed(latch)), record];
}

export function reasonOf(latches: readonly Latch[]): string | undefined {
  return latches.length > 0 ? latches.map(({ reason }) => reason).join('; ') : undefined;
}
