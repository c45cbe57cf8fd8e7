import { type Abilities, ALL_ABILITIES } from '../../safety/schema/abilities.ts';
import type { Pose, Role } from '../../safety/schema/basics.ts';
import type { Readings } from '../../safety/schema/readings.ts';
import type { Carton } from '../../safety/schema/site.ts';
import { Twin } from '../../sim/twin.ts';
import type { CartonBuild, RefereeViolation, Scenario, Truth } from '../../sim/types.ts';
import type { ArmGoal, GripGoal, LinkFault, RobotLink } from '../ports/link.ts';
import { type TwinFault, type Wire, wireTo } from './faults.ts';
import { Lockstep, type Member } from './lockstep.ts';
import type { WallClock } from './pacer.ts';
import { cartonBuild, scenarioOf, type TwinWorld, unknownName } from './scenario.ts';
import type { CartonTruth, TwinEvent, TwinSetup } from './setup.ts';
import type { TwinSnapshot } from './snapshot.ts';

export type { RefereeViolation };
export type TwinTruth = Truth;

export interface TwinOptions extends TwinWorld {
  /** Times real time. Default: as fast as possible. */
  pace?: number;
  fault?: TwinFault;
  resume?: TwinSnapshot;
  clock?: WallClock;
  /** Another robot of the fleet, whose floor and clock it shares. */
  beside?: TwinLink;
}

const isAmount = (value: number): boolean => Number.isFinite(value) && value >= 0;

/** The physics twin as a robot. What a caller changes by hand shows in the readings from the next tick on. */
export class TwinLink implements RobotLink {
  readonly abilities: Abilities;
  readonly steppedClock = true;
  readonly lockstep: Lockstep;
  readonly member: Member;
  /** All links of its floor, itself included. */
  private readonly fleet: TwinLink[];
  private readonly twin: Twin;
  private readonly scenario: Scenario;
  private wire: Wire;
  private readonly setup: TwinSetup;
  private linkFault?: LinkFault;

  constructor(options: TwinOptions) {
    const scenario = scenarioOf(options);
    this.scenario = scenario;
    this.setup = options.setup;
    this.abilities = { ...ALL_ABILITIES, people: options.setup.peopleFeed };
    this.twin = new Twin(scenario, options.resume, options.beside?.twin);
    this.wire = wireTo(this.twin, scenario, options.fault);
    this.fleet = options.beside?.fleet ?? [];
    this.fleet.push(this);
    this.lockstep = options.beside?.lockstep ?? new Lockstep(() => this.step(), options.clock);
    this.member = this.lockstep.join();
    this.pace = options.pace;
  }

  get pace(): number | undefined {
    return this.lockstep.pacer.pace;
  }

  set pace(times: number | undefined) {
    this.lockstep.pacer.pace = times;
  }

  protected get extension(): number {
    return this.twin.extension;
  }

  /** While it is held, no tick ends. */
  hold(isHeld: boolean): void {
    this.lockstep.hold(isHeld);
  }

  /** The motors are halted first, since the new wiring knows nothing of their last command. */
  switchFault(fault: TwinFault | undefined): void {
    this.twin.halt();
    this.wire = wireTo(this.twin, this.scenario, fault);
  }

  read(): Readings {
    return this.wire.read();
  }

  tick(): Promise<void> {
    return this.lockstep.tick(this.member);
  }

  /** One tick, at once. */
  step(): void {
    this.twin.step();
    for (const { wire } of this.fleet) wire.follow?.();
  }

  drive(speed: number, turnRate: number): void {
    if (Number.isFinite(speed) && Number.isFinite(turnRate)) this.wire.drive(speed, turnRate);
    else this.refuse('drive command', { speed, turnRate });
  }

  moveArm(goal: ArmGoal): void {
    const usable =
      Number.isFinite(goal.extension + goal.lift) && [goal.speed, goal.maxPush, goal.maxLift].every(isAmount);
    if (usable) this.wire.moveArm(goal);
    else this.refuse('arm goal', goal);
  }

  grip(goal: GripGoal): void {
    if (Number.isFinite(goal.opening) && isAmount(goal.force)) this.wire.grip(goal);
    else this.refuse('grip goal', goal);
  }

  halt(): void {
    this.wire.halt();
  }

  takeTrouble(): LinkFault | undefined {
    const { linkFault } = this;
    this.linkFault = undefined;
    return linkFault;
  }

  async close(): Promise<void> {
    this.halt();
  }

  /** What really is so. It must never reach a planner. */
  truth(): TwinTruth {
    return this.twin.truth();
  }

  get violations(): TwinTruth['violations'] {
    return this.twin.violations;
  }

  /** How each carton is really built. It must never reach a planner. */
  builds(): CartonBuild[] {
    return this.twin.builds();
  }

  /** Happens now, whatever its `at`. */
  apply(event: TwinEvent): void {
    if ('carton' in event) this.requireCarton(event.carton);
    this.wire.apply(event);
  }

  /** Replaces a carton of the same id. */
  stock(carton: Carton, truth?: CartonTruth): void {
    if (truth?.missing) this.twin.remove(carton.id);
    else this.twin.stock(cartonBuild(carton, truth, this.setup));
  }

  /** Collected, or taken off the deck by hand. A carton that is not there stays away. */
  remove(cartonId: string): void {
    this.twin.remove(cartonId);
  }

  /** Put down by hand. */
  relocate(cartonId: string, pose: Pose, elevation?: number): void {
    this.requireCarton(cartonId);
    this.twin.relocate(cartonId, [...pose], elevation);
  }

  /** Whom the referee takes to be driving, for restricted zones. */
  setRole(role: Role): void {
    this.twin.setRole(role);
  }

  snapshot(): TwinSnapshot {
    return this.twin.save();
  }

  private requireCarton(id: string): void {
    const known = Object.keys(this.truth().cartons);
    if (!known.includes(id)) throw unknownName('carton', id, known);
  }

  private refuse(what: string, values: object): void {
    const fields = Object.entries(values).map(([name, value]) => `${name} ${value}`);
    this.linkFault = { kind: 'goal', message: `The twin halted at an unusable ${what}: ${fields.join(', ')}.` };
    this.halt();
  }
}
