import { TICK } from '../../adapters/ports/link.ts';
import { type Motion, poseAlong, travel } from '../../safety/geometry/motion.ts';
import { clamp, poseIntoFrame } from '../../safety/geometry/plane.ts';
import type { DriveDemand } from '../../safety/monitor/moment.ts';
import type { Leg } from '../../safety/plan/terms.ts';
import { required, shown } from '../../safety/rules/case.ts';
import { AT_REST } from '../../safety/rules/readiness.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { BaseReading } from '../../safety/schema/readings.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import { BrakeTest } from './brake-test.ts';
import { type Controls, failure } from './controls.ts';
import { Bend, smoothTurnRate } from './curves.ts';
import type { Deadband } from './deadband.ts';
import { cannotStopWithin } from './odometer.ts';

/** A leg is done when no part of the outline has farther to go, in metres. */
const ARRIVED = 0.003;
/** Stops are planned with this share of the brakes, which leaves the rest for the monitor. */
const COMFORT = 0.75;
/** The last centimetres are closed at this rate in 1/s, as a braking curve is too steep there. */
const CLOSING_RATE = 5;
/** With a lag of one second it is closed at this rate, which does not overshoot. */
const LAGGED_CLOSING = 0.5;
/** A base that passes the end of its leg faster than this, in m/s, may leave its permit, so the monitor goes on watching. */
const OVERSHOOTING = 0.15;
/** A base that is this much faster than the monitor allows, in m/s, is braking as hard as it can. */
const LAG = 0.2;
const STEERING = { perMetreOff: 2, mostYaw: 0.03, gain: 1.5, gainPerSpeed: 1.5 } as const;
/** An arc takes this share of the permitted turn rate, which leaves the rest for steering. */
const STEERING_ROOM = 0.8;
/** A base that is told to cover this distance over this time, and covers a tenth, is not obeying. */
const STUCK = { metres: 0.1, seconds: 2 } as const;
/** Seconds for which a base waits to be allowed a rate that it obeys. */
const TOO_SLOW_FOR = 8;

interface Stage extends Leg {
  index: number;
  /** The speed at which it may run on into the next leg. 0 means that it stops first. */
  exitSpeed: number;
  /** The most that it is driven at: the permit's speed, or less on an arc that is joined to other legs. */
  cruise: number;
  /** Set if it runs into or out of an arc, or is such an arc: the legs around it, and where it begins on them. */
  bend?: { around: Bend; start: number };
}

/** Drops turns too small to drive, so that straight legs in line join without a stop. */
function stagesOf(legs: readonly Leg[], { shape, robot, senses }: Controls): Stage[] {
  const stages = legs
    .map((leg, index): Stage => ({ ...leg, index, exitSpeed: 0, cruise: leg.speed }))
    .filter(({ motion }) => travel(motion, shape.radius) > ARRIVED);
  const smooth = smoothTurnRate(robot, shape.radius, senses.lag.seconds);
  for (const [index, stage] of stages.entries()) {
    const before = runsOn(stages[index - 1], stage) ? stages.slice(index - 1, index) : [];
    const after = runsOn(stage, stages[index + 1]) ? stages.slice(index + 1, index + 2) : [];
    const motions = [...before, stage, ...after].map(({ motion }) => motion);
    if (motions.length === 1 || motions.every(({ turn }) => turn === 0)) continue;
    const around = new Bend(motions);
    stage.bend = { around, start: around.startOf(before.length) };
    const turnRate = Math.min(smooth, STEERING_ROOM * stage.turnRate);
    stage.cruise = rateWithin(stage.motion, stage.speed, turnRate) * Math.abs(stage.motion.distance);
  }
  return stages;
}

function runsOn(stage: Stage | undefined, next: Stage | undefined): boolean {
  return (stage?.motion.distance ?? 0) * (next?.motion.distance ?? 0) > 0;
}

function joinStages(stages: readonly Stage[], robot: RobotSpec): void {
  for (let index = stages.length - 2; index >= 0; index -= 1) {
    const [stage, next] = [stages[index] as Stage, stages[index + 1] as Stage];
    const canStopFrom = Math.sqrt(
      next.exitSpeed * next.exitSpeed + COMFORT * robot.braking * Math.abs(next.motion.distance),
    );
    if (runsOn(stage, next)) stage.exitSpeed = Math.min(next.cruise, canStopFrom);
  }
}

/** The turn that goes with each share of the stage just now. Near an arc it is taken up and dropped ahead of time. */
function turnAt({ motion, bend }: Stage, share: number, speed: number, { robot, shape, senses }: Controls): number {
  if (!bend) return motion.turn;
  const length = Math.abs(motion.distance);
  const ramp = smoothTurnRate(robot, shape.radius, senses.lag.seconds) / robot.turnBraking;
  const place = bend.start + share * length + speed * senses.lag.seconds;
  return length * bend.around.curvatureAround(place, Math.max(ARRIVED, (speed * ramp) / 2));
}

