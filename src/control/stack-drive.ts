import { TICK } from '../../adapters/ports/link.ts';
import { type StackReport, WAITING } from '../../adapters/ports/stack.ts';
import { poseAlong } from '../../safety/geometry/motion.ts';
import type { Twist } from '../../safety/monitor/moment.ts';
import { stoppingDistance } from '../../safety/plan/brakes.ts';
import { endOfRow, isCorridor, offLine } from '../../safety/plan/corridor.ts';
import { courseOf } from '../../safety/plan/course.ts';
import type { Leg } from '../../safety/plan/terms.ts';
import { shown } from '../../safety/rules/case.ts';
import { AT_REST } from '../../safety/rules/readiness.ts';
import type { BaseReading } from '../../safety/schema/readings.ts';
import { BrakeTest } from './brake-test.ts';
import { type Controls, failure } from './controls.ts';
import { CorridorProgress, type Progress } from './corridor-progress.ts';
import { drive } from './drive.ts';
import { rounded } from './senses.ts';
import { Conduct, Obedience, stopped } from './stack-conduct.ts';

/**
 * A stack's goal tolerance is far wider than the permit's, so the follower drives the last of each corridor. The base
 * is halted `at` this far from the end, from a `speed` that it has kept `from` a little earlier, which shows its brakes.
 */
const HANDOVER = { at: 0.55, from: 0.85, speed: 0.35 } as const;
/** A stack that ends its goal no farther from the end than this, in metres, only has a wide tolerance. */
const NEAR_END = 1;
/** Slowing is planned with this share of the brakes, which leaves the rest for the monitor. */
const COMFORT = 0.6;
/** A base that is this much faster than its command, in m/s, is still braking. */
const LAG = 0.05;
const FAR_TOO_FAST = 0.2;
const STANDING: Twist = { speed: 0, turnRate: 0 };

const scaled = ({ speed, turnRate }: Twist, scale: number): Twist => ({
  speed: speed * scale,
  turnRate: turnRate * scale,
});
const exceeds = (twist: Twist, limit: Twist): boolean =>
  Math.abs(twist.speed) > limit.speed || Math.abs(twist.turnRate) > limit.turnRate;

function baseOf({ senses }: Controls): BaseReading {
  const base = senses.tracker.tracked;
  if (!base) throw failure('reading', 'there is no odometry');
  return base;
}

/** The stack's twist on the same curve, within the limits here, and slow enough to keep those ahead. */
function permitted(twist: Twist, { section, ahead, left }: Progress, base: BaseReading, { robot }: Controls): Twist {
  const lead = Math.abs(base.speed) * (robot.reaction + 2 * TICK);
  const slowingTo = (speed: number, way: number): number =>
    Math.sqrt(speed * speed + 2 * COMFORT * robot.braking * Math.max(0, way - lead));
  let speed = Math.min(section.speed, slowingTo(HANDOVER.speed, left - HANDOVER.from));
  let { turnRate } = section;
  for (const next of ahead) {
    const way = offLine(next, base.pose) - (next.corridor ?? 0);
    if (way > stoppingDistance(section.speed, robot) / COMFORT + lead) break;
    speed = Math.min(speed, slowingTo(next.speed, way));
    turnRate = Math.min(turnRate, next.turnRate);
  }
  return scaled(twist, Math.min(1, speed / Math.abs(twist.speed), turnRate / Math.abs(twist.turnRate)));
}

/** What the stack asks for, or nothing if it has done its part. */
function twistOf(report: StackReport, left: number): Twist | undefined {
  if (report.state === 'driving') return report.twist;
  if (report.state === 'recovering') throw stopped('recovery', report.message);
  if (report.state !== 'succeeded') throw failure('stack', report.message);
  if (left > NEAR_END) throw failure('stack', `the stack reported success ${shown(left)} m short of its goal`);
  return undefined;
}

