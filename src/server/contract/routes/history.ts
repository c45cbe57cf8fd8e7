import { z } from 'zod';
import { outcomeSchema } from '../../../../adapters/ports/planner.ts';
import { BOUNDS } from '../bounds.ts';
import { loggedShiftSchema, pageQuerySchema, progressSchema } from '../shifts.ts';
import { recordSchema } from '../views.ts';
import { seqSchema } from '../work.ts';
import { bySeq, PEOPLE, type Route, whole } from './route.ts';

const hitSchema = z.object({
  record: recordSchema,
  outcome: outcomeSchema.optional().describe('Of a task or an action, if it ended within the records searched'),
});

export type Hit = z.infer<typeof hitSchema>;

/** What the log says of earlier work, over all runs of the server. */
export const HISTORY_ROUTES = {
  searchHistory: {
    method: 'GET',
    path: '/v1/history',
    roles: PEOPLE,
    summary: 'Tasks, orders, lists and what people did, the newest first',
    query: z.strictObject({
      text: z.string().max(200).optional().describe('A carton, bay, order, list or person. Default: everything'),
      before: whole.min(0).optional().describe('Searches only the records before this one'),
    }),
    response: z.object({
      hits: z.array(hitSchema),
      before: seqSchema
        .nullable()
        .describe(
          `Give this to search on, or null at the log's start. One call reads ${BOUNDS.historySearched} records`,
        ),
    }),
  },
  pastShifts: {
    method: 'GET',
    path: '/v1/history/shifts',
    roles: PEOPLE,
    summary: 'Every unfinished shift of the log, and the last 100 finished ones. The last worked comes first',
    response: z.object({ shifts: z.array(loggedShiftSchema) }),
  },
  pastShift: {
    method: 'GET',
    path: '/v1/history/shifts/:seq',
    roles: PEOPLE,
    summary: 'The result of each pick of a shift, by the seq of its record',
    params: bySeq,
    query: pageQuerySchema,
    response: loggedShiftSchema.extend({ progress: progressSchema }),
  },
} as const satisfies Record<string, Route>;
