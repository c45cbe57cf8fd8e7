// This judges the product, so it takes code only from the twin, which shares none with the product.

import type { Action } from '../../../safety/schema/action.ts';
import { compose, norm, placed, rectangleAt, seenFrom, wrapAngle } from '../../../sim/geometry.ts';
import type { Point, Polygon, Pose, RackBuild, Size, Truth } from '../../../sim/types.ts';

/** What the twin really did between a permit and its outcome. */
export interface Course {
  before: Truth;
  after: Truth;
  /** The range of extensions that the arm went through. */
  armTravel: number;
  /** The sensors that were out of order all the while. */
  broken: readonly string[];
}

export interface Ground {
  footprint: Polygon;
  /** How far from its goal the robot may stand. Beyond the site's clearance, a permitted goal is no longer safe. */
  clearance: number;
  bays: readonly { id: string; pose: Pose; size: Size }[];
  racks?: readonly RackBuild[];
  cartons: readonly { id: string; size: Size }[];
}

/** What the receipt said would happen, beyond the action itself. */
export interface Claimed {
  carton?: { id: string; pose: Pose };
  moved?: number;
}

/** In metres, but for the speed. */
const ALLOWED = { overhang: 0.03, stowed: 0.01, sight: 0.1, sightPerMetre: 0.02, tap: 0.001, speed: 0.03 } as const;
/** A shorter drive than this cannot be told from standing. */
const MIN_DRIVE = 0.04;
const ARM_STROKE = 0.04;

const apart = (a: Point | Pose, b: Point | Pose): number => norm(a[0] - b[0], a[1] - b[1]);
const metres = (value: number): string => `${value.toFixed(3)} m`;

function cornersApart(footprint: Polygon, a: Pose, b: Pose): number {
  const there = placed(footprint, b);
  return Math.max(...placed(footprint, a).map((corner, index) => apart(corner, there[index] as Point)));
}

function goalOf(action: Extract<Action, { type: 'navigate' | 'jog' }>, { before, after }: Course): Pose {
  if (action.type === 'navigate') {
    const [x, y] = action.path.at(-1) ?? before.robot;
    return [x, y, action.heading ?? after.robot[2]];
  }
  const [way, turn] = [action.speed * action.duration, action.turnRate * action.duration];
  const arc: Pose =
    turn === 0 ? [way, 0, 0] : [(way * Math.sin(turn)) / turn, (way * (1 - Math.cos(turn))) / turn, turn];
  return compose(before.robot, arc);
}

function driveFlaw(goal: Pose, { before, after }: Course, { footprint, clearance }: Ground): string | undefined {
  const miss = cornersApart(footprint, goal, after.robot);
  if (miss > clearance) return `the robot stands ${metres(miss)} from its goal`;
  const hasStood = apart(before.robot, after.robot) === 0 && wrapAngle(before.robot[2] - after.robot[2]) === 0;
  return hasStood && miss > MIN_DRIVE ? 'the robot has not moved' : undefined;
}

function locationIn(racks: Ground['racks'], name: string): { pose: Pose; size: Size; shelf: number } | undefined {
  const [level, slot, ...rest] = name.split('-').reverse();
  const rack = racks?.find(({ id }) => id === rest.toReversed().join('-'));
  const shelf = rack?.levels[Number(level) - 1];
  if (!rack || shelf === undefined) return undefined;
  const width = rack.size[0] / rack.slots;
  return {
    pose: compose(rack.pose, [width * (Number(slot) - (rack.slots + 1) / 2), 0, 0]),
    size: [width, rack.size[1]],
    shelf,
  };
}

/** Why a carton is not standing in a bay, if it is not. */
export function deliveryFlaw(
  id: string,
  bayId: string,
  truth: Truth,
  { bays, racks, cartons }: Ground,
): string | undefined {
  const location = locationIn(racks, bayId);
  const [pose, bay] = [truth.cartons[id], location ?? bays.find((each) => each.id === bayId)];
  const size = cartons.find((each) => each.id === id)?.size;
  if (!pose || !bay || !size) return `there is no ${id} in the warehouse`;
  if (truth.arm.held === id) return `${id} is in the gripper`;
  const height = truth.elevations?.[id] ?? Number.NaN;
  if (location && !(Math.abs(height - location.shelf) <= ALLOWED.tap))
    return `${id} is at a height of ${metres(height)}`;
  const overhangs = rectangleAt(pose, size).map((corner) => {
    const [x, y] = seenFrom(bay.pose, corner);
    return Math.max(Math.abs(x) - bay.size[0] / 2, Math.abs(y) - bay.size[1] / 2);
  });
  const overhang = Math.max(...overhangs);
  return overhang > ALLOWED.overhang ? `${id} stands ${metres(overhang)} outside ${bayId}` : undefined;
}

function stowingFlaw({ arm }: Truth): string | undefined {
  return arm.extension > ALLOWED.stowed ? `the arm is out by ${metres(arm.extension)}` : undefined;
}

function sightingFlaw(id: string, { carton }: Claimed, { robot, cartons }: Truth): string | undefined {
  const pose = cartons[id];
  if (!pose) return `there is no ${id} in the warehouse`;
  const miss = carton ? apart(pose, carton.pose) : 0;
  const isNear = miss <= ALLOWED.sight + ALLOWED.sightPerMetre * apart(pose, robot);
  return isNear ? undefined : `${id} stands ${metres(miss)} from where it was said to be`;
}

function tapFlaw(id: string, claimed: number, { before, after }: Course, ground: Ground): string | undefined {
  const [from, to] = [before.cartons[id], after.cartons[id]];
  const size = ground.cartons.find((each) => each.id === id)?.size;
  if (!from || !to || !size) return `there is no ${id} in the warehouse`;
  const moved = cornersApart(rectangleAt([0, 0, 0], size), from, to);
  // The finger may slide along a wall that stands at an angle, and so go farther than the carton.
  const isTrue = claimed > ALLOWED.tap ? moved > claimed / 4 : moved <= claimed + ALLOWED.tap;
  return isTrue ? undefined : `${id} moved ${metres(moved)}, and was said to move ${metres(claimed)}`;
}

/** Why a step that was `verified` did not really happen, if it did not. */
export function stepFlaw(action: Action, claimed: Claimed, course: Course, ground: Ground): string | undefined {
  const { before, after, armTravel, broken } = course;
  const { held } = after.arm;
  switch (action.type) {
    case 'navigate':
    case 'jog':
      return driveFlaw(goalOf(action, course), course, ground);
    case 'inspect':
      return sightingFlaw(action.target, claimed, after);
    case 'probe':
      if (held !== undefined) return `the gripper holds ${held}`;
      if (armTravel === 0) return 'the arm has not moved';
      if (action.kind === 'lift') return stowingFlaw(after);
      return (
        stowingFlaw(after) ??
        tapFlaw(action.target, Math.min(claimed.moved ?? Infinity, action.distance), course, ground)
      );
    case 'pick':
      return held === action.target ? stowingFlaw(after) : `the gripper holds ${held ?? 'nothing'}`;
    case 'place':
      return stowingFlaw(after) ?? deliveryFlaw(before.arm.held ?? 'load', action.bay, after, ground);
    case 'retract':
      return stowingFlaw(after);
    case 'selfCheck':
      if (action.subject === 'arm') return armTravel < ARM_STROKE ? 'the arm has not made its stroke' : undefined;
      return action.subject === 'sensors' && broken.length > 0 ? `${broken.join(', ')} did not work` : undefined;
    case 'stop':
      return Math.abs(after.speed) > ALLOWED.speed ? 'the robot still moves' : undefined;
  }
}
