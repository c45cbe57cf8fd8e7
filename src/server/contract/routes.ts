import { z } from 'zod';
import { cartonTruthSchema, twinEventSchema } from '../../../adapters/twin/setup.ts';
import { idSchema, poseSchema, type Role } from '../../../safety/schema/basics.ts';
import { cartonSchema } from '../../../safety/schema/site.ts';
import { siteViewSchema } from './site.ts';
import * as view from './views.ts';
import * as work from './work.ts';

export const BOUNDS = {
  bodyBytes: 256 * 1024,
  queue: 32,
  waitSeconds: 60,
  jobsKept: 1000,
  jobsListed: 100,
  keyCharacters: 200,
  bodyDepth: 32,
  searches: 4,
  pointsWhileMoving: 50,
  keysKept: 10_000,
  recordsKept: 5000,
  recordsPerPage: 1000,
  streams: 128,
  streamsPerToken: 64,
  backlogBytes: 1024 * 1024,
  commandBytes: 1024,
} as const;

const ANYONE = ['viewer', 'planner', 'operator', 'supervisor'] as const;
const PEOPLE = ['viewer', 'operator', 'supervisor'] as const;
const ACTORS = ['planner', 'operator', 'supervisor'] as const;
export const OPERATORS = ['operator', 'supervisor'] as const;

export interface Route {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  summary: string;
  /** `open` needs no token. */
  roles: readonly Role[] | 'open';
  /** Open also to a token that may not use this robot. */
  anyRobot?: true;
  /** Answers 404 on a connected robot. */
  twinOnly?: true;
  /** Takes an `Idempotency-Key` header. */
  keyed?: true;
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  /** Default: 200. */
  status?: number;
  response: z.ZodType;
}

const whole = z.coerce.number().int();
const byId = z.object({ id: z.string().max(64) });
const bySeq = z.object({ seq: whole.min(0) });
const after = whole.min(-1).describe('The last seq that you have; -1 for all');
const waiting = z.strictObject({
  wait: z.coerce.number().min(0).max(BOUNDS.waitSeconds).optional().describe('Seconds to wait for it to be done'),
});
const jobList = z.object({ jobs: z.array(work.jobSchema).describe('The newest first') });

/** Every route, by its operation id. */
export const ROUTES = {
  health: {
    method: 'GET',
    path: '/health',
    roles: 'open',
    summary: 'Whether the server is up. 503 once its log cannot be written, or while it shuts down',
    response: z.object({ ok: z.boolean() }),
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
    }),
    status: 101,
    response: z.unknown(),
  },

  submitIntent: {
    method: 'POST',
    path: '/v1/intents',
    roles: ACTORS,
    keyed: true,
    summary: 'Queue an intent',
    query: waiting,
    body: work.intentRequestSchema,
    status: 202,
    response: work.jobSchema,
  },
  listIntents: { method: 'GET', path: '/v1/intents', roles: ANYONE, summary: 'Recent intents', response: jobList },
  getIntent: {
    method: 'GET',
    path: '/v1/intents/:id',
    roles: ANYONE,
    summary: 'Follow an intent',
    params: byId,
    query: waiting,
    response: work.jobSchema,
  },
  cancelIntent: {
    method: 'DELETE',
    path: '/v1/intents/:id',
    roles: ACTORS,
    summary: 'End one intent, braking if it is under way. A planner may cancel only its own',
    params: byId,
    response: work.jobSchema,
  },

  submitAction: {
    method: 'POST',
    path: '/v1/actions',
    roles: ACTORS,
    keyed: true,
    summary: 'Queue one action, which is carried out if the authority allows it',
    query: waiting,
    body: work.actionRequestSchema,
    status: 202,
    response: work.jobSchema,
  },
  dryRun: {
    method: 'POST',
    path: '/v1/actions/dry-run',
    roles: ACTORS,
    summary: 'What the authority would say now. Nothing moves, and nothing is logged',
    body: work.actionRequestSchema,
    response: work.dryRunSchema,
  },
  listActions: {
    method: 'GET',
    path: '/v1/actions',
    roles: ANYONE,
    summary: 'Recent single actions',
    response: jobList,
  },
  getAction: {
    method: 'GET',
    path: '/v1/actions/:id',
    roles: ANYONE,
    summary: 'Follow an action',
    params: byId,
    query: waiting,
    response: work.jobSchema,
  },
  cancelAction: {
    method: 'DELETE',
    path: '/v1/actions/:id',
    roles: ACTORS,
    summary: 'End one action, braking if it is under way. A planner may cancel only its own',
    params: byId,
    response: work.jobSchema,
  },
  findRoute: {
    method: 'POST',
    path: '/v1/routes',
    roles: ACTORS,
    summary: 'Find a route to a carton, a bay or a pose. Nothing moves',
    body: work.routeRequestSchema,
    response: work.routeSchema,
  },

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
    summary: 'Approve the proposal of that seq. The authority then judges it again',
    params: bySeq,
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
    summary: 'The emergency stop: it brakes, latches and ends all work. Any body will do; {"reason"} is logged',
    body: z.object({ reason: z.string().optional() }).optional().catch(undefined),
    response: z.object({ latch: z.string(), durable: z.boolean().describe('Whether the latch is on disk') }),
  },
  reset: {
    method: 'POST',
    path: '/v1/reset',
    roles: OPERATORS,
    keyed: true,
    summary: 'Lift the latch',
    response: view.recordedSchema,
  },

  stock: {
    method: 'POST',
    path: '/v1/cartons',
    roles: OPERATORS,
    keyed: true,
    summary: 'Report a carton that was put into the warehouse. Like the next two, it waits for the work before it',
    body: cartonSchema.extend({ twin: cartonTruthSchema.optional().describe('On the twin, how it really is') }),
    status: 201,
    response: view.recordedSchema,
  },
  collect: {
    method: 'POST',
    path: '/v1/cartons/:id/collected',
    roles: OPERATORS,
    keyed: true,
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
    body: z.strictObject({
      pose: poseSchema.nullable().describe('Null if it has left'),
      elevation: z.number().min(0).optional(),
      note: z.string().max(2000).optional(),
    }),
    response: view.recordedSchema,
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
    summary: 'Pause, set the pace, or switch a fault on or off',
    body: z.strictObject(view.twinSettingsSchema.partial().shape),
    response: view.twinViewSchema,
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

export type Operation = keyof typeof ROUTES;
type Part<O extends Operation, P extends string> = (typeof ROUTES)[O] extends Record<P, infer S> ? S : z.ZodUndefined;

export type ParamsOf<O extends Operation> = z.output<Part<O, 'params'>>;
export type QueryOf<O extends Operation> = z.output<Part<O, 'query'>>;
/** As a client sends it. */
export type BodyOf<O extends Operation> = z.input<Part<O, 'body'>>;
/** With its defaults filled in. */
export type ParsedBodyOf<O extends Operation> = z.output<Part<O, 'body'>>;
export type ResponseOf<O extends Operation> = z.output<Part<O, 'response'>>;
