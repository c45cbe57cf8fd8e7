import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { VERSION } from '../../../adapters/package.ts';
import { actionSchema } from '../../../safety/schema/action.ts';
import {
  actionRequestSchema,
  BOUNDS,
  eventSchema,
  type Operation,
  problemSchema,
  ROUTES,
  type Route,
} from '../contract.ts';

const keyHeader = z.object({
  'idempotency-key': z.string().min(1).max(BOUNDS.keyCharacters).optional().describe('Makes a retry do nothing twice'),
});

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
  const { summary, roles, params, query, keyed, status = 200 } = route;
  return {
    operationId: operation,
    summary,
    description: roles === 'open' ? 'Needs no token.' : `Roles: ${roles.join(', ')}.`,
    security: roles === 'open' ? [] : [{ bearer: [] }],
    ...(params && { params }),
    ...(query && { querystring: query }),
    ...(operation !== 'stop' && bodyOf(route)),
    ...(keyed && { headers: keyHeader }),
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