/** Passes the stack's twists on, each as far as the monitor allows, until the robot is near the end of the corridor. */
async function relay(controls: Controls, corridor: CorridorProgress): Promise<void> {
  const { findings } = controls;
  const [conduct, obedience, brakeTest] = [new Conduct(), new Obedience(), new BrakeTest()];
  let [wanted, told, isHeld, isTesting] = [STANDING, STANDING, false, false];
  const [steered, length] = [findings.steered ?? 0, corridor.at(baseOf(controls).pose).left];
  for (; ; await controls.tick()) {
    const base = baseOf(controls);
    const progress = corridor.at(base.pose);
    findings.steered = rounded(steered + Math.max(0, length - progress.left));
    if (obedience.isBypassed(base, told, controls.readings.now)) {
      findings.limits = 'supervised';
      throw stopped('bypass', "the base goes faster than it was told. Check that it cannot hear the stack's cmd_vel");
    }
    if (progress.left <= HANDOVER.at) return;
    // A hold cancels the goal, or the stack would take it for a blockage. Its last wish tells when the way is clear.
    if (!isHeld) {
      conduct.check(progress, base);
      const twist = twistOf(controls.link.askStack?.(progress.route) ?? WAITING, progress.left);
      if (!twist) return;
      wanted = permitted(twist, progress, base, controls);
    }
    const isBraking = Math.abs(base.speed) > Math.abs(wanted.speed) + LAG;
    const speed = isBraking ? base.speed : wanted.speed;
    const scale = controls.clear({ ...wanted, speed, kind: 'drive', leg: progress.section.index, share: 0 });
    isTesting = isTesting ? base.speed > AT_REST.speed : brakeTest.isDue(progress.section, base, controls);
    // Steering takes time and grip from braking, so a base that is too fast brakes on the curve that it is on.
    const excess = scale < 1 ? Math.abs(base.speed) - scale * Math.abs(speed) : 0;
    const fastest = Math.max(Math.abs(told.speed), Math.abs(base.speed)) + controls.robot.acceleration * TICK;
    told = isTesting || excess > LAG ? STANDING : scaled(wanted, Math.min(scale, fastest / Math.abs(wanted.speed)));
    isHeld = scale === 0;
    if (!isHeld) command(controls, told, isTesting || excess > FAR_TOO_FAST || !exceeds(wanted, STANDING));
  }
}

/** A moment's braking is too short to measure the brakes by, so it is no `isStop`. */
function command(controls: Controls, twist: Twist, isStop: boolean): void {
  if (isStop) {
    controls.link.drive(0, 0);
    controls.noteBraking();
  } else {
    controls.drive(twist.speed, twist.turnRate);
    controls.recorder.odometer.noteDriving();
  }
}

async function comeToRest(controls: Controls, corridor: CorridorProgress): Promise<void> {
  controls.halt();
  for (let base = baseOf(controls); exceeds(base, AT_REST); base = baseOf(controls)) {
    controls.clear({ ...STANDING, kind: 'drive', leg: corridor.at(base.pose).section.index, share: 0 });
    await controls.tick();
  }
}

/** From wherever the stack has left the robot to the end of the corridor, facing as `last` ends. */
async function rejoin(controls: Controls, corridor: CorridorProgress, last: Leg): Promise<void> {
  const { pose } = baseOf(controls);
  const { section, ahead } = corridor.at(pose);
  const speed = Math.min(section.speed, ...ahead.map((each) => each.speed));
  const turnRate = Math.min(section.turnRate, ...ahead.map((each) => each.turnRate));
  const [x, y, heading] = poseAlong(last.motion, 1);
  const course = courseOf({ type: 'navigate', path: [[x, y]], speed, heading }, pose);
  const legs = course.map(({ motion }) => ({ motion, speed, turnRate }));
  await controls.naming(
    () => corridor.at(baseOf(controls).pose).section.index,
    () => drive(controls, legs),
  );
}

/** Drives the permitted legs: the robot's own stack steers in the corridors, and the follower everywhere else. */
export async function driveCourse(controls: Controls, legs: readonly Leg[]): Promise<void> {
  for (let next = 0; next < legs.length; ) {
    const [first, end] = [next, endOfRow(legs, next)];
    // A corridor leaves room for the turn that follows it.
    next = isCorridor(legs[first]) && legs[end]?.motion.distance === 0 ? end + 1 : end;
    const last = legs[next - 1];
    if (last && isCorridor(legs[first])) {
      const corridor = new CorridorProgress(legs, first, end);
      if (!controls.link.abilities.navigation?.guarded) controls.findings.limits = 'supervised';
      await relay(controls, corridor);
      await comeToRest(controls, corridor);
      await rejoin(controls, corridor, last);
    } else {
      await controls.naming(
        (leg) => first + leg,
        () => drive(controls, legs.slice(first, end)),
      );
    }
  }
}
