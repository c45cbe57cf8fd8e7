import { z } from 'zod';
import * as work from '../work.ts';
import { ACTORS, ANYONE, byId, type Route, waiting } from './route.ts';

const jobList = z.object({ jobs: z.array(work.jobSchema).describe('The newest first') });

/** Intents and single actions. */
export const WORK_ROUTES = {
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
} as const satisfies Record<string, Route>;
