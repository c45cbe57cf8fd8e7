import { boxOf, compose, norm, polygonToPolygon, relative, segmentToPolygon } from '../geometry.ts';
import {
  type Area,
  type ArmCommand,
  type CartonBuild,
  GRAVITY,
  type GripCommand,
  type Layout,
  type Polygon,
  type Pose,
  type RobotBuild,
  STEP,
} from '../types.ts';
import { Arm, FINGER_HEIGHT } from './arm.ts';
import { Base } from './base.ts';
import { Carton } from './carton.ts';
import { atArm, atFloor, Racks } from './racks.ts';
import { Scene, type Stage } from './scene.ts';
import { Solids } from './solids.ts';
import { Supports } from './supports.ts';

/** planck's bodies touch at up to 0.4 mm, the skins of two shapes. */
export const TOUCH = 0.0006;
/** How far around the robot free space is measured. */
const HORIZON = 0.3;
/** A load that shifts less than this on its carrier in a step has stopped sliding. */
const STUCK = 2e-4;
/** A finger this far from a carton has left it alone. */
const LEFT = 0.01;

/** The laser's range, and how far the robot and a carton may each go before those in range are gathered anew. */
const AROUND = { range: 16, lasts: 2 } as const;

const isLate = ({ build }: Carton): boolean => build.latency > 0;

/** What the worlds of the robots on one floor have in common. */
export interface Floor {
  cartons: readonly Carton[];
  readonly worlds: World[];
  /** The world in which each carton that a robot carries is moved. The others do not meet it as a carton. */
  readonly carriers: Map<Carton, World>;
}

export interface Gap {
  part: 'base' | 'finger' | 'load';
  subject: string;
  isCarton: boolean;
  distance: number;
}

/** The robot and the cartons in the plane. Free motion is integrated here, and planck takes over within touch. */
export class World implements Stage {
  readonly build: RobotBuild;
  readonly base: Base;
  readonly arm: Arm;
  readonly racks: Racks;
  /** What the base and the laser meet, and what the arm and the cartons meet. Without racks they are one. */
  readonly solids: Solids;
  readonly armSolids: Solids;
  readonly floor: Floor;
  /** The carton in the gripper and those on, or falling onto, the deck. */
  loads: readonly Carton[] = [];
  /** The force along the arm in the last step. */
  push = 0;
  /** No part of the robot is nearer than this to a solid or a carton other than its loads. */
  clearance = 0;
  /** Grows whenever a solid, or a carton other than a load, has moved, come or gone. */
  surroundings = 0;
  /** Grows whenever anything has moved in the plane, come or gone. */
  version = 0;
  private readonly supports: Supports;
  /** Cartons that nothing holds and that have not come to rest on the ground. */
  private readonly loose = new Set<Carton>();
  private readonly hullRadius: number;
  private sliding: readonly Carton[] = [];
  /** The cartons that have a latency. */
  private late: readonly Carton[];
  private loadSlides = false;
  private scene?: Scene;
  /** The lift's pull when the arm was found pressing at its cap with nothing giving way. */
  private stalledAt?: number;
  private around?: { all: readonly Carton[]; at: Pose; near: Carton[] };
  private drawn?: { version: number; outline: Polygon[] };

  /** With a `floor`, it has that floor's cartons in place of the layout's. */
  constructor(layout: Layout, floor?: Floor) {
    this.build = layout.robot;
    this.base = new Base(layout.robot, layout.robot.pose);
    this.racks = new Racks(layout);
    this.supports = new Supports(layout, this.base, this.racks);
    this.arm = new Arm(layout.robot, this.base, this.supports);
    this.solids = new Solids(atFloor(layout));
    this.armSolids = this.racks.isEmpty ? this.solids : new Solids(atArm(layout));
    this.floor = floor ?? {
      cartons: layout.cartons.map((build) => new Carton(build)),
      worlds: [],
      carriers: new Map(),
    };
    this.floor.worlds.push(this);
    this.late = this.cartons.filter(isLate);
    this.hullRadius = Math.max(...layout.robot.footprint.map(([x, y]) => norm(x, y)));
  }

  get cartons(): readonly Carton[] {
    return this.floor.cartons;
  }

