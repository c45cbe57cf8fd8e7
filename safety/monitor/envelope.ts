import { poseAlong, poseGap } from '../geometry/motion.ts';
import { clamp } from '../geometry/plane.ts';
import { bodyShape, isGripping, isRaised, STOWED } from '../plan/body.ts';
import { isCorridor, offLine } from '../plan/corridor.ts';
import { forcesIn, type SlotTerms, type Terms } from '../plan/terms.ts';
import { shown } from '../rules/case.ts';
import { isAtLevel } from '../rules/slot.ts';
import type { ArmReading } from '../schema/readings.ts';
import { type ArmMoment, type Cause, type Check, type DriveMoment, type Objection, stop } from './moment.ts';

/** A measurement passes its limit when it exceeds it by this share plus the sensor's noise. */
const OVER = 1.03;
const NOISE = { speed: 0.02, turnRate: 0.05, force: 2.5, extension: 0.005 } as const;

/** The most that a sensor may read under a limit. The audit holds logged peaks against the same figure. */
export function toleratedReading(limit: number, quantity: keyof typeof NOISE): number {
  return limit * OVER + NOISE[quantity];
}

/** An arm that a stop has left pressing on something must be able to come back, and that push is no new force. */
export function pushLimit(terms: Terms, pushAtDecision = 0): number {
  return Math.max(forcesIn(terms)?.push ?? 0, terms.action.type === 'retract' ? pushAtDecision : 0);
}

export function over(
  cause: Cause,
  what: string,
  value: number,
  limit: number,
  quantity: keyof typeof NOISE,
): Objection | undefined {
  const passes = Math.abs(value) > toleratedReading(limit, quantity);
  return passes ? stop(cause, `${what} ${shown(Math.abs(value))} passed the permit's ${shown(limit)}`) : undefined;
}

export function strayed(gap: number, corridor: number): Objection | undefined {
  return gap <= corridor ? undefined : stop('corridor', `the outline is ${shown(gap)} m off the permitted motion`);
}

/** Whichever leg and share the driver names, the pose that they give is one that the authority checked. */
function offCourse({ policy, leg, shape, pose, demand }: DriveMoment): Objection | undefined {
  if (isCorridor(leg)) return strayed(offLine(leg, pose), leg.corridor);
  const permitted = poseAlong(leg.motion, clamp(demand.share, 0, 1));
  return strayed(poseGap(pose, permitted, shape.radius), policy.monitor.corridor);
}

export const checkDriveEnvelope: Check<DriveMoment> = (moment) => {
  const { policy, robot, leg, state, readings } = moment;
  const { base, arm } = readings;
  if (state.load && !state.abilities.ownArm && !(arm && isGripping(arm)))
    return stop('load', `the gripper has lost ${state.load.id}`);
  return (
    offCourse(moment) ??
    over('speed', 'speed', base.speed, leg.speed, 'speed') ??
    (state.load && arm && isRaised(robot, arm)
      ? over('speed', 'with the load raised, speed', base.speed, policy.maxRaisedSpeed, 'speed')
      : undefined) ??
    over('speed', 'turn rate', base.turnRate, leg.turnRate, 'turnRate') ??
    over('corridor', "the arm's extension", Math.max(0, arm?.extension ?? 0), STOWED, 'extension')
  );
};

function offLevel(slot: SlotTerms | undefined, arm: ArmReading): Objection | undefined {
  if (!slot || arm.extension <= (isGripping(arm) ? slot.entry : slot.fingerEntry) || isAtLevel(slot, arm.lift))
    return undefined;
  return stop('corridor', `the lift is at ${shown(arm.lift)} m, which is not the height of ${slot.id}`);
}

export const checkArmEnvelope: Check<ArmMoment> = ({ robot, terms, state, pose, readings, arm }) => {
  const { forces, reach, load } = terms.stroke;
  const { base, force } = readings;
  // What already hung in the gripper at the decision is no new force.
  const heldLift = Math.max(forces.lift, state.readings.force?.lift ?? 0);
  const heldGrip = Math.max(forces.grip, state.readings.arm?.gripForce ?? 0);
  const push = force?.push ?? 0;
  const heldPush = push > 0 ? pushLimit(terms, state.readings.force?.push) : forces.push;
  return (
    // The stroke was cleared from `start`, so all that the base is off comes out of the arm's clearance.
    strayed(poseGap(pose, terms.start, bodyShape(robot, load, reach).radius), terms.tolerance) ??
    over('speed', 'speed', base.speed, 0, 'speed') ??
    over('corridor', "the arm's extension", Math.max(0, arm.extension), reach, 'extension') ??
    offLevel(terms.stroke.slot, arm) ??
    over('force', 'push force', push, heldPush, 'force') ??
    over('force', 'lift force', force?.lift ?? 0, heldLift, 'force') ??
    over('force', 'grip force', arm.gripForce || 0, heldGrip, 'force')
  );
};
