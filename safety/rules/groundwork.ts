import type { Region } from '../space/region.ts';
import type { Pass } from './clearance.ts';
import type { Intrusion } from './depth.ts';

/** One for each thing that the robot is too near already. */
export type Intrusions = ReadonlyMap<Region, Intrusion>;

/**
 * What was measured for one move of the base, which the search for its suggestion need not measure again.
 * It lasts for one decision, and the verdict is reached while it is still empty.
 */
export class Groundwork {
  /** Those of the move as it was proposed. Every shorter form begins with some of them. */
  passes: readonly Pass[] | undefined;
  intrusions: Intrusions | undefined;
}
