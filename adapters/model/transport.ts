import { Agent, fetch, type RequestInit as Init } from 'undici';
import { InputError } from '../input-error.ts';

export const MAX_REPLY_BYTES = 1024 * 1024;

/** Node's own fetch gives up after 300 s, whatever the timeout. A model on a CPU may take longer. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

export class OversizedReply extends Error {}

/** No message here quotes the address, which may hold a secret. */
export function checkedBaseUrl(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new InputError('The base URL must start with http:// or https://, as in http://127.0.0.1:8080/v1.');
  if (url.username || url.password)
    throw new InputError('The base URL must not hold a name or a password. Put the key in OPENAI_API_KEY.');
  url.pathname = url.pathname.replace(/(?:\/chat\/completions)?\/*$/, '');
  return url;
}

/**
 * Reads the whole body, up to a bound, before the client sees any of it. A redirect is not followed, so the context goes
 * only to the address that was named.
 */
export async function boundedFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await fetch(String(input), { ...(init as Init), dispatcher, redirect: 'manual' });
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) throw new OversizedReply();
    chunks.push(chunk);
  }
  return new Response(bytes > 0 ? Buffer.concat(chunks) : null, {
    status: response.status,
    headers: [...response.headers],
  });
}
