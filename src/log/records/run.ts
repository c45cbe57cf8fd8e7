import { z } from 'zod';
import { incidentSchema } from '../../../adapters/ports/incident.ts';
import { TWIN_FAULTS } from '../../../adapters/twin/fault-names.ts';
import { twinEventSchema } from '../../../adapters/twin/setup.ts';
import { twinSnapshotSchema } from '../../../adapters/twin/snapshot.ts';
import { abilitiesSchema } from '../../../safety/schema/abilities.ts';
import { identitySchema, idSchema, poseSchema } from '../../../safety/schema/basics.ts';
import { cartonSchema } from '../../../safety/schema/site.ts';
import { excerptOfSchema, ref } from './step.ts';

const files = z.record(z.string(), z.string()).describe('The SHA-256 of each side file, by name');

const sourceSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('twin'), seed: z.number(), setup: z.string(), fault: z.string().optional() }),
  z.object({ kind: z.literal('robot'), details: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])) }),
  z.object({ kind: z.literal('desk') }).describe('The log was opened without a robot, to record what a person did'),
]);

export const runRecord = z.object({
  type: z
    .literal('run')
    .describe(
      'Opens a run. `version` is the release, `authority` the version of the rules, `key` the claimed verifier key',
    ),
  format: z.number(),
  key: z.string(),
  version: z.string(),
  authority: z.number(),
  robot: z.string(),
  abilities: abilitiesSchema,
  source: sourceSchema,
  shadow: z.boolean().optional(),
  site: z.string().describe('The side file that holds the site, its maps and its policy'),
  files,
});

export const recoveryRecord = z.object({
  type: z.literal('recovery').describe('What a restart found after a crash'),
  unsigned: z.tuple([ref, ref]).optional(),
  checkpointMissing: z.boolean().optional(),
  torn: z.object({ bytes: z.number(), file: z.string() }).optional(),
  files: files.optional(),
  open: z.array(ref).describe('The proposals and tasks that the crash left without an end'),
});

export const closeRecord = z.object({ type: z.literal('close').describe('The run ended normally') });

export const latchRecord = z.object({
  type: z.literal('latch').describe('Blocks motion until a reset'),
  cause: z.enum(['emergency', 'link', 'motion']),
  reason: z.string(),
  by: identitySchema.optional(),
  at: z.number().optional().describe("On the robot's clock"),
});

export const resetRecord = z.object({
  type: z.literal('reset').describe('Lifts latches'),
  by: identitySchema,
  latches: z.array(ref).optional().describe('The latch records that it lifts. Absent: all'),
});

export const serviceRecord = z.object({
  type: z.literal('service').describe('A robot of a fleet was taken out of service, or brought back'),
  by: identitySchema,
  inService: z.boolean(),
});

export const stockedRecord = z.object({
  type: z.literal('stocked').describe('A carton entered the warehouse'),
  by: identitySchema,
  carton: cartonSchema,
  truth: z.string().optional().describe("On the twin, the side file with the carton's hidden truth"),
  files: files.optional(),
});

export const collectedRecord = z.object({
  type: z.literal('collected').describe('A carton was taken from its bay'),
  by: identitySchema,
  carton: idSchema,
  bay: idSchema,
});

export const reconcileRecord = z.object({
  type: z.literal('reconcile').describe('A person moved or removed a carton'),
  by: identitySchema,
  carton: idSchema,
  pose: poseSchema.optional().describe('Where a person put it. Absent if it has left the warehouse'),
  elevation: z.number().min(0).optional(),
  note: z.string().optional(),
});

export const twinRecord = z.object({
  type: z.literal('twin').describe("The twin's true state, from which the next run continues"),
  snapshot: twinSnapshotSchema,
});

/** Something done to the running twin. It takes effect with the tick after `at`. */
export const twinControlRecord = z.object({
  type: z.literal('twinControl').describe('An event or fault applied to the running twin'),
  by: identitySchema,
  at: z.number().describe("On the twin's clock"),
  event: twinEventSchema.optional(),
  fault: z.enum(TWIN_FAULTS).nullable().optional().describe('The fault from now on. Null switches it off'),
});

/** Written just before the record that an API request leads to, so that a retry is known after a restart. */
export const requestRecord = z.object({
  type: z.literal('request').describe('The API request that the next record answers'),
  id: z.string().describe("The job's id"),
  key: z.string().describe("The SHA-256 of the sender's name and idempotency key"),
  digest: z.string().describe('The SHA-256 of the operation and its arguments'),
});

/** A proposal that named a carton outside its permitted context. It never reached the authority. */
export const refusalRecord = z.object({
  type: z.literal('refusal').describe("Replaces a proposal that is outside its context or a trial's budget"),
  task: ref.optional(),
  context: ref,
  identity: identitySchema,
  planner: z.string(),
  action: z.unknown(),
  excerptOf: excerptOfSchema.optional(),
  reason: z.string(),
});

export const declineRecord = z.object({
  type: z.literal('decline').describe('An escalation was declined or timed out'),
  proposal: ref,
  by: identitySchema.optional().describe('Absent if nobody answered in time'),
  reason: z.string(),
});

export type Source = z.infer<typeof sourceSchema>;

export const incidentRecord = z.object({
  type: z.literal('incident').describe('The readings around a near miss, a stop or a fault'),
  ...incidentSchema.shape,
});
