import { z } from 'zod';
import { pointSchema, poseSchema } from '../../../safety/schema/basics.ts';
import { policySchema } from '../../../safety/schema/policy.ts';
import {
  baySchema,
  type Carton,
  type Grid,
  obstacleSchema,
  placeSchema,
  rackSchema,
  robotSchema,
  type Site,
  zoneSchema,
} from '../../../safety/schema/site.ts';

const gridViewSchema = z.object({
  width: z.number(),
  height: z.number(),
  resolution: z.number(),
  origin: poseSchema.describe('The pose of the bottom-left corner'),
  runs: z.array(z.number()).describe('Value, count, value, count, … from the bottom row up. -1 is unknown'),
});

/** What does not change while a server runs. The cartons are in the state. */
export const siteViewSchema = z.object({
  name: z.string(),
  robot: z.string().describe('The one of `robots` that this server drives, or that was asked about'),
  fleet: z.boolean().optional().describe('Whether it drives them all'),
  bounds: z.tuple([pointSchema, pointSchema]).optional(),
  map: gridViewSchema.optional(),
  keepoutMask: gridViewSchema.optional(),
  speedMask: z
    .object({ grid: gridViewSchema, base: z.number(), multiplier: z.number(), unit: z.enum(['percent', 'm/s']) })
    .optional(),
  obstacles: z.array(obstacleSchema),
  zones: z.array(zoneSchema),
  bays: z.array(baySchema),
  racks: z.array(rackSchema).optional(),
  places: z.array(placeSchema).optional(),
  robots: z.array(robotSchema),
  policy: policySchema.describe('Without its context rules, which name cartons'),
});

export type SiteView = z.infer<typeof siteViewSchema>;
type GridView = z.infer<typeof gridViewSchema>;

function packed({ cells, ...frame }: Grid): GridView {
  const runs: number[] = [];
  for (let start = 0, end = 0; start < cells.length; start = end) {
    while (end < cells.length && cells[end] === cells[start]) end += 1;
    runs.push(cells[start] as number, end - start);
  }
  return { ...frame, runs };
}

function unpacked({ runs, ...frame }: GridView): Grid {
  const cells = new Int8Array(frame.width * frame.height);
  for (let index = 0, start = 0; index < runs.length; index += 2) {
    const end = start + (runs[index + 1] as number);
    cells.fill(runs[index] as number, start, end);
    start = end;
  }
  return { ...frame, cells };
}

export function viewOfSite(site: Site, robot: string): SiteView {
  const { map, keepoutMask, speedMask, cartons: _inTheState, operators: _private, ...rest } = site;
  return {
    ...rest,
    robot,
    ...(map && { map: packed(map) }),
    ...(keepoutMask && { keepoutMask: packed(keepoutMask) }),
    ...(speedMask && { speedMask: { ...speedMask, grid: packed(speedMask.grid) } }),
  };
}

/** A `Site` again, for whatever draws or plans on one. */
export function siteOfView(view: SiteView, cartons: Carton[] = []): Site {
  const { map, keepoutMask, speedMask, robot: _driven, ...rest } = view;
  return {
    ...rest,
    cartons,
    operators: [],
    ...(map && { map: unpacked(map) }),
    ...(keepoutMask && { keepoutMask: unpacked(keepoutMask) }),
    ...(speedMask && { speedMask: { ...speedMask, grid: unpacked(speedMask.grid) } }),
  };
}
