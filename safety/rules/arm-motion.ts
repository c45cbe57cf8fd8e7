import { type Motion, standing } from '../geometry/motion.ts';
import { poseIntoFrame, rectangle } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import { ROUNDING } from '../geometry/sweep.ts';
import { armOutline, loadOutline } from '../plan/body.ts';
import type { ArmMove, Forces, Movement, SlotTerms } from '../plan/terms.ts';
import type { Pose } from '../schema/basics.ts';
import type { Snapshot } from '../schema/state.ts';
import type { Violation } from '../schema/verdict.ts';
import { isSolid, type Region } from '../space/region.ts';
import { type Space, spaceOf } from '../space/space.ts';
import { type Assessment, atMost, type Case, required } from './case.ts';
import { breachesOf, breachViolation, type Pass, passOf, regionsMet } from './clearance.ts';
import { Intrusion } from './depth.ts';
import { doubtedPasses } from './doubted.ts';
import { type Cap, zoneCap } from './limits.ts';
import { type Reach, reachOf } from './reach.ts';
import { enterSlot, LIFTED, slotFor } from './slot.ts';

type ArmState = NonNullable<Snapshot['arm']>;

/** The default grip holds this much more than the lift can pull. */
const GRIP_RESERVE = 1.25;

/** A pass of the arm or its load, which may touch the one carton that it is to handle. */
export function passAround(
  { site }: Case,
  space: Space,
  what: string,
  shape: Shape,
  motion: Motion,
  target: string | undefined,
): Pass {
  const made = passOf(space, what, shape, motion, site.policy.armClearance);
  for (const region of made.near.keys()) {
    if (region.kind === 'carton' && region.id === target) made.near.delete(region);
  }
  return made;
}

/** The base and a probed carton may be against anything solid, but the zones that they are in count. */
export function zonesOf(made: Pass): Pass {
  return { ...made, near: new Map([...made.near].filter(([region]) => !isSolid(region))) };
}

function passesOf(given: Case, space: Space, base: Pose, { move: { stroke }, carry, push }: Reach): Pass[] {
  const { robot } = given;
  const pass = (what: string, shape: Shape, ahead = 0): Pass =>
    passAround(given, space, what, shape, { ...standing(base), distance: ahead }, stroke.target?.id);
  const passes = [
    zonesOf(pass('the base', new Shape([robot.footprint]))),
    pass('the arm', new Shape([armOutline(robot, stroke.reach)])),
  ];
  if (carry && stroke.load) {
    passes.push(pass('the load', new Shape([loadOutline(robot, stroke.load, carry[0])]), carry[1] - carry[0]));
  } else if (push !== undefined && stroke.target) {
    const outline = rectangle(poseIntoFrame(base, stroke.target.pose), stroke.target.size);
    passes.push(zonesOf(pass('the carton', new Shape([outline]), push)));
  }
  return passes;
}

/** Cartons and scanned things were placed through the same pose as the arm, so its error does not move them apart. */
const isFixed = ({ kind }: Region, { what }: Pass): boolean =>
  kind !== 'carton' && kind !== 'occupied' && what !== 'the base' && what !== 'the carton';

/** A carton that stands against a rack can still be drawn away from it. One that is inside a barred zone stays there. */
function isExcused({ site, action }: Case, space: Space, pass: Pass, region: Region): boolean {
  if (pass.what === 'the arm' || pass.what === LIFTED) return false;
  const { armClearance } = site.policy;
  const intrusion = new Intrusion(space, pass.shape, region, armClearance);
  const depth = intrusion.depthAt(pass.motion.from);
  const mayStartThere = isSolid(region) || action.type === 'retract' || depth <= ROUNDING;
  return depth > -armClearance && mayStartThere && intrusion.isEasedBy([pass.motion], pass.motion.from);
}