  /** The footprint, the arm where it overhangs, and the loads. */
  get outline(): Polygon[] {
    if (this.drawn?.version !== this.version) {
      const outline = [this.base.polygon, ...this.loads.map(({ polygon }) => polygon)];
      if (this.arm.extension.position > TOUCH) outline.push(this.arm.polygon);
      this.drawn = { version: this.version, outline };
    }
    return this.drawn.outline;
  }

  carton(id: string): Carton | undefined {
    return this.cartons.find((carton) => carton.id === id);
  }

  /** All that the robot could see or touch, and some more. A large stock is gone through only now and then. */
  get cartonsAround(): readonly Carton[] {
    const [{ pose }, known] = [this.base, this.around];
    if (known?.all === this.cartons && norm(pose[0] - known.at[0], pose[1] - known.at[1]) < AROUND.lasts)
      return known.near;
    const near = this.cartons.filter(
      (carton) =>
        norm(carton.pose[0] - pose[0], carton.pose[1] - pose[1]) - carton.radius < AROUND.range &&
        (this.floor.carriers.get(carton) ?? this) === this,
    );
    this.around = { all: this.cartons, at: pose, near };
    return near;
  }

  /** May hold more than those within `margin`. Of those in racks, it holds only such as are level with the arm. */
  cartonsNear(polygon: Polygon, margin: number): Carton[] {
    const { minX, minY, maxX, maxY } = boxOf(polygon, margin);
    const near = this.cartonsAround.filter(
      ({ pose, radius }) =>
        pose[0] + radius >= minX && pose[0] - radius <= maxX && pose[1] + radius >= minY && pose[1] - radius <= maxY,
    );
    if (this.racks.isEmpty) return near;
    const { lift, held } = this.arm;
    const top = Math.max(lift.position + FINGER_HEIGHT, held?.top ?? 0);
    return near.filter((carton) => (carton.height < top && carton.top > lift.position) || !this.racks.at(carton.pose));
  }

  /** From each part of the robot to each edge and carton within `margin` of it. */
  gaps(margin: number): Gap[] {
    const gaps: Gap[] = [];
    const measure = (part: Gap['part'], polygon: Polygon): void => {
      for (const { a, b, subject } of (part === 'base' ? this.solids : this.armSolids).within(boxOf(polygon, margin))) {
        gaps.push({ part, subject, isCarton: false, distance: segmentToPolygon(a, b, polygon) });
      }
      for (const carton of this.cartonsNear(polygon, margin)) {
        if (this.loads.includes(carton)) continue;
        gaps.push({ part, subject: carton.id, isCarton: true, distance: polygonToPolygon(polygon, carton.polygon) });
      }
    };
    measure('base', this.base.polygon);
    measure('finger', this.arm.polygon);
    for (const load of this.loads) measure('load', load.polygon);
    return gaps.filter(({ distance }) => distance <= margin);
  }

  moveArm(command: ArmCommand): void {
    this.arm.move(command);
    this.stalledAt = undefined;
  }

  grip(command: GripCommand): void {
    this.arm.grip(command);
    this.stalledAt = undefined;
  }

  /** By hand, onto whatever is there. */
  putDown(carton: Carton, pose: Pose, height = carton.height): void {
    const elevation = this.supports.levelAt(carton, pose, height);
    this.add({ ...carton.build, pose, elevation, bolted: carton.bolted });
  }

  /** A carton of the same id makes way. */
  add(build: CartonBuild): Carton {
    this.remove(build.id);
    const carton = new Carton(build);
    this.floor.cartons = [...this.cartons, carton];
    for (const world of this.floor.worlds) world.rearranged();
    return carton;
  }

  remove(id: string): void {
    const carton = this.carton(id);
    if (!carton) return;
    this.floor.cartons = this.cartons.filter((other) => other !== carton);
    for (const world of this.floor.worlds) world.lose(carton);
  }

  private lose(carton: Carton): void {
    if (carton === this.arm.held) this.arm.letGo();
    this.sliding = this.sliding.filter((other) => other !== carton);
    this.loose.delete(carton);
    this.rearranged();
  }

  /** For a carton that was added with no shelf under it. */
  letFall(carton: Carton): void {
    carton.airborne = true;
    carton.shelf.elevation = this.supports.groundAt(carton.pose);
    this.loose.add(carton);
    this.rearranged();
  }

