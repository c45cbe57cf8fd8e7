import { z } from 'zod';
import { pickEndSchema } from '../../../log/records/order.ts';
import { BOUNDS } from '../bounds.ts';
import { ordersViewSchema } from '../views.ts';
import { seqSchema } from '../work.ts';
import { OPERATORS, PEOPLE, type Route, whole } from './route.ts';

const name = z.string().trim().min(1).max(200);
/** A warehouse system may keep its names as numbers. */
const given = z.union([name, z.int().min(0).transform(String)]);

const lineSchema = z
  .strictObject({
    carton: given.optional(),
    sku: given.optional(),
    location: given.optional().describe('Where in a rack to take it from'),
    bay: given.describe('Or a location'),
    quantity: z.int().min(1).max(BOUNDS.orderPicks).default(1),
  })
  .refine(({ carton, sku, location }) => carton ?? sku ?? location, 'needs a carton, a sku or a location')
  .refine(({ carton, quantity }) => carton === undefined || quantity === 1, 'names one carton, so its quantity is 1');

const orderRequestSchema = z.strictObject({
  reference: given.describe('Your own name for it. An order that is sent again is not taken twice'),
  priority: z.int().min(-1000).max(1000).default(0).describe('Higher goes first'),
  lines: z
    .array(lineSchema)
    .min(1)
    .refine(
      (lines) => lines.reduce((sum, { quantity }) => sum + quantity, 0) <= BOUNDS.orderPicks,
      `may ask for ${BOUNDS.orderPicks} cartons in all`,
    ),
});

const orderSchema = z.object({
  reference: z.string(),
  seq: seqSchema.describe('Its record. Its results come after this cursor'),
  status: z.enum(['queued', 'running', 'waiting-for-room', 'held', 'done', 'cancelled']),
  priority: z.number().optional().describe('This and the counts are absent for an order that ended long ago'),
  picks: z.number().optional(),
  open: z.number().optional(),
  verified: z.number().optional(),
});

const resultSchema = pickEndSchema.omit({ task: true }).extend({
  cursor: seqSchema,
  reference: z.string(),
  time: z.string(),
  receipt: seqSchema.describe('For /v1/receipts'),
});

const byReference = z.object({ reference: name });

export type OrderView = z.infer<typeof orderSchema>;
export type OrderResult = z.infer<typeof resultSchema>;

/** For a warehouse system. */
export const ORDER_ROUTES = {
  submitOrder: {
    method: 'POST',
    path: '/v1/orders',
    roles: OPERATORS,
    summary: 'Hand over an order. It is on disk when this answers',
    body: orderRequestSchema,
    status: 202,
    response: orderSchema,
  },
  listOrders: {
    method: 'GET',
    path: '/v1/orders',
    roles: PEOPLE,
    summary: 'The open orders, in the order of their turns',
    response: z.object({ orders: z.array(orderSchema), held: ordersViewSchema.shape.held }),
  },
  getOrder: {
    method: 'GET',
    path: '/v1/orders/:reference',
    roles: PEOPLE,
    summary: 'One order',
    params: byReference,
    response: orderSchema,
  },
  cancelOrder: {
    method: 'DELETE',
    path: '/v1/orders/:reference',
    roles: OPERATORS,
    summary: 'Cancel an order. A pick that is under way is finished',
    params: byReference,
    response: orderSchema,
  },
  resumeOrders: {
    method: 'POST',
    path: '/v1/dispatch',
    roles: OPERATORS,
    expires: true,
    summary: 'Let the orders go on that a stop, a fault or a restart has held',
    response: ordersViewSchema,
  },
  orderResults: {
    method: 'GET',
    path: '/v1/results',
    roles: PEOPLE,
    summary: "How the orders' picks ended, each once and in order",
    query: z.strictObject({
      after: whole.min(-1).optional().describe('The last cursor that you have. Default: from the start'),
      limit: whole.min(1).max(BOUNDS.picksPerPage).optional(),
    }),
    response: z.object({
      results: z.array(resultSchema),
      next: z.number().describe('Give this as `after` to go on'),
      more: z.boolean().describe('Whether to ask again at once'),
    }),
  },
} as const satisfies Record<string, Route>;
