import { Battery } from './battery.ts';
import { DelayLine } from './delay-line.ts';
import { Events, foolsSensor } from './events.ts';
import { norm } from './geometry.ts';
import { Person } from './people.ts';
import { World } from './physics/world.ts';
import { type Peer, spanOf } from './referee/encounters.ts';
import { Referee } from './referee/referee.ts';
import { restore, type Saved, type SavedBody, saveBody, saveCartons, wrapped } from './saved.ts';
import { RANGE_MAX } from './sensors/beams.ts';
import { applyGlitch, blindSector } from './sensors/glitches.ts';
import { Noise } from './sensors/noise.ts';
import { Sensors } from './sensors/sensors.ts';
import { Sight } from './sensors/sight.ts';
import type { Point, RefereeViolation } from './types.ts';
import {
  type ArmCommand,
  type CartonBuild,
  type GripCommand,
  type Happening,
  type Pose,
  type Samples,
  type Scenario,
  STEPS_PER_TICK,
  TICKS_PER_SECOND,
  type Truth,
} from './types.ts';

/** An arm that creeps less than this in a tick, as a stalled one does, has not moved. */
const STILL = 1e-6;

/** Metres. No robot is larger than the one, and in one tick no two close in by more than the other. */
const [MAX_SPAN, CLOSING] = [3, 0.3];

/** In a fleet, a robot that stands still is given a scan only every so many ticks, as most robots of a large one do. */
const RESTING_SCAN = 5;

const apart = (a: Point | Pose, b: Point | Pose): number => norm(a[0] - b[0], a[1] - b[1]);

/** One robot in a warehouse, which it may share with others. The clock moves only in `step`, and then for all. */
export class Twin {
  /** All robots of its floor, itself included. */
  private readonly fleet: Twin[];
  private readonly world: World;
  private readonly battery: Battery | undefined;
  private readonly crowd: Person[];
  private readonly events: Events;
  private readonly sight: Sight;
  private readonly sensors: Sensors;
  private readonly referee: Referee;
  private ticks: number;
  private readonly commands = new DelayLine<() => void>();
  private readonly readings = new DelayLine<Samples>();
  /** The latest that were measured, and the latest that have arrived. */
  private measured: Samples;
  private samples: Samples;
  /** The tick in hand: how it began, the robots near enough to touch, and the mean push so far. */
  private tick = { pose: [0, 0, 0] as Pose, extension: 0, lift: 0, peers: [] as Peer[], push: 0 };

  /** `beside` is a robot whose floor, cartons, people and clock it shares. */
  constructor(
    private readonly scenario: Scenario,
    resume?: Saved,
    beside?: Twin,
  ) {
    const world = new World(scenario.layout, beside?.world.floor);
    if (resume) restore(world, resume, scenario.plainCarton);
    this.world = world;
    this.fleet = beside?.fleet ?? [];
    this.fleet.push(this);
    this.battery = scenario.battery && new Battery(scenario.battery, resume?.charge);
    this.ticks = beside?.ticks ?? Math.round((resume?.seconds ?? 0) * TICKS_PER_SECOND);
    this.crowd = beside?.crowd ?? scenario.people.map((plan) => new Person(plan));
    // What happens to a carton happens once.
    const events = scenario.events.filter((event) => !beside || !('carton' in event));
    this.events = new Events(world, events, this.seconds);
    this.sight = new Sight(world, this.crowd);
    const noise = new Noise(`${scenario.seed} from ${this.ticks}${beside ? ` as ${this.fleet.length}` : ''}`);
    this.sensors = new Sensors(world, this.sight, noise, scenario);
    this.referee = new Referee(world, scenario.rules, scenario.role, this.crowd);

    this.events.update(this.seconds);
    for (const person of this.crowd) person.appear(world.outline);
    this.sight.look();
    this.measured = this.sample(0);
    this.samples = this.measured;
  }

  get seconds(): number {
    return this.ticks / TICKS_PER_SECOND;
  }

  /** How far the arm is really out. */
  get extension(): number {
    return this.world.arm.extension.position;
  }

  /** As of the last tick. */
  read(): Samples {
    return this.samples;
  }

  drive(speed: number, turnRate: number): void {
    this.send(() => this.world.base.drive(speed, turnRate));
  }

  moveArm(command: ArmCommand): void {
    this.send(() => this.world.moveArm(command));
  }

  grip(command: GripCommand): void {
    this.send(() => this.world.grip(command));
  }

  halt(): void {
    this.send(() => {
      this.world.base.brake();
      this.world.arm.halt();
    });
  }

  /** One tick, for every robot of the floor. */
  step(): void {
    const { fleet, ticks } = this;
    for (const twin of fleet) twin.beginTick();
    for (let step = 1; step <= STEPS_PER_TICK; step++) {
      for (const { world, tick } of fleet) {
        world.step();
        tick.push += world.push / STEPS_PER_TICK;
      }
      const at = (ticks * STEPS_PER_TICK + step) / (TICKS_PER_SECOND * STEPS_PER_TICK);
      for (const { referee, tick } of fleet) referee.afterStep(at, tick.peers);
    }
    for (const twin of fleet) {
      twin.ticks++;
      twin.events.update(twin.seconds);
    }
    for (const person of this.crowd) this.walk(person);
    for (const twin of fleet) twin.endTick();
  }

