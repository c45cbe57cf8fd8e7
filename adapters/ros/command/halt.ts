import type { ArmReading } from '../../../safety/schema/readings.ts';
import { AwakeTime, type Clock } from '../clock.ts';
import type { RosVersion } from '../wire/dialect.ts';
import type { ActionClient } from './actions.ts';
import { type ArmPosition, armDistance, STILL_FOR, Standstill } from './standstill.ts';
import type { Trajectories } from './trajectories.ts';

/** In multiples of `deadlines.fresh`: the wait for a hold's result, and for the whole halt. */
export const HOLD_DEADLINE = 2;
const HALT_DEADLINE = 8;
const MAX_LAP = 0.05;
/** A loaded joint stands a little below its setpoint. Were it measured anew for each try, it would sink step by step. */
const SAG = 0.005;
const MAX_HOLD_SPEED = 0.5;
/** A goal that takes this many seconds moves nothing before it is cancelled. */
const CREEP = 3600;

export interface HaltOptions {
  clock: Clock;
  version: RosVersion;
  /** The profile's `deadlines.fresh`. */
  fresh: number;
  strokes: ActionClient;
  /** On ROS 2 it has a socket of its own, since a stroke that refuses its cancel blocks the other. */
  holds: ActionClient;
  trajectories: Trajectories;
  /** The last reading of the joints, however old. */
  joints(): { arm: ArmReading; isFresh: boolean };
  /** When the newest message was sent that is known to have reached the robot. */
  deliveredAt(): number;
  /** A stamp from the controller's clock and its age, if that clock is known. */
  recentStamp(): { stamp: number; age: number } | undefined;
}

/**
 * One halt of the arm without the guard. A cancel may be refused, and does nothing to a goal that has ended, whose
 * target stays commanded. So a halt is a new goal, to stay at the measured position, sent until it is confirmed.
 */
export class Halt {
  /** The joints show a motion that has not ended. */
  seenMoving = false;
  private readonly standstill = new Standstill();
  private readonly awake: AwakeTime;
  private hold?: ArmPosition;
  private retryAt = Number.NEGATIVE_INFINITY;
  private succeededAt = Number.POSITIVE_INFINITY;

  /**
   * `setpoint` is where the controller should have brought the arm by now, if that is known. `cancelledAt` is when
   * a running goal was cancelled: a hold at a position from before that cancel took effect would send the arm back.
   */
  constructor(
    private readonly options: HaltOptions,
    private readonly setpoint: ArmPosition | undefined,
    private cancelledAt = Number.NEGATIVE_INFINITY,
  ) {
    this.awake = new AwakeTime(options.clock, MAX_LAP);
  }

  overdue(): boolean {
    return this.awake.now() > HALT_DEADLINE * this.options.fresh;
  }

  /** To be called often. Gives the arm's position once the halt is confirmed. */
  pursue(): ArmPosition | undefined {
    const { clock, fresh, strokes, holds, joints, deliveredAt } = this.options;
    const { arm, isFresh } = joints();
    this.awake.lap();
    this.seenMoving = isFresh && !this.standstill.hasStood(arm);
    // A blocked arm stands still however hard it pushes, so only the time since the hold succeeded counts.
    if (isFresh && this.standstill.hasStood(arm, this.succeededAt) && !strokes.running()) return arm;
    if (clock.now() < this.retryAt) return undefined;
    this.succeededAt = Number.POSITIVE_INFINITY;
    if (!holds.isFree()) holds.cancel();
    else if (!isFresh || clock.now() - deliveredAt() > fresh) this.freeze(arm);
    else if (Math.min(arm.at, deliveredAt()) >= this.cancelledAt) this.sendHold(arm);
    return undefined;
  }

  /** The sockets are about to close, so there is no time to see what the cancel does. */
  hurry(): void {
    this.cancelledAt = Number.NEGATIVE_INFINITY;
    this.pursue();
  }

  private sendHold(arm: ArmPosition): void {
    const { clock, fresh, holds, trajectories, recentStamp } = this.options;
    if (this.hold === undefined || armDistance(arm, this.hold) > SAG) this.hold = arm;
    // If an encoder has stuck, the arm is at its setpoint and must not leap from there.
    const seconds = Math.max(fresh, armDistance(this.hold, this.setpoint ?? this.hold) / MAX_HOLD_SPEED);
    const endsAt = clock.now() + seconds;
    this.retryAt = endsAt + HOLD_DEADLINE * fresh;
    // A controller rejects a goal that ends in the past, so one that a stall kept cannot send the arm back.
    const { stamp, age } = recentStamp() ?? { stamp: 0, age: 0 };
    holds.send(trajectories.hold(this.hold, age + seconds, stamp), seconds, (fault) => {
      if (fault === undefined) this.succeededAt = clock.now();
      this.retryAt = fault === undefined ? clock.now() + STILL_FOR + HOLD_DEADLINE * fresh : endsAt;
    });
  }

  /** An old reading or a late hold would send the arm back to where it was, so the controller must hold by its own. */
  private freeze(lastKnown: ArmPosition): void {
    const { clock, fresh, holds, trajectories, version } = this.options;
    this.retryAt = clock.now() + fresh;
    // To ROS 1 a trajectory without points means "hold". ROS 2 rejects that, but holds when a goal is cancelled.
    holds.send(version === 1 ? trajectories.empty() : trajectories.hold(lastKnown, CREEP), 0, () => {});
    if (version === 2) holds.cancel();
  }
}
