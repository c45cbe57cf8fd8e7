import { cached } from '../cached.ts';
import {
  boxOf,
  compose,
  lastOf,
  norm,
  pointToSegment,
  seenFrom,
  segmentMeets,
  segmentsCross,
  side,
  signedArea,
} from '../geometry.ts';
import { PERSON_RADIUS, type Person } from '../people.ts';
import type { Carton } from '../physics/carton.ts';
import type { World } from '../physics/world.ts';
import type { Point, Polygon, Pose, RackBuild } from '../types.ts';
import { ANGLE_MIN, ANGLE_STEP, Beams, discSpan, NOBODY, RANGE_MAX, wrapBeam } from './beams.ts';

const CAMERA_RANGE = 4;
const CAMERA_HALF_ANGLE = Math.PI / 3;
/** Seen from farther aside than this many times the distance to the face, a slot's dividers hide its carton. */
const MAX_SLANT = 1.5;
/** A map may show a rack this much nearer than it is. */
const FACE_BLUR = 0.25;
/** How far the robot goes before the edges in range are gathered anew. */
const REGATHER = 1;

const personOwner = (index: number): number => NOBODY - 1 - index;

const sidesOf = cached((polygon: Polygon) => {
  const corners = signedArea(polygon) > 0 ? polygon : polygon.toReversed();
  const sides = new Float64Array(4 * corners.length);
  for (const [index, b] of corners.entries()) {
    sides.set(corners[index - 1] ?? lastOf(corners), 4 * index);
    sides.set(b, 4 * index + 2);
  }
  return sides;
});

/** What can be seen from the base's origin, without noise. */
export class Sight {
  /** Everyone of whom any part is in view. */
  people: Person[] = [];
  /** The robot's loads, and the cartons in the camera's view. */
  cartons: Carton[] = [];
  private robots: readonly Polygon[] = [];
  private readonly still = new Beams();
  private readonly beams = new Beams();
  private gathered?: { at: Point; version: number; coordinates: Float64Array };
  private drawn?: { pose: Pose; surroundings: number };
  /** The cartons that the camera would see if nothing hid them, each with its number in the beams. */
  private ahead: [Carton, number][] = [];
  /** The same of those that stand in a rack. */
  private shelved: [Carton, RackBuild][] = [];
  private readonly rackOf = cached((pose: Pose) => this.world.racks.at(pose) ?? false);

  constructor(
    private readonly world: World,
    private readonly crowd: readonly Person[],
  ) {}

  get ranges(): Float64Array {
    return this.beams.ranges;
  }

  /** Whether all that stands still is as it was at the last look. */
  get isCurrent(): boolean {
    return this.drawn?.pose === this.world.base.pose && this.drawn.surroundings === this.world.surroundings;
  }

  /** `robots` are the outlines of the other robots around. */
  look(robots: readonly Polygon[] = []): void {
    const { base, surroundings, loads } = this.world;
    const { pose } = base;
    const changed = !this.isCurrent;
    if (!changed && this.crowd.length === 0 && robots.length + this.robots.length === 0) return;
    this.robots = robots;
    if (changed) {
      this.still.clear();
      this.still.drawEdges(this.edgesAround(pose), pose, NOBODY);
      this.drawCartons(pose);
      this.drawn = { pose, surroundings };
    }
    this.beams.copy(this.still);
    for (const part of robots) this.beams.drawEdges(sidesOf(part), pose, NOBODY);
    this.crowd.forEach((person, index) => {
      const [x, y] = seenFrom(pose, person.position);
      if (person.present) this.beams.drawDisc(x, y, PERSON_RADIUS, personOwner(index));
    });
    this.people = this.crowd.filter((person, index) => person.present && this.seesPerson(person, personOwner(index)));
    this.cartons = [...loads];
    for (const [carton, owner] of this.ahead) if (this.seesCarton(carton, owner)) this.cartons.push(carton);
    for (const [carton, rack] of this.shelved) if (this.seesInto(rack, carton)) this.cartons.push(carton);
  }

  /** The edges that can be in range, and face the scanner, from anywhere near `pose`. */
  private edgesAround(pose: Pose): Float64Array {
    const { solids } = this.world;
    const known = this.gathered;
    if (known?.version === solids.version && norm(pose[0] - known.at[0], pose[1] - known.at[1]) < REGATHER) {
      return known.coordinates;
    }
    const at: Point = [pose[0], pose[1]];
    const edges = solids.within(boxOf([at], RANGE_MAX + REGATHER));
    const coordinates = new Float64Array(4 * edges.length);
    let count = 0;
    for (const { a, b } of edges) {
      if (side(a, b, at) > REGATHER * norm(b[0] - a[0], b[1] - a[1])) continue;
      if (pointToSegment(at, a, b) > RANGE_MAX + REGATHER) continue;
      coordinates[count++] = a[0];
      coordinates[count++] = a[1];
      coordinates[count++] = b[0];
      coordinates[count++] = b[1];
    }
    this.gathered = { at, version: solids.version, coordinates: coordinates.subarray(0, count) };
    return this.gathered.coordinates;
  }