  /** Happens now, whatever its `at`. */
  apply(event: Happening): void {
    // The present readings are already out, so a sensor's fault is timed from the next ones.
    const delay = foolsSensor(event) ? 1 : 0;
    this.events.start({ ...event, at: (this.ticks + delay) / TICKS_PER_SECOND });
    this.events.update(this.seconds);
  }

  stock(carton: CartonBuild): void {
    this.world.add(carton);
  }

  remove(id: string): void {
    this.world.remove(id);
  }

  relocate(id: string, pose: Pose, elevation?: number): void {
    const carton = this.world.carton(id);
    if (carton) this.world.putDown(carton, pose, elevation);
  }

  /** How each carton that is there now is built. */
  builds(): CartonBuild[] {
    return this.world.cartons.map(({ build, bolted }) => ({ ...build, bolted }));
  }

  setRole(role: string): void {
    this.referee.setRole(role);
  }

  get violations(): RefereeViolation[] {
    return this.referee.violations;
  }

  truth(): Truth {
    const { base, arm, cartons } = this.world;
    return {
      seconds: this.seconds,
      robot: wrapped(base.pose),
      speed: base.speed,
      turnRate: base.turnRate,
      arm: { extension: arm.extension.position, lift: arm.lift.position, ...(arm.held && { held: arm.held.id }) },
      cartons: Object.fromEntries(cartons.map(({ id, pose }) => [id, wrapped(pose)])),
      ...(!this.world.racks.isEmpty && {
        elevations: Object.fromEntries(cartons.map(({ id, height }) => [id, height])),
      }),
      people: this.crowd.filter(({ present }) => present).map(({ id, position }) => ({ id, position: [...position] })),
      violations: this.referee.violations,
      ...(this.battery && { charge: this.battery.charge }),
    };
  }

  save(): Saved {
    const others = this.fleet.filter((twin) => twin !== this).map((twin) => ({ id: twin.id, ...twin.saveBody() }));
    const cartons = saveCartons(this.world, this.scenario.layout);
    return { seconds: this.seconds, ...this.saveBody(), ...cartons, ...(others.length > 0 && { others }) };
  }

  private get id(): string {
    return this.scenario.layout.robot.id ?? '';
  }

  private saveBody(): SavedBody {
    return { ...saveBody(this.world), ...(this.battery && { charge: this.battery.charge }) };
  }

  private within(range: number, place: Point | Pose): Twin[] {
    return this.fleet.filter(({ world }) => apart(world.base.pose, place) <= range);
  }

  private beginTick(): void {
    const { world, fleet } = this;
    const { base, arm } = world;
    const peers: Peer[] = [];
    // Each pair is judged by the robot that came first.
    for (let index = fleet.length - 1; fleet[index] !== this; index--) {
      const other = fleet[index] as Twin;
      const gap = apart(other.world.base.pose, base.pose);
      if (gap < 2 * MAX_SPAN && gap < spanOf(world) + spanOf(other.world) + CLOSING)
        peers.push({ id: other.id, world: other.world });
    }
    if (this.battery?.charge === 0) {
      base.brake();
      arm.halt();
    }
    this.tick = { pose: base.pose, extension: arm.extension.position, lift: arm.lift.position, peers, push: 0 };
  }

  private walk(person: Person): void {
    const away = ({ world }: Twin): number => apart(world.base.pose, person.position);
    const nearest = this.fleet.reduce((a, b) => (away(b) < away(a) ? b : a));
    const near = this.fleet.length > 1 ? this.within(away(nearest) + MAX_SPAN, person.position) : undefined;
    const outline = near?.flatMap(({ world }) => world.outline) ?? nearest.world.outline;
    person.walk(this.seconds, nearest.world.base.pose, outline);
  }

  private endTick(): void {
    const { world, referee, seconds: now } = this;
    const { base, arm } = world;
    const { pose, extension, lift, push } = this.tick;
    const armTravel = Math.abs(arm.extension.position - extension) + Math.abs(arm.lift.position - lift);
    const { readings: readingDelay, commands: commandDelay } = this.events.delay;
    const moved = base.pose !== pose || armTravel > STILL;
    const isInFleet = this.fleet.length > 1;
    const isResting = isInFleet && !moved && this.ticks % RESTING_SCAN > 0 && this.sight.isCurrent;
    if (!isResting) {
      const others = isInFleet ? this.within(RANGE_MAX, base.pose).filter((twin) => twin !== this) : undefined;
      this.sight.look(others?.flatMap((twin) => twin.world.outline));
    }
    referee.afterTick(now, { push, moved, visible: this.sight.people, delay: readingDelay + commandDelay });
    this.battery?.tick(base.pose, moved);
    this.measured = this.sample(push, this.measured, isResting);
    this.readings.put(this.measured, this.ticks, readingDelay);
    this.samples = { ...(this.readings.take(this.ticks).at(-1) ?? this.samples), now };
    for (const command of this.commands.take(this.ticks)) command();
  }

  private send(command: () => void): void {
    this.commands.put(command, this.ticks, this.events.delay.commands);
    for (const arrived of this.commands.take(this.ticks)) arrived();
  }

  private sample(push: number, last?: Samples, isResting = false): Samples {
    const samples = this.sensors.sample(this.seconds, push, this.events.offset, isResting ? last?.scan : undefined);
    const { battery } = this;
    if (battery) samples.battery = { at: this.seconds, charge: battery.charge, isCharging: battery.isCharging };
    for (const sector of this.events.blindSectors) blindSector(samples, sector);
    for (const glitch of this.events.glitches) applyGlitch(samples, last, glitch);
    return samples;
  }
}
