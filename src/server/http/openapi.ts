import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { VERSION } from '../../../adapters/package.ts';
import { actionSchema } from '../../../safety/schema/action.ts';
import { actionRequestSchema } from '../../planning/tools/requests.ts';
import { BOUNDS, eventSchema, type Operation, problemSchema, ROUTES, type Route, VIEW_HEADER } from '../contract.ts';

const KEY = {
  'idempotency-key': z.string().min(1).max(BOUNDS.keyCharacters).optional().describe('Makes a retry do nothing twice'),
};
const ROBOT = { robot: z.string().optional().describe('In a fleet, the robot that is meant') };
const VIEW = {
  [VIEW_HEADER]: z.string().optional().describe('The `view` of a state or a frame. The command expires with it'),
};

/** A malformed action is the authority's to deny, so it is parsed as anything. A reader wants the actions all the same. */
const describedActionRequest = actionRequestSchema.extend({ action: actionSchema });

const describedFile = z
  .string()
  .meta({ contentMediaType: 'application/octet-stream' })
  .describe(`CSV, TSV or JSON Lines as it was saved, in any encoding. At most ${BOUNDS.listBytes} bytes`);

function bodyOf({ body, isFile }: Route): FastifySchema {
  if (isFile) return { body: describedFile, consumes: ['application/octet-stream'] };
  return body ? { body: body === actionRequestSchema ? describedActionRequest : body } : {};
}

function responseOf(operation: Operation, { response }: Route): unknown {
  if (operation === 'stream') return eventSchema.describe('Each message of the WebSocket');
  return operation === 'metrics' ? { content: { 'text/plain': { schema: response } } } : response;
}

export function describedSchema(operation: Operation): FastifySchema {
  const route: Route = ROUTES[operation];
  const { summary, roles, params, query, keyed, expires, status = 200 } = route;
  return {
    operationId: operation,
    summary,
    description: roles === 'open' ? 'Needs no token.' : `Roles: ${roles.join(', ')}.`,
    security: roles === 'open' ? [] : [{ bearer: [] }],
    ...(params && { params }),
    ...(roles !== 'open' && { querystring: z.object({ ...(query as z.ZodObject | undefined)?.shape, ...ROBOT }) }),
    ...(operation !== 'stop' && bodyOf(route)),
    ...((keyed || expires) && { headers: z.object({ ...(keyed && KEY), ...(expires && VIEW) }) }),
    response: { [status]: responseOf(operation, route), default: problemSchema },
  };
}

export async function registerOpenApi(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'pickbridge', version: VERSION, description: 'Drive a warehouse picker through its authority.' },
      components: { securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
    },
    transform: jsonSchemaTransform,
  });
}
