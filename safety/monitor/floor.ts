import { poseAlong, poseGap, travel } from '../geometry/motion.ts';
import { boxOf, distance, fromFrame, intoFrame, length } from '../geometry/plane.ts';
import type { Shape } from '../geometry/shape.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import { remembered } from '../space/remembered.ts';
import { StoppingPath, slowTo, tipSpeed } from './braking.ts';
import { type Check, type DriveMoment, strictest } from './moment.ts';
import { censusOf, isFullCircle, runsOf, WIDEST_HARMLESS_GAP } from './scan.ts';

/**
 * A shadow filter drops the beams beside each jump in depth, and what they met is no nearer than the near side of the
 * jump. One such gap may be a blind sector that happens to lie there, so it takes two.
 */
const FILTERED = { widest: 0.75, jump: 0.3, count: 2, share: 0.8 } as const;

const isWhole = (scan: ScanReading): boolean => isFullCircle(scan) && censusOf(scan).blind === 0;

/** How far each beam shows the floor to be clear, or NaN if it is blind. */
const reachOf = remembered((scan: ScanReading): number[] => {
  const { ranges, angleStep, rangeMax } = scan;
  const count = ranges.length;
  const isRing = isFullCircle(scan);
  const reach: number[] = [];
  for (let beam = 0; beam < count; beam += 1) {
    const range = ranges[beam] as number;
    reach.push(range > 0 ? Math.min(range, rangeMax) : Number.NaN);
  }
  const flank = (beam: number): number => reach[isRing ? (beam + count) % count : beam] ?? Number.NaN;
  const gaps = runsOf(count, isRing, (beam) => Number.isNaN(reach[beam])).map((run) => {
    const [before, after] = [flank((run[0] as number) - 1), flank((run.at(-1) as number) + 1)];
    const width = run.length * angleStep;
    return {
      run,
      width,
      near: Math.min(before, after),
      isAtJump: width <= FILTERED.widest && Math.abs(before - after) > FILTERED.jump,
    };
  });
  const isFiltered =
    gaps.filter(({ width, isAtJump }) => isAtJump && width > WIDEST_HARMLESS_GAP).length >= FILTERED.count;
  for (const { run, width, near, isAtJump } of gaps) {
    if (width <= WIDEST_HARMLESS_GAP) for (const beam of run) reach[beam] = near;
    else if (isFiltered && isAtJump) for (const beam of run) reach[beam] = -FILTERED.share * near;
  }
  return reach;
});

type Sight = 'clear' | 'taken' | 'hidden' | 'blind';

/** A return this near to a point may be of something that stands on it. */
const TAKEN = 0.1;

/** The beam that points at a point of the base frame. It may lie outside the scan. */
function beamToward(scan: ScanReading, x: number, y: number): number {
  const { origin, angleMin, angleStep, ranges } = scan;
  const turn = Math.atan2(y - origin[1], x - origin[0]) - origin[2] - angleMin + angleStep / 2;
  const index = Math.floor((turn - 2 * Math.PI * Math.floor(turn / (2 * Math.PI))) / angleStep);
  return isFullCircle(scan) ? Math.min(index, ranges.length - 1) : index;
}

/** What a scan says of a point in its base frame. A negative reach is inferred, and says nothing of what lies beyond. */
function sightOf(scan: ScanReading, reaches: readonly number[], point: Point, latest = reaches): Sight {
  const { origin, ranges } = scan;
  const beam = beamToward(scan, point[0], point[1]);
  const reach = reaches[beam] ?? Number.NaN;
  // A beam that is blind now may have been so before that could be told.
  if ((ranges[beam] as number) > scan.rangeMax && Number.isNaN(latest[beam])) return 'blind';
  const range = length(point[0] - origin[0], point[1] - origin[1]);
  if (range < Math.abs(reach)) return 'clear';
  if (!(reach > 0)) return 'blind';
  return range < reach + TAKEN ? 'taken' : 'hidden';
}

interface View {
  scan: ScanReading;
  pose: Pose;
  shape: Shape;
  isWhole: boolean;
}

/** A scan is kept for every so many metres, with a radian counted as one. */
const VIEW_EVERY = 0.1;
const MAX_VIEWS = 200;
/** Floor this near to the outline counts as under it, so that a nearly round robot can turn without seeing all around. */
const SLIVER = 0.03;

/** The scans of the last while, which tell what floor has been seen clear. */
export class SeenFloor {
  #views: View[] = [];

