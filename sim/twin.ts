import { DelayLine } from './delay-line.ts';
import { Events, foolsSensor } from './events.ts';
import { Person } from './people.ts';
import { World } from './physics/world.ts';
import { Referee } from './referee/referee.ts';
import { restore, type Saved, save, wrapped } from './saved.ts';
import { applyGlitch, blindSector } from './sensors/glitches.ts';
import { Noise } from './sensors/noise.ts';
import { Sensors } from './sensors/sensors.ts';
import { Sight } from './sensors/sight.ts';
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

/** One robot in a warehouse. Its clock moves only in `step`. */
export class Twin {
  private readonly world: World;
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

  constructor(
    private readonly scenario: Scenario,
    resume?: Saved,
  ) {
    const world = new World(scenario.layout);
    if (resume) restore(world, resume, scenario.plainCarton);
    this.world = world;
    this.ticks = Math.round((resume?.seconds ?? 0) * TICKS_PER_SECOND);
    this.crowd = scenario.people.map((plan) => new Person(plan));
    this.events = new Events(world, scenario.events, this.seconds);
    this.sight = new Sight(world, this.crowd);
    const noise = new Noise(`${scenario.seed} from ${this.ticks}`);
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

  /** One tick. */
  step(): void {
    const { world, referee } = this;
    const { base, arm } = world;
    const { pose } = base;
    const [extension, lift] = [arm.extension.position, arm.lift.position];
    let push = 0;
    for (let step = 1; step <= STEPS_PER_TICK; step++) {
      world.step();
      push += world.push / STEPS_PER_TICK;
      referee.afterStep((this.ticks * STEPS_PER_TICK + step) / (TICKS_PER_SECOND * STEPS_PER_TICK));
    }
    this.ticks++;
    const now = this.seconds;
    this.events.update(now);
    for (const person of this.crowd) person.walk(now, base.pose, world.outline);
    this.sight.look();
    const armTravel = Math.abs(arm.extension.position - extension) + Math.abs(arm.lift.position - lift);
    const { readings: readingDelay, commands: commandDelay } = this.events.delay;
    const moved = base.pose !== pose || armTravel > STILL;
    referee.afterTick(now, { push, moved, visible: this.sight.people, delay: readingDelay + commandDelay });
    this.measured = this.sample(push, this.measured);
    this.readings.put(this.measured, this.ticks, readingDelay);
    this.samples = { ...(this.readings.take(this.ticks).at(-1) ?? this.samples), now };
    for (const command of this.commands.take(this.ticks)) command();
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
    };
  }

  save(): Saved {
    return save(this.world, this.scenario.layout, this.seconds);
  }

  private send(command: () => void): void {
    this.commands.put(command, this.ticks, this.events.delay.commands);
    for (const arrived of this.commands.take(this.ticks)) arrived();
  }

  private sample(push: number, last?: Samples): Samples {
    const samples = this.sensors.sample(this.seconds, push, this.events.offset);
    for (const sector of this.events.blindSectors) blindSector(samples, sector);
    for (const glitch of this.events.glitches) applyGlitch(samples, last, glitch);
    return samples;
  }
}
