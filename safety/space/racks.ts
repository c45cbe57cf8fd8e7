import { boxOf, intoFrame, poseFromFrame, rectangle } from '../geometry/plane.ts';
import type { Point, Pose, Size } from '../schema/basics.ts';
import type { Bay, Carton, Obstacle, Rack, Site } from '../schema/site.ts';
import { polygonRegion } from './region.ts';
import { RegionIndex } from './region-index.ts';
import { remembered } from './remembered.ts';

/** For a carton whose height is not given. */
export const USUAL_HEIGHT = 0.3;
/** A carton stands on a shelf if it is this near to its height. Shelves are more than twice as far apart. */
export const ON_SHELF = 0.05;

/** One location of a rack. As a bay, it is the shelf between two uprights. */
export interface Slot extends Bay {
  rack: Rack;
  /** The underside of the shelf above. Infinity on an open top. */
  ceiling: number;
}

export type Racks = Pick<Site, 'racks'>;

export const isSlot = (bay: Bay): bay is Slot => 'rack' in bay;

export const outlineOf = ({ pose, size }: Rack): Point[] => rectangle(pose, size);

/** What is solid to the base and to the scan, besides the map. */
export function fixturesOf({ obstacles, racks = [] }: Pick<Site, 'obstacles' | 'racks'>): Obstacle[] {
  return [...obstacles, ...racks.map((rack) => ({ id: rack.id, polygon: outlineOf(rack) }))];
}

/** Slots and levels count from 1. Undefined if the rack has no such location. */
export function slotOf(rack: Rack, slot: number, level: number): Slot | undefined {
  const { pose, size, slots, levels, upright, shelf, height = Infinity } = rack;
  const [elevation, above] = [levels[level - 1], levels[level]];
  if (elevation === undefined || !(slot >= 1 && slot <= slots)) return undefined;
  const pitch = size[0] / slots;
  return {
    id: `${rack.id}-${String(slot).padStart(2, '0')}-${level}`,
    pose: poseFromFrame(pose, [(slot - 0.5) * pitch - size[0] / 2, 0, 0]),
    size: [pitch - upright, size[1]],
    elevation,
    rack,
    ceiling: above === undefined ? height : above - shelf,
  };
}

/** Slot by slot, each from the bottom up. */
export function slotsOf(rack: Rack): Slot[] {
  const numbers = Array.from({ length: rack.slots }, (_, index) => index + 1);
  return numbers.flatMap((slot) => rack.levels.map((_, level) => slotOf(rack, slot, level + 1) as Slot));
}

const indexOf = remembered((racks: Rack[]) => ({
  byId: new Map(racks.map((rack) => [rack.id, rack])),
  byPlace: new RegionIndex(racks.map((rack) => polygonRegion(rack.id, { kind: 'obstacle', rack }, outlineOf(rack)))),
}));

export function rackNamed({ racks }: Racks, id: string | undefined): Rack | undefined {
  return racks && id !== undefined ? indexOf(racks).byId.get(id) : undefined;
}

export function rackAt({ racks }: Racks, [x, y]: Point | Pose): Rack | undefined {
  let found: Rack | undefined;
  if (racks)
    indexOf(racks).byPlace.eachRegionAt([x, y], ({ rack }) => {
      found ??= rack;
    });
  return found;
}

/** The slot of this rack, at one level, that lies abreast of a place. */
export function slotAbreast(rack: Rack, place: Point | Pose, level: number): Slot | undefined {
  const [along] = intoFrame(rack.pose)(place);
  return slotOf(rack, Math.floor((along / rack.size[0] + 0.5) * rack.slots) + 1, level);
}

/** The location in which a carton stands, by its centre. */
export function slotAt(site: Racks, { pose, elevation }: Pick<Carton, 'pose' | 'elevation'>): Slot | undefined {
  const rack = rackAt(site, pose);
  return rack && slotAbreast(rack, pose, rack.levels.findIndex((level) => Math.abs(level - elevation) <= ON_SHELF) + 1);
}

/** A location may stand wherever a bay does. */
export function bayNamed(site: Pick<Site, 'bays' | 'racks'>, id: string | undefined): Bay | undefined {
  const [, name, slot, level] = /^(.*)-(\d+)-(\d+)$/s.exec(id ?? '') ?? [];
  const rack = rackNamed(site, name);
  const location = rack && slotOf(rack, Number(slot), Number(level));
  return location?.id === id && location ? location : site.bays.find((bay) => bay.id === id);
}

/** The pose of a carton in the middle of a slot's width, turned by `yaw`, with its front `inset` behind the open face. */
export function atFace(slot: Slot, size: Size, yaw = 0, inset = 0): Pose {
  return poseFromFrame(slot.pose, [0, slot.size[1] / 2 - inset - boxOf(rectangle([0, 0, yaw], size)).maxY, yaw]);
}

/** The heading of a robot that faces the rack's open side. */
export function facingYaw({ pose }: Slot): number {
  return poseFromFrame(pose, [0, 0, -Math.PI / 2])[2];
}
