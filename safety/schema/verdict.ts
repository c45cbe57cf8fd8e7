import { z } from 'zod';
import { actionSchema } from './action.ts';
import { identitySchema } from './basics.ts';

const amount = z.union([z.number(), z.string()]);

export const violationSchema = z.object({
  rule: z.string(),
  subject: z.string(),
  value: amount,
  limit: amount,
  message: z.string(),
  leg: z.number().optional().describe('The index of the path point that the robot was heading for'),
  at: z.tuple([z.number(), z.number()]).optional().describe('The last place of its centre that keeps the limit'),
});

export const verdictSchema = z.enum(['allow', 'deny', 'escalate']);

/** A second person's consent to one escalated action. */
export const approvalSchema = z.object({
  by: identitySchema,
  proposer: z.string(),
  robot: z.string(),
  action: actionSchema,
  covers: z.array(z.string()).describe('The subjects of the escalation that the approver was shown'),
  at: z.number().describe("When it was given, on the robot's clock"),
});

export type Violation = z.infer<typeof violationSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
export type Approval = z.infer<typeof approvalSchema>;
