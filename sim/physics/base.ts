import { placed } from '../geometry.ts';
import { type Point, type Pose, type RobotBuild, STEP } from '../types.ts';

/** A drive command lasts 0.2 s. */
const COMMAND_STEPS = 20;
/** Rounding leaves this much of a ramp over, which must not cost another step. */
const RAMP_DUST = 1e-9;
/** What the solver leaves of a speed that a solid has stopped, in m/s. It needs no braking. */
const REBOUND = 1e-4;

/** A differential drive that follows its last command within its limits. */
export class Base {
  speed = 0;
  turnRate = 0;
  /** Whether the wheels were driven in the last step, even if something stopped them. */
  driven = false;
  /** What the last call of `accelerate` added. */
  speedChange = 0;
  turnChange = 0;
  /** A turn rate that the wheels add to every command to drive. */
  veer = 0;
  /** The share of the wheels' travel that does not move the robot. */
  slip = 0;
  /** How hard it really brakes, with whatever it carries. */
  braking: number;
  private command = { speed: 0, turnRate: 0 };
  private stepsLeft = 0;

  constructor(
    private readonly build: RobotBuild,
    /** Replaced and never edited, so that a holder can tell whether the base moved. */
    public pose: Pose,
  ) {
    this.braking = build.trueBraking;
  }

  get moving(): boolean {
    return this.speed !== 0 || this.turnRate !== 0;
  }

  /** The mean heading over the coming step, which keeps an arc on its circle. */
  get course(): number {
    return this.pose[2] + (this.turnRate * STEP) / 2;
  }

  get polygon(): Point[] {
    return placed(this.build.footprint, this.pose);
  }

  drive(speed: number, turnRate: number): void {
    const excess = Math.max(1, Math.abs(speed) / this.build.maxSpeed, Math.abs(turnRate) / this.build.maxTurnRate);
    this.command = { speed: speed / excess, turnRate: turnRate / excess };
    const { deadband } = this.build;
    if (deadband && Math.abs(speed) < deadband.speed) this.command.speed = 0;
    if (deadband && Math.abs(turnRate) < deadband.turnRate) this.command.turnRate = 0;
    this.stepsLeft = COMMAND_STEPS;
  }

  brake(): void {
    this.stepsLeft = 0;
  }

  /** Both rates cover the same share of their change, so that the robot brakes along the arc that it is on. */
  accelerate(): void {
    const live = this.stepsLeft > 0;
    if (live) this.stepsLeft--;
    const speed = live ? this.command.speed * (1 - this.slip) : 0;
    const turnRate = live ? this.command.turnRate + (speed === 0 ? 0 : this.veer) : 0;

    const { acceleration, turnBraking } = this.build;
    const reversing = speed * this.speed < 0 && Math.abs(this.speed) > REBOUND;
    const nextSpeed = reversing ? 0 : speed;
    const limit = Math.abs(nextSpeed) < Math.abs(this.speed) ? this.braking : acceleration;
    const speedGap = nextSpeed - this.speed;
    const turnGap = turnRate - this.turnRate;
    const steps = Math.max(Math.abs(speedGap) / limit, Math.abs(turnGap) / turnBraking) / STEP;
    const arrives = steps <= 1 + RAMP_DUST;
    this.speedChange = arrives ? speedGap : speedGap / steps;
    this.turnChange = arrives ? turnGap : turnGap / steps;
    this.speed = arrives ? nextSpeed : this.speed + this.speedChange;
    this.turnRate = arrives ? turnRate : this.turnRate + this.turnChange;
    this.driven = this.moving;
  }

  /** One step with nothing in the way. */
  roll(): void {
    if (!this.moving) return;
    const { pose, course } = this;
    const travel = this.speed * STEP;
    this.pose = [
      pose[0] + travel * Math.cos(course),
      pose[1] + travel * Math.sin(course),
      pose[2] + this.turnRate * STEP,
    ];
  }
}
