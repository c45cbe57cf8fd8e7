import type { Discrepancy } from '../../adapters/ports/task.ts';
import { distance, fromFrame, intoFrame, pointGap, poseFromFrame, rectangle } from '../../safety/geometry/plane.ts';
import { Shape } from '../../safety/geometry/shape.ts';
import { soundPose } from '../../safety/localization/doubt.ts';
import { ageLimit, isFresh } from '../../safety/rules/readiness.ts';
import type { Point, Pose } from '../../safety/schema/basics.ts';
import type { Site } from '../../safety/schema/site.ts';
import { rackAt, type Slot, slotAt } from '../../safety/space/racks.ts';
import { isSolid, type Region } from '../../safety/space/region.ts';
import { type Space, spaceOf } from '../../safety/space/space.ts';
import type { Observation } from '../log/records/observation.ts';
import { centreOf } from '../state/occupancy.ts';
import type { World } from '../state/world.ts';

/** A slot is in plain view from this near, within this slope of the camera's axis and of its own, and past nobody this near. */
const PLAIN_VIEW = { range: 2.2, slope: 0.6, person: 0.6, cell: 0.3 } as const;
/** The line of sight is checked up to this far before the face, as a map may blur the rack. */
const BEFORE_FACE = 0.15;
const NOTHING: [] = [];
const RAY = new Shape([rectangle([0, 0, 0], [0.02, 0.2])]);

export const faceOf = ({ pose, size }: Slot): Point => fromFrame(pose, [0, size[1] / 2]);

/** Whether a camera at the base's origin, looking ahead, has the slot before it with nothing known in between. */
export function isInPlainView(site: Site, space: Space, from: Pose, slot: Slot): boolean {
  const face = faceOf(slot);
  const [[ahead, aside], [along, out]] = [intoFrame(from)(face), intoFrame(slot.pose)(from)];
  const { range, slope } = PLAIN_VIEW;
  if (ahead > range || Math.abs(aside) > slope * ahead || Math.abs(along) > slope * (out - slot.size[1] / 2))
    return false;
  const toward: Pose = [from[0], from[1], Math.atan2(face[1] - from[1], face[0] - from[0])];
  const line = { from: toward, distance: distance(from, face) - BEFORE_FACE, turn: 0 };
  const hides = (region: Region): boolean => isSolid(region) && region.rack !== slot.rack && !isShelved(site, region);
  return space.encounters(RAY, line, 0, hides).size === 0;
}

function isShelved(site: Site, { kind, box }: Region): boolean {
  return kind === 'carton' && !!box && !!rackAt(site, [(box.minX + box.maxX) / 2, (box.minY + box.maxY) / 2]);
}

/** One look, and the record that vouches for it. */
export interface Look {
  record: number;
  after: Observation;
}

/** What a look showed in one location. */
export interface Finding extends Discrepancy {
  record: number;
}

function shows(world: World, space: Space, { after }: Look, slot: Slot): boolean {
  const { readings, at, people, occupied } = after;
  const from = soundPose(readings);
  const age = at - (readings.camera?.at ?? -Infinity);
  if (!from || !isFresh(age, ageLimit('camera', world.site.policy.maxReadingAge))) return false;
  const line = [fromFrame(from, [0, 0]), faceOf(slot)] as const;
  return (
    isInPlainView(world.site, space, from, slot) &&
    people.every((person) => pointGap(person, line) > PLAIN_VIEW.person) &&
    occupied.every((cell) => pointGap(centreOf(cell), line) > PLAIN_VIEW.cell)
  );
}

/** For each slot that a look had in plain view, what the last such look showed against what the books say. */
export function findingsIn(world: World, slots: readonly Slot[], looks: readonly Look[]): Finding[] {
  const { site } = world;
  const space = spaceOf(site, { ...world.state({}), occupied: NOTHING });
  const booked = world.booked();
  return slots.flatMap((slot): Finding[] => {
    const look = looks.findLast((each) => shows(world, space, each, slot));
    if (!look) return [];
    const from = soundPose(look.after.readings) as Pose;
    const seen = look.after.cartons
      .filter(({ pose, elevation }) => slotAt(site, { pose: poseFromFrame(from, pose), elevation })?.id === slot.id)
      .map(({ id }) => id);
    const expected = booked.get(slot.id) ?? null;
    const found = seen.find((id) => id !== expected) ?? seen[0] ?? null;
    return [{ location: slot.id, expected, found, record: look.record }];
  });
}

export const differs = ({ expected, found }: Discrepancy): boolean => expected !== found;

export function describeFinding({ location, expected, found, record }: Finding): string {
  return `${location} should hold ${expected ?? 'nothing'}, and the camera saw ${found ?? 'nothing'} there (record ${record})`;
}
