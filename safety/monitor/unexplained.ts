import { isOnRobot } from '../fleet/neighbours.ts';
import { distance, fromFrame, ORIGIN } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import { moved } from '../localization/doubt.ts';
import { loadOutline } from '../plan/body.ts';
import type { Point } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import type { Moment } from './moment.ts';
import { alongBeam, isExplained, isFullCircle, isMapped } from './scan.ts';

const OWN_LOAD = 0.07;
/** The step, in metres, in which the shadow of a box is searched. */
const STEP = 0.05;

/** The inventory does not have the load where it is being set down, though the scan shows it there. */
function isOwnLoad({ robot, terms: { stroke } }: Moment, point: Point): boolean {
  return (
    stroke?.load !== undefined && new Shape([loadOutline(robot, stroke.load, stroke.contact)]).gapTo(point) < OWN_LOAD
  );
}

/** The returns within reach of a shape that map and inventory do not explain. */
function unexplained(moment: Moment, shape: Shape, reach: number): { beam: number; at: Point }[] {
  const { space, pose, fit, readings } = moment;
  const { scan } = readings;
  // A pose that is a few centimetres off would make a person of each wall.
  const fitted = moved(pose, fit.offset);
  const farthest = Math.min(scan.rangeMax, shape.radius + reach + distance(scan.origin, ORIGIN));
  const found: { beam: number; at: Point }[] = [];
  for (let beam = 0; beam < scan.ranges.length; beam += 1) {
    const range = scan.ranges[beam] as number;
    if (!(range > 0 && range <= farthest)) continue;
    const at = alongBeam(scan, beam, range);
    if (shape.gapTo(at) >= reach || isExplained(space, pose, at) || isExplained(space, fitted, at)) continue;
    if (!isOwnLoad(moment, at) && !isOnRobot(scan, at)) found.push({ beam, at });
  }
  return found;
}

const beamsOnBoxes = ({ boxes = [] }: ScanReading): Set<number> => new Set(boxes.flatMap(({ beams }) => beams));

/** A little less than the full radius, since a map is coarser than a person. */
const fitsPerson = ({ policy, space, pose }: Moment, centre: Point): boolean =>
  space.isClear(fromFrame(pose, centre), 0.7 * policy.people.radius, isMapped);

/**
 * Returns beside something nearer, or beside a blind beam, may be only the flank of someone who is half hidden. Gives
 * the nearest point of each such body.
 */
function hiddenFronts(moment: Moment, beams: ReadonlySet<number>): Point[] {
  const { scan } = moment.readings;
  const { ranges, angleStep } = scan;
  const { radius } = moment.policy.people;
  const wrapped = (beam: number): number => (isFullCircle(scan) ? (beam + ranges.length) % ranges.length : beam);
  const rangeOf = (beam: number): number => ranges[wrapped(beam)] ?? Number.NaN;
  const front = (beam: number, side: number): Point[] => {
    const range = rangeOf(beam);
    if (rangeOf(beam + side) >= range - radius) return [];
    const half = radius / (range * Math.abs(angleStep));
    const isOfBody = (other: number): boolean => beams.has(wrapped(other)) && Math.abs(rangeOf(other) - range) < radius;
    let seen = 0;
    while (seen < half && isOfBody(beam - side * (seen + 1))) seen += 1;
    if (seen >= half) return [];
    const [middle, depth] = [beam + side * (half - seen), rangeOf(beam - side * seen)];
    return fitsPerson(moment, alongBeam(scan, middle, depth)) ? [alongBeam(scan, middle, depth - radius)] : [];
  };
  return [...beams].flatMap((beam) => [...front(beam, 1), ...front(beam, -1)]);
}

/**
 * The unexplained returns within reach, and perhaps a few beyond. The side of a box is left out, but only where nothing
 * else is near it: whoever stands against a box may be partly in line with it.
 */
export function possiblePeople(moment: Moment, shape: Shape, reach: number): Point[] {
  const onBoxes = beamsOnBoxes(moment.readings.scan);
  const width = 2 * moment.policy.people.radius;
  const found = unexplained(moment, shape, reach + width);
  const others = found.filter(({ beam }) => !onBoxes.has(beam));
  const seen = found
    .filter(({ beam, at }) => !onBoxes.has(beam) || others.some((other) => distance(at, other.at) <= width))
    .map(({ at }) => at);
  return [...seen, ...hiddenFronts(moment, new Set(others.map(({ beam }) => beam)))];
}

/** Whether the site has room for an unseen person with this centre, in the base frame. */
export function mayHoldPerson(moment: Moment, centre: Point): boolean {
  const { policy, space, pose } = moment;
  const { radius, presence } = policy.people;
  return (
    fitsPerson(moment, centre) &&
    (presence === 'anywhere' || !space.isClear(fromFrame(pose, centre), radius, ({ kind }) => kind === 'people'))
  );
}

/** Whether no beam goes on to a disc that lies this far along one of them. One beam of each edge may miss it. */
function isShaded(scan: ScanReading, beam: number, range: number, radius: number): boolean {
  const { ranges, angleStep } = scan;
  const half = Math.floor(Math.asin(radius / range) / angleStep) - 1;
  const count = isFullCircle(scan) ? ranges.length : Infinity;
  for (let other = beam - half; other <= beam + half; other += 1) {
    if ((ranges[other < 0 ? other + count : other % count] as number) > range) return false;
  }
  return true;
}

/** Whether a person could stand within reach of a shape, and be hidden by a box that is itself not taken for one. */
export function isRoomBehindBoxes(moment: Moment, shape: Shape, reach: number): boolean {
  const { scan } = moment.readings;
  const { radius, presence } = moment.policy.people;
  if (presence === 'none' || !scan.boxes?.length) return false;
  const onBoxes = beamsOnBoxes(scan);
  const boxes = new Shape(scan.boxes.map(({ outline }) => outline));
  const farthest = shape.radius + reach + radius + distance(scan.origin, ORIGIN);
  const hides = (beam: number): boolean => {
    for (let range = (scan.ranges[beam] as number) + radius; range < farthest; range += STEP) {
      const centre = alongBeam(scan, beam, range);
      const fits = shape.gapTo(centre) < reach + radius && boxes.gapTo(centre) > radius - STEP;
      if (fits && isShaded(scan, beam, range, radius) && mayHoldPerson(moment, centre)) return true;
    }
    return false;
  };
  return unexplained(moment, shape, reach).some(({ beam }) => onBoxes.has(beam) && hides(beam));
}
