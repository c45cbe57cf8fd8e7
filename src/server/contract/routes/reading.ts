import { z } from 'zod';
import { groundingSchema } from '../../../../adapters/ports/grounding.ts';
import { idSchema } from '../../../../safety/schema/basics.ts';
import { BOUNDS } from '../bounds.ts';
import { siteViewSchema } from '../site.ts';
import * as view from '../views.ts';
import { ANYONE, after, bySeq, PEOPLE, type Route, whole } from './route.ts';

/** They change nothing in the warehouse. */
export const READING_ROUTES = {
  health: {
    method: 'GET',
    path: '/health',
    roles: 'open',
    summary: 'Whether the server is up. 503 once its log cannot be written or was changed, or while it shuts down',
    response: z.object({ ok: z.boolean(), cause: z.enum(['log', 'closing']).optional() }),
  },
  openapi: {
    method: 'GET',
    path: '/openapi.json',
    roles: 'open',
    summary: 'This API in OpenAPI 3.1',
    response: z.unknown(),
  },
  metrics: {
    method: 'GET',
    path: '/metrics',
    roles: ANYONE,
    summary: 'Prometheus metrics, as text',
    response: z.string(),
  },

  me: {
    method: 'GET',
    path: '/v1/me',
    roles: ANYONE,
    anyRobot: true,
    summary: 'Who you are, and what you may do',
    response: view.meSchema,
  },
  site: {
    method: 'GET',
    path: '/v1/site',
    roles: ANYONE,
    summary: 'The layout, maps and policy',
    response: siteViewSchema,
  },
  state: {
    method: 'GET',
    path: '/v1/state',
    roles: ANYONE,
    summary: 'What the picker believes, and the work in hand',
    response: view.stateViewSchema,
  },
  carton: {
    method: 'GET',
    path: '/v1/cartons/:id',
    roles: PEOPLE,
    summary: 'The bay that a carton stands in, and whether it is ready to be collected',
    params: z.object({ id: idSchema }),
    response: z.object({
      id: idSchema,
      bay: idSchema.nullable(),
      collectable: z.boolean().describe('It stands in a bay, and no unfinished list has yet to deliver it'),
    }),
  },
  grounding: {
    method: 'GET',
    path: '/v1/grounding',
    roles: ANYONE,
    summary: 'What the picker has learned: beliefs, memories, surprises, calibration and trust',
    query: z.strictObject({
      carton: idSchema.optional().describe('The carton to describe first. Default: that of the task under way'),
      most: whole.min(1).max(BOUNDS.beliefs).optional().describe('How many cartons to describe. Default: 12'),
    }),
    response: groundingSchema,
  },
  camera: {
    method: 'GET',
    path: '/v1/camera',
    roles: ANYONE,
    summary: "The camera's image. Null if there is none, or the policy withholds it",
    response: z.object({ image: view.imageSchema.nullable() }),
  },
  stream: {
    method: 'GET',
    path: '/v1/stream',
    roles: ANYONE,
    summary: 'A WebSocket with records, the state and live frames, which also takes keyboard driving',
    query: z.strictObject({
      after: after.optional().describe('The last seq that you have; -1 for all. Default: the last 200 records'),
      frames: z.enum(['on', 'off']).optional(),
      records: z
        .enum(['all', 'own'])
        .optional()
        .describe("With `own`, only this robot's, without grants and bulky readings"),
      cartons: z.enum(['all', 'changes']).optional().describe('What each state after the first has. Default: all'),
    }),
    status: 101,
    response: z.unknown(),
  },

  records: {
    method: 'GET',
    path: '/v1/records',
    roles: ANYONE,
    summary: 'A page of the log',
    query: z.strictObject({ after: after.optional(), limit: whole.min(1).max(BOUNDS.recordsPerPage).optional() }),
    response: view.recordPageSchema,
  },
  receipt: {
    method: 'GET',
    path: '/v1/receipts/:seq',
    roles: ANYONE,
    summary: 'The linked records of the action or the task that this record belongs to',
    params: bySeq,
    response: view.receiptViewSchema,
  },
  proof: {
    method: 'GET',
    path: '/v1/receipts/:seq/proof',
    roles: ANYONE,
    summary: 'Proof that the signed log holds this record. 403 if part of the record is withheld from you',
    params: bySeq,
    response: view.proofSchema,
  },
  audit: {
    method: 'POST',
    path: '/v1/audit',
    roles: PEOPLE,
    summary: 'Sign a checkpoint, and audit the running log',
    response: view.auditViewSchema,
  },
} as const satisfies Record<string, Route>;
