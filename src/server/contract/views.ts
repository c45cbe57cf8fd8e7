import { z } from 'zod';
import { TWIN_FAULTS } from '../../../adapters/twin/fault-names.ts';
import { abilitiesSchema } from '../../../safety/schema/abilities.ts';
import { identitySchema, idSchema } from '../../../safety/schema/basics.ts';
import { cartonSchema, obstacleSchema } from '../../../safety/schema/site.ts';
import { loadSchema, measuredPose, snapshotSchema } from '../../../safety/schema/state.ts';
import type { LogRecord } from '../../log/records/record.ts';
import { latchRecord } from '../../log/records/run.ts';
import { approvalViewSchema, jobSchema, seqSchema } from './work.ts';

export const measuredPoint = z.tuple([z.number(), z.number()]);

/** The body of every answer with a status of 400 or more. */
export const problemSchema = z.object({
  error: z.string().describe('A short code, such as `invalid`, `unauthorized`, `forbidden` or `queue-full`'),
  message: z.string(),
  field: z.string().optional().describe('The part of the request that is at fault, such as `body.text`'),
});

export const meSchema = z.object({
  identity: identitySchema,
  may: z.array(z.string()).describe('The operation ids that are open to you here, and `drive` if you may jog'),
  robot: z.string(),
  source: z.enum(['twin', 'robot']),
  planner: z.string().describe('Who plans intents'),
  shadow: z.boolean(),
  version: z.string(),
});

export const PACE = { least: 0.1, most: 100 } as const;

export const twinSettingsSchema = z.object({
  paused: z.boolean(),
  pace: z.number().min(PACE.least).max(PACE.most).describe('Times real time'),
  fault: z.enum(TWIN_FAULTS).nullable(),
});

/** The twin's controls, and what was done to it. No planner sees this. */
export const twinViewSchema = twinSettingsSchema.extend({
  faults: z.array(z.string()).describe('Those that can be switched on'),
  dropped: z.array(obstacleSchema).describe('Obstacles dropped through the API that are still there'),
  bolted: z.array(idSchema).describe('Cartons bolted through the API'),
  violations: z.number().describe('How many the referee has seen in this run'),
  latestViolations: z.array(
    z.object({
      kind: z.string(),
      subject: z.string(),
      at: z.number().describe("On the twin's clock"),
      place: measuredPoint.optional().describe('Where the robot truly was'),
    }),
  ),
});

export const latchViewSchema = z.object({
  seq: seqSchema.describe('Its record, by which a reset names it'),
  cause: latchRecord.shape.cause,
  reason: z.string(),
  time: z.string(),
});
export type LatchView = z.infer<typeof latchViewSchema>;

export const robotViewSchema = z.object({
  id: z.string(),
  status: z.enum(['latched', 'lost', 'working', 'out-of-service', 'charging', 'idle']).describe('The first that holds'),
  inService: z.boolean(),
  pose: measuredPose.optional(),
  task: z.string().optional(),
  load: z.string().optional().describe('The carton on its deck'),
  charge: z.number().optional().describe('From 0 to 1'),
  isBatteryLow: z.boolean().optional().describe('It is within 10 points of its reserve, and not charging'),
  poseFault: z.string().optional().describe('What contradicts its pose'),
  sensorFaults: z.array(z.string()).optional().describe('The sensors whose readings are unsound'),
  latches: z.array(latchViewSchema),
  waitsFor: z.array(z.string()).describe('The robots that are in its way'),
});

export type RobotView = z.infer<typeof robotViewSchema>;

export const ordersViewSchema = z.object({
  open: z.number(),
  waitingForRoom: z.number().describe('How many of those have only lines for full bays left'),
  held: z.string().optional().describe('Why they wait for an operator'),
});
export type OrdersView = z.infer<typeof ordersViewSchema>;

/** A command that names the view it was given on is refused once that view is older than this. */
export const VIEW_LASTS_MS = 3000;
export const VIEW_HEADER = 'pickbridge-view';
export const viewStampSchema = z.string().describe('Send it back with a command, which then expires with this view');

/** What the picker believes, as far as you may see it, and the work in hand. It holds a whole `State`. */
export const stateViewSchema = z.object({
  seq: seqSchema.describe('The last record that it takes in'),
  view: viewStampSchema,
  now: z.number().describe("Seconds on the robot's clock"),
  version: z.number(),
  robot: z.string(),
  abilities: abilitiesSchema,
  readings: snapshotSchema,
  latch: z.string().optional().describe('Why motion waits for a reset'),
  latches: z.array(latchViewSchema),
  braking: z.number().optional().describe('The measured deceleration in m/s², if it is less than the site assumes'),
  load: loadSchema.optional(),
  cartons: z.array(cartonSchema).describe('Those that stand in the warehouse'),
  occupied: z.array(obstacleSchema).describe('What the scan has shown and nothing explains, and withheld cartons'),
  people: z.array(measuredPoint).describe('Where people were at the last look around'),
  jobs: z.array(jobSchema).describe('For each robot the one under way, then those that wait'),
  approvals: z.array(approvalViewSchema),
  orders: ordersViewSchema,
  self: robotViewSchema.describe('This robot, as `/v1/robots` has it'),
  fullBays: z.array(z.string()).describe('Those for which a shift waits'),
  unfinished: z.number().describe('How many pick lists have open picks, and are not being worked'),
  fleet: z.array(robotViewSchema).optional().describe('With `--fleet`: every robot'),
  driver: z.string().optional().describe('Who is driving by keyboard'),
  logFault: z.string().optional().describe('Why the log cannot be written. Nothing moves then'),
  twin: twinViewSchema.optional(),
});

/** A record of the log, with what you may not see taken out. `seq` has gaps where a whole record is withheld. */
export const recordSchema = z.looseObject({
  seq: seqSchema,
  type: z.string(),
  time: z.string(),
  prev: z.string(),
  robot: z.string(),
  step: seqSchema.optional().describe('The first record of its step. Absent if it is part of none'),
}) as unknown as z.ZodType<LogRecord>;

export const recordPageSchema = z.object({
  records: z.array(recordSchema),
  next: z.number().describe('Give this as `after` to go on'),
  head: seqSchema.describe('The last record of the log'),
});

export const receiptViewSchema = z.object({
  subject: seqSchema.describe('The intent or proposal that the records are about, or else the record itself'),
  complete: z.boolean().describe('False while the work is under way'),
  records: z.array(recordSchema),
});

/** One stored line, and the proof that the signed log holds it. */
export const proofSchema = z.object({
  line: z.string(),
  index: seqSchema,
  proof: z.array(z.string()),
  checkpoint: z.string(),
});

export const auditViewSchema = z.object({
  ok: z.boolean(),
  records: z.number(),
  findings: z.array(z.object({ code: z.string(), seq: z.number().nullable(), message: z.string() })),
  notes: z.array(z.string()),
  checked: z.array(z.string()),
  signedBy: z.string().nullable(),
  checkpoint: z.string().describe('The signed note. Kept elsewhere, it shows a later rollback'),
});

export const recordedSchema = z.object({ seq: seqSchema.nullable().describe('Null if there was nothing to record') });

export const imageSchema = z.object({ mediaType: z.string(), data: z.string().describe('In base64') });

export type Problem = z.infer<typeof problemSchema>;
export type Me = z.infer<typeof meSchema>;
export type TwinSettings = z.infer<typeof twinSettingsSchema>;
export type TwinView = z.infer<typeof twinViewSchema>;
export type StateView = z.infer<typeof stateViewSchema>;
export type AuditView = z.infer<typeof auditViewSchema>;
