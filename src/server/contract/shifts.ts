import { z } from 'zod';
import { outcomeSchema } from '../../../adapters/ports/planner.ts';
import { pickSchema } from '../../log/records/shift.ts';
import { BOUNDS } from './bounds.ts';
import { jobListSchema, jobSchema, seqSchema } from './work.ts';

const text = z.string().max(200);
const column = (field: string): z.ZodOptional<z.ZodString> =>
  text.optional().describe(`The heading of the column that holds the ${field}. Empty leaves that field unread`);
const flag = (what: string): z.ZodOptional<z.ZodEnum<{ true: 'true'; false: 'false' }>> =>
  z.enum(['true', 'false']).optional().describe(what);

/** How to read a pick list. The body is the file itself. */
export const listQuerySchema = z.strictObject({
  name: text.min(1).optional().describe('What messages and the log call the list'),
  bay: text.optional().describe('For the lines that name none'),
  sheet: text.optional().describe('The sheet to work, in a workbook with several lists'),
  cartonColumn: column('carton'),
  skuColumn: column('SKU'),
  bayColumn: column('bay'),
  quantityColumn: column('quantity'),
  partial: flag('Accepts a list with lines that cannot be worked, which then end as refused'),
  newShift: flag('Works the list from its start, even if the log has it already'),
  retry: flag('On resuming, also takes up the picks that failed'),
});

export const listFileSchema = z.instanceof(Uint8Array, { error: 'is missing; send the pick list as it was saved.' });

const remarkSchema = z.object({
  line: z.number().optional().describe('Absent if it is about the whole list'),
  message: z.string(),
});

export const listCheckSchema = z.object({
  ok: z.boolean().describe('Whether a shift would begin'),
  problems: z.array(remarkSchema).describe('The first 20, and how many more there are'),
  warnings: z.array(remarkSchema),
  lines: z.number().describe('How many order something. 0 if the file cannot be read'),
  picks: z.number().describe('How many cartons they ask for'),
  preview: z.array(pickSchema).describe(`The first ${BOUNDS.picksPreviewed} picks`),
  resumes: z
    .object({ shift: seqSchema, verified: z.number(), open: z.number() })
    .optional()
    .describe('If the log has this list already'),
});

const pickResultSchema = z.object({
  pick: z.number().describe("Its index among the shift's picks"),
  line: z.number(),
  carton: z.string().nullable().describe('Null if none was chosen for its SKU, or if it is withheld from you'),
  sku: z.string().optional(),
  bay: z.string().optional(),
  outcome: outcomeSchema.optional().describe('Absent until it has one'),
  open: z.boolean().describe('Whether resuming would take it up'),
  reason: z.string().optional(),
  task: seqSchema.optional().describe('Its last task. Ask for its receipt by this'),
});

export const pageQuerySchema = z.strictObject({
  from: z.coerce.number().int().min(0).optional().describe('The first pick to give a result for. Default: 0'),
  limit: z.coerce.number().int().min(0).max(BOUNDS.picksPerPage).optional().describe('How many. Default: 100'),
});

export const progressSchema = z.object({
  picks: z.number(),
  done: z.number().describe('How many picks have an outcome'),
  open: z.number().describe('How many picks resuming would take up'),
  outcomes: z.record(outcomeSchema, z.number()),
  seconds: z.number().describe("On the robot's clock, over all runs of the shift"),
  picksPerHour: z.number().describe('Verified ones'),
  waitingFor: z.array(z.string()).describe('Full bays. The shift goes on once a carton is reported collected'),
  collectable: z.array(z.string()).describe('The cartons in those bays that no unfinished list has yet to deliver'),
  halted: z.string().optional().describe('Why it ended before its last line. It can be resumed'),
  results: z.array(pickResultSchema).describe('A page of them, in the order of the list'),
});

export const shiftSchema = jobSchema.extend({
  progress: progressSchema
    .optional()
    .describe(`Kept for the last ${BOUNDS.shiftsKept} shifts, and not across a restart`),
});

export const loggedShiftSchema = z.object({
  shift: seqSchema.describe('Its record. Resume it by this'),
  name: z.string(),
  by: z.string().describe('The name of whoever began it'),
  startedAt: z.string(),
  picks: z.number(),
  verified: z.number(),
  open: z.number().describe('How many picks resuming takes up'),
  halted: z.string().optional().describe('Why its last run ended early. Absent after a crash'),
});

export const shiftListSchema = jobListSchema.extend({
  unfinished: z
    .array(loggedShiftSchema)
    .describe(
      `Up to ${BOUNDS.jobsListed} shifts that have open picks and are not being worked. The last worked comes first`,
    ),
});

export const resumeRequestSchema = z
  .strictObject({ retry: z.boolean().optional().describe('Also takes up the picks that failed') })
  .optional();

export type LoggedShift = z.infer<typeof loggedShiftSchema>;
export type ListQuery = z.infer<typeof listQuerySchema>;
export type Remark = z.infer<typeof remarkSchema>;
export type ListCheck = z.infer<typeof listCheckSchema>;
export type PickView = z.infer<typeof pickResultSchema>;
export type ShiftProgress = z.infer<typeof progressSchema>;
export type ShiftView = z.infer<typeof shiftSchema>;
