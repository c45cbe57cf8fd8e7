import type { Effect } from '../../adapters/ports/robot.ts';
import { distance as apart, intoFrame } from '../../safety/geometry/plane.ts';
import type { ShownBrakes } from '../../safety/monitor/shown-brakes.ts';
import { stoppingDistance } from '../../safety/plan/brakes.ts';
import { AT_REST } from '../../safety/rules/readiness.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { BaseReading } from '../../safety/schema/readings.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import { decelerationOf, isLong, STOP_NOISE, type Stop } from '../state/stopping.ts';

/** A slower halt is over in too few readings to be measured. */
const MIN_SPEED = 0.25;
/** From this speed on, a stop that is seen from beginning to end shows what the brakes can do. */
export const MIN_SHOWING_SPEED = 0.09;
/** A base that has lost this much speed has begun to brake. */
const BITE = 0.015;
/** Across a longer gap in odometry, in seconds, nobody knows when the wheels slowed. */
const MAX_GAP = 0.25;
/** No brake takes this much speed off between two readings, at this many times the assumed rate. A collision does. */
const JOLT = { speed: 0.2, brakes: 5 } as const;
/** A command that has fallen by this much within this time may still be on its way to the wheels. */
const SLOWING = { speed: 0.03, seconds: 0.4 } as const;
/** A speed that is derived from positions lags, so it is right only while it is this near to the command. */
const STEADY = 0.04;
/** Over less travel than this, in metres, the noise of localization would pass for slip. */
const MIN_TRAVEL = 1;

/** Whether the base is too fast to stop within this way, even with the brakes that it is assumed to have. */
export function cannotStopWithin(way: number, speed: number, robot: RobotSpec): boolean {
  return speed >= MIN_SPEED && stoppingDistance(speed, robot) > way + STOP_NOISE;
}

type Sample = Pick<BaseReading, 'at' | 'speed'>;

/** The stop under way. */
interface Braking extends Stop {
  /** The speed that is left. */
  left: number;
  samples: Sample[];
  hasGap?: boolean;
  hasHeadStart: boolean;
  /** Where speeds are derived, the stop is measured from this place, less the way covered before the command. */
  from?: { place: Pose; early: number };
}

const placeOf = ({ odometry, pose }: BaseReading): Pose => odometry ?? pose;

/** From the readings between the brakes' bite and the standstill. With fewer than two, the least that it can have been. */
function slopeOf(samples: readonly Sample[]): number {
  const top = Math.max(...samples.map(({ speed }) => speed));
  const bite = samples.findLastIndex(({ speed }) => speed > top - BITE);
  const slope = (from: Sample, to: Sample): number => (from.speed - to.speed) / (to.at - from.at);
  const least = slope(samples[bite] as Sample, samples.at(-1) as Sample);
  return samples.length - bite > 3
    ? Math.max(least, slope(samples[bite + 1] as Sample, samples.at(-2) as Sample))
    : least;
}

/** Measures from odometry how far the base runs on after a halt, how its wheels slip, and how late readings are. */
export class Odometer {
  /** As the site describes it. */
  readonly #robot: RobotSpec;
  readonly #brakes: Pick<ShownBrakes, 'robot' | 'note'>;
  #last: BaseReading | undefined;
  #braking: Braking | undefined;
  #told: Sample[] = [];
  #isToldToBrake = false;
  #kept: Stop | undefined;
  #hasRunLong = false;
  #latency: number | undefined;
  #wheels = 0;
  #ground = 0;

  constructor(robot: RobotSpec, brakes: Pick<ShownBrakes, 'robot' | 'note'>) {
    this.#robot = robot;
    this.#brakes = brakes;
  }

  /** Whether a stop took longer than was counted on at the time. */
  get hasRunLong(): boolean {
    return this.#hasRunLong;
  }

  /** Whether a stop from now would show all that the brakes can do. */
  get canShow(): boolean {
    return !this.#isSlowing && this.#isSpeedKnown;
  }

