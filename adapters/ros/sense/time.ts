/** A probe that took longer says too little about when the robot read its clock. */
const SHARP_PROBE = 0.1;
/** Stamps that trail the robot's clock by more than this come from a clock of their own. */
const LONGEST_PIPELINE = 10;
/** How fast two clocks may drift apart, in seconds a second. */
const DRIFT = 0.001;

/** The robot's ROS clock as seen from the link. Every estimate errs toward making a reading look older. */
export class RobotClock {
  /** Link time minus robot time. */
  offset?: number;
  /** The quickest round trip so far. No frame was faster than this by more than itself. */
  roundTrip = Number.POSITIVE_INFINITY;
  /** How far `offset` has moved since the first probe. A simulator's clock may run slow. */
  moved = 0;
  private probedAt = 0;

  noteRoundTrip(seconds: number): void {
    this.roundTrip = Math.min(this.roundTrip, seconds);
  }

  /** The robot read `robotTime` between `sent` and `received`. */
  noteProbe(sent: number, received: number, robotTime: number): void {
    if (received - sent > SHARP_PROBE) return;
    const earlier = this.offset;
    const kept = earlier === undefined ? Number.NEGATIVE_INFINITY : earlier - DRIFT * (received - this.probedAt);
    const contradicted = kept > received - robotTime;
    this.offset = contradicted ? sent - robotTime : Math.max(kept, sent - robotTime);
    this.moved += this.offset - (earlier ?? this.offset);
    this.probedAt = received;
  }
}

/**
 * Turns one topic's stamps into link time. The quickest delivery so far ties the two clocks together,
 * so a frame that sat in a backlog is as old as its stamp says, whenever it arrives.
 */
export class TopicClock {
  /** False if the stamps are not on the robot's ROS clock, so that a lag before publishing cannot be seen. */
  onRobotClock = false;
  private quickest = Number.POSITIVE_INFINITY;
  private lastArrival = 0;

  constructor(private readonly robot: RobotClock) {}

  toLinkTime(stamp: number, arrival: number): number {
    const { offset, moved, roundTrip } = this.robot;
    this.quickest = Math.min(this.quickest + DRIFT * (arrival - this.lastArrival), arrival - stamp - moved);
    this.lastArrival = arrival;
    const delivery = this.quickest + moved;
    const lag = offset === undefined ? Number.NaN : delivery - offset;
    this.onRobotClock = lag > -SHARP_PROBE && lag < LONGEST_PIPELINE;
    return stamp + delivery - (this.onRobotClock ? Math.max(lag, 0) : roundTrip);
  }
}
