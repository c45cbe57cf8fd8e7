import { type Motion, poseAlong, poseGap } from '../geometry/motion.ts';
import { wrapAngle } from '../geometry/plane.ts';
import type { Pose } from '../schema/basics.ts';
import type { BaseReading } from '../schema/readings.ts';

/** Seconds over which readings are blended: few while driving, more at rest, where nothing goes out of date. */
const MEMORY = { moving: 0.15, resting: 0.6 } as const;
/** After this many seconds, a jump is taken as localization correcting itself. */
export const SETTLE = 2;
/** Wheels may misjudge this share of a distance. */
const SLIP = 0.1;

/** Follows the robot's pose from one reading to the next. */
export interface Tracker {
  /** How many jumps have lasted, and so have been accepted. */
  readonly corrections: number;
  /** The latest reading, with the tracked pose in place of its own. */
  readonly tracked: BaseReading | undefined;
  /** Whether localization disagrees with the wheels. Meanwhile the pose is dead-reckoned. */
  readonly hasJumped: boolean;
  update(reading: BaseReading): void;
}

/** How far the wheels went between two readings, by their velocities. */
export function twistBetween(last: BaseReading, next: BaseReading): Pick<Motion, 'distance' | 'turn'> {
  const seconds = next.at - last.at;
  return { distance: ((last.speed + next.speed) / 2) * seconds, turn: ((last.turnRate + next.turnRate) / 2) * seconds };
}

/** Follows the pose from odometry and localization together, which smooths noise and shows a jump for what it is. */
export class PoseTracker implements Tracker {
  corrections = 0;
  readonly #radius: number;
  readonly #maxJump: number;
  #last: BaseReading | undefined;
  #jumpedAt: number | undefined;
  #blended = 0;

  constructor(radius: number, maxJump: number) {
    this.#radius = radius;
    this.#maxJump = maxJump;
  }

  get tracked(): BaseReading | undefined {
    return this.#last;
  }

  get hasJumped(): boolean {
    return this.#jumpedAt !== undefined;
  }

  update(reading: BaseReading): void {
    const last = this.#last;
    if (last && reading.at <= last.at) return;
    this.#last = { ...reading, pose: last ? this.#follow(last, reading) : reading.pose };
  }

  #follow(last: BaseReading, reading: BaseReading): Pose {
    const seconds = reading.at - last.at;
    const { distance, turn } = twistBetween(last, reading);
    const reckoned = poseAlong({ from: last.pose, distance, turn }, 1);
    const travelled = Math.abs(distance) + Math.abs(turn) * this.#radius;
    // When the speed changed between two readings is not known, so that much of the distance is in doubt.
    const change = Math.abs(reading.speed - last.speed) + Math.abs(reading.turnRate - last.turnRate) * this.#radius;
    const doubt = (change * seconds) / 2 + SLIP * travelled;

    if (poseGap(reckoned, reading.pose, this.#radius) > this.#maxJump + doubt) {
      this.#jumpedAt ??= reading.at;
      if (reading.at - this.#jumpedAt < SETTLE) return reckoned;
      this.corrections += 1;
      this.#blended = 0;
    } else {
      this.#blended += 1;
    }
    this.#jumpedAt = undefined;
    const memory = travelled > 0.01 * seconds ? MEMORY.moving : MEMORY.resting;
    const gain = Math.min(1, Math.max(1 / (this.#blended + 1), seconds / memory));
    return [
      reckoned[0] + gain * (reading.pose[0] - reckoned[0]),
      reckoned[1] + gain * (reading.pose[1] - reckoned[1]),
      wrapAngle(reckoned[2] + gain * wrapAngle(reading.pose[2] - reckoned[2])),
    ];
  }
}