  setDropped(areas: readonly Area[]): void {
    this.solids.setDropped(areas);
    if (this.armSolids !== this.solids) this.armSolids.setDropped(areas);
    this.rearranged();
  }

  /** Call after any change that is not motion. */
  rearranged(): void {
    const { held } = this.arm;
    const before = this.loads;
    this.loads = [...(held ? [held] : []), ...[...this.loose].filter((carton) => this.supports.overDeck(carton))];
    const shed = before.filter((carton) => !this.loads.includes(carton) && this.cartons.includes(carton));
    this.sliding = [...this.sliding, ...shed];
    for (const carton of before) this.floor.carriers.delete(carton);
    for (const carton of this.loads) this.floor.carriers.set(carton, this);
    if (before.length !== this.loads.length) this.disturbOthers();
    this.late = this.cartons.filter(isLate);
    this.base.braking = this.loads.length > 0 ? this.build.loadedBraking : this.build.trueBraking;
    this.scene = undefined;
    this.stalledAt = undefined;
    this.clearance = 0;
    this.surroundings++;
    this.version++;
  }

  step(): void {
    this.move();
    for (const carton of this.late) if (this.isNearestTo(carton)) this.workLoose(carton);
  }

  /** Whether no other robot of the floor is nearer to a carton. */
  isNearestTo({ pose: [x, y] }: Pick<Carton, 'pose'>): boolean {
    const away = ({ base: { pose } }: World): number => norm(pose[0] - x, pose[1] - y);
    return this.floor.worlds.every((world) => away(world) >= away(this));
  }

  /** A carton has been moved, taken up or set down here, which the robots around must find as it is now. */
  private disturbOthers(): void {
    const { pose } = this.base;
    for (const world of this.floor.worlds) {
      const away = norm(world.base.pose[0] - pose[0], world.base.pose[1] - pose[1]);
      if (world === this || away > AROUND.range + 2 * AROUND.lasts) continue;
      world.around = undefined;
      world.clearance = 0;
      world.surroundings++;
    }
  }

  /** A late carton gives way after an unbroken push or pull that would have moved it, and clings again once left. */
  private workLoose(carton: Carton): void {
    const { arm } = this;
    const isHeld = carton === arm.held;
    if (carton.clings) {
      const isPushed =
        Math.abs(this.push) > carton.friction * carton.weight && (isHeld || this.fingerGap(carton) <= TOUCH);
      carton.strain = isPushed || (isHeld && arm.liftEffort > carton.weight) ? carton.strain + 1 : 0;
      if (carton.strain * STEP < carton.build.latency) return;
    } else if (isHeld || this.loose.has(carton) || this.sliding.includes(carton) || this.fingerGap(carton) <= LEFT) {
      return;
    }
    carton.clings = !carton.clings;
    carton.strain = 0;
    this.rearranged();
  }

  private fingerGap(carton: Carton): number {
    return polygonToPolygon(this.arm.polygon, carton.polygon);
  }

  private move(): void {
    const { base, arm } = this;
    const { rate } = arm.extension;
    base.accelerate();
    this.stepHeights();

    if (this.stalledAt === arm.pull && arm.extension.driven && !base.moving) {
      arm.extension.rate = 0;
      return;
    }
    this.stalledAt = undefined;
    const unsettled = this.loadSlides || this.sliding.length > 0;
    if (base.moving || arm.extension.driven || unsettled) {
      this.stepPlane(rate, unsettled);
      return;
    }
    this.scene = undefined;
    this.push = 0;
    for (const load of this.loads) load.velocity = [0, 0, 0];
  }

  private stepHeights(): void {
    const { arm } = this;
    const { held } = arm;
    const [wasFixed, wasOnDeck] = [held?.fixed, held?.onDeck];
    const lift = arm.lift.position;
    arm.step(this.cartonsAround);
    if (arm.lift.position !== lift && !this.racks.isEmpty) {
      // Other cartons may be level with the arm now.
      this.scene = undefined;
      this.clearance = 0;
      this.version++;
    }
    if (arm.held !== held) this.changeHands(held);
    else if (held?.fixed !== wasFixed || held?.onDeck !== wasOnDeck) this.rearranged();

    for (const carton of this.loose) {
      const { onDeck } = carton;
      if (onDeck && this.supports.overDeck(carton)) continue;
      this.supports.settle(carton, 0);
      if (!carton.airborne && !carton.onDeck) this.loose.delete(carton);
      if (!carton.airborne || onDeck) this.rearranged();
    }
  }

