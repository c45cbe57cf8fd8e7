import { clamp } from '../geometry.ts';
import { STEP } from '../types.ts';

/** In m/s². */
export const RAMP = 1;
const ARRIVED = 1e-6;

/** A self-locking linear joint: it ramps to its goal, and cannot be moved while it has none. */
export class Axis {
  rate = 0;
  /** The most force that the motor gives, in newtons. */
  cap = 0;
  private goal?: number;
  private speed = 0;

  constructor(
    public position: number,
    private readonly lowest: number,
    private readonly highest: number,
  ) {}

  get driven(): boolean {
    return this.goal !== undefined;
  }

  moveTo(goal: number, speed: number, cap: number): void {
    this.goal = clamp(goal, this.lowest, this.highest);
    this.speed = speed;
    this.cap = cap;
  }

  lock(): void {
    this.goal = undefined;
    this.rate = 0;
  }

  /** Sets the rate that the motor tries for in this step. */
  accelerate(ramp: number): void {
    if (this.goal === undefined) return;
    const left = this.goal - this.position;
    if (Math.abs(left) < ARRIVED) {
      this.lock();
      return;
    }
    const change = ramp * STEP;
    const stoppable = Math.sqrt(2 * ramp * Math.abs(left) + (change * change) / 4) - change / 2;
    const wanted = Math.sign(left) * Math.min(this.speed, stoppable);
    const rate = clamp(wanted, this.rate - change, this.rate + change);
    const overshoots = (rate * STEP) / left > 1;
    this.rate = clamp(
      overshoots ? left / STEP : rate,
      (this.lowest - this.position) / STEP,
      (this.highest - this.position) / STEP,
    );
  }

  /** One step with nothing in the way. */
  advance(): void {
    this.position += this.rate * STEP;
  }
}
