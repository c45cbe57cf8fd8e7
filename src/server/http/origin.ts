import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { Refused } from '../refused.ts';

export const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'self'",
    "img-src 'self' data: blob:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'no-referrer',
  'permissions-policy': 'camera=(), microphone=(), geolocation=()',
  'cache-control': 'no-store',
} as const;

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

/**
 * Keeps other web pages out. One can point a name of its own at this machine, which makes it the same origin to the
 * browser, so a name must be one that we were told of. An address cannot be redirected like that.
 */
export function originObjection(
  { host = '', origin }: IncomingHttpHeaders,
  names: readonly string[],
): Refused | undefined {
  const name = /^[\w.:[\]-]+$/.test(host) ? urlOf(`http://${host}`)?.hostname : undefined;
  const isOurs =
    name !== undefined &&
    (name === 'localhost' ||
      isIP(name.replace(/^\[|\]$/g, '')) !== 0 ||
      names.some((each) => each.toLowerCase() === name));
  if (!isOurs) {
    const message = 'This server does not go by that name. Start it with --allow-host NAME if it should.';
    return new Refused('forbidden', message, 'headers.host');
  }
  if (origin === undefined) return undefined;
  const page = urlOf(origin);
  if (page && /^https?:$/.test(page.protocol) && page.host === urlOf(`${page.protocol}//${host}`)?.host)
    return undefined;
  return new Refused('forbidden', 'A page from another origin may not use this server.', 'headers.origin');
}
