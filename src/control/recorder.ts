import { TICK } from '../../adapters/ports/link.ts';
import type { Effect } from '../../adapters/ports/robot.ts';
import { poseGap } from '../../safety/geometry/motion.ts';
import type { Shape } from '../../safety/geometry/shape.ts';
import type { Demand, Objection } from '../../safety/monitor/moment.ts';
import { scanPoints } from '../../safety/monitor/scan.ts';
import { soundReading } from '../../safety/monitor/sensors.ts';
import { AT_REST } from '../../safety/rules/readiness.ts';
import type { BaseReading, Readings } from '../../safety/schema/readings.ts';
import type { Odometer } from './odometer.ts';
import type { PeopleRecorder } from './people-recorder.ts';
import { rounded } from './senses.ts';

const TRACK_STEP = 0.25;
const CLOSE = 1;
/** The closest approach is sampled on every so many ticks, which is every few centimetres where it matters. */
const CLOSEST_EVERY = 3;

type Measured = Pick<
  Effect,
  'peak' | 'legPeaks' | 'closest' | 'track' | 'holds' | 'slowed' | 'armTravel' | 'joints' | 'stop' | 'latency' | 'slip'
>;

/** Boils the readings of one action down to its effect receipt. */
export class Recorder {
  readonly odometer: Odometer;
  readonly people: PeopleRecorder;
  readonly #shape: Shape;
  readonly #peak = { speed: 0, turnRate: 0, push: 0, lift: 0, grip: 0 };
  #isGripUnmeasured = false;
  readonly #legPeaks = new Map<number, [number, number, number]>();
  readonly #track: BaseReading[] = [];
  readonly #holds: Effect['holds'] = [];
  readonly #slowed = new Map<string, number>();
  readonly #extension = { least: Infinity, most: -Infinity };
  readonly #joints = new Map<string, [number, number]>();
  #latest: BaseReading | undefined;
  #closest = CLOSE;
  #ticks = 0;
  #wasHeld = false;

  constructor(shape: Shape, odometer: Odometer, people: PeopleRecorder) {
    this.odometer = odometer;
    this.people = people;
    this.#shape = shape;
  }

  noteReadings(readings: Readings, tracked: BaseReading | undefined, demand?: Demand): void {
    const peak = this.#peak;
    const [arm, force] = [soundReading(readings, 'arm'), soundReading(readings, 'force')];
    this.odometer.note(readings.now, tracked);
    if (tracked) this.#noteBase(tracked, demand);
    const people = soundReading(readings, 'people');
    if (tracked && people) this.people.note(people, tracked);
    if (arm) {
      peak.grip = Math.max(peak.grip, arm.gripForce || 0);
      this.#isGripUnmeasured ||= !Number.isFinite(arm.gripForce);
      this.#extension.least = Math.min(this.#extension.least, arm.extension);
      this.#extension.most = Math.max(this.#extension.most, arm.extension);
    }
    this.#isGripUnmeasured ||= readings.ownArm !== undefined;
    if (demand?.kind === 'sweep') this.#noteJoints(readings);
    if (force && demand && demand.kind !== 'drive') {
      peak.push = Math.max(peak.push, Math.abs(force.push));
      peak.lift = Math.max(peak.lift, Math.abs(force.lift));
    }
    this.#ticks += 1;
    const isMoving =
      tracked && (Math.abs(tracked.speed) > AT_REST.speed || Math.abs(tracked.turnRate) > AT_REST.turnRate);
    if (isMoving && readings.scan && this.#ticks % CLOSEST_EVERY === 0) {
      for (const point of scanPoints(readings.scan, this.#shape.radius + this.#closest)) {
        this.#closest = Math.min(this.#closest, this.#shape.gapTo(point));
      }
    }
  }

  noteObjection(objection: Objection | undefined, now: number): void {
    const isHeld = objection?.verdict === 'hold';
    if (isHeld) {
      const current = this.#holds.at(-1);
      if (current && this.#wasHeld) current.seconds = rounded(current.seconds + TICK);
      else this.#holds.push({ cause: objection.cause, at: now, seconds: TICK });
    } else if (objection?.verdict === 'slow') {
      this.#slowed.set(objection.cause, rounded((this.#slowed.get(objection.cause) ?? 0) + TICK));
    }
    this.#wasHeld = isHeld;
  }

  measured(): Measured {
    const { speed, turnRate, push, lift, grip } = this.#peak;
    const { least, most } = this.#extension;
    const track = this.#latest && this.#latest !== this.#track.at(-1) ? [...this.#track, this.#latest] : this.#track;
    const { stop, latency, slip } = this.odometer.measured();
    return {
      peak: {
        speed: rounded(speed),
        turnRate: rounded(turnRate),
        push: rounded(push),
        lift: rounded(lift),
        ...(!this.#isGripUnmeasured && { grip: rounded(grip) }),
      },
      legPeaks: [...this.#legPeaks.values()],
      track: track.map(({ at, pose }) => [rounded(at), rounded(pose[0]), rounded(pose[1]), rounded(pose[2])]),
      holds: this.#holds,
      slowed: Object.fromEntries(this.#slowed),
      ...(this.#closest < CLOSE && { closest: rounded(this.#closest) }),
      ...(most >= least && { armTravel: rounded(most - least) }),
      ...(this.#joints.size > 0 && { joints: Object.fromEntries(this.#joints) }),
      ...(stop && { stop: { speed: rounded(stop.speed), distance: rounded(stop.distance) } }),
      ...(latency !== undefined && { latency: rounded(latency) }),
      ...(slip !== undefined && { slip: rounded(slip) }),
    };
  }

  #noteJoints(readings: Readings): void {
    for (const [joint, exact] of Object.entries(soundReading(readings, 'ownArm')?.joints ?? {})) {
      const position = rounded(exact);
      const [least, most] = this.#joints.get(joint) ?? [position, position];
      this.#joints.set(joint, [Math.min(least, position), Math.max(most, position)]);
    }
  }

  #noteBase(base: BaseReading, demand: Demand | undefined): void {
    const [speed, turnRate] = [Math.abs(base.speed), Math.abs(base.turnRate)];
    this.#peak.speed = Math.max(this.#peak.speed, speed);
    this.#peak.turnRate = Math.max(this.#peak.turnRate, turnRate);
    if (demand?.kind === 'drive') {
      const [leg, fastest, sharpest] = this.#legPeaks.get(demand.leg) ?? [demand.leg, 0, 0];
      this.#legPeaks.set(leg, [leg, Math.max(fastest, rounded(speed)), Math.max(sharpest, rounded(turnRate))]);
    }
    const last = this.#track.at(-1);
    if (!last || poseGap(last.pose, base.pose, this.#shape.radius) >= TRACK_STEP) this.#track.push(base);
    this.#latest = base;
  }
}
