import type { IncomingHttpHeaders } from 'node:http';
import { TOKEN_PROTOCOL_PREFIX } from '../contract.ts';
import type { Session, Sessions } from '../identity/sessions.ts';
import { Refused } from '../refused.ts';

/** Never from the URL or a cookie: the one ends up in logs, and a browser sends the other for any page. */
function tokenIn({ authorization, 'sec-websocket-protocol': protocols }: IncomingHttpHeaders): string | undefined {
  if (authorization !== undefined) return /^Bearer +(.+)$/i.exec(authorization)?.[1];
  const offered = protocols?.split(',').map((each) => each.trim());
  const encoded = offered?.find((each) => each.startsWith(TOKEN_PROTOCOL_PREFIX))?.slice(TOKEN_PROTOCOL_PREFIX.length);
  return encoded && Buffer.from(encoded, 'base64url').toString();
}

/** `isUrgent` takes a token that is known in memory without asking the disk. */
export async function signIn(sessions: Sessions, headers: IncomingHttpHeaders, isUrgent: boolean): Promise<Session> {
  const token = tokenIn(headers);
  if (!token)
    throw new Refused('unauthorized', 'Send a token as "Authorization: Bearer TOKEN".', 'headers.authorization');
  const session =
    (isUrgent && sessions.known(token)) ||
    (await sessions.verify(token).catch(() => {
      throw new Refused('unavailable', 'The tokens cannot be read.');
    }));
  if (!session) throw new Refused('unauthorized', 'The token is unknown, expired or revoked.', 'headers.authorization');
  return session;
}
