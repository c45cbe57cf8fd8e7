import type { RobotLink } from '../../adapters/ports/link.ts';
import type { Effect } from '../../adapters/ports/robot.ts';
import type { Shape } from '../../safety/geometry/shape.ts';
import type { Demand, Objection } from '../../safety/monitor/moment.ts';
import type { ShownBrakes } from '../../safety/monitor/shown-brakes.ts';
import type { Policy } from '../../safety/schema/policy.ts';
import type { Readings } from '../../safety/schema/readings.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import { Odometer } from './odometer.ts';
import { PeopleRecorder } from './people-recorder.ts';
import { Recorder } from './recorder.ts';
import type { Senses } from './senses.ts';

export type Ending = Pick<Effect, 'status' | 'endedBy' | 'cause' | 'detail'>;

/** Unwinds a skill from wherever it is. */
export class Interruption extends Error {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.detail);
    this.ending = ending;
  }
}

export type Brakes = Pick<ShownBrakes, 'robot' | 'needsShowing' | 'note'>;

export type Watch = (readings: Readings, demand: Demand) => Objection | undefined;

/** What a skill has in hand during one action. It must ask `clear` on every tick before it commands anything. */
export class Controls {
  readonly link: RobotLink;
  readonly senses: Senses;
  readonly brakes: Brakes;
  readonly shape: Shape;
  readonly recorder: Recorder;
  /** What the skill has found out so far. It is kept even if the action is cut short. */
  readonly findings: Pick<
    Effect,
    'reached' | 'touch' | 'sideGap' | 'faultySensors' | 'seenReach' | 'limits' | 'steered' | 'commanded'
  > = {};
  readings: Readings;
  /** What the monitor objected to on this tick. */
  slowedBy: Objection['cause'] | undefined;
  readonly #watch: Watch;
  #stopRequest: string | undefined;
  #isHeld = false;
  #legOf: ((leg: number) => number) | undefined;

  constructor(senses: Senses, spec: RobotSpec, brakes: Brakes, shape: Shape, people: Policy['people'], watch: Watch) {
    this.link = senses.link;
    this.senses = senses;
    this.brakes = brakes;
    this.shape = shape;
    this.recorder = new Recorder(shape, new Odometer(spec, brakes), new PeopleRecorder(shape, people, spec.braking));
    this.readings = senses.read();
    this.#watch = watch;
  }

  /** With the brakes that it has shown so far. */
  get robot(): RobotSpec {
    return this.brakes.robot;
  }

  drive(speed: number, turnRate: number): void {
    this.senses.perception.base.release();
    this.link.drive(speed, turnRate);
    this.recorder.odometer.noteCommand(this.readings.now, speed);
    this.recorder.people.noteCommand(this.readings.now, speed);
  }

  requestStop(reason: string): void {
    this.#stopRequest ??= reason;
  }

  halt(): void {
    this.link.halt();
    this.senses.perception.base.expect();
    this.noteBraking();
  }

  /** The base has just been told to stand, or to go far slower than it does. */
  noteBraking(): void {
    this.recorder.odometer.noteBraking(this.readings.now);
  }

  /**
   * The share of the demand that may be commanded on this tick. At 0 the robot has been halted, and waits. A tick is
   * recorded once, so a further demand in it says `isAgain`.
   */
  clear(asked: Demand, isAgain = false): number {
    this.#checkInterruptions();
    const demand = asked.kind === 'drive' && this.#legOf ? { ...asked, leg: this.#legOf(asked.leg) } : asked;
    const { readings, recorder } = this;
    const objection = this.#watch(readings, demand);
    if (!isAgain) {
      recorder.noteReadings(readings, this.senses.tracker.tracked, demand);
      recorder.noteObjection(objection, readings.now);
    }
    this.slowedBy = objection?.cause;
    if (objection?.verdict === 'stop') {
      throw new Interruption({
        status: 'stopped',
        endedBy: 'monitor',
        cause: objection.cause,
        detail: objection.detail,
      });
    }
    // The permit's speeds rest on brakes that the robot turns out not to have.
    if (demand.kind === 'drive' && recorder.odometer.hasRunLong)
      throw failure('braking', 'the base needed longer to stop than was assumed');
    const isHeld = objection?.verdict === 'hold';
    if (isHeld && !this.#isHeld) this.halt();
    this.#isHeld = isHeld;
    return objection?.scale ?? 1;
  }

  /** For driving other legs than all of the permit's: `legOf` names the permit's leg that covers each. */
  async naming(legOf: (leg: number) => number, driving: () => Promise<void>): Promise<void> {
    this.#legOf = legOf;
    try {
      await driving();
    } finally {
      this.#legOf = undefined;
    }
  }

  async tick(): Promise<void> {
    this.readings = await this.senses.tick();
    this.recorder.odometer.note(this.readings.now, this.senses.tracker.tracked);
    this.#checkInterruptions();
  }

  #checkInterruptions(): void {
    const fault = this.link.takeTrouble();
    if (fault) {
      const status = fault.kind === 'lost' ? 'unknown' : 'failed';
      throw new Interruption({ status, endedBy: 'link', cause: fault.kind, detail: fault.message });
    }
    if (this.#stopRequest !== undefined) {
      throw new Interruption({ status: 'stopped', endedBy: 'request', cause: 'request', detail: this.#stopRequest });
    }
  }
}

/** Ends an action that the robot could not carry out. */
export function failure(cause: string, detail: string): Interruption {
  return new Interruption({ status: 'failed', endedBy: 'skill', cause, detail });
}
