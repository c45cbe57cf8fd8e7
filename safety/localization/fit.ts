import { poseGap } from '../geometry/motion.ts';
import { distance, wrapAngle } from '../geometry/plane.ts';
import type { Pose } from '../schema/basics.ts';
import type { Policy } from '../schema/policy.ts';
import type { RobotSpec } from '../schema/site.ts';
import { type Chart, type Return, refine, type Tally, tally } from './match.ts';
import { KIND, MAPPED, SIDES } from './surfaces.ts';

/** What is asked of one scan. */
export interface Question {
  chart: Chart;
  returns: readonly Return[];
  /** Where localization has the robot. */
  claimed: Pose;
  /** Where the last fit would have it. */
  expected: Pose;
  /** The sides of the bounds that have been seen to be walls. */
  walls: number;
  /** By how much the claim may be off before it is contradicted, beyond what the fit's own scatter accounts for. */
  allowed: { shift: number; turn: number };
  /** Other poses to try, should the fit be poor. */
  starts(near: Tally): readonly Pose[];
  /** How far the pose may be moved to lay returns from outside the bounds onto a side not yet seen to be a wall. */
  fenceReach: number;
  /** Whether the map has pinned this pose in both directions before. */
  hasBeenHeld: boolean;
}

export interface Answer {
  /** The best account of the scan. */
  best: Tally;
  /** `elsewhere`: it fits much better at `best.pose`. `nowhere`: it goes through the map, and no better pose was found. */
  misfit?: 'elsewhere' | 'nowhere';
  walls: number;
}

/** In radians, and what each metre of the robot's `poseError` adds. */
const TURN = { allowed: 0.03, perMetre: 0.4 } as const;

export function allowanceOf({ monitor }: Policy, { poseError }: RobotSpec): Question['allowed'] {
  return { shift: monitor.corridor + poseError, turn: TURN.allowed + TURN.perMetre * poseError };
}

/** The `fenceReach` of a pose that has not been borne out yet. */
export const FENCE_REACH = 1.2;

const WIDTHS = {
  sifting: [0.5, 0.3],
  tracking: [0.1, 0.05, 0.03],
  searching: [0.35, 0.25, 0.15, 0.08, 0.05],
  polishing: [0.08, 0.05, 0.03],
};
/** A search needs fewer returns than a measurement. */
const SEARCH_RETURNS = 75;
/** Of the starts of a wide search, which come after so many, a glance keeps the best. */
const SIFTING = { after: 60, returns: 25, kept: 200 } as const;
const HYPOTHESES = 4;
/** Shares of the returns that land on the map or go through it. `hitsAlone` is of all returns. */
const BETTER = { hits: 0.06, through: 0.03, hitsAlone: 0.4 } as const;
const CONVINCING = { snug: 0.9, through: 0.02 } as const;
/** So many beams through the map for each return on it are too many for open doors and things that have been moved. */
const HOPELESS = 0.6;
const FAR = { shift: 1.5, hits: 0.65, snug: 25 } as const;
const CLOSE_BY = { any: 0.25, mending: 0.7 } as const;
const EXACT = { returns: 20, lead: 0.15 } as const;
/** An offset of more metres than this must show that it is better than none. */
const NOTABLE = 0.025;
const FEWEST = 4;
/** What each metre of the hits' scatter adds to the allowance: a rough map or scanner cannot contradict a small error. */
const SCATTERS = { shift: 3, turn: 1.8 } as const;

/**
 * Clutter can make a wrong pose land more returns, but it cannot make the right one send beams through the map. So a
 * pose is better if it mends those too, or if it explains more than clutter is taken to hide.
 */
function isBetter(a: Tally, b: Tally, count: number): boolean {
  const [gain, relief] = [a.hits - b.hits, b.through - a.through];
  // Returns that land loosely, though many, are no match for enough that land exactly and pin the pose.
  if (b.pinned === 2 && b.snug >= EXACT.returns && a.snug / a.hits < b.snug / b.hits - EXACT.lead) return false;
  if (gain >= Math.max(2 * FEWEST, BETTER.hitsAlone * count) && relief >= -1) return true;
  const telling = a.hits + a.through;
  return (
    gain >= Math.max(FEWEST, BETTER.hits * telling) && relief >= Math.max(1, BETTER.through * telling, a.through / 2)
  );
}

/**
 * Whether a pose close by lays more returns right on the faces, and sends no more beams through them. One that is not
 * very close must mend some of those beams, or it may only have found a row of pallets.
 */
