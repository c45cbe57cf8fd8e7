import type { Forces } from '../../../safety/plan/terms.ts';
import type { Frame } from '../../server/contract.ts';

export const PLOT_SECONDS = 30;

export interface ForceSample {
  at: number;
  forces: Forces | undefined;
  caps: Forces;
}

/** The last `PLOT_SECONDS` of the robot's clock, which stands still in a pause and may restart with the server. */
export function withSample(samples: readonly ForceSample[], { now, forces, caps }: Frame): readonly ForceSample[] {
  if (samples.at(-1)?.at === now) return samples;
  return [...samples.filter(({ at }) => at < now && at >= now - PLOT_SECONDS), { at: now, forces, caps }];
}
