import { standing } from '../../../safety/geometry/motion.ts';
import {
  boxOf,
  fromFrame,
  poseFromFrame,
  poseIntoFrame,
  rectangle,
  wrapAngle,
} from '../../../safety/geometry/plane.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import { type Judgement, judge } from '../../../safety/judge.ts';
import { openErrorOf } from '../../../safety/localization/doubt.ts';
import { loadPose } from '../../../safety/plan/body.ts';
import { carried } from '../../../safety/plan/own-arm.ts';
import { approachOf, spotIn } from '../../../safety/plan/stroke.ts';
import { type Forces, forcesIn } from '../../../safety/plan/terms.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { ArmReading } from '../../../safety/schema/readings.ts';
import type { Bay, Carton } from '../../../safety/schema/site.ts';
import type { Load } from '../../../safety/schema/state.ts';
import type { Violation } from '../../../safety/schema/verdict.ts';
import { facingYaw, isSlot, slotAt } from '../../../safety/space/racks.ts';
import { isSolid } from '../../../safety/space/region.ts';
import { assumedAt } from '../../state/assumed.ts';
import { mayClear } from '../../state/occupancy.ts';
import { ownDock } from './own-arm.ts';
import type { Destination } from './route.ts';
import type { Sliced } from './slices.ts';
import { type Situation, Surroundings } from './surroundings.ts';

export interface BayDock extends Destination {
  /** Where in the bay the load goes. */
  slot: Pose;
  /** The most that may be used there. */
  forces: Forces | undefined;
}

/** The poses from which the arm can do its work, and what the authority said against the others. */
export interface Docks<D> {
  docks: D[];
  objections: Violation[];
}

/** Shares of the arm's reach at which to stand off, the best first: far enough to turn, and not at full stretch. */
const STAND_OFFS = [0.6, 0.8, 0.45, 0.92, 0.25];
const BEARINGS = 24;
/** In metres of extra route. A carton taken square lies best on the deck. */
const ASKEW_PENALTY = 2.5;
/** The detour, in metres, that is better than a dock in which the robot would wall itself in. */
const TRAP = 20;
const SLOT = { edge: 0.04, gap: 0.06 } as const;
const SLIGHT_FORCE = 1e-3;

/** What the authority would say to an action from a pose, with the arm stowed unless it is given. */
export function judgeAt(
  { site, robot, state, identity }: Situation,
  pose: Pose,
  action: Action,
  arm?: ArmReading,
): Judgement {
  const { latch: _anotherMatter, ...unlatched } = state;
  const inView = 'target' in action ? [action.target] : [];
  // Other robots will have moved on by then.
  const assumed = assumedAt({ ...unlatched, ...(site.fleet && { others: [] }) }, robot, pose, inView);
  if (arm) assumed.readings.arm = { ...arm, at: 0 };
  return judge(site, { state: assumed, identity, action, now: 0 });
}

/** A pick whose only possible faults are those of its geometry. */
export function gentlePick(carton: Carton): Action {
  return { type: 'pick', target: carton.id, maxForce: SLIGHT_FORCE };
}

export function* cartonDocks(situation: Situation, carton: Carton, bearings = BEARINGS): Sliced<Docks<Destination>> {
  const { robot } = situation;
  const { ownArm } = situation.state.abilities;
  const around = new Surroundings(situation, true);
  const found: Docks<Destination> = { docks: [], objections: [] };
  const slot = slotAt(situation.site, carton);
  for (let bearing = 0; bearing < (slot ? 1 : bearings); bearing += 1) {
    const yaw = slot ? facingYaw(slot) : wrapAngle(carton.pose[2] + (2 * Math.PI * bearing) / bearings);
    const facing: Pose = [carton.pose[0], carton.pose[1], yaw];
    const { contact } = approachOf(robot, facing, carton);
    for (const [rank, share] of STAND_OFFS.entries()) {
      const pose = ownArm
        ? ownDock(ownArm, facing, share)
        : poseFromFrame(facing, [contact - share * robot.arm.reach, 0, 0]);
      const fits = around.isFree(standing(pose));
      // The first stand-off is judged even if the base does not fit, as the authority's reason may be the better one.
      if (!fits && rank > 0) continue;
      const { verdict, violations } = judgeAt(situation, pose, gentlePick(carton));
      if (verdict === 'deny') found.objections.push(...violations);
      else if (fits)
        found.docks.push({ pose, penalty: (bearing % (bearings / 4) === 0 ? 0 : ASKEW_PENALTY) + 0.2 * rank });
      if (verdict !== 'deny' && fits && around.canTurnAt(pose)) break;
    }
    yield;
  }
  return found;
}

/** Offsets from the bay's centre along one axis: packed from its edges inward, or `count` of them evenly spread. */
function offsets(room: number, size: number, count?: number): number[] {
  const reach = Math.max(0, (room - size) / 2 - SLOT.edge);
  const fitting = Math.min(8, count ?? Math.floor((2 * reach) / (size + SLOT.gap)) + 1);
  if (fitting === 1) return [0];
  return Array.from({ length: fitting }, (_, index) => reach * ((2 * index) / (fitting - 1) - 1));
}