function isSnugger(a: Tally, b: Tally): boolean {
  const relief = b.through - a.through;
  const isClose = distance(a.pose, b.pose) < (relief >= 1 ? CLOSE_BY.mending : CLOSE_BY.any);
  return isClose && relief >= -1 && merit(a) >= merit(b) + Math.max(FEWEST, b.snug / 10);
}

/** Whether a pose accounts for a whole scan, of which one that has never been borne out leaves a direction open. */
function isCompleter(a: Tally, b: Tally, { returns, hasBeenHeld }: Question): boolean {
  return (
    !hasBeenHeld &&
    b.pinned < a.pinned &&
    a.pinned === 2 &&
    a.snug >= CONVINCING.snug * returns.length &&
    a.hits >= b.hits + 2 * FEWEST
  );
}

const merit = ({ hits, snug, through }: Tally): number => (hits + snug) / 2 - 2 * through;

const has = (sides: number, wanted: number): boolean => (sides & wanted) === wanted;

/** A fence may run beside a wall, but it is not by chance that a room has just the width of the bounds. */
function wallsAt(
  { landed, outside, pose }: Tally,
  near: Tally,
  { walls, returns, claimed, fenceReach }: Question,
): number {
  const isRoom = has(landed, KIND.west | KIND.east) || has(landed, KIND.south | KIND.north);
  const mayBeFence = near.outside >= FEWEST && distance(pose, claimed) > fenceReach && landed !== SIDES;
  return isRoom && !mayBeFence && outside <= CONVINCING.through * returns.length ? walls | landed : walls;
}

/** The best pose that the search finds, with the sides that are walls if it is right. */
function rivalTo(near: Tally, question: Question): { rival: Tally; walls: number } | undefined {
  const { chart, returns } = question;
  // Where the map pins the pose, the bounds have nothing to add, and would only draw the search off.
  const sought = near.pinned === 2 && near.hits > returns.length / 2 ? question.walls : SIDES;
  // A symmetrical hall fits in more than one way, and then the nearest is the likeliest.
  const remoteness = (pose: Pose): number => poseGap(pose, near.pose, 0.5);
  const ranked = (starts: readonly Pose[], most: number, widths: readonly number[]): Pose[] => {
    const few = returns.filter((_, index) => index % Math.ceil(returns.length / most) === 0);
    const found = starts.map((start) => refine(chart, few, MAPPED | sought, start, widths));
    return found.sort((a, b) => b.score - remoteness(b.pose) - a.score + remoteness(a.pose)).map(({ pose }) => pose);
  };
  const starts = question.starts(near);
  const wide = ranked(starts.slice(SIFTING.after), SIFTING.returns, WIDTHS.sifting).slice(0, SIFTING.kept);
  const found = ranked([...starts.slice(0, SIFTING.after), ...wide], SEARCH_RETURNS, WIDTHS.searching);
  const distinct: Pose[] = [near.pose];
  for (const pose of found) {
    if (distinct.length > HYPOTHESES) break;
    const isNew = distinct.every((other) => distance(other, pose) + Math.abs(wrapAngle(other[2] - pose[2])) > 0.05);
    if (isNew) distinct.push(pose);
  }
  const rivals = distinct.slice(1).map((rough) => {
    const polished = (sides: number): Tally =>
      tally(chart, returns, MAPPED | sides, refine(chart, returns, MAPPED | sides, rough, WIDTHS.polishing).pose);
    const enclosed = polished(sought);
    const walls = wallsAt(enclosed, near, question);
    return { rival: walls === sought ? enclosed : polished(walls), walls };
  });
  // The farther the search goes, the likelier it is that a wall or two fit somewhere by chance.
  const isCredible = ({ pose, pinned, hits, snug, through }: Tally): boolean =>
    distance(pose, near.pose) < FAR.shift ||
    ((pinned === 2 || near.pinned === 1) && hits >= FAR.hits * returns.length) ||
    (pinned === 2 && snug >= FAR.snug && snug >= FAR.hits * hits && through <= hits / 10);
  return rivals
    .filter(({ rival }) => isCredible(rival))
    .sort((a, b) => merit(b.rival) - remoteness(b.rival.pose) - merit(a.rival) + remoteness(a.rival.pose))[0];
}