  /** A robot that stands keeps only its latest scan. But a scanner that goes blind does not undo what it has seen. */
  note(scan: ScanReading, pose: Pose, shape: Shape): void {
    const [older, last] = [this.#views.at(-2), this.#views.at(-1)];
    const view = { scan, pose, shape, isWhole: isWhole(scan) };
    if (older && last && poseGap(older.pose, last.pose, 1) < VIEW_EVERY && last.isWhole === view.isWhole)
      this.#views.pop();
    if (this.#views.push(view) > MAX_VIEWS) this.#views.shift();
  }

  /** For when localization has jumped, and the old poses no longer say where the scans were taken. */
  forget(): void {
    this.#views = [];
  }

  /** When a point of the map was last seen clear, or stood on, since `since`. -Infinity if never, or if it was taken. */
  clearAt(point: Point, since: number, latest?: ScanReading): number {
    for (let index = this.#views.length - 1; index >= 0; index -= 1) {
      const { scan, pose, shape } = this.#views[index] as View;
      if (scan.at < since) break;
      const local = intoFrame(pose)(point);
      const isUnder = length(...local) <= shape.radius + SLIVER && shape.gapTo(local) <= SLIVER;
      const sight = isUnder ? 'clear' : sightOf(scan, reachOf(scan), local, latest && reachOf(latest));
      if (sight === 'clear') return scan.at;
      if (sight === 'taken') break;
    }
    return -Infinity;
  }
}

const SPACING = 0.05;
const STEP = 0.1;
/** Floor that went out of view longer ago than this, in seconds, is entered only at a creep. */
const JUST_SEEN = 2;

const rimOf = remembered(({ edges }: Shape): Point[] =>
  edges.flatMap(([a, b]) => {
    const count = Math.ceil(distance(a, b) / SPACING);
    return Array.from(
      { length: count },
      (_, step): Point => [a[0] + ((b[0] - a[0]) * step) / count, a[1] + ((b[1] - a[1]) * step) / count],
    );
  }),
);

/** A gap of this width in metres can hide a carton or a person. */
const HIDING_PLACE = 0.25;

/** For each blind beam, the angle of the sector that it is part of. */
const sectorsOf = remembered((scan: ScanReading): Map<number, number> => {
  const reaches = reachOf(scan);
  const runs = runsOf(reaches.length, isFullCircle(scan), (beam) => Number.isNaN(reaches[beam]));
  return new Map(runs.flatMap((run) => run.map((beam) => [beam, run.length * scan.angleStep])));
});

function couldHideAt(scan: ScanReading, [x, y]: Point): boolean {
  const sector = sectorsOf(scan).get(beamToward(scan, x, y)) ?? 0;
  return sector * length(x - scan.origin[0], y - scan.origin[1]) > HIDING_PLACE;
}

/** Keeps the robot off floor that lies where the scanner is blind, unless that has lately been seen clear. */
export const checkFloor: Check<DriveMoment> = (moment) => {
  const { policy, shape, pose, readings, demand, floor } = moment;
  const { scan, now } = readings;
  if (isWhole(scan)) return undefined;
  const reaches = reachOf(scan);
  const path = new StoppingPath(moment, now - scan.at);
  const span = travel(path.motion, shape.radius);
  // Memory serves for turning and backing out. Something may since have come to stand in the way ahead.
  const front = demand.speed > 0 ? boxOf(rimOf(shape)).maxX : Infinity;
  let oldest = now;
  let free = 1;
  // Even a creep looks a whole step ahead, or the robot could enter anything a sliver at a time.
  for (let gone = 0; gone < span && free === 1; gone += STEP) {
    const there = poseAlong(path.motion, (gone + STEP) / span);
    const unseen = rimOf(shape)
      .map((point) => fromFrame(there, point))
      .filter((point) => sightOf(scan, reaches, point) === 'blind' && shape.gapTo(point) > SLIVER);
    const seenAt = Math.min(
      oldest,
      ...unseen.map((point) => floor.clearAt(fromFrame(pose, point), now - policy.monitor.floorMemory, scan)),
    );
    const isHidingPlace = unseen.some((point) => point[0] > front && couldHideAt(scan, point));
    if (isHidingPlace || seenAt === -Infinity) free = gone / span;
    else oldest = seenAt;
  }
  const creep = now - oldest > JUST_SEEN ? policy.people.creepSpeed / tipSpeed(demand, shape) : 1;
  return strictest([
    slowTo(
      path.scaleFor(free),
      moment,
      'unseen',
      'the scanner is blind toward floor that it does not know to be clear',
    ),
    slowTo(creep, moment, 'unseen', 'the scanner no longer sees the floor that way'),
  ]);
};
