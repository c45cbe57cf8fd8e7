import { z } from 'zod';
import type { LoggedScan } from '../../../../adapters/ports/incident.ts';
import { fromFrame, rectangle } from '../../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../../safety/schema/basics.ts';
import type { Grid, Site } from '../../../../safety/schema/site.ts';
import { fixturesOf } from '../../../../safety/space/racks.ts';
import type { CartonMove } from '../scenery.ts';

// The fields of Foxglove's message types that an export uses. Foxglove knows each type by its name.

const time = z.object({ sec: z.int(), nsec: z.int() });
const vector = z.object({ x: z.number(), y: z.number(), z: z.number() });
const quaternion = vector.extend({ w: z.number() });
const pose = z.object({ position: vector, orientation: quaternion });
const color = z.object({ r: z.number(), g: z.number(), b: z.number(), a: z.number() });
const unused = z.array(z.object({}));
const stamped = z.object({ timestamp: time, frame_id: z.string() });

const line = z.object({
  type: z.int(),
  pose,
  thickness: z.number(),
  scale_invariant: z.boolean(),
  points: z.array(vector),
  color,
  colors: z.array(color),
  indices: z.array(z.int()),
});

const entity = stamped.extend({
  id: z.string(),
  lifetime: time,
  frame_locked: z.boolean(),
  lines: z.array(line),
  cubes: z.array(z.object({ pose, size: vector, color })),
  texts: z.array(
    z.object({
      pose,
      billboard: z.boolean(),
      font_size: z.number(),
      scale_invariant: z.boolean(),
      color,
      text: z.string(),
    }),
  ),
  metadata: unused,
  arrows: unused,
  spheres: unused,
  cylinders: unused,
  triangles: unused,
  models: unused,
});

export const FOXGLOVE = {
  PoseInFrame: stamped.extend({ pose }),
  FrameTransform: z.object({
    timestamp: time,
    parent_frame_id: z.string(),
    child_frame_id: z.string(),
    translation: vector,
    rotation: quaternion,
  }),
  SceneUpdate: z.object({
    deletions: z.array(z.object({ timestamp: time, type: z.int(), id: z.string() })),
    entities: z.array(entity),
  }),
  Grid: stamped.extend({
    pose,
    column_count: z.int(),
    cell_size: z.object({ x: z.number(), y: z.number() }),
    row_stride: z.int(),
    cell_stride: z.int(),
    fields: z.array(z.object({ name: z.string(), offset: z.int(), type: z.int() })),
    data: z.string().meta({ contentEncoding: 'base64' }),
  }),
  LaserScan: stamped.extend({
    pose,
    start_angle: z.number(),
    end_angle: z.number(),
    ranges: z.array(z.number()),
    intensities: z.array(z.number()),
  }),
  Log: z.object({
    timestamp: time,
    level: z.int(),
    message: z.string(),
    name: z.string(),
    file: z.string(),
    line: z.int(),
  }),
};

export type Message<N extends keyof typeof FOXGLOVE> = z.infer<(typeof FOXGLOVE)[N]>;
export type Time = z.infer<typeof time>;
type Entity = z.infer<typeof entity>;
type Color = z.infer<typeof color>;

export const LEVEL = { info: 2, warning: 3, error: 4 } as const;
const LINE = { strip: 0, loop: 1 } as const;
const DELETE = { one: 0, all: 1 } as const;
const INT8 = 2;
const PERSON_HEIGHT = 1.7;
/** The log knows no carton's height. */
const CARTON_HEIGHT = 0.25;

const rgb = (r: number, g: number, b: number): Color => ({ r, g, b, a: 1 });
const COLOURS = {
  solid: rgb(0.55, 0.58, 0.63),
  keepout: rgb(0.85, 0.22, 0.17),
  limit: rgb(0.85, 0.62, 0.05),
  restricted: rgb(0.58, 0.38, 0.82),
  approval: rgb(0.05, 0.62, 0.65),
  people: rgb(0.47, 0.62, 0.2),
  bay: rgb(0.15, 0.65, 0.38),
  carton: rgb(0.86, 0.68, 0.43),
  robot: rgb(0.2, 0.48, 0.92),
};

export function poseOf([x, y, yaw]: Pose, height = 0): z.infer<typeof pose> {
  return { position: { x, y, z: height }, orientation: { x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) } };
}

function entityOf(timestamp: Time, id: string, parts: Partial<Entity>): Entity {
  const none = {
    lines: [],
    cubes: [],
    texts: [],
    metadata: [],
    arrows: [],
    spheres: [],
    cylinders: [],
    triangles: [],
    models: [],
  };
  return { timestamp, frame_id: 'map', id, lifetime: { sec: 0, nsec: 0 }, frame_locked: true, ...none, ...parts };
}

