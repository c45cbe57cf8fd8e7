import { z } from 'zod';
import { checkSchema, outcomeSchema } from '../../../adapters/ports/planner.ts';
import { effectSchema } from '../../../adapters/ports/robot.ts';
import { discrepancySchema, taskFields } from '../../../adapters/ports/task.ts';
import { termsSchema } from '../../../safety/plan/terms.ts';
import { actionSchema } from '../../../safety/schema/action.ts';
import { identitySchema } from '../../../safety/schema/basics.ts';
import { verdictSchema, violationSchema } from '../../../safety/schema/verdict.ts';

export const seqSchema = z.number().int().min(0);

export const intentRequestSchema = z.strictObject({
  text: z.string().min(1).max(500).describe('Such as "move C-104 to bay 4", "go to bay 1" or "inspect C-104"'),
});

/** What the authority says to an action. */
export const rulingSchema = z.object({
  verdict: verdictSchema,
  violations: z.array(violationSchema),
  suggestion: actionSchema.optional().describe('The nearest action that would pass'),
});

export const dryRunSchema = rulingSchema.extend({
  legs: termsSchema.shape.legs.optional().describe('With `allow`, the motions that would be permitted'),
});

/** What became of one action: a `StepReport`. */
export const reportSchema = rulingSchema.extend({
  proposal: seqSchema,
  action: z.unknown(),
  effect: effectSchema.optional(),
  checks: z.array(checkSchema).optional(),
  outcome: outcomeSchema,
  reason: z.string(),
});

/** An intent, a single action or a shift, from its submission to its end. */
export const jobSchema = z.object({
  id: z.string(),
  kind: z.enum(['intent', 'action', 'shift']),
  status: z.enum(['queued', 'running', 'awaiting-approval', 'done']),
  by: z.string().describe('The name of whoever submitted it'),
  submittedAt: z.string(),
  robot: z.string().optional().describe('In a fleet, the robot that has it. A pick list is for all'),
  seq: seqSchema
    .optional()
    .describe('Its intent, proposal or shift record, once it has begun. Ask for its receipt by this'),
  text: z.string().optional().describe("An intent's words, or the name of a shift's list"),
  ...taskFields,
  action: z.unknown().optional(),
  outcome: outcomeSchema.optional().describe('Once it is done. A shift is verified only if each of its picks is'),
  reason: z.string().optional(),
  discrepancies: z.array(discrepancySchema).optional(),
  report: reportSchema.optional().describe('For an action that is done, unless the server has restarted since'),
});

export const jobListSchema = z.object({ jobs: z.array(jobSchema).describe('The newest first') });

/** An escalated action that waits for a second person. */
export const approvalViewSchema = z.object({
  proposal: seqSchema,
  proposer: identitySchema,
  robot: z.string().optional(),
  action: z.unknown(),
  reasons: z.array(violationSchema),
  task: z
    .object({ seq: seqSchema, ...taskFields })
    .optional()
    .describe('The task that the action is a step of'),
  zones: z.array(z.string()).describe('Those that an approval with `forTask` would cover. If empty, there is none'),
  expiresAt: z.string(),
  mayApprove: z.boolean().describe('Whether an approval by you would count'),
  whyNot: z.string().optional(),
});

export type Report = z.infer<typeof reportSchema>;
export type Job = z.infer<typeof jobSchema>;
export type ApprovalView = z.infer<typeof approvalViewSchema>;