/** The share of the motion that best fits a pose, found from a share that is near it. */
function shareAt(motion: Motion, near: number, pose: Pose, radius: number): number {
  const [ahead, , turned] = poseIntoFrame(poseAlong(motion, near), pose);
  const swing = motion.turn * radius;
  return (
    near + (ahead * motion.distance + turned * radius * swing) / (motion.distance * motion.distance + swing * swing)
  );
}

/** The highest rate, in shares a second, that the limits on speed and on turning both allow. */
function rateWithin({ distance, turn }: Motion, linear: number, angular: number): number {
  return Math.min(
    distance === 0 ? Infinity : linear / Math.abs(distance),
    turn === 0 ? Infinity : angular / Math.abs(turn),
  );
}

function wantedRate(stage: Stage, share: number, rate: number, { robot, senses }: Controls, age: number): number {
  const { motion, exitSpeed } = stage;
  const lag = senses.lag.seconds;
  const left = Math.max(0, 1 - share - rate * Math.max(lag, robot.reaction + Math.max(0, age)));
  const exitRate = exitSpeed === 0 ? 0 : exitSpeed / Math.abs(motion.distance);
  const braking = COMFORT * rateWithin(motion, robot.braking, robot.turnBraking);
  return Math.min(
    rateWithin(motion, stage.cruise, stage.turnRate),
    Math.sqrt(exitRate * exitRate + 2 * braking * left),
    exitRate + Math.min(CLOSING_RATE, LAGGED_CLOSING / lag) * (1 - share),
  );
}

function steering(stage: Stage, share: number, { pose, speed }: BaseReading): number {
  if (stage.motion.distance === 0) return 0;
  const [, aside, yaw] = poseIntoFrame(poseAlong(stage.motion, share), pose);
  const towardPath = -Math.sign(stage.motion.distance) * STEERING.perMetreOff * aside;
  return (
    (STEERING.gain + STEERING.gainPerSpeed * Math.abs(speed)) *
    (clamp(towardPath, -STEERING.mostYaw, STEERING.mostYaw) - yaw)
  );
}

function overruns({ motion, exitSpeed }: Stage, share: number, { speed }: BaseReading, { robot }: Controls): boolean {
  return exitSpeed === 0 && cannotStopWithin((1 - share) * Math.abs(motion.distance), Math.abs(speed), robot);
}

function stand(controls: Controls): void {
  controls.link.drive(0, 0);
  controls.noteBraking();
}

/** One drive's stages, joined as the brakes allow, and its attempts to show what those can do. */
class Run {
  readonly stages: Stage[];
  readonly brakeTest = new BrakeTest();
  readonly #controls: Controls;
  #joinedFor: RobotSpec | undefined;

  constructor(controls: Controls, legs: readonly Leg[]) {
    this.#controls = controls;
    this.stages = stagesOf(legs, controls);
  }

  rejoin(): void {
    const { robot } = this.#controls;
    if (robot !== this.#joinedFor) joinStages(this.stages, robot);
    this.#joinedFor = robot;
  }
}

/** Turns rates along one stage into commands that the base obeys. */
class Throttle {
  readonly #controls: Controls;
  readonly #stage: Stage;
  readonly #band: Deadband;
  /** The metres, or on the spot the radians, of the whole stage. */
  readonly #size: number;
  #tooSlowFor = 0;

  constructor(controls: Controls, stage: Stage) {
    const { distance, turn } = stage.motion;
    this.#controls = controls;
    this.#stage = stage;
    this.#band = controls.senses.deadbands[distance === 0 ? 'spin' : 'drive'];
    this.#size = Math.abs(distance || turn);
  }

  get least(): number {
    return this.#band.least / this.#size;
  }

  /** Whether the base stands, and is allowed less than it is known to obey. */
  get isWaiting(): boolean {
    return this.#tooSlowFor > 0;
  }

  /** The rate that the monitor must clear: the wanted one, or that of a pulse, as far as the permit allows it. */
  toClear(wanted: number): number {
    const { motion, speed, turnRate } = this.#stage;
    return Math.max(wanted, Math.min(this.least, rateWithin(motion, speed, turnRate)));
  }