/** Each is far enough inside to be seen in the bay, whatever the scan leaves open of the pose. */
function slotsIn({ state }: Situation, bay: Bay, load: Load, count?: number): Pose[] {
  if (isSlot(bay)) return [spotIn(bay, facingYaw(bay), load)];
  const border = 2 * openErrorOf(state.readings.fit);
  return [0, 1, 2, 3].flatMap((quarter) => {
    const { maxX, maxY } = boxOf(rectangle([0, 0, (quarter * Math.PI) / 2], load.size));
    return offsets(bay.size[0] - border, 2 * maxX, count).flatMap((x) =>
      offsets(bay.size[1] - border, 2 * maxY, count).map((y) =>
        poseFromFrame(bay.pose, [x, y, (quarter * Math.PI) / 2]),
      ),
    );
  });
}

/** The carton that is set down may take the room in which the robot turned to its dock. It must then back out. */
function canTurnAfterPlacing(around: Surroundings, dock: Pose, slot: Pose, carton: Shape): boolean {
  const [x, y] = poseIntoFrame(slot, dock);
  const back = around.shape.radius + around.margin - carton.gapTo([x, y]);
  if (back <= 0) return true;
  const backed = poseFromFrame(dock, [-back, 0, 0]);
  return around.isFree({ ...standing(dock), distance: -back }) && around.straightExit(backed, -1) !== undefined;
}

function* docksForSlots(situation: Situation, bay: Bay, load: Load, slots: readonly Pose[]): Sliced<Docks<BayDock>> {
  const { robot } = situation;
  const around = new Surroundings(situation, true);
  const { ownArm } = situation.state.abilities;
  const carton = new Shape([rectangle([0, 0, 0], load.size)]);
  const found: Docks<BayDock> = { docks: [], objections: [] };
  for (const slot of slots) {
    yield;
    if (!isSlot(bay) && around.space.encounters(carton, standing(slot), SLOT.edge, isSolid).size > 0) continue;
    for (const [rank, share] of STAND_OFFS.entries()) {
      const pose = ownArm
        ? ownDock(ownArm, slot, share, load.grasp[2])
        : poseFromFrame(slot, poseIntoFrame(loadPose(robot, load, share * robot.arm.reach), [0, 0, 0]));
      if (!around.isFree(standing(pose))) continue;
      const judgement = judgeAt(situation, pose, { type: 'place', bay: bay.id, pose: slot });
      if (judgement.verdict === 'deny') {
        found.objections.push(...judgement.violations);
        continue;
      }
      // Filling the far side first, and the side at a wall, keeps the rest of the bay within reach.
      const depth = -poseIntoFrame([slot[0], slot[1], pose[2]], bay.pose)[0];
      const openness = around.space.edgeGap(fromFrame(slot, [0, 0]), 1.5, isSolid);
      const forces = judgement.verdict === 'allow' ? forcesIn(judgement.terms) : undefined;
      const canTurn = around.canTurnAt(pose);
      const isTrap = canTurn && !canTurnAfterPlacing(around, pose, slot, carton);
      found.docks.push({ pose, slot, forces, penalty: 2 * openness - 2 * depth + 0.2 * rank + (isTrap ? TRAP : 0) });
      if (canTurn && !isTrap) break;
    }
  }
  return found;
}

/** For a situation in which the robot holds the load. */
export function* bayDocks(situation: Situation, bay: Bay, load: Load): Sliced<Docks<BayDock>> {
  const packed = yield* docksForSlots(situation, bay, load, slotsIn(situation, bay, load));
  return packed.docks.length > 0 || isSlot(bay)
    ? packed
    : yield* docksForSlots(situation, bay, load, slotsIn(situation, bay, load, 7));
}

/** The situation as it will be once the carton has been picked from a dock. */
export function afterPicking(situation: Situation, carton: Carton, dock: Pose): Situation & { load: Load } {
  const { robot, state } = situation;
  const { ownArm } = state.abilities;
  const load = ownArm
    ? carried(robot, ownArm, carton, poseIntoFrame(dock, carton.pose))
    : approachOf(robot, dock, carton).load;
  const holding = { ...state, load, cartons: state.cartons.filter(({ id }) => id !== carton.id) };
  return { ...situation, state: assumedAt(holding, robot, dock), load };
}

export function onceCleared<S extends Situation>(situation: S): S {
  return {
    ...situation,
    state: { ...situation.state, occupied: situation.state.occupied.filter((each) => !mayClear(each)) },
  };
}

/** What only a scan has shown may be gone by the time the robot gets there, so it is no reason not to set out. */
export function* hopefully<D>(
  situation: Situation,
  find: (situation: Situation) => Sliced<Docks<D>>,
): Sliced<Docks<D>> {
  const found = yield* find(situation);
  const isBlockedForNow = found.docks.length === 0 && situation.state.occupied.some(mayClear);
  return isBlockedForNow ? yield* find(onceCleared(situation)) : found;
}
