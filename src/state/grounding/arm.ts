import type { Reading } from '../../../adapters/ports/beliefs.ts';

/** An arm may fail at any time, and may have been mended since the last order. */
export const ARM = { atBest: 0.99, afterBreak: 0.1, sound: 0.9, failed: 0.05 } as const;

/** How much likelier each reading is from an arm that has failed. A limp probe may also have met something on its way. */
const IF_FAILED = {
  contact: { moved: 0.02, stayed: 0.1, limp: 45 },
  stroke: { moved: 0.01, limp: 200 },
} as const;

/** The chance that the arm works, after one more reading. */
export function armAfter(works: number, reading: Reading): number {
  if (reading.probe === 'look') return works;
  const ratio = reading.probe === 'stroke' ? IF_FAILED.stroke[reading.result] : IF_FAILED.contact[reading.result];
  const before = Math.min(works, ARM.atBest);
  return before / (before + (1 - before) * ratio);
}