  /** Commands `rate` on the whole, and on no tick more than `cleared`. */
  send(rate: number, cleared: number, share: number, turn: number, base: BaseReading): void {
    const [controls, stage, band, size] = [this.#controls, this.#stage, this.#band, this.#size];
    const { distance } = stage.motion;
    const measured = Math.abs(distance === 0 ? base.turnRate : base.speed);
    const wanted = rate * size;
    const command = band.command(wanted, cleared * size, measured);
    const sent = command === wanted ? rate : command / size;
    const isTooSlow = band.ignored > 0 && cleared * size <= band.ignored;
    const isUnmoved = cleared * size < band.least && measured < band.ignored / 4;
    this.#tooSlowFor = isUnmoved ? this.#tooSlowFor + TICK : 0;
    if (this.#tooSlowFor > TOO_SLOW_FOR) {
      const unit = distance === 0 ? 'rad/s' : 'm/s';
      const remedy = controls.slowedBy === 'blindCorner' ? '; raise `people.creepSpeed` for this base' : '';
      const why = `the base does not move at ${shown(band.ignored)} ${unit}, and no more is allowed here${remedy}`;
      // A person may yet walk off, so that is worth another try.
      throw failure(controls.slowedBy === 'person' ? 'person' : 'stuck', why);
    }
    const { deadbands, lag } = controls.senses;
    const turnRate = clamp(sent * turn + steering(stage, share, base), -stage.turnRate, stage.turnRate);
    controls.drive(
      sent * distance,
      distance === 0 || isTooSlow ? sent * turn : deadbands.steer.command(turnRate, stage.turnRate, base.turnRate),
    );
    const reach = distance === 0 ? controls.shape.radius : 1;
    lag.note(controls.readings.now, command > band.ignored ? command * reach : 0, measured * reach);
  }

  /** The base is told to stand, so that it does says nothing about it. */
  rest(): void {
    const { deadbands, lag } = this.#controls.senses;
    this.#band.rest();
    deadbands.steer.rest();
    lag.begin();
  }
}

async function driveStage(controls: Controls, run: Run, stage: Stage, entrySpeed: number): Promise<number> {
  const { robot, shape, senses } = controls;
  const { motion } = stage;
  const span = travel(motion, shape.radius);
  const speedUp = rateWithin(motion, robot.acceleration, robot.turnBraking) * TICK;
  let rate = entrySpeed === 0 ? 0 : entrySpeed / Math.abs(motion.distance);
  let share = 0;
  let effort = { share, told: 0, seconds: 0 };
  let isOverrunning = false;
  const throttle = new Throttle(controls, stage);
  let { least } = throttle;
  if (entrySpeed === 0) throttle.rest();
  for (;;) {
    const base = required(senses.tracker.tracked, 'the pose');
    run.rejoin();
    share = shareAt(motion, share, base.pose, shape.radius);
    if ((1 - share) * span <= ARRIVED) return rate * Math.abs(motion.distance);

    const wanted = wantedRate(stage, share, rate, controls, controls.readings.now - base.at);
    const asked = throttle.toClear(wanted);
    const turn = turnAt(stage, share, Math.abs(base.speed), controls);
    const demand: DriveDemand = {
      kind: 'drive',
      leg: stage.index,
      share,
      speed: asked * motion.distance,
      turnRate: asked * turn,
    };
    const scale = controls.clear(demand);
    // A base that lags behind its braking curve is told to stand, which also shows what its brakes can do.
    isOverrunning = isOverrunning
      ? Math.abs(base.speed) > AT_REST.speed
      : overruns(stage, share, base, controls) || (scale > 0 && run.brakeTest.isDue(stage, base, controls));
    rate = isOverrunning ? 0 : Math.min(wanted, asked * scale, rate + speedUp);
    if (rate === 0) throttle.rest();
    if (scale > 0 && isOverrunning) {
      stand(controls);
    } else if (scale > 0) {
      throttle.send(rate, asked * scale, share, turn, base);
      const isLagging = scale < 1 && Math.abs(base.speed) > rate * Math.abs(motion.distance) + LAG;
      if (isLagging) controls.noteBraking();
      else controls.recorder.odometer.noteDriving();
      effort = { share: effort.share, told: effort.told + rate * TICK, seconds: effort.seconds + TICK };
    }
    // A base that is still being tried at higher rates, or waits to be allowed one, is not stuck yet.
    if (throttle.least > least || throttle.isWaiting)
      [least, effort] = [throttle.least, { share, told: 0, seconds: 0 }];
    if (effort.told * span >= STUCK.metres && effort.seconds >= STUCK.seconds) {
      if (share - effort.share < effort.told / 10)
        throw failure('stuck', 'the base was told to move, and odometry says that it did not');
      effort = { share, told: 0, seconds: 0 };
    }
    await controls.tick();
  }
}

/** The next leg's limits differ, so the base must have come to rest within this one's. */
async function comeToRest(controls: Controls, leg: number): Promise<void> {
  for (let waited = 0; waited < 1; waited += TICK) {
    const { speed, turnRate } = required(controls.senses.tracker.tracked, 'the pose');
    if (waited > 0 && Math.abs(speed) < 0.01 && Math.abs(turnRate) < 0.03) return;
    if (Math.abs(speed) > OVERSHOOTING) controls.clear({ kind: 'drive', leg, share: 1, speed, turnRate });
    stand(controls);
    await controls.tick();
    controls.recorder.noteReadings(controls.readings, controls.senses.tracker.tracked);
  }
}

/** Drives the permitted legs in closed loop. */
export async function drive(controls: Controls, legs: readonly Leg[]): Promise<void> {
  let speed = 0;
  const run = new Run(controls, legs);
  for (const stage of run.stages) {
    speed = await driveStage(controls, run, stage, speed);
    if (stage.exitSpeed > 0) continue;
    await comeToRest(controls, stage.index);
    speed = 0;
  }
}
