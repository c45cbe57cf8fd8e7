import { clamp, compose, norm, relative, wrapAngle } from '../geometry.ts';
import type { Pose } from '../types.ts';
import type { Noise } from './noise.ts';

/** The filter updates when the wheels have gone this far, as AMCL does by default. */
const UPDATE = { distance: 0.2, turn: Math.PI / 6 } as const;
/** Of the last error this share stays. The rest are shares of the greatest error: a step's spread, and the most yaw. */
const POSITION = { stays: 0.9, step: 0.3 } as const;
const YAW = { stays: 0.7, step: 0.15, most: 0.35 } as const;
/** The spread of what the wheels misjudge: a share of each distance and turn, and radians for each metre. */
const WHEELS = { distance: 0.005, turn: 0.01, curl: 0.005 } as const;

/** The error of a localizer such as AMCL: smooth odometry that drifts, and a correction that moves in steps. */
export class ParticleFilter {
  /** Where the wheels have the robot, in a frame of their own. */
  odometry: Pose = [0, 0, 0];
  /** Where localization has it. */
  pose: Pose;
  private truth: Pose;
  private error: Pose = [0, 0, 0];
  private updatedAt = this.odometry;
  private readonly bias: Record<keyof typeof WHEELS, number>;

  constructor(
    private readonly maxError: number,
    private readonly noise: Noise,
    start: Pose,
  ) {
    this.bias = { distance: noise.draw(WHEELS.distance), turn: noise.draw(WHEELS.turn), curl: noise.draw(WHEELS.curl) };
    this.truth = start;
    // It has been running for a while, so it starts with its usual error.
    for (let updates = 0; updates < 10; updates++) this.stepError();
    this.pose = this.estimate();
  }

  /** `slip` is the share of the wheels' travel that did not move the robot. */
  follow(truth: Pose, slip: number): void {
    const [ahead, aside, turn] = relative(this.truth, truth);
    const rolled = (ahead * (1 + this.bias.distance)) / (1 - slip);
    const step: Pose = [rolled, aside, turn * (1 + this.bias.turn) + rolled * this.bias.curl];
    this.truth = truth;
    this.odometry = compose(this.odometry, step);
    this.pose = compose(this.pose, step);
    const since = relative(this.updatedAt, this.odometry);
    if (norm(since[0], since[1]) < UPDATE.distance && Math.abs(since[2]) < UPDATE.turn) return;
    this.updatedAt = this.odometry;
    this.stepError();
    this.pose = this.estimate();
  }

  private stepError(): void {
    const { error, maxError, noise } = this;
    const step = noise.drawPoint(POSITION.step * maxError);
    const [x, y] = [POSITION.stays * error[0] + step[0], POSITION.stays * error[1] + step[1]];
    const excess = Math.max(1, norm(x, y) / maxError);
    const yaw = YAW.stays * error[2] + noise.draw(YAW.step * maxError);
    this.error = [x / excess, y / excess, clamp(yaw, -YAW.most * maxError, YAW.most * maxError)];
  }

  private estimate(): Pose {
    const { truth, error } = this;
    return [truth[0] + error[0], truth[1] + error[1], wrapAngle(truth[2] + error[2])];
  }
}
