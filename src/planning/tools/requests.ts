// What a planner asks for, whichever way it comes in. The console bundles this, so nothing here may import from Node.
import { z } from 'zod';
import { forecastSchema } from '../../../adapters/ports/planner.ts';
import { actionSchema } from '../../../safety/schema/action.ts';
import { idSchema, poseSchema } from '../../../safety/schema/basics.ts';

export const actionRequestSchema = z.strictObject({
  action: z
    .unknown()
    .nonoptional('is missing; expected an action such as {"type": "retract"}.')
    .describe('One of the actions. A malformed one is denied under `schema.`, and logged like any other'),
  why: z.string().max(2000).optional().describe('For the log'),
  forecast: z.strictObject(forecastSchema.shape).optional(),
});

export const routeRequestSchema = z
  .strictObject({
    carton: idSchema.optional().describe('To where the arm can pick this carton'),
    bay: idSchema.optional().describe('To where the load can be set down in this bay; without a load, to face the bay'),
    pose: poseSchema.optional(),
  })
  .refine(({ carton, bay, pose }) => (pose === undefined) !== ((carton ?? bay) === undefined), {
    message: 'give a carton, a bay, both, or else a pose',
  });

export const routeSchema = z.object({
  action: actionSchema.nullable().describe('The move to propose. Null if there is none'),
  arrives: z.boolean().describe('False if the move only gets the robot clear, after which you ask again'),
  next: actionSchema.optional().describe('At a bay, the `place` that fits there'),
  reason: z.string().describe('What the move is for, or why there is none'),
});

export type ActionRequest = z.infer<typeof actionRequestSchema>;
export type RouteRequest = z.infer<typeof routeRequestSchema>;
export type RouteAnswer = z.infer<typeof routeSchema>;
