import { TICK } from '../../adapters/ports/link.ts';
import { type StackReport, WAITING } from '../../adapters/ports/stack.ts';
import { poseAlong } from '../../safety/geometry/motion.ts';
import type { Twist } from '../../safety/monitor/moment.ts';
import { stoppingDistance } from '../../safety/plan/brakes.ts';
import { endOfRow, isCorridor, offLine } from '../../safety/plan/corridor.ts';
import { courseOf } from '../../safety/plan/course.ts';
import type { Leg } from '../../safety/plan/terms.ts';
import { shown } from '../../safety/rules/case.ts';
import type { BaseReading } from '../../safety/schema/readings.ts';
import { type Controls, failure } from './controls.ts';
import { CorridorProgress, type Progress } from './corridor-progress.ts';
import { drive } from './drive.ts';
import { baseOf, comeToRest, Relay, STANDING, scaled } from './relay.ts';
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
  const [conduct, obedience, commands] = [new Conduct(), new Obedience(), new Relay(controls)];
  let [wanted, isHeld] = [STANDING, false];
  const [steered, length] = [findings.steered ?? 0, corridor.at(baseOf(controls).pose).left];
  for (; ; await controls.tick()) {
    const base = baseOf(controls);
    const progress = corridor.at(base.pose);
    findings.steered = rounded(steered + Math.max(0, length - progress.left));
    if (obedience.isBypassed(base, commands.told, controls.readings.now)) {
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
    isHeld = commands.pass(wanted, progress.section) === 0;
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
      await comeToRest(controls, (pose) => corridor.at(pose).section.index);
      await rejoin(controls, corridor, last);
    } else {
      await controls.naming(
        (leg) => first + leg,
        () => drive(controls, legs.slice(first, end)),
      );
    }
  }
}
