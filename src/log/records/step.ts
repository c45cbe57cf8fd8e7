import { z } from 'zod';
import { callSchema, chance, trialSchema } from '../../../adapters/ports/beliefs.ts';
import { checkSchema, forecastSchema, outcomeSchema } from '../../../adapters/ports/planner.ts';
import { effectSchema } from '../../../adapters/ports/robot.ts';
import { discrepancySchema, isWholeTask, TASK_FORMS, taskFields } from '../../../adapters/ports/task.ts';
import { stretchSchema } from '../../../safety/fleet/grant.ts';
import { termsSchema } from '../../../safety/plan/terms.ts';
import { actionSchema } from '../../../safety/schema/action.ts';
import { identitySchema } from '../../../safety/schema/basics.ts';
import { measuredPose, snapshotSchema } from '../../../safety/schema/state.ts';
import { approvalSchema, verdictSchema, violationSchema } from '../../../safety/schema/verdict.ts';

/** The `seq` of an earlier record. */
export const ref = z.number().int().min(0);

export const excerptOfSchema = z
  .object({ bytes: z.number(), sha256: z.string() })
  .describe("If present, `action` is only the start of the proposal's JSON text, and these are of the whole text");

const predictionSchema = forecastSchema.extend({
  corrected: chance.optional().describe('The confidence, corrected by how like predictions have fared'),
  robot: measuredPose.optional().describe('Where the base will stand'),
  carton: z
    .object({ id: z.string(), pose: measuredPose, elevation: z.number().optional() })
    .optional()
    .describe('Where the carton will be'),
});

export const intentRecord = z
  .object({
    type: z.literal('intent').describe('Opens a task'),
    identity: identitySchema,
    text: z.string(),
    ...taskFields,
    planner: z.string(),
    trial: trialSchema.optional(),
  })
  .refine(isWholeTask, TASK_FORMS);

export const contextRecord = z.object({
  type: z.literal('context').describe('What the planner was shown'),
  task: ref.optional().describe('Absent for a single action'),
  observation: ref,
  stateVersion: z.number(),
  cartons: z
    .union([z.literal('all'), z.array(z.string())])
    .describe('The inventory records that the planner was shown'),
  fields: z.array(z.string()).optional().describe('Their fields, besides id, pose, size and elevation'),
  cameras: z.array(z.string()).optional().describe('The camera feeds that were open to it'),
  image: z.string().optional().describe('The SHA-256 of the last image that it took for this step'),
});

export const proposalRecord = z.object({
  type: z.literal('proposal').describe('An action and its predicted result'),
  task: ref.optional(),
  context: ref.optional(),
  identity: identitySchema,
  planner: z.string(),
  action: z.unknown().describe('As proposed, valid or not'),
  excerptOf: excerptOfSchema.optional(),
  prediction: predictionSchema,
  why: z.string().optional(),
});

export const decisionRecord = z.object({
  type: z.literal('decision').describe("The authority's verdict, and the readings that it judged by"),
  proposal: ref,
  approval: ref.optional(),
  now: z.number(),
  stateVersion: z.number(),
  readings: snapshotSchema,
  verdict: verdictSchema,
  violations: z.array(violationSchema),
  suggestion: actionSchema.optional(),
});

export const approvalRecord = approvalSchema.extend({
  type: z.literal('approval').describe('Consent to an escalated decision'),
  decision: ref,
  forTask: z.boolean().optional().describe("It also covers its task's later steps in the same zones"),
  under: ref.optional().describe('The approval of the task that this one rests on. Nobody was asked again'),
});
export const permitRecord = z.object({
  type: z.literal('permit').describe('What may be carried out'),
  proposal: ref,
  decision: ref,
  terms: termsSchema,
});
export const grantRecord = stretchSchema.extend({
  type: z.literal('grant').describe("In a fleet, the stretch of a drive's line that the robot holds from now on"),
  permit: ref,
  now: z.number(),
  readings: snapshotSchema.describe('The pose and its fit, which show how far the robot has come'),
});

export const effectRecord = effectSchema.extend({
  type: z.literal('effect').describe('What the sensors measured during the action'),
  permit: ref,
});

export const readbackRecord = z.object({
  type: z.literal('readback').describe('Predictions compared with fresh readings'),
  permit: ref,
  effect: ref.optional().describe('Absent for an action that a crash cut short'),
  observation: ref,
  checks: z.array(checkSchema),
});

export const outcomeRecord = z.object({
  type: z.literal('outcome').describe('Ends a step'),
  proposal: ref,
  readback: ref.optional(),
  outcome: outcomeSchema,
  reason: z.string(),
});

export const resultRecord = z.object({
  type: z.literal('result').describe('Ends a task'),
  task: ref,
  outcome: outcomeSchema,
  reason: z.string(),
  evidence: ref.optional().describe('The proposal whose readback shows that the task is done'),
  discrepancies: z
    .array(discrepancySchema)
    .optional()
    .describe('What a count or a pick found other than the books say'),
  call: callSchema.optional().describe('What the planner made of the carton in a trial. Absent if it abstained'),
});

export type ExcerptOf = z.infer<typeof excerptOfSchema>;
export type Prediction = z.infer<typeof predictionSchema>;
