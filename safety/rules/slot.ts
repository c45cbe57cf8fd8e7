import { standing } from '../geometry/motion.ts';
import { length, poseFromFrame, poseIntoFrame } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import { possibleOffsets } from '../localization/doubt.ts';
import { armOutline, carryExtension, loadOutline, loadPose } from '../plan/body.ts';
import { RAISE } from '../plan/stroke.ts';
import type { SlotTerms, Stroke } from '../plan/terms.ts';
import type { Polygon, Pose } from '../schema/basics.ts';
import type { Violation } from '../schema/verdict.ts';
import { bayNamed, isSlot, ON_SHELF, type Slot, slotAbreast, slotAt, USUAL_HEIGHT } from '../space/racks.ts';
import type { Region } from '../space/region.ts';
import { slotSpace } from '../space/slot-space.ts';
import type { Space } from '../space/space.ts';
import { atMost, type Case, required, rounded, shown } from './case.ts';
import { type Pass, passOf } from './clearance.ts';

/** How far a lift may sag below a shelf's height, or pass the top of its band, by its encoder. */
const LIFT_PLAY = 0.01;
export const LIFTED = 'the load, on its way up or down,';

export function isAtLevel({ lowest, highest }: SlotTerms, lift: number): boolean {
  return lift >= lowest - LIFT_PLAY && lift <= highest + LIFT_PLAY;
}

type Path = Omit<Stroke, 'forces'>;
type Joints = { extension: number; lift: number };

/** The slot into which the load reaches now, at the highest level that the lift is not below. */
function slotAroundLoad({ site, robot, state }: Case, space: Space, base: Pose, arm: Joints): Slot | undefined {
  if (!state.load) return undefined;
  const load = new Shape([loadOutline(robot, state.load, arm.extension)]);
  const [region] = space.encounters(load, standing(base), site.policy.armClearance, ({ rack }) => !!rack).keys();
  if (!region?.rack) return undefined;
  const level = region.rack.levels.filter((each) => each <= arm.lift + ON_SHELF).length;
  const centre = poseFromFrame(base, loadPose(robot, state.load, arm.extension));
  return slotAbreast(region.rack, centre, Math.max(1, level));
}

/** The one location that an action may enter. To any other stroke, a rack is solid. */
export function slotFor(given: Case, space: Space, base: Pose, arm: Joints, { target }: Path): Slot | undefined {
  const { site, action } = given;
  if (!site.racks) return undefined;
  if (action.type === 'retract') return slotAroundLoad(given, space, base, arm);
  if (action.type !== 'place') return target && slotAt(site, target);
  const bay = bayNamed(site, action.bay);
  return bay && isSlot(bay) ? bay : undefined;
}

/** The extension from which an outline, given for an extension of 0, comes within the arm's clearance of the open face. */
function entryOf({ site, robot }: Case, slot: Slot, base: Pose, outline: Polygon): number {
  const local = poseIntoFrame(slot.pose, base);
  const nose = Math.min(...outline.map(([x, y]) => poseFromFrame(local, [x, y, 0])[1]));
  const gap = nose - slot.size[1] / 2 - site.policy.armClearance;
  // An arm that does not point at the face is refused for the walls. Its entry need only be a number.
  return rounded(Math.min(robot.arm.reach, gap / Math.max(0.1, -Math.sin(local[2]))));
}

export interface SlotEntry {
  terms: SlotTerms;
  violations: Violation[];
  /** What the arm meets at the slot's height. */
  space: Space;
  /** The load where the lift takes it past other levels, among all that is there. */
  lifts: Pass[];
}

/** Holds the heights of a stroke against the shelves above and below. */
export function enterSlot(given: Case, space: Space, base: Pose, arm: Joints, path: Path, slot: Slot): SlotEntry {
  const { site, robot, state, action } = given;
  const { armClearance } = site.policy;
  const { load, target, reach } = path;
  const carton = required(load ?? target, 'the carton');
  const tall = carton.height ?? USUAL_HEIGHT;
  const probeRise = action.type === 'probe' && action.kind === 'lift' ? action.distance : 0;
  const carried = Math.max(robot.arm.deckHeight, action.type === 'retract' ? arm.lift : slot.elevation + RAISE);
  const top = load ? carried : slot.elevation + probeRise;
  const what = `to clear the shelf above ${slot.id}, the top of ${carton.id} at a height of`;
  const limit = rounded(slot.ceiling - armClearance);
  const violations =
    top > slot.elevation ? atMost('collision.shelf', slot.id, rounded(top + tall), limit, what, 'm') : [];

  const terms: SlotTerms = {
    id: slot.id,
    pose: slot.pose,
    size: slot.size,
    entry: entryOf(given, slot, base, load ? loadOutline(robot, load, 0) : armOutline(robot, 0)),
    fingerEntry: entryOf(given, slot, base, armOutline(robot, 0)),
    lowest: slot.elevation,
    highest: Math.max(top, Math.min(robot.arm.maxLift, slot.ceiling - tall)),
  };
  const mustChangeLevel = state.load !== undefined && !isAtLevel(terms, arm.lift);
  if (mustChangeLevel && arm.extension > terms.entry) {
    const message = `${carton.id} reaches into rack ${slot.rack.id} at a height of ${shown(arm.lift)} m, and not at that of ${slot.id}`;
    violations.push({ rule: 'collision.shelf', subject: slot.id, value: arm.lift, limit: slot.elevation, message });
  }

  const lifted = load ? [carryExtension(robot, load), ...(mustChangeLevel ? [arm.extension] : [])] : [];
  const lifts = lifted.map((extension) => {
    const shape = new Shape([loadOutline(robot, required(load, 'the load'), extension)]);
    const pass = passOf(space, LIFTED, shape, standing(base), armClearance);
    const isPassed = ({ rack, kind, id }: Region): boolean =>
      rack !== undefined || (kind === 'carton' && id !== carton.id);
    return { ...pass, near: new Map([...pass.near].filter(([region]) => isPassed(region))) };
  });

  const offsets = possibleOffsets(required(state.readings.fit, 'the fit of the scan'), 1, 0);
  const doubt = Math.max(0, ...offsets.map(([x, y]) => length(x, y)));
  const body = reach + new Shape([robot.footprint]).radius;
  const range = 2 * body + length(...carton.size) + doubt + armClearance; // Twice the body, for a doubt about the heading.
  return { terms, violations, lifts, space: slotSpace(space, slot, base, range) };
}