/** Holds one scan against the chart. */
export function fitScan(question: Question): Answer {
  const { chart, returns, claimed, expected, allowed } = question;
  const count = returns.length;
  let { walls } = question;
  const at = (pose: Pose, sides = walls): Tally => tally(chart, returns, MAPPED | sides, pose);
  const near = (): Tally => at(refine(chart, returns, MAPPED | walls, expected, WIDTHS.tracking, claimed).pose);

  let best = near();
  if (best.landed & ~walls) {
    walls |= best.landed;
    best = near();
  }
  const isConvincing = best.pinned === 2 && best.snug >= CONVINCING.snug * count;
  const found = isConvincing ? undefined : rivalTo(best, { ...question, walls });
  if (
    found &&
    (isSnugger(found.rival, best) ||
      isCompleter(found.rival, best, question) ||
      isBetter(found.rival, at(best.pose, found.walls), count))
  )
    [best, walls] = [found.rival, found.walls];

  const isFar =
    distance(best.pose, claimed) > allowed.shift + SCATTERS.shift * best.scatter ||
    Math.abs(wrapAngle(best.pose[2] - claimed[2])) > allowed.turn + SCATTERS.turn * best.scatter;
  if (isFar || distance(best.pose, claimed) > NOTABLE) {
    const asClaimed = at(claimed);
    if (isFar && (isBetter(best, asClaimed, count) || isCompleter(best, asClaimed, question)))
      return { best, walls, misfit: 'elsewhere' };
    // Clutter beside the few returns that pin a direction can draw the fit off a pose that was right.
    const lead = best.snug - best.through - (asClaimed.snug - asClaimed.through);
    if (lead < (isFar ? FEWEST : 1)) best = asClaimed;
  }
  const isHopeless = best.impossible >= Math.max(2 * FEWEST, HOPELESS * best.hits);
  return { best, walls, ...(isHopeless && { misfit: 'nowhere' }) };
}

/** So many returns that a fit would lift off their faces bear out the claimed pose. */
const BEARING = 8;

export type Testimony = 'refuted' | 'borne out' | 'silent';

/**
 * What a scan that fits best elsewhere says of the claimed pose. Goods that stand proud of a rack can draw the fit off a
 * pose that is right, but cannot send beams through the map from it.
 */
export function testimonyOn(
  claimed: Pose,
  chart: Chart,
  returns: readonly Return[],
  { best, walls }: Answer,
): Testimony {
  const at = (pose: Pose, some = returns): Tally => tally(chart, some, MAPPED | walls, pose);
  if (at(claimed).through >= best.through + 1) return 'refuted';
  const snug = returns.filter((each) => at(claimed, [each]).snug > 0);
  return snug.length - at(best.pose, snug).hits >= BEARING ? 'borne out' : 'silent';
}

/** With more beams `through` the map than this for each that lands on it, the search goes twice as far. */
const AROUND = { near: 0.22, shift: 0.55, turn: 0.17, along: 4, through: 0.1 } as const;

/** Starts from which a search finds a pose that is off by up to 1.5 m or 20°, down an aisle, or by quarter turns. */
export function startsAround(pose: Pose, { pinned, axis, hits, through }: Tally): Pose[] {
  const [x, y, yaw] = pose;
  const shifted = (by: number, toward: number): Pose => [x + by * Math.cos(toward), y + by * Math.sin(toward), yaw];
  const starts = [0, 1, 2, 3, 4, 5, 6, 7].map((eighth) => shifted(AROUND.shift, axis + (eighth * Math.PI) / 4));
  for (let eighth = 0; eighth < 8; eighth += 1) starts.push(shifted(AROUND.near, axis + (eighth * Math.PI) / 4));
  for (let twelfth = 0; twelfth < 12 && through > AROUND.through * hits; twelfth += 1)
    starts.push(shifted(2 * AROUND.shift, axis + (twelfth * Math.PI) / 6));
  for (const turn of [0, AROUND.turn / 2, AROUND.turn, 2 * AROUND.turn, Math.PI / 2])
    starts.push([x, y, yaw + turn], [x, y, yaw - turn - Number(turn === 0) * Math.PI]);
  for (let by = 2 * AROUND.shift; pinned === 1 && by < AROUND.along; by += AROUND.shift) {
    starts.push(shifted(by, axis), shifted(-by, axis));
  }
  return starts;
}

const TURNS = Array.from({ length: 16 }, (_, step) => (step * Math.PI) / 8);

/** A lattice of starts, for a robot that stands and has the time. */
export function startsWithin([x, y, yaw]: Pose, reach: number): Pose[] {
  const steps = Math.round(reach / (2 * AROUND.shift));
  const offsets = Array.from({ length: 2 * steps + 1 }, (_, index) => (index - steps) * 2 * AROUND.shift);
  return offsets.flatMap((dx) => offsets.flatMap((dy) => TURNS.map((turn): Pose => [x + dx, y + dy, yaw + turn])));
}