  private drawCartons(pose: Pose): void {
    const { cartonsAround: cartons, loads, racks } = this.world;
    const [x, y, yaw] = pose;
    const cos = Math.cos(yaw);
    const sin = Math.sin(yaw);
    this.ahead = [];
    this.shelved = [];
    cartons.forEach((carton, owner) => {
      const dx = carton.pose[0] - x;
      const dy = carton.pose[1] - y;
      const distance = norm(dx, dy);
      if (distance > RANGE_MAX + carton.radius || loads.includes(carton)) return;
      const isAhead = distance <= CAMERA_RANGE && cos * dx + sin * dy >= distance * Math.cos(CAMERA_HALF_ANGLE);
      const rack = racks.isEmpty ? undefined : this.rackOf(carton.pose);
      if (rack) {
        if (isAhead) this.shelved.push([carton, rack]);
        return;
      }
      if (isAhead) this.ahead.push([carton, owner]);
      this.still.drawEdges(sidesOf(carton.polygon), pose, owner);
    });
  }

  /** `hit` if a beam ends on the disc's owner, `maybe` if one beside it gets as far, so that a sliver may show. */
  private roughSight(centre: Point, radius: number, owner: number): 'hit' | 'maybe' | 'hidden' {
    const [first, last] = discSpan(centre[0], centre[1], radius);
    const near = Math.min(norm(centre[0], centre[1]) - radius, RANGE_MAX);
    let maybe = false;
    for (let turn = first - 1; turn <= last + 1; turn++) {
      const beam = wrapBeam(turn);
      if (this.beams.owners[beam] === owner) return 'hit';
      maybe ||= (this.beams.ranges[beam] as number) >= near;
    }
    return maybe ? 'maybe' : 'hidden';
  }

  private seesCarton(carton: Carton, owner: number): boolean {
    const roughSight = this.roughSight(seenFrom(this.world.base.pose, carton.pose), carton.radius, owner);
    return roughSight === 'hit' || (roughSight === 'maybe' && this.clearTo([carton.pose[0], carton.pose[1]], carton));
  }

  /** The camera sees what stands behind a rack's open face, where the laser gets as far as that face. */
  private seesInto(rack: RackBuild, carton: Carton): boolean {
    const { pose } = this.world.base;
    const [along, eye, face] = [seenFrom(rack.pose, carton.pose)[0], seenFrom(rack.pose, pose), rack.size[1] / 2];
    if (Math.abs(eye[0] - along) > MAX_SLANT * (eye[1] - face)) return false;
    const [x, y] = seenFrom(pose, compose(rack.pose, [along, face, 0]));
    const beam = wrapBeam(Math.round((Math.atan2(y, x) - ANGLE_MIN) / ANGLE_STEP));
    return (this.beams.ranges[beam] as number) > norm(x, y) - FACE_BLUR;
  }

  private seesPerson(person: Person, owner: number): boolean {
    const { pose } = this.world.base;
    const centre = seenFrom(pose, person.position);
    const distance = norm(centre[0], centre[1]);
    if (distance - PERSON_RADIUS > RANGE_MAX) return false;
    if (distance <= PERSON_RADIUS) return true;
    const roughSight = this.roughSight(centre, PERSON_RADIUS, owner);
    if (roughSight !== 'maybe') return roughSight === 'hit';
    const bearing = Math.atan2(centre[1], centre[0]);
    const half = Math.asin(PERSON_RADIUS / distance);
    const tangent = distance * Math.cos(half);
    return [bearing - half, bearing + half].some((angle) => {
      const [x, y] = compose(pose, [tangent * Math.cos(angle), tangent * Math.sin(angle), 0]);
      return this.clearTo([x, y], person);
    });
  }

  /** An exact line of sight, for what falls between two beams. */
  private clearTo(point: Point, target: Carton | Person): boolean {
    const { base, solids, loads } = this.world;
    const eye: Point = [base.pose[0], base.pose[1]];
    const cartonHides = (carton: Carton): boolean =>
      carton !== target && !loads.includes(carton) && segmentMeets(eye, point, carton.polygon);
    const personHides = (person: Person): boolean =>
      person !== target && person.present && pointToSegment(person.position, eye, point) < PERSON_RADIUS;
    return !(
      this.crowd.some(personHides) ||
      this.robots.some((part) => segmentMeets(eye, point, part)) ||
      this.world.cartonsNear([eye, point], 0).some(cartonHides) ||
      solids.within(boxOf([eye, point])).some(({ a, b }) => segmentsCross(eye, point, a, b))
    );
  }
}