function lineOf(type: number, points: readonly Point[], colour: Color): Entity['lines'][number] {
  const raised = points.map(([x, y]) => ({ x, y, z: 0.01 }));
  return {
    type,
    pose: poseOf([0, 0, 0]),
    thickness: 2,
    scale_invariant: true,
    points: raised,
    color: colour,
    colors: [],
    indices: [],
  };
}

function textOf(text: string, [x, y]: Point | Pose, height: number, colour: Color): Entity['texts'][number] {
  return {
    pose: poseOf([x, y, 0], height),
    billboard: true,
    font_size: 0.2,
    scale_invariant: false,
    color: colour,
    text,
  };
}

export function siteScene(timestamp: Time, site: Site, driven: string | undefined): Message<'SceneUpdate'> {
  const area = (kind: string, id: string, outline: readonly Point[], colour: Color): Entity =>
    entityOf(timestamp, `${kind} ${id}`, {
      lines: [lineOf(LINE.loop, outline, colour)],
      texts: [textOf(id, outline[0] as Point, 0.1, colour)],
    });
  const entities = [
    ...fixturesOf(site).map(({ id, polygon }) => area('obstacle', id, polygon, COLOURS.solid)),
    ...site.zones.map(({ id, kind, polygon }) => area('zone', id, polygon, COLOURS[kind])),
    ...site.bays.map((bay) => area('bay', bay.id, rectangle(bay.pose, bay.size), COLOURS.bay)),
  ];
  if (site.bounds) {
    const [low, high] = site.bounds;
    entities.push(area('bounds', site.name, [low, [high[0], low[1]], high, [low[0], high[1]]], COLOURS.solid));
  }
  for (const { id, footprint } of site.robots.filter((robot) => site.fleet || robot.id === driven))
    entities.push({
      ...area('robot', id, footprint, COLOURS.robot),
      frame_id: `${site.fleet ? `${id}/` : ''}base_link`,
    });
  return { deletions: [{ timestamp, type: DELETE.all, id: '' }], entities };
}

export function cartonScene(timestamp: Time, moves: readonly CartonMove[]): Message<'SceneUpdate'> {
  return {
    deletions: moves.filter((move) => !move.pose).map(({ id }) => ({ timestamp, type: DELETE.one, id })),
    entities: moves.flatMap(({ id, pose: at, size: [x, y], elevation }) => {
      if (!at) return [];
      const cubes = [
        { pose: poseOf(at, elevation + CARTON_HEIGHT / 2), size: { x, y, z: CARTON_HEIGHT }, color: COLOURS.carton },
      ];
      return entityOf(timestamp, id, { cubes, texts: [textOf(id, at, elevation + 2 * CARTON_HEIGHT, COLOURS.carton)] });
    }),
  };
}

export function routeScene(
  timestamp: Time,
  id: string,
  path: readonly Point[],
  isAllowed: boolean,
): Message<'SceneUpdate'> {
  const lines = [lineOf(LINE.strip, path, isAllowed ? COLOURS.robot : COLOURS.keepout)];
  return { deletions: [], entities: [entityOf(timestamp, id, { lines })] };
}

export function gridMessage(timestamp: Time, { width, resolution, origin, cells }: Grid): Message<'Grid'> {
  return {
    timestamp,
    frame_id: 'map',
    pose: poseOf(origin),
    column_count: width,
    cell_size: { x: resolution, y: resolution },
    row_stride: width,
    cell_stride: 1,
    fields: [{ name: 'value', offset: 0, type: INT8 }],
    data: Buffer.from(cells.buffer, cells.byteOffset, cells.length).toString('base64'),
  };
}

/** They vanish unless they are seen again. */
export function peopleScene(
  timestamp: Time,
  id: string,
  people: readonly Point[],
  radius: number,
): Message<'SceneUpdate'> {
  const size = { x: 2 * radius, y: 2 * radius, z: PERSON_HEIGHT };
  const cubes = people.map(([x, y]) => ({ pose: poseOf([x, y, 0], PERSON_HEIGHT / 2), size, color: COLOURS.people }));
  return { deletions: [], entities: [entityOf(timestamp, id, { cubes, lifetime: { sec: 0, nsec: 600_000_000 } })] };
}

/** JSON has no NaN, so a beam without a return has the range 0. */
export function scanMessage(timestamp: Time, base: Pose, scan: LoggedScan): Message<'LaserScan'> {
  const { origin, angleMin, angleStep, centimetres } = scan;
  return {
    timestamp,
    frame_id: 'map',
    pose: poseOf([...fromFrame(base, [origin[0], origin[1]]), base[2] + origin[2]]),
    start_angle: angleMin,
    end_angle: angleMin + angleStep * (centimetres.length - 1),
    ranges: centimetres.map((range) => Math.max(0, range) / 100),
    intensities: [],
  };
}
