import type { z } from 'zod';
import { EDITOR_ROUTES } from './routes/editor.ts';
import { EXPERIENCE_ROUTES } from './routes/experience.ts';
import { HISTORY_ROUTES } from './routes/history.ts';
import { ORDER_ROUTES } from './routes/orders.ts';
import { PEOPLE_ROUTES } from './routes/people.ts';
import { READING_ROUTES } from './routes/reading.ts';
import { SHIFT_ROUTES } from './routes/shifts.ts';
import { WORK_ROUTES } from './routes/work.ts';

export { DRAWN_SCHEMAS, type DraftCheck, type DraftStock, type SiteDraft } from './routes/editor.ts';
export type { Hit } from './routes/history.ts';
export type { OrderResult, OrderView } from './routes/orders.ts';
export { OPERATORS, type Route } from './routes/route.ts';

/** Every route, by its operation id. */
export const ROUTES = {
  ...READING_ROUTES,
  ...WORK_ROUTES,
  ...SHIFT_ROUTES,
  ...ORDER_ROUTES,
  ...HISTORY_ROUTES,
  ...PEOPLE_ROUTES,
  ...EXPERIENCE_ROUTES,
  ...EDITOR_ROUTES,
} as const;

export type Operation = keyof typeof ROUTES;
type Part<O extends Operation, P extends string> = (typeof ROUTES)[O] extends Record<P, infer S> ? S : z.ZodUndefined;

export type ParamsOf<O extends Operation> = z.output<Part<O, 'params'>>;
export type QueryOf<O extends Operation> = z.output<Part<O, 'query'>>;
/** As a client sends it. */
export type BodyOf<O extends Operation> = z.input<Part<O, 'body'>>;
/** With its defaults filled in. */
export type ParsedBodyOf<O extends Operation> = z.output<Part<O, 'body'>>;
export type ResponseOf<O extends Operation> = z.output<Part<O, 'response'>>;
