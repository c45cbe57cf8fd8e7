import { InputError } from '../../../adapters/input-error.ts';
import { isLoopback } from '../../../adapters/loopback.ts';
import { checkedKey } from '../../../adapters/model/key.ts';
import { ApiError, apiClient, type Call } from '../client.ts';
import { TokenFolder } from '../identity/tokens.ts';
import { runningServers } from '../running.ts';
import { Picker, POLL_SECONDS } from './picker.ts';

export const TOKEN_VARIABLE = 'PICKBRIDGE_MCP_TOKEN';

export interface Backend {
  picker: Picker;
  close(): Promise<void>;
}

const PATIENCE_MS = 3000 * POLL_SECONDS;

/** The address of this user's one running server. */
export async function runningHere(): Promise<string> {
  const [url, ...others] = (await runningServers()).map((server) => server.url);
  if (!url) throw new InputError('No "pickbridge serve" is running. Start one, or give its address after --attach.');
  if (others.length > 0)
    throw new InputError(`Several servers are running. Give one after --attach: ${[url, ...others].join(', ')}.`);
  return url;
}

/** Only the origin is kept, so a pasted console link does not bring its operator's token along. */
function serverAt(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return new URL(url.origin);
  throw new InputError('--attach needs the address of "pickbridge serve", such as http://127.0.0.1:8470.');
}

/** A server on this machine reads the same token folder, so a token can be made for just this run. */
async function tokenFor(url: URL, name: string, given?: string): Promise<{ token: string; end(): Promise<void> }> {
  if (given) return { token: given, end: async () => {} };
  if (!isLoopback(url.hostname))
    throw new InputError(`${url.host} is another machine: put a planner's token in ${TOKEN_VARIABLE}.`);
  const folder = new TokenFolder();
  const { token, entry } = await folder.issue({ name, role: 'planner' });
  return { token, end: () => folder.revoke(entry) };
}

function explained(error: unknown, { origin }: URL): InputError {
  if (error instanceof InputError) return error;
  if (!(error instanceof ApiError))
    return new InputError(`No pickbridge server answers at ${origin}. Start one with "pickbridge serve".`);
  const advice = error.status === 401 ? ` Put a planner's token of that server in ${TOKEN_VARIABLE}.` : '';
  return new InputError(`${origin} answered ${error.status}: ${error.message}${advice}`);
}

/** Reaches the picker of a running `serve`. */
export async function attach(
  address: string,
  name: string,
  given: string | undefined,
  robot?: string,
): Promise<Backend> {
  const url = serverAt(address);
  const { token, end } = await tokenFor(url, name, checkedKey(given, TOKEN_VARIABLE));
  const direct = apiClient(url.href, token);
  const call: Call = async (operation, parts = {}) => {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(new Error('the server is silent')), PATIENCE_MS);
    const signal = parts.signal ? AbortSignal.any([parts.signal, late.signal]) : late.signal;
    return direct(operation, { ...parts, signal }).finally(() => clearTimeout(timer));
  };
  try {
    return { picker: await Picker.reach(call, robot), close: end };
  } catch (error) {
    await end();
    throw explained(error, url);
  }
}