  get #isSpeedKnown(): boolean {
    const base = this.#last;
    return !base?.isDerived || this.#told.every(({ speed }) => Math.abs(speed - Math.abs(base.speed)) <= STEADY);
  }

  /** Whether the base has lately been told to slow. A stop from now would then hide how late its commands arrive. */
  get #isSlowing(): boolean {
    const latest = this.#told.at(-1)?.speed ?? 0;
    return this.#told.some(({ speed }) => speed > latest + SLOWING.speed);
  }

  noteCommand(now: number, speed: number): void {
    this.#told = [...this.#told.filter(({ at }) => at > now - SLOWING.seconds), { at: now, speed: Math.abs(speed) }];
  }

  note(now: number, base: BaseReading | undefined): void {
    if (!base) return;
    this.#latency = Math.max(this.#latency ?? 0, now - base.at);
    const last = this.#last;
    this.#last = base;
    if (!last || base.at <= last.at) return;
    const seconds = base.at - last.at;
    if (seconds > MAX_GAP) {
      if (this.#braking) this.#braking.hasGap = true;
      // The least that a slowing base can have covered.
      this.#runOn(Math.min(Math.abs(last.speed), Math.abs(base.speed)) * seconds, base, seconds);
      return;
    }
    const rolled = ((last.speed + base.speed) / 2) * seconds;
    this.#wheels += Math.abs(rolled);
    this.#ground += Math.sign(rolled) * intoFrame(last.pose)(base.pose)[0];
    this.#runOn(Math.abs(rolled), base, seconds);
  }

  noteBraking(now: number): void {
    const last = this.#last;
    if (this.#isToldToBrake || !last) return;
    this.#isToldToBrake = true;
    const [speed, age] = [Math.abs(last.speed), Math.max(0, now - last.at)];
    // On a tight arc the turn sets the pace of a stop.
    const isTurning = Math.abs(last.turnRate) / this.#robot.turnBraking > speed / this.#robot.braking;
    // The monitor allows for a reading's age by itself, so the way covered before the command is not counted.
    if (speed >= MIN_SHOWING_SPEED && age <= MAX_GAP && !isTurning && this.#isSpeedKnown)
      this.#braking = {
        speed,
        distance: -speed * age,
        left: speed,
        samples: [{ at: last.at, speed }],
        hasHeadStart: this.#isSlowing,
        ...(last.isDerived && { from: { place: placeOf(last), early: speed * age } }),
      };
  }

  noteDriving(): void {
    this.#isToldToBrake = false;
    this.#endBraking();
  }

  measured(): Pick<Effect, 'stop' | 'latency' | 'slip'> {
    this.#endBraking();
    const slip = this.#wheels >= MIN_TRAVEL ? Math.abs(1 - this.#ground / this.#wheels) : undefined;
    return { stop: this.#kept, latency: this.#latency, slip };
  }

  #runOn(distance: number, base: BaseReading, seconds: number): void {
    const stop = this.#braking;
    if (!stop) return;
    const speed = Math.abs(base.speed);
    const isJolt = stop.left - speed > Math.max(JOLT.speed, JOLT.brakes * this.#robot.braking * seconds);
    const { from } = stop;
    const covered = from ? apart(from.place, placeOf(base)) - from.early : stop.distance + distance;
    if (!isJolt) Object.assign(stop, { distance: covered, left: speed });
    stop.samples.push({ at: base.at, speed });
    if (isJolt || speed <= AT_REST.speed) this.#endBraking();
    if (!isJolt && !stop.hasGap && speed <= AT_REST.speed && (!from || covered > 0))
      this.#brakes.note({
        speed: stop.speed,
        distance: stop.distance,
        deceleration: from ? decelerationOf(stop) : slopeOf(stop.samples),
        hasHeadStart: stop.hasHeadStart,
      });
  }

  /** A stop that was not seen to its end counts only if even sound brakes could not have made up for it. */
  #endBraking(): void {
    const stop = this.#braking;
    this.#braking = undefined;
    if (!stop || stop.distance <= 0 || stop.speed < MIN_SPEED) return;
    const { speed, distance, hasGap } = stop;
    const left = stop.from ? 0 : stop.left;
    const atBest = { speed, distance: distance + (left * left) / (2 * this.#robot.braking) };
    if ((stop.left > AT_REST.speed || hasGap) && !isLong(atBest, this.#robot)) return;
    // The rest of the way follows from the speed that is left. One that has hardly slowed counts ten times its way.
    const slowed = Math.max(0.1, 1 - (left * left) / (speed * speed));
    const whole = { speed, distance: Math.max(atBest.distance, distance / slowed) };
    this.#hasRunLong ||= isLong(whole, this.#brakes.robot);
    if (!this.#kept || this.#rank(whole) > this.#rank(this.#kept)) this.#kept = whole;
  }

  /** Any long stop outranks all others, and the weakest of them comes first. */
  #rank(stop: Stop): number {
    return isLong(stop, this.#robot) ? 1 / decelerationOf(stop) : -1 / stop.speed;
  }
}
