import { distance, poseIntoFrame, wrapAngle } from '../geometry/plane.ts';
import { ROUNDING } from '../geometry/sweep.ts';
import { carryExtension, frontEdge } from '../plan/body.ts';
import { approachOf, type Placement, placementOf, RAISE, SEARCH, SELF_CHECK_STROKE, spotIn } from '../plan/stroke.ts';
import type { ArmMove, Stroke } from '../plan/terms.ts';
import type { ActionOf } from '../schema/action.ts';
import type { Pose } from '../schema/basics.ts';
import type { Load } from '../schema/state.ts';
import type { Violation } from '../schema/verdict.ts';
import { bayNamed, ON_SHELF, slotAt } from '../space/racks.ts';
import { atMost, type Case, required, rounded, shown } from './case.ts';
import { cartonNamed } from './known-cartons.ts';

/** How near to a requested pose the arm's line must bring a load. */
export const PLACE_TOLERANCE = { position: 0.05, yaw: 0.1 } as const;

/** The arm's path for an action, if it can get there. */
export interface Reach {
  violations: Violation[];
  move: ArmMove<Omit<Stroke, 'forces'>>;
  /** The extensions between which a load is carried. */
  carry?: [number, number];
  /** How far a probe pushes its carton. */
  push?: number;
}

function heightLimit({ robot }: Case, subject: string, elevation: number): Violation[] {
  return atMost('state.height', subject, rounded(elevation + RAISE), robot.arm.maxLift, 'the lift height', 'm');
}

function reachForCarton(given: Case, action: ActionOf<'probe' | 'pick'>, base: Pose): Reach {
  const { robot, state } = given;
  const target = required(cartonNamed(state.cartons, action.target), 'the target');
  const { contact, miss, load } = approachOf(robot, base, target);
  const { reach } = robot.arm;
  const found = { rule: 'state.reach', subject: target.id };
  // A shelf's height is known better than a camera measures it.
  const height = (slotAt(given.site, target) ?? target).elevation;
  const violations = heightLimit(given, target.id, height);
  if (miss > 0) {
    const isAhead = poseIntoFrame(base, target.pose)[0] > frontEdge(robot);
    const message = isAhead
      ? `the arm goes straight ahead, and would pass ${shown(miss)} m beside ${target.id}`
      : `${target.id} is not ahead of the front edge`;
    violations.push({ ...found, value: miss, limit: 0, message });
  } else if (contact < -ROUNDING) {
    violations.push({ ...found, value: contact, limit: 0, message: `${target.id} is not ahead of the front edge` });
  } else if (contact > reach + ROUNDING) {
    const message = `${target.id} is ${shown(contact)} m ahead of the front edge, and the arm reaches ${reach} m`;
    violations.push({ ...found, value: contact, limit: reach, message });
  }
  const push = action.type === 'probe' && action.kind !== 'lift' ? action.distance : 0;
  const stroke = { reach: Math.min(reach, contact + SEARCH + push), contact, height, target };
  if (action.type === 'probe') return { violations, move: { action, stroke }, push };
  return { violations, move: { action, stroke: { ...stroke, load } }, carry: [contact, carryExtension(robot, load)] };
}

/** Whether a load would end wholly in its bay, and as asked. `why` says what keeps the arm from doing better. */
export function placementFlaws(
  action: ActionOf<'place'>,
  load: Load,
  placed: Omit<Placement, 'extension'>,
  why: string,
): Violation[] {
  const violations: Violation[] = [];
  if (placed.overhang > ROUNDING) {
    const message = `from here, ${load.id} would end ${shown(placed.overhang)} m outside ${action.bay}`;
    violations.push({ rule: 'state.reach', subject: action.bay, value: placed.overhang, limit: 0, message });
  }
  if (action.pose) {
    // A carton looks the same after half a turn.
    const twist = Math.abs(wrapAngle(2 * (placed.pose[2] - action.pose[2]))) / 2;
    const { position, yaw } = PLACE_TOLERANCE;
    const what = `${why}, and its`;
    violations.push(
      ...atMost('state.reach', action.bay, distance(placed.pose, action.pose), position, `${what} miss of`, 'm'),
      ...atMost('state.reach', action.bay, twist, yaw, `${what} angle error of`, 'rad'),
    );
  }
  return violations;
}

function reachForBay(given: Case, action: ActionOf<'place'>, base: Pose, extension: number): Reach {
  const load = required(given.state.load, 'the load');
  const bay = required(bayNamed(given.site, action.bay), 'the bay');
  const placed = placementOf(given.robot, base, load, bay, action.pose ?? spotIn(bay, base[2], load));
  const violations = [
    ...heightLimit(given, bay.id, bay.elevation),
    ...atMost(
      'state.reach',
      bay.id,
      placed.extension,
      given.robot.arm.reach,
      'to clear the base, an extension of',
      'm',
    ),
    ...placementFlaws(action, load, placed, 'the arm goes straight ahead'),
  ];
  const stroke = {
    reach: Math.max(extension, placed.extension),
    contact: placed.extension,
    height: bay.elevation,
    load,
  };
  return { violations, move: { action, stroke }, carry: [extension, placed.extension] };
}

function reachBack(
  { site, robot, state }: Case,
  action: ActionOf<'retract'>,
  base: Pose,
  extension: number,
  lift: number,
): Reach {
  const { load } = state;
  const stroke = { reach: Math.max(0, extension), contact: extension, height: lift };
  if (load)
    return {
      violations: [],
      move: { action, stroke: { ...stroke, load } },
      carry: [extension, carryExtension(robot, load)],
    };
  // A carton that an interrupted action left in the pads is lowered to where it stood before they open.
  const target = state.cartons.find((carton) => {
    const { contact, miss } = approachOf(robot, base, carton);
    const isAtFinger = miss === 0 && Math.abs(contact - extension) < 2 * SEARCH;
    return isAtFinger && (!slotAt(site, carton) || Math.abs(lift - RAISE - carton.elevation) <= RAISE + ON_SHELF);
  });
  return {
    violations: [],
    move: { action, stroke: target ? { ...stroke, height: target.elevation, target } : stroke },
  };
}

export function reachOf(given: Case<ArmMove['action']>, base: Pose, arm: { extension: number; lift: number }): Reach {
  const { action, robot } = given;
  if (action.type === 'probe' || action.type === 'pick') return reachForCarton(given, action, base);
  if (action.type === 'place') return reachForBay(given, action, base, arm.extension);
  if (action.type === 'retract') return reachBack(given, action, base, arm.extension, arm.lift);
  const reach = Math.min(SELF_CHECK_STROKE, robot.arm.reach);
  return { violations: [], move: { action, stroke: { reach, contact: reach, height: arm.lift } } };
}
