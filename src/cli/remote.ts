import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../adapters/input-error.ts';
import { ApiError, apiClient, type Call } from '../server/client.ts';
import { TokenFolder } from '../server/identity/tokens.ts';
import { type Running, runningServers } from '../server/running.ts';
import { identityFor } from './options.ts';

const PATIENCE_MS = 30_000;
const CLAIM_SECONDS = 60;

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

/** The server of this user that holds this log or, without one, the only server. */
export async function localServer(log?: string): Promise<Running | undefined> {
  const servers = await runningServers();
  if (log !== undefined) return servers.find((server) => realPath(server.log) === realPath(log));
  if (servers.length <= 1) return servers[0];
  const choices = servers.map((server) => `${server.url} (${server.log})`).join(', ');
  throw new InputError(`${servers.length} servers are running: ${choices}. Name one with --url or --log.`);
}

/** A 403 or a 409 is passed on, since it is an answer. Every other failure is unusable input. */
export function clientFor(url: string, token: string): Call {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw new InputError('--url needs an address such as http://127.0.0.1:8470.');
  if (!/^[ -~]+$/.test(token)) throw new InputError('A token is plain ASCII on one line.');
  const call = apiClient(parsed.origin, token);
  return (operation, parts) =>
    call(operation, { ...parts, signal: AbortSignal.timeout(PATIENCE_MS) }).catch((error: Error) => {
      if (error instanceof ApiError)
        throw [403, 409].includes(error.status) ? error : new InputError(`${parsed.origin}: ${error.message}`);
      throw new InputError(
        `Cannot reach ${parsed.origin}: ${error.cause instanceof Error ? error.cause.message : error.message}`,
      );
    });
}

export function tokenFromEnvironment(): string | undefined {
  return process.env.PICKBRIDGE_TOKEN?.trim() || undefined;
}

/**
 * Calls a server of this user under a name from the command line. Whoever can write to the token folder could make a
 * token anyway. This one is not authenticated, so it cannot approve, and it lasts only for the call.
 */
export async function asClaimed<T>(
  server: Running,
  name: string | undefined,
  work: (call: Call) => Promise<T>,
): Promise<T> {
  const folder = new TokenFolder();
  const { token, entry } = await folder.issue(identityFor(server, name), CLAIM_SECONDS);
  try {
    return await work(clientFor(server.url, token));
  } finally {
    await folder.revoke(entry);
  }
}
