import { clamp, norm, pointToPolygon } from './geometry.ts';
import { type PersonPlan, type Point, type Polygon, type Pose, TICKS_PER_SECOND } from './types.ts';

export const PERSON_RADIUS = 0.25;
/** Someone nearer than this to the outline touches it. */
export const PERSON_TOUCH = 0.001;
const SECONDS_STARTLED = 1;
/** A robot keeps its distance from someone it sees, so one who waits for it to come nearer gives up in the end. */
const LINGERING = { within: 1.5, seconds: 12 };
/** Short enough that nobody steps over a part of the robot. */
const MAX_STRIDE = 0.1;

/** From a person's edge to the robot's outline. */
export function gapToOutline(centre: Point, outline: readonly Polygon[]): number {
  let least = Infinity;
  for (const polygon of outline) least = Math.min(least, pointToPolygon(centre, polygon));
  return least - PERSON_RADIUS;
}

/** Someone who walks a route there and back, and takes no notice of the robot until they touch it. */
export class Person {
  readonly id: string;
  position: Point;
  /** False while the robot stands where they would first appear, and once they have left. */
  present = false;
  /** To the robot's outline, as of the last tick. */
  gap = Infinity;
  /** The distance along the route at which each of its points lies. */
  private readonly marks: number[] = [];
  private readonly length: number;
  private walked = 0;
  private direction = 1;
  private ticksWaitedFor = 0;
  private leavesAt = Infinity;
  private restsUntil: number;

  constructor(private readonly plan: PersonPlan) {
    this.id = plan.id;
    this.position = plan.route[0] as Point;
    this.restsUntil = plan.startAt;
    let last = this.position;
    let length = 0;
    for (const point of plan.route) {
      length += norm(point[0] - last[0], point[1] - last[1]);
      this.marks.push(length);
      last = point;
    }
    this.length = length;
  }

  appear(outline: readonly Polygon[]): void {
    this.gap = gapToOutline(this.position, outline);
    this.present ||= this.gap > PERSON_TOUCH;
  }

  /** The tick that ends at `now`. */
  walk(now: number, robot: Pose, outline: readonly Polygon[]): void {
    if (now > this.leavesAt) {
      this.present = false;
      this.gap = Infinity;
      return;
    }
    this.appear(outline);
    if (!this.present || now <= this.restsUntil || this.lurks(robot)) return;
    this.leavesAt = Math.min(this.leavesAt, now + (this.plan.leavesAfter ?? Infinity));
    if (this.length === 0) return;
    const distance = this.plan.speed / TICKS_PER_SECOND;
    const strides = Math.ceil(Math.min(distance, this.length) / MAX_STRIDE);
    for (let stride = 0; stride < strides && now > this.restsUntil; stride++) {
      this.stride(Math.min(distance, this.length) / strides, now, outline);
    }
  }

  private lurks(robot: Pose): boolean {
    const { stepOutWithin } = this.plan;
    if (stepOutWithin === undefined || this.walked > 0) return false;
    const beyond = norm(robot[0] - this.position[0], robot[1] - this.position[1]) - stepOutWithin;
    this.ticksWaitedFor = beyond < LINGERING.within ? this.ticksWaitedFor + 1 : 0;
    return beyond > 0 && this.ticksWaitedFor < LINGERING.seconds * TICKS_PER_SECOND;
  }

  private stride(distance: number, now: number, outline: readonly Polygon[]): void {
    const goal = clamp(this.walked + this.direction * distance, 0, this.length);
    const position = this.pointAt(goal);
    const gap = gapToOutline(position, outline);
    if (gap <= 0 && gap < this.gap) {
      this.stopShortOf(goal, outline);
      this.direction = -this.direction;
      this.restsUntil = now + SECONDS_STARTLED;
      return;
    }
    this.walked = goal;
    this.position = position;
    this.gap = gap;
    if (goal !== (this.direction > 0 ? this.length : 0)) return;
    this.restsUntil = this.plan.once && this.direction > 0 ? Infinity : now + this.plan.pause;
    this.direction = -this.direction;
  }

  private stopShortOf(blocked: number, outline: readonly Polygon[]): void {
    let tooFar = blocked;
    while (this.gap > PERSON_TOUCH / 2) {
      const middle = (this.walked + tooFar) / 2;
      const position = this.pointAt(middle);
      const gap = gapToOutline(position, outline);
      if (gap <= 0) tooFar = middle;
      else [this.walked, this.position, this.gap] = [middle, position, gap];
    }
  }

  private pointAt(distance: number): Point {
    const leg = Math.max(
      1,
      this.marks.findIndex((mark) => mark >= distance),
    );
    const [from, to] = [this.plan.route[leg - 1], this.plan.route[leg]] as [Point, Point];
    const [start, end] = [this.marks[leg - 1], this.marks[leg]] as [number, number];
    const share = (distance - start) / (end - start || 1);
    return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
  }
}