  private changeHands(before: Carton | undefined): void {
    if (before) this.loose.add(before);
    if (this.arm.held) this.loose.delete(this.arm.held);
    this.rearranged();
  }

  private stepPlane(rate: number, unsettled: boolean): void {
    const { base, arm } = this;
    let radius = Math.max(this.hullRadius, Math.abs(arm.front + arm.extension.position) + this.build.arm.width);
    for (const { pose, radius: own } of this.loads) {
      radius = Math.max(radius, own + norm(pose[0] - base.pose[0], pose[1] - base.pose[1]));
    }
    const travel = (Math.abs(base.speed) + Math.abs(base.turnRate) * radius + Math.abs(arm.extension.rate)) * STEP;
    if (this.clearance < travel + TOUCH) {
      this.clearance = this.gaps(HORIZON).reduce((least, { distance }) => Math.min(least, distance), HORIZON);
    }
    const loadsRide = !this.loadSlides && this.loads.every((load) => this.rides(load, radius, rate));
    const seats = this.loads.map((load) => relative(this.carrierOf(load), load.pose));
    if (loadsRide && !unsettled && this.clearance >= travel + TOUCH) {
      this.moveFreely(seats, rate);
      this.clearance -= travel;
    } else {
      this.moveInTouch(seats, travel, rate, loadsRide);
      this.clearance = 0;
    }
    this.version++;
  }

  private carrierOf(load: Carton): Pose {
    return load === this.arm.held ? this.arm.tip : this.base.pose;
  }

  /** Whether friction is sure to take a load along with its carrier in this step. */
  private rides(load: Carton, radius: number, rate: number): boolean {
    const { speed, turnRate, speedChange, turnChange } = this.base;
    const { extension, held, hold } = this.arm;
    const ramps = Math.abs(speedChange) + Math.abs(turnChange) * radius + Math.abs(extension.rate - rate);
    const turning = Math.abs(turnRate) * (Math.abs(speed) + Math.abs(turnRate) * radius + 2 * Math.abs(rate));
    const needed = ramps / STEP + turning;
    if (load === held && load.airborne) return needed < hold / load.mass;
    return load.onDeck && !extension.driven && needed < load.friction * GRAVITY;
  }

  private moveFreely(seats: Pose[], rate: number): void {
    const { base, arm } = this;
    this.scene = undefined;
    base.roll();
    arm.extension.advance();
    this.push = ((arm.held?.mass ?? 0) * (arm.extension.rate - rate)) / STEP;
    this.loads.forEach((load, index) => {
      const last = load.pose;
      const pose = compose(this.carrierOf(load), seats[index] as Pose);
      load.velocity = [(pose[0] - last[0]) / STEP, (pose[1] - last[1]) / STEP, base.turnRate];
      load.pose = pose;
    });
  }

  private moveInTouch(seats: Pose[], travel: number, rate: number, loadsRide: boolean): void {
    const { base, arm } = this;
    if (!this.scene?.fits) this.scene = new Scene(this);
    const { scene } = this;
    const extension = arm.extension.position;
    this.sliding = scene.step(this.sliding, travel, rate, loadsRide);
    // A stowed finger may be flush with the front edge, but it is the base that takes a blow there.
    this.push = !arm.extension.driven && extension <= TOUCH ? 0 : scene.push;
    if (this.sliding.length > 0) {
      this.surroundings++;
      this.disturbOthers();
    }
    this.loadSlides = this.loads.some((load, index) => {
      const [x, y, yaw] = relative(seats[index] as Pose, relative(this.carrierOf(load), load.pose));
      return norm(x, y) + Math.abs(yaw) * load.radius > STUCK;
    });

    const still = !base.moving && this.sliding.length === 0 && Math.abs(arm.extension.position - extension) < 1e-9;
    if (still && Math.abs(Math.abs(this.push) - arm.extension.cap) < 1e-4) this.stalledAt = arm.pull;
    const { held } = arm;
    arm.checkGrasp();
    if (arm.held !== held) this.changeHands(held);
  }
}
