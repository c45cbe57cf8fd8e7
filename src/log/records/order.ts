import { z } from 'zod';
import { outcomeSchema } from '../../../adapters/ports/planner.ts';
import { identitySchema } from '../../../safety/schema/basics.ts';
import { pickSchema } from './shift.ts';
import { ref } from './step.ts';

const orderRecord = z.object({
  type: z.literal('order').describe('An order was accepted. It is worked as a shift'),
  by: identitySchema,
  reference: z.string().describe("The sender's own name for it"),
  priority: z.number(),
  digest: z.string().describe('The SHA-256 of its lines as they were sent'),
  picks: z.array(pickSchema),
});

const orderCancelRecord = z.object({
  type: z.literal('orderCancel').describe('No more of an order is to be begun'),
  by: identitySchema,
  order: ref,
});

export const pickEndSchema = z.object({
  line: z.number().int().describe("Among the order's lines, from 1"),
  carton: z.string().nullable().describe('Null if none was chosen for its SKU'),
  bay: z.string(),
  outcome: outcomeSchema,
  reason: z.string(),
  task: ref.optional().describe('Its last task, which is its receipt. A verified pick has one'),
});

const orderResultRecord = pickEndSchema.extend({
  type: z.literal('orderResult').describe('A pick of an order has ended for good'),
  order: ref,
  reference: z.string(),
  pick: z.number().int().min(0),
});

export const orderRecords = [orderRecord, orderCancelRecord, orderResultRecord] as const;
