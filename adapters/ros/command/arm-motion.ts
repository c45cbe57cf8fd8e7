import type { ArmReading, ForceReading } from '../../../safety/schema/readings.ts';
import type { ArmGoal } from '../../ports/link.ts';

/** A joint this near its target is held, as in the guard. */
export const HELD_WITHIN = 0.0005;
/** Controllers reject a trajectory that takes no time. */
const MIN_MOTION = 0.02;

export interface ArmMotion {
  goal: ArmGoal;
  /** 1 extends, -1 draws back, and 0 holds. */
  reach: number;
  rising: boolean;
  /** Whether any force cap applies. */
  capped: boolean;
  seconds: number;
}

export function armMotion(goal: ArmGoal, from: Pick<ArmReading, 'extension' | 'lift'>): ArmMotion {
  const out = goal.extension - from.extension;
  const up = goal.lift - from.lift;
  const reach = Math.abs(out) > HELD_WITHIN ? Math.sign(out) : 0;
  const rising = up > HELD_WITHIN;
  const seconds = Math.max(Math.max(Math.abs(out), Math.abs(up)) / goal.speed, MIN_MOTION);
  return { goal, reach, rising, capped: reach !== 0 || rising, seconds };
}

/** Only a force that opposes the motion counts, so the arm can always back off. */
export function reachedCap({ goal, reach, rising }: ArmMotion, force: ForceReading): 'push' | 'lift' | undefined {
  if (reach !== 0 && reach * force.push >= goal.maxPush) return 'push';
  return rising && force.lift >= goal.maxLift ? 'lift' : undefined;
}
