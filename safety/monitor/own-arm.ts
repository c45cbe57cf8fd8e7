import { poseGap } from '../geometry/motion.ts';
import { Shape } from '../geometry/shape.ts';
import { holdReadings, jointOutOfRange, type Misplaced, unstowedJoint } from '../plan/own-arm.ts';
import { shown } from '../rules/case.ts';
import { keepAway } from '../rules/own-arm.ts';
import type { Point } from '../schema/basics.ts';
import { over, pushLimit, strayed } from './envelope.ts';
import { type Check, type DriveMoment, hold, type Objection, type SweepMoment, stop } from './moment.ts';
import { checkBehindBoxes, peopleAge, peopleWithin } from './people.ts';
import { isExplained, scanPoints } from './scan.ts';

/** Returns this near to what the arm sweeps may be the arm or its load. */
const OWN = 0.07;
const MIN_RETURNS = 2;

function misplaced(found: Misplaced | undefined, what: string): Objection | undefined {
  if (!found) return undefined;
  const [low, high] = found.span.map(shown);
  return stop('corridor', `${found.joint} is at ${shown(found.position)}, outside ${what} of ${low} to ${high}`);
}

/** The base drives only while the robot's own arm stays stowed, and keeps its load. */
export const checkOwnArmStowed: Check<DriveMoment> = ({ state: { abilities, load }, readings }) => {
  const { ownArm: arm } = abilities;
  if (!arm) return undefined;
  if (load && !holdReadings(arm, readings).every(Boolean)) return stop('load', `the gripper has lost ${load.id}`);
  return misplaced(unstowedJoint(arm, { ...readings.ownArm?.joints }, load !== undefined), 'its stowed range');
};

export const checkSweepEnvelope: Check<SweepMoment> = ({ terms, state, pose, shape, readings }) => {
  const { arm, forces } = terms.sweep;
  const { push = 0, lift = 0 } = readings.force ?? {};
  const before = state.readings;
  return (
    strayed(poseGap(pose, terms.start, shape.radius), terms.tolerance) ??
    over('speed', 'speed', readings.base.speed, 0, 'speed') ??
    over('force', 'push force', push, pushLimit(terms, before.force?.push), 'force') ??
    over('force', 'lift force', lift, Math.max(forces.lift, before.force?.lift ?? 0), 'force') ??
    misplaced(jointOutOfRange(arm, { ...readings.ownArm?.joints }, before.ownArm?.joints), 'its range')
  );
};

/** A scanner cannot tell the moving arm from a person, who is however seen on the way to it. */
export const checkPeopleNearSweep: Check<SweepMoment> = (moment) => {
  const { policy, robot, terms, state, shape, demand } = moment;
  const range = keepAway(policy, robot, terms.sweep.arm) + policy.people.speed * Math.max(0, peopleAge(moment));
  const mayBeOwn = !state.abilities.people && (demand.isRunning || terms.action.type === 'retract');
  const isNear = peopleWithin(moment, range, shape).some(({ at }) => !(mayBeOwn && shape.gapTo(at) < OWN));
  return isNear ? hold('person', 'a person is near the arm') : checkBehindBoxes(moment, range, shape);
};

/** Only a stowed arm is sure not to show in the scan itself. */
export const checkAreaClear: Check<SweepMoment> = ({ robot, terms, space, pose, shape, readings, demand }) => {
  if (demand.isRunning || terms.action.type === 'retract') return undefined;
  const body = new Shape([robot.footprint]);
  const isInTheWay = (point: Point): boolean =>
    shape.covers(point) && !body.covers(point) && !isExplained(space, pose, point);
  const returns = scanPoints(readings.scan, shape.radius).filter(isInTheWay);
  return returns.length >= MIN_RETURNS ? hold('obstacle', "the scan shows something in the arm's area") : undefined;
};
