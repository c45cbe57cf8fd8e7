import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';

const NOT_BUILT =
  'The console is not built. Run "npm run build", then start the server again. The API is at /openapi.json.\n';

/** The console's own files hold no secret, so they need no token. Only those that are there at the start are served. */
export async function registerConsole(app: FastifyInstance, dir: string): Promise<void> {
  if (existsSync(join(dir, 'index.html'))) {
    await app.register(fastifyStatic, { root: dir, wildcard: false, cacheControl: false, dotfiles: 'ignore' });
  } else {
    app.get('/', { schema: { hide: true } }, (_request, reply) => reply.code(404).type('text/plain').send(NOT_BUILT));
  }
}
