import { poseAlong, poseGap } from '../geometry/motion.ts';
import { wrapAngle } from '../geometry/plane.ts';
import type { Pose } from '../schema/basics.ts';
import type { BaseReading } from '../schema/readings.ts';

/** Seconds over which readings are blended: few while driving, more at rest, where nothing goes out of date. */
const MEMORY = { moving: 0.15, resting: 0.6 } as const;
/** After this many seconds, a jump is taken as localization correcting itself. */
const SETTLE = 2;
/** Wheels may misjudge this share of a distance. */
const SLIP = 0.1;

/** Follows the pose from odometry and localization together, which smooths noise and shows a jump for what it is. */
export class PoseTracker {
  /** How many jumps have lasted, and so have been accepted. */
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

  /** The latest reading, with the tracked pose in place of its own. */
  get tracked(): BaseReading | undefined {
    return this.#last;
  }

  /** Whether localization disagrees with the wheels. Meanwhile the pose is dead-reckoned. */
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
    const distance = ((last.speed + reading.speed) / 2) * seconds;
    const turn = ((last.turnRate + reading.turnRate) / 2) * seconds;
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
