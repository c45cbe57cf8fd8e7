import { clamp, compose, norm, placed, rectangle, seenFrom, segmentToPolygon } from '../geometry.ts';
import { type ArmCommand, type GripCommand, type Point, type Pose, type RobotBuild, STEP } from '../types.ts';
import { Axis, RAMP } from './axis.ts';
import type { Base } from './base.ts';
import type { Carton } from './carton.ts';
import type { Supports } from './supports.ts';

export const FINGER_MASS = 1;
export const FINGER_LENGTH = 0.05;
/** From the lift's height upward. */
export const FINGER_HEIGHT = 0.05;
const PAD_SPEED = 0.15;
/** How far the pads reach past the fingertip. */
const PAD_REACH = 0.015;
/** How far the pads may be from their place on the wall, whether they close there or slip there. */
const PAD_PLAY = 0.03;

interface Grasp {
  carton: Carton;
  /** Where the pads took hold: the carton's centre as seen from the fingertip, and the lift above its underside. */
  centre: Point;
  rise: number;
}

/** The telescoping joint, the lift and the gripper. Heights are worked out here, and motion in the plane elsewhere. */
export class Arm {
  readonly extension: Axis;
  readonly lift: Axis;
  /** The largest x of the footprint. */
  readonly front: number;
  opening: number;
  /** The vertical force on the gripper. */
  pull = 0;
  /** What the lift's motor gives while it tries to rise, else 0. */
  liftEffort = 0;
  private pads: GripCommand;
  private grasp?: Grasp;

  constructor(
    private readonly build: RobotBuild,
    private readonly base: Base,
    private readonly supports: Supports,
  ) {
    const { deck, reach, deckHeight, maxLift } = build.arm;
    this.extension = new Axis(0, -deck, reach);
    this.lift = new Axis(Math.min(deckHeight, maxLift), 0, maxLift);
    this.front = Math.max(...build.footprint.map(([x]) => x));
    this.opening = build.gripper.open;
    this.pads = { opening: this.opening, force: 0 };
  }

  get held(): Carton | undefined {
    return this.grasp?.carton;
  }

  get gripForce(): number {
    return this.grasp ? this.pads.force : 0;
  }

  /** The friction of both pads. */
  get hold(): number {
    return 2 * this.build.arm.padFriction * this.gripForce;
  }

  get tip(): Pose {
    return compose(this.base.pose, [this.front + this.extension.position, 0, 0]);
  }

  /** From the front edge to the fingertip, or the finger alone while it is over the deck. */
  get polygon(): Point[] {
    const tip = this.front + this.extension.position;
    const half = this.build.arm.width / 2;
    return placed(rectangle(Math.min(this.front, tip - FINGER_LENGTH), -half, tip, half), this.base.pose);
  }

  move({ extension, lift, speed, maxPush, maxLift }: ArmCommand): void {
    const allowed = Math.min(speed, this.build.arm.speed);
    this.extension.moveTo(extension, allowed, maxPush);
    this.lift.moveTo(lift, allowed, maxLift);
  }

  grip({ opening, force }: GripCommand): void {
    this.pads = { opening: clamp(opening, 0, this.build.gripper.open), force };
  }

  halt(): void {
    this.extension.lock();
    this.lift.lock();
  }

  take(carton: Carton): void {
    this.grasp = { carton, centre: seenFrom(this.tip, carton.pose), rise: this.lift.position - carton.height };
    this.opening = this.build.gripper.wall;
    if (!carton.airborne && !carton.onDeck) carton.shelf = { pose: carton.pose, elevation: carton.height };
  }

  letGo(): void {
    this.grasp = undefined;
    this.pull = 0;
  }

  /** One step of the gripper and the lift, and the rate that the telescoping joint will try for. */
  step(cartons: readonly Carton[]): void {
    this.movePads(cartons);
    this.lift.accelerate(RAMP);
    this.liftEffort = 0;
    if (this.grasp) this.bear(this.grasp.carton);
    this.lift.advance();
    this.extension.accelerate(Math.min(RAMP, this.extension.cap / (FINGER_MASS + (this.held?.mass ?? 0))));
    if (this.grasp && Math.abs(this.lift.position - this.grasp.carton.height - this.grasp.rise) > PAD_PLAY)
      this.letGo();
  }

  /** Call after a step in which the load may have slid in the plane. */
  checkGrasp(): void {
    if (!this.grasp) return;
    const [x, y] = seenFrom(this.tip, this.grasp.carton.pose);
    if (norm(x - this.grasp.centre[0], y - this.grasp.centre[1]) > PAD_PLAY) this.letGo();
  }

  private movePads(cartons: readonly Carton[]): void {
    const { wall } = this.build.gripper;
    const goal = this.pads.opening;
    if (goal === this.opening || (this.grasp && goal <= wall)) return;
    if (this.grasp) this.letGo();
    const next = clamp(goal, this.opening - PAD_SPEED * STEP, this.opening + PAD_SPEED * STEP);
    const pinched = this.opening >= wall && next <= wall ? this.betweenPads(cartons) : undefined;
    if (pinched) this.take(pinched);
    else this.opening = next;
  }

  private betweenPads(cartons: readonly Carton[]): Carton | undefined {
    const { tip } = this;
    const half = this.build.arm.width / 2;
    const [left, right] = [compose(tip, [0, half, 0]), compose(tip, [0, -half, 0])];
    let nearest: Carton | undefined;
    let least = PAD_REACH;
    for (const carton of cartons) {
      if (Math.abs(carton.height - this.lift.position) > PAD_PLAY) continue;
      if (norm(carton.pose[0] - tip[0], carton.pose[1] - tip[1]) > carton.radius + half + PAD_REACH) continue;
      const gap = segmentToPolygon([left[0], left[1]], [right[0], right[1]], carton.polygon);
      if (gap <= least) [nearest, least] = [carton, gap];
    }
    return nearest;
  }

  /** The weakest of motor, pads and carton gives way. */
  private bear(carton: Carton): void {
    const { lift, hold } = this;
    const need = carton.fixed ? Infinity : carton.weight;
    if (lift.rate > 0) {
      this.liftEffort = Math.min(lift.cap, hold, need);
      if (lift.cap === this.liftEffort) lift.rate = 0;
    }
    if (hold <= need) {
      if (!carton.fixed) this.supports.settle(carton, hold);
    } else if (lift.rate > 0) {
      carton.height += lift.rate * STEP;
      carton.airborne = true;
      carton.onDeck = false;
    } else if (!carton.airborne) {
      carton.onDeck &&= this.supports.overDeck(carton);
      carton.airborne = this.supports.heightUnder(carton, !carton.onDeck) < carton.height;
    } else if (lift.rate < 0) {
      carton.sink(-lift.rate * STEP, this.supports.heightUnder(carton, true));
    }
    this.pull = carton.airborne ? Math.min(hold, need) : this.liftEffort;
  }
}
