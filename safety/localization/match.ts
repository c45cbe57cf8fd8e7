import { length, wrapAngle } from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import type { Site } from '../schema/site.ts';
import { KIND, MAPPED, SIDES, type Surfaces } from './surfaces.ts';

/** What a scan is held against: all that stays put and can be seen. */
export interface Chart {
  surfaces: Surfaces;
  /** How coarsely it is drawn. */
  resolution: number;
  bounds: Site['bounds'];
  /** Whether a return there lies inside something solid, as goods do in a rack that is drawn whole. */
  isInside(point: Point): boolean;
}

/** One return, in the base frame. */
export interface Return {
  x: number;
  y: number;
  /** The direction of its beam. */
  dx: number;
  dy: number;
  range: number;
  /** Whether it stands out before the returns on both sides, as a post or a leg does. */
  isPost: boolean;
}

/** Returns are taken by length of wall and not by angle, or whatever stands nearest would outvote all else. */
const SPACING = 0.12;
const MAX_RETURNS = 150;
const MAX_RANGE = 20;
const STANDS_OUT = 0.3;
const WIDEST_POST = 0.15;

export function returnsOf({ ranges, origin, angleMin, angleStep, rangeMax }: ScanReading): Return[] {
  const farthest = Math.min(rangeMax, MAX_RANGE);
  const beams: number[] = [];
  let lastBeam = -Infinity;
  let lastRange = 0;
  for (let beam = 0; beam < ranges.length; beam += 1) {
    const range = ranges[beam] as number;
    if (!(range > 0 && range <= farthest)) continue;
    const across = range * (beam - lastBeam) * angleStep;
    if (across * across + (range - lastRange) * (range - lastRange) < SPACING * SPACING) continue;
    beams.push(beam);
    lastBeam = beam;
    lastRange = range;
  }
  const returns: Return[] = [];
  for (let index = 0; index < beams.length; index += Math.max(1, beams.length / MAX_RETURNS)) {
    const beam = beams[Math.floor(index)] as number;
    const range = ranges[beam] as number;
    const dx = Math.cos(origin[2] + angleMin + beam * angleStep);
    const dy = Math.sin(origin[2] + angleMin + beam * angleStep);
    const aside = Math.ceil(WIDEST_POST / (range * angleStep));
    const isPost =
      (ranges[beam - aside] as number) > range + STANDS_OUT && (ranges[beam + aside] as number) > range + STANDS_OUT;
    returns.push({ x: origin[0] + range * dx, y: origin[1] + range * dy, dx, dy, range, isPost });
  }
  return returns;
}

/** As many returns' worth of pull toward the anchor, which settles whatever the returns leave open. */
const ANCHOR = 0.2;
const CLUTTER_WIDTH = 0.08;
/** A return this far behind a face counts against the pose in its score. */
const BEHIND = 0.15;

/**
 * The pose near `start` at which the returns lie best on the chart, by one Gauss-Newton step for each of the widths.
 * A return that is farther than the width from every face has next to no say.
 */
