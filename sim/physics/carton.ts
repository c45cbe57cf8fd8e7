import { norm, rectangleAt } from '../geometry.ts';
import { type CartonBuild, GRAVITY, type Polygon, type Pose, type Size, STEP } from '../types.ts';

const PLAIN_TALLNESS = 0.3;

export class Carton {
  readonly id: string;
  readonly size: Size;
  readonly mass: number;
  readonly weight: number;
  readonly friction: number;
  /** Of the circle around it. */
  readonly radius: number;
  bolted: boolean;
  /** Whether its latency still holds it in place. */
  clings: boolean;
  /** Physics steps for which the arm has been working it loose. */
  strain = 0;
  /** Along x, along y and about its centre. */
  velocity: Pose = [0, 0, 0];
  /** Of its underside. */
  height: number;
  airborne = false;
  onDeck = false;
  /** Where it last stood. The shelf under it is taken to be no larger than the carton. */
  shelf: { pose: Pose; elevation: number };
  private fallSpeed = 0;
  private currentPose: Pose;
  private corners?: Polygon;

  constructor(readonly build: CartonBuild) {
    this.id = build.id;
    this.size = build.size;
    this.mass = build.mass;
    this.weight = build.mass * GRAVITY;
    this.friction = build.friction;
    this.radius = norm(build.size[0], build.size[1]) / 2;
    this.bolted = build.bolted;
    this.clings = build.latency > 0;
    this.height = build.elevation;
    this.currentPose = build.pose;
    this.shelf = { pose: build.pose, elevation: build.elevation };
  }

  get top(): number {
    return this.height + (this.build.tallness ?? PLAIN_TALLNESS);
  }

  get pose(): Pose {
    return this.currentPose;
  }

  set pose(pose: Pose) {
    this.currentPose = pose;
    this.corners = undefined;
  }

  get polygon(): Polygon {
    this.corners ??= rectangleAt(this.currentPose, this.size);
    return this.corners;
  }

  /** A bolt takes hold only of a carton that stands on the ground or a shelf. */
  get fixed(): boolean {
    return (this.bolted || this.clings) && !this.airborne && !this.onDeck;
  }

  /** The mean distance of its underside from its centre: friction force times this is friction torque. */
  get frictionLever(): number {
    const [a, b] = this.size;
    return (norm(a, b) + ((a * a) / (2 * b)) * Math.asinh(b / a) + ((b * b) / (2 * a)) * Math.asinh(a / b)) / 6;
  }

  /** One step of falling, slowed by an upward force. */
  fall(support: number, drag: number): void {
    this.fallSpeed += (GRAVITY - drag / this.mass) * STEP;
    this.sink(this.fallSpeed * STEP, support);
  }

  sink(distance: number, support: number): void {
    this.height -= distance;
    // A lift arrives within a micrometre of its goal, and that must count as set down.
    if (this.height > support + 1e-5) return;
    this.height = support;
    this.airborne = false;
    this.fallSpeed = 0;
  }
}
