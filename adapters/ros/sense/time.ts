/** A probe that took longer says too little about when the robot read its clock. */
const SHARP_PROBE = 0.1;
/** Stamps that trail the robot's clock by more than this come from a clock of their own. */
const MAX_PIPELINE = 10;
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
  source?: 'rosapi' | 'simulated';
  private probedAt = 0;

  noteRoundTrip(seconds: number): void {
    this.roundTrip = Math.min(this.roundTrip, seconds);
  }

  /** The robot read `robotTime` between `sent` and `received`. */
  noteProbe(sent: number, received: number, robotTime: number, source: RobotClock['source']): void {
    if (received - sent > SHARP_PROBE) return;
    const earlier = source === this.source ? this.offset : undefined;
    this.source = source;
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
  private quickest = Number.POSITIVE_INFINITY;
  private lastArrival = 0;

  constructor(private readonly robot: RobotClock) {}

  /** False if the stamps are not on the robot's ROS clock, so that a lag before publishing cannot be seen. */
  get onRobotClock(): boolean {
    return this.lag() > -SHARP_PROBE && this.lag() < MAX_PIPELINE;
  }

  toLinkTime(stamp: number, arrival: number): number {
    const { moved, roundTrip } = this.robot;
    this.quickest = Math.min(this.quickest + DRIFT * (arrival - this.lastArrival), arrival - stamp - moved);
    this.lastArrival = arrival;
    return stamp + this.quickest + moved - (this.onRobotClock ? Math.max(this.lag(), 0) : roundTrip);
  }

  /** From a stamp to its arrival, at best, if it is on the robot's clock. */
  private lag(): number {
    return this.quickest + this.robot.moved - (this.robot.offset ?? Number.NaN);
  }
}
