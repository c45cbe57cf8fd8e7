import { z } from 'zod';
import { cartonTruthSchema, twinEventSchema } from '../../../../adapters/twin/setup.ts';
import { idSchema, poseSchema } from '../../../../safety/schema/basics.ts';
import { cartonSchema } from '../../../../safety/schema/site.ts';
import * as view from '../views.ts';
import * as work from '../work.ts';
import { ANYONE, bySeq, OPERATORS, PEOPLE, type Route } from './route.ts';

const elevation = z.number().min(0).optional();
const location = z.string().max(200).optional().describe('Of a rack, in place of pose and elevation');
const hasPlace = (body: { pose?: unknown; location?: string }): boolean =>
  body.pose !== undefined || body.location !== undefined;
const NO_PLACE = { path: ['pose'], message: 'is missing. Give a pose or a location.' };

/** What people do: approve, stop, reset, report, and work the twin. */
export const PEOPLE_ROUTES = {
  listApprovals: {
    method: 'GET',
    path: '/v1/approvals',
    roles: ANYONE,
    summary: 'Actions that wait for a second person',
    response: z.object({ approvals: z.array(work.approvalViewSchema) }),
  },
  approve: {
    method: 'POST',
    path: '/v1/approvals/:seq/approve',
    roles: OPERATORS,
    expires: true,
    summary: 'Approve the proposal of that seq. The authority then judges it again',
    params: bySeq,
    body: z
      .strictObject({
        forTask: z.boolean().optional().describe("Also covers its task's later steps in the same zones"),
      })
      .optional(),
    response: z.object({ proposal: work.seqSchema }),
  },
  decline: {
    method: 'POST',
    path: '/v1/approvals/:seq/decline',
    roles: OPERATORS,
    summary: 'Decline the proposal of that seq',
    params: bySeq,
    response: z.object({ proposal: work.seqSchema }),
  },

  stop: {
    method: 'POST',
    path: '/v1/stop',
    roles: ANYONE,
    anyRobot: true,
    summary:
      'The emergency stop, of all robots unless one is named: it brakes, latches and ends all work. Any body will do; {"reason"} is logged',
    body: z.object({ reason: z.string().optional() }).optional().catch(undefined),
    response: z.object({
      latch: z.string(),

      durable: z.boolean().describe('Whether the latch is on disk'),
    }),
  },
  reset: {
    method: 'POST',
    path: '/v1/reset',
    roles: OPERATORS,
    keyed: true,
    expires: true,
    summary: 'Lift the latches that you name, or the only one. A latch whose cause lasts cannot be lifted',
    body: z
      .strictObject({ latches: z.array(work.seqSchema).optional().describe('As the state lists them') })
      .optional(),
    response: view.recordedSchema,
  },

  listRobots: {
    method: 'GET',
    path: '/v1/robots',
    roles: ANYONE,
    summary: 'Each robot of this server, with its job and what it waits for',
    response: z.object({ robots: z.array(view.robotViewSchema) }),
  },
  setService: {
    method: 'PATCH',
    path: '/v1/robots/:id',
    roles: OPERATORS,
    keyed: true,
    expires: true,
    summary: 'Take a robot of a fleet out of service, or bring it back',
    params: z.object({ id: idSchema }),
    body: z.strictObject({ inService: z.boolean() }),
    response: view.recordedSchema,
  },
  stock: {
    method: 'POST',
    path: '/v1/cartons',
    roles: OPERATORS,
    keyed: true,
    summary: 'Report a carton that was put into the warehouse. Each report on a carton waits for the job under way',
    body: cartonSchema
      .extend({
        pose: poseSchema.optional(),
        elevation,
        location,
        twin: cartonTruthSchema.optional().describe('On the twin, how it really is'),
      })
      .refine(hasPlace, NO_PLACE),
    status: 201,
    response: view.recordedSchema,
  },
  collect: {
    method: 'POST',
    path: '/v1/cartons/:id/collected',
    roles: OPERATORS,
    keyed: true,
    expires: true,
    summary: 'Report a carton that was taken from its bay',
    params: z.object({ id: idSchema }),
    response: view.recordedSchema,
  },
  reconcile: {
    method: 'POST',
    path: '/v1/cartons/:id/reconcile',
    roles: OPERATORS,
    keyed: true,
    summary: 'Report where a person put a carton, or that it has left the warehouse',
    params: z.object({ id: idSchema }),
    body: z
      .strictObject({
        pose: poseSchema.nullish().describe('Null if it has left'),
        elevation,
        location,
        note: z.string().max(2000).optional(),
      })
      .refine(hasPlace, NO_PLACE),
    response: view.recordedSchema,
  },

  twin: {
    method: 'GET',
    path: '/v1/twin',
    roles: PEOPLE,
    twinOnly: true,
    summary: "The twin's controls",
    response: view.twinViewSchema,
  },
  setTwin: {
    method: 'PATCH',
    path: '/v1/twin',
    roles: OPERATORS,
    twinOnly: true,
    expires: true,
    summary: 'Pause, set the pace, or switch a fault on or off',
    body: z.strictObject(view.twinSettingsSchema.partial().shape),
    response: view.twinViewSchema,
  },
  beginAnew: {
    method: 'POST',
    path: '/v1/twin/fresh',
    roles: OPERATORS,
    twinOnly: true,
    expires: true,
    summary: 'Seal this log, and serve the twin as the site has it, with a new log. The server is away for a moment',
    status: 202,
    response: z.object({}),
  },
  twinEvent: {
    method: 'POST',
    path: '/v1/twin/events',
    roles: OPERATORS,
    twinOnly: true,
    keyed: true,
    summary: 'Drop an obstacle, bolt a carton or fool a sensor, now. `at` is ignored',
    body: twinEventSchema,
    response: view.recordedSchema,
  },
} as const satisfies Record<string, Route>;
