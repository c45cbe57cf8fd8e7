import { z } from 'zod';
import { pointSchema, poseSchema } from '../../safety/schema/basics.ts';
import { policySchema } from '../../safety/schema/policy.ts';
import {
  baySchema,
  type Carton,
  cartonSchema,
  obstacleSchema,
  operatorSchema,
  placeSchema,
  rackSchema,
  robotSchema,
  zoneSchema,
} from '../../safety/schema/site.ts';
import { type CartonTruth, cartonTruthSchema, twinOptionsSchema } from '../twin/setup.ts';
import { LIMITS } from './limits.ts';

const path = z.string().min(1).max(4096);
const editorSchema = z.string().optional().describe('The JSON Schema for an editor. Not read');
const listOf = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> =>
  z.array(item).max(LIMITS.items).default([]);

// A mask's file does not say how to read it, and a wrong guess could allow too much. So these have no default.
const noDefault = {
  error: ({ input }: { input?: unknown }): string | undefined =>
    input === undefined
      ? "is missing. A mask's file does not hold it; Nav2's example masks use base: 100, multiplier: -1, unit: percent."
      : undefined,
};

export const speedScaleSchema = z.strictObject({
  base: z.number(noDefault).describe('The limit is base + multiplier × cell'),
  multiplier: z.number(noDefault),
  unit: z
    .enum(['percent', 'm/s'], noDefault)
    .describe('Percent is of the lowest top speed among the policy, the robot and its link'),
});

export const policyFileSchema = z.strictObject({ $schema: editorSchema, ...policySchema.shape });

const location = z.string().max(200).optional();

const listedCartonSchema = cartonSchema.extend({
  pose: poseSchema.optional().describe('Needed unless it has a location'),
  elevation: z.number().min(0).optional().describe('The height that the lift goes to. Default: 0'),
  location: location.describe('RACK-SLOT-LEVEL, in place of pose and elevation'),
  twin: cartonTruthSchema.extend({ location }).optional().describe('How it really is, in the twin'),
});

export const siteFileSchema = z.strictObject({
  $schema: editorSchema,
  version: z.literal(1).describe('The version of the site format'),
  name: z.string().min(1).max(200).optional().describe("Default: the file's name"),
  bounds: z.tuple([pointSchema, pointSchema]).describe('Two opposite corners; all outside is blocked').optional(),
  map: path.optional().describe('A ROS map_server YAML file. Occupied, unknown and outside are blocked'),
  keepoutMask: path.optional().describe('A ROS map_server YAML file. Every cell above 0 is a keep-out'),
  speedMask: z.strictObject({ file: path, ...speedScaleSchema.shape }).optional(),
  obstacles: listOf(obstacleSchema),
  zones: listOf(zoneSchema),
  zoneSets: z.array(path).max(LIMITS.zoneSets).default([]).describe('VDA 5050 zone set files'),
  bays: listOf(baySchema).describe('Where cartons are to end up'),
  racks: listOf(rackSchema).describe('Solid to the base and the scan. The arm enters one location at a time'),
  places: listOf(placeSchema).describe('Poses with names, as in "go to charger"'),
  robots: z.array(robotSchema).min(1, 'a site needs at least one robot.').max(LIMITS.robots),
  cartons: listOf(listedCartonSchema),
  inventory: path.optional().describe('A CSV or .xlsx file of more cartons, each with its location'),
  operators: listOf(operatorSchema),
  policy: z.union([policySchema, path]).nullish().describe('The limits, or the path of a file that holds them'),
  twin: twinOptionsSchema.prefault({}).describe('The simulated world. Only the twin sees it'),
});

export type SiteFile = z.infer<typeof siteFileSchema>;
export type ListedCarton = z.infer<typeof listedCartonSchema>;
export type PlacedCarton = Carton & { twin?: CartonTruth };
/** A site file whose cartons all have a pose. */
export type PlacedSiteFile = Omit<SiteFile, 'cartons'> & { cartons: PlacedCarton[] };
