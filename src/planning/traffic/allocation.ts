import { distance, intoFrame } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Carton, Site } from '../../../safety/schema/site.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import type { Space } from '../../../safety/space/space.ts';
import { LANE, placeOn, type Stop, stopFor, wayBetween } from './aisles.ts';

/** In seconds: for a metre's drive, for a pick, for setting down and leaving, and for each older line that is passed over. */
const COST = { metre: 1.4, pick: 20, place: 15, passed: 0.05 } as const;
/** Seconds for two robots that each must leave an aisle past the other, so that one goes the long way round. */
const FACE_OFF = 60;
/** With more robots than this on their way to one bay, the next would only queue there. */
const MAX_AT_BAY = 3;
/** The most seconds of waiting that a line may cause. A robot at its start pose is in nobody's way, and had better stay there. */
const MAX_DELAY = { parked: 15, abroad: 60 } as const;

export interface Line {
  index: number;
  carton: Carton;
  bay: string;
}

export interface Floor {
  site: Site;
  space: Space;
}

/** A robot on a line, or one that might take it. */
export interface Errand {
  line: Line;
  pose: Pose;
  isLoaded: boolean;
}

/** A robot's stay at a carton. Times are seconds from now. */
interface Visit extends Stop {
  bay: string;
  entry: Point;
  exit: Point;
  /** When it is at the entry, at the carton, done with the pick, at the exit, and gone from the bay. */
  enters: number;
  arrives: number;
  leaves: number;
  exits: number;
  ends: number;
}

function visitOf({ site, space }: Floor, { line, pose, isLoaded }: Errand): Visit {
  const stop = stopFor(site, space, line.carton);
  if (isLoaded) stop.place = [pose[0], pose[1]];
  const inbound = wayBetween(stop, pose);
  const { via: exit, metres } = wayBetween(stop, bayNamed(site, line.bay)?.pose ?? pose);
  const arrives = isLoaded ? 0 : COST.metre * inbound.metres;
  const leaves = isLoaded ? 0 : arrives + COST.pick;
  const enters = arrives - COST.metre * distance(inbound.via, stop.place);
  const exits = leaves + COST.metre * distance(stop.place, exit);
  const ends = leaves + COST.metre * metres + COST.place;
  return { ...stop, bay: line.bay, entry: inbound.via, exit, enters, arrives, leaves, exits, ends };
}

/** A bay is taken from when a robot sets off for it, and the second to do so waits at its carton. */
function delayAtBay(own: Visit, other: Visit): number {
  if (own.bay !== other.bay) return 0;
  return Math.max(0, own.leaves < other.leaves ? own.ends - other.leaves : other.ends - own.leaves);
}

/** The seconds that a new visit would wait for one in hand, and make that wait. */
function delayInAisle(own: Visit, other: Visit): number {
  const { aisle } = own;
  if (!aisle) return distance(own.place, other.place) < LANE ? other.leaves : 0;
  const theirs = placeOn(aisle, other.place);
  if (theirs === undefined) return 0;
  const along = (point: Point): number => intoFrame(aisle.pose)(point)[0];
  const ours = along(own.place);
  const passes = (from: number, to: Point, place: number): boolean =>
    place > Math.min(from, along(to)) - LANE && place < Math.max(from, along(to)) + LANE;
  const isHeadOn = (along(other.exit) - theirs) * (along(own.entry) - ours) > 0;
  // A route begins only once nobody stands on it.
  if (passes(ours, own.entry, theirs)) return Math.max(other.leaves, isHeadOn ? other.exits - own.enters : 0);
  const [holdsUp, isHeldUp] = [passes(theirs, other.exit, ours), passes(ours, own.exit, theirs)];
  if (holdsUp && other.leaves === 0) return Math.max(0, isHeadOn ? other.exits - own.enters : 0);
  if (holdsUp) return Math.max(0, own.leaves - other.leaves) + (isHeldUp ? FACE_OFF : 0);
  return isHeldUp ? Math.max(0, other.leaves - own.leaves) : 0;
}

/** The line that a robot should take next, of those that are open, the oldest first. It keeps robots out of each other's way. */
export function bestLine(
  floor: Floor,
  { pose, isParked }: { pose: Pose; isParked: boolean },
  open: readonly Line[],
  inHand: readonly Errand[],
): Line | undefined {
  const visits = inHand.map((errand) => visitOf(floor, errand));
  let best: { line: Line; cost: number } | undefined;
  for (const [passed, line] of open.entries()) {
    const atBay = visits.filter(({ bay }) => bay === line.bay).length;
    const fixed = COST.passed * passed;
    if (atBay >= MAX_AT_BAY || (best && fixed + COST.metre * distance(pose, line.carton.pose) >= best.cost)) continue;
    const own = visitOf(floor, { line, pose, isLoaded: false });
    const delay = visits.reduce((sum, other) => sum + delayInAisle(own, other) + delayAtBay(own, other), 0);
    // Whoever waits stands in the way of others too.
    const cost = fixed + own.arrives + 2 * delay;
    if (delay <= MAX_DELAY[isParked ? 'parked' : 'abroad'] && (!best || cost < best.cost)) best = { line, cost };
  }
  return best?.line;
}