export function refine(
  { surfaces }: Chart,
  returns: readonly Return[],
  kinds: number,
  start: Pose,
  widths: readonly number[],
  anchor: Pose = start,
): { pose: Pose; score: number } {
  let [x, y, yaw] = start;
  let score = 0;
  for (const width of widths) {
    const cos = Math.cos(yaw);
    const sin = Math.sin(yaw);
    let xx = ANCHOR;
    let yy = ANCHOR;
    let tt = ANCHOR;
    let xy = 0;
    let xt = 0;
    let yt = 0;
    let gx = ANCHOR * (x - anchor[0]);
    let gy = ANCHOR * (y - anchor[1]);
    let gt = ANCHOR * (yaw - anchor[2]);
    score = 0;
    for (const each of returns) {
      const px = cos * each.x - sin * each.y;
      const py = sin * each.x + cos * each.y;
      if (!surfaces.meets(x + px, y + py, cos * each.dx - sin * each.dy, sin * each.dx + cos * each.dy, kinds))
        continue;
      const { nx, ny, height, gap } = surfaces;
      // What stands before a face may be clutter, so from there a face pulls over less of a distance.
      const off = gap / ((height > 0 ? Math.min(width, CLUTTER_WIDTH) : width) * (1 + 0.1 * each.range));
      const weight = 1 / ((1 + off * off) * (1 + off * off));
      const lever = px * ny - py * nx;
      score += weight - Number(height < -BEHIND);
      xx += weight * nx * nx;
      xy += weight * nx * ny;
      xt += weight * nx * lever;
      yy += weight * ny * ny;
      yt += weight * ny * lever;
      tt += weight * lever * lever;
      gx += weight * nx * height;
      gy += weight * ny * height;
      gt += weight * lever * height;
    }
    // The turn is eliminated first, which leaves two equations.
    const [a, b, c] = [xx - (xt * xt) / tt, xy - (xt * yt) / tt, yy - (yt * yt) / tt];
    const [u, v] = [gx - (xt * gt) / tt, gy - (yt * gt) / tt];
    const stepX = (c * u - b * v) / (a * c - b * b);
    const stepY = (a * v - b * u) / (a * c - b * b);
    x -= stepX;
    y -= stepY;
    yaw -= (gt - xt * stepX - yt * stepY) / tt;
  }
  return { pose: [x, y, yaw], score };
}

/** How the returns lie on the chart from one pose. A return that ends short of it is clutter, and counts for nothing. */
export interface Tally {
  pose: Pose;
  /** The returns that land on a face. */
  hits: number;
  /** Those of them that land within a scanner's noise. */
  snug: number;
  /** The beams that go through one. A beam that only just does counts for less than 1. */
  through: number;
  /** Those of them that no open rack and no fence could account for. */
  impossible: number;
  /** The root mean square of the hits' heights. */
  scatter: number;
  /** In how many directions the hits hold the pose: 0, 1 or 2. */
  pinned: number;
  /** The direction in which they hold it least. */
  axis: number;
  /** How many of them hold it in the weakest direction that is pinned. */
  support: number;
  /** The sides of the bounds on which returns land. */
  landed: number;
  /** The returns that lie outside the bounds. */
  outside: number;
}

const LANDS = { within: 0.06, perMetre: 0.01, snug: 0.025, onSide: 0.04, forSide: 6 } as const;
/** A beam that ends this far behind a face counts in full. */
const DEEP = 0.5;
/** So many posts on the faces of racks show that those stand on legs. */
const OPEN_RACK_LEGS = 3;
/** So many returns on faces that are turned at least this much toward a direction pin it. */
const PINS = { returns: 4, facing: 0.55 } as const;

function pinning(normals: readonly number[]): Pick<Tally, 'pinned' | 'axis' | 'support'> {
  let spread = 0;
  let skew = 0;
  for (let at = 0; at < normals.length; at += 2) {
    const nx = normals[at] as number;
    const ny = normals[at + 1] as number;
    spread += nx * nx - ny * ny;
    skew += 2 * nx * ny;
  }
  const axis = Math.atan2(skew, spread) / 2 + Math.PI / 2;
  const [cos, sin] = [Math.cos(axis), Math.sin(axis)];
  let along = 0;
  let across = 0;
  // Where as many faces run one way as the other, the axis may lie between them, and each face then counts for both.
  for (let at = 0; at < normals.length; at += 2) {
    const nx = normals[at] as number;
    const ny = normals[at + 1] as number;
    along += Number(Math.abs(nx * cos + ny * sin) > PINS.facing);
    across += Number(Math.abs(ny * cos - nx * sin) > PINS.facing);
  }
  if (across < PINS.returns) return { pinned: 0, axis, support: 1 };
  return along < PINS.returns ? { pinned: 1, axis, support: across } : { pinned: 2, axis, support: along };
}

/** How far a point is outside each side of the bounds, in the order of their bits. */
function beyondSides([low, high]: [Point, Point], x: number, y: number): number[] {
  return [low[0] - x, x - high[0], low[1] - y, y - high[1]];
}