export function forcesOf({ site: { policy }, robot, state, action }: Case, zone: number): Forces {
  const { probe, grip, lift } = policy.maxForce;
  // In free air the arm needs little, so it uses no more than it may beside a person.
  const push = Math.min(probe, policy.people.maxForce, zone);
  const gripFor = (pull: number): number => Math.min(grip, zone, (GRIP_RESERVE * pull) / (2 * robot.arm.padFriction));
  const most = { push, grip: Math.min(grip, zone), lift: Math.min(lift, zone) };
  if (action.type === 'pick')
    return { push, grip: action.gripForce ?? gripFor(action.maxForce), lift: action.maxForce };
  // What the proposal does not name, and an empty arm can do without, asks nobody's approval.
  const slight = policy.approval.forceAbove ?? Infinity;
  if (action.type !== 'probe') {
    return state.load
      ? most
      : { push: Math.min(push, slight), grip: Math.min(most.grip, slight), lift: Math.min(most.lift, slight) };
  }
  const { maxForce } = action;
  if (action.kind === 'lift') return { push: Math.min(push, maxForce), grip: gripFor(maxForce), lift: maxForce };
  return { push: maxForce, grip: 0, lift: Math.min(push, most.lift, slight) };
}

export function zoneForces({ site, action, state }: Case, { subject, limit }: Cap): Violation[] {
  const held = (rule: string, value: number, what: string) => atMost(rule, subject, value, limit, what, 'N');
  switch (action.type) {
    case 'probe':
      return held('force.zone', action.maxForce, 'probe force');
    case 'pick':
      return [
        ...held('force.zone', action.maxForce, 'lift force'),
        ...held('force.zoneGrip', action.gripForce ?? 0, 'grip force'),
      ];
    case 'place': {
      // A grip that is not measured may be as strong as the policy allows.
      const weight = required(state.readings.force, 'the force reading').lift;
      return [
        ...held('force.zone', weight, "the load's weight"),
        ...held('force.zoneGrip', state.readings.arm?.gripForce ?? site.policy.maxForce.grip, 'grip force'),
      ];
    }
    default:
      return [];
  }
}

/** What the judged passes come too near, from the pose or wherever else the robot may stand, and the zones' force limit. */
export function assessPasses(
  given: Case,
  space: Space,
  base: Pose,
  own: Pass[],
  isJudged: (pass: Pass) => boolean,
): Omit<Assessment, 'movement'> & { zone: Cap } {
  const { role } = given.identity;
  const margin = given.site.policy.armClearance;
  const passes = [...own, ...doubtedPasses(given, space, base, own, margin, isFixed)];
  const violations = new Map<Region, Violation>();
  const judged = passes.filter(isJudged);
  for (const pass of judged) {
    for (const region of breachesOf([pass], () => margin, role).keys()) {
      if (violations.has(region) || isExcused(given, space, pass, region)) continue;
      violations.set(region, breachViolation(region, pass, passes, margin, role));
    }
  }
  const regionsOf = (among: Pass[]): Region[] => among.flatMap((pass) => regionsMet(pass, () => margin));
  return {
    violations: [...violations.values()],
    regions: regionsOf(judged),
    zone: zoneCap(regionsOf(passes), 'force'),
  };
}

function completed<M extends Reach['move'], P>(move: M, parts: P): M & { stroke: P } {
  return { ...move, stroke: { ...move.stroke, ...parts } };
}

/** Holds the arm's stroke, and the load's way on or off the deck, against reach, clearance, zones and their forces. */
export function assessArmMotion(given: Case<ArmMove['action']>, base: Pose, arm: ArmState): Assessment {
  const { site, state, action } = given;
  const reach = reachOf(given, base, arm);
  const within = (zone: number, slot?: SlotTerms): Movement => ({
    ...completed(reach.move, { forces: forcesOf(given, zone), ...(slot && { slot }) }),
    start: [...base],
    legs: [],
    wayOut: false,
  });
  if (reach.violations.length > 0) return { violations: reach.violations, movement: within(0), regions: [] };

  const whole = spaceOf(site, state);
  const slot = slotFor(given, whole, base, arm, reach.move.stroke);
  const entry = slot && enterSlot(given, whole, base, arm, reach.move.stroke, slot);
  const space = entry?.space ?? whole;
  const passes = [...passesOf(given, space, base, reach), ...(entry?.lifts ?? [])];
  // An empty arm may always come back, though with no more force than its zones allow.
  const isJudged = ({ what }: Pass): boolean => action.type !== 'retract' || what === 'the load' || what === LIFTED;
  const { violations, regions, zone } = assessPasses(given, space, base, passes, isJudged);
  return {
    violations: [...(entry?.violations ?? []), ...violations, ...zoneForces(given, zone)],
    movement: within(zone.limit, entry?.terms),
    regions,
  };
}