export function tally(chart: Chart, returns: readonly Return[], kinds: number, pose: Pose): Tally {
  const { surfaces, resolution, bounds } = chart;
  const cos = Math.cos(pose[2]);
  const sin = Math.sin(pose[2]);
  const normals: number[] = [];
  const landings = [0, 0, 0, 0];
  const found = { hits: 0, snug: 0, through: 0, impossible: 0, outside: 0 };
  const racks = { legs: 0, passed: 0 };
  let squares = 0;
  for (const each of returns) {
    const x = pose[0] + cos * each.x - sin * each.y;
    const y = pose[1] + sin * each.x + cos * each.y;
    const dx = cos * each.dx - sin * each.dy;
    const dy = sin * each.dx + cos * each.dy;
    const near = LANDS.within + LANDS.perMetre * each.range + resolution / 2;
    const isHit = surfaces.meets(x, y, dx, dy, kinds) && surfaces.gap <= near;
    if (isHit) {
      found.hits += 1;
      // Clutter near a face lands there by chance, but seldom right on it.
      if (surfaces.gap <= near / 2) normals.push(surfaces.nx, surfaces.ny);
      found.snug += Number(Math.abs(surfaces.height) <= LANDS.snug);
      squares += surfaces.height * surfaces.height;
      racks.legs += Number(each.isPost && surfaces.kind === KIND.rack);
      if (surfaces.kind & MAPPED) continue;
    }
    const beyond = bounds ? beyondSides(bounds, x, y) : [];
    const farthest = Math.max(...beyond);
    const [fromX, fromY] = [x - each.range * dx, y - each.range * dy];
    // Bounds often run just behind a mapped wall, where a wrong pose would lay that wall's returns on them.
    const isOnSide =
      Math.abs(farthest) <= LANDS.onSide && surfaces.trace(fromX, fromY, dx, dy, each.range, KIND.wall) === Infinity;
    if (isOnSide) (landings[beyond.indexOf(farthest)] as number) += 1;
    if (isHit) continue;
    found.outside += Number(farthest > near);
    const behind = each.range - surfaces.trace(fromX, fromY, dx, dy, each.range, kinds);
    const depth = -behind * (surfaces.nx * dx + surfaces.ny * dy);
    if (!(behind > 0 && depth > near)) continue;
    found.through += Math.min(1, depth / DEEP);
    const isExcused = surfaces.kind & SIDES || (surfaces.kind === KIND.rack && farthest > -near);
    if (isExcused || chart.isInside([x, y])) continue;
    if (surfaces.kind === KIND.rack) racks.passed += 1;
    else found.impossible += 1;
  }
  if (racks.legs < OPEN_RACK_LEGS) found.impossible += racks.passed;
  const landed = landings.reduce((sides, count, side) => sides | (Number(count >= LANDS.forSide) << side), 0);
  return { pose, scatter: Math.sqrt(squares / Math.max(1, found.hits)), landed, ...found, ...pinning(normals) };
}

/** What a fit would add to a pose, in the directions that it pins. */
export function offsetOf({ pose, pinned, axis }: Tally, claimed: Pose): Pose {
  if (pinned === 0) return [0, 0, 0];
  const [x, y] = [pose[0] - claimed[0], pose[1] - claimed[1]];
  const along = pinned === 1 ? x * Math.cos(axis) + y * Math.sin(axis) : 0;
  return [x - along * Math.cos(axis), y - along * Math.sin(axis), wrapAngle(pose[2] - claimed[2])];
}

/** Three standard errors of a fit's position, in its weakest pinned direction. */
export function errorOf({ scatter, support }: Tally): number {
  return (3 * scatter) / Math.sqrt(support);
}

/** How far apart the farthest returns are, roughly. */
export function extentOf(returns: readonly Return[]): number {
  const [first] = returns;
  return returns.reduce(
    (most, { x, y }) => Math.max(most, length(x - (first as Return).x, y - (first as Return).y)),
    0,
  );
}
