import { InputError } from '../../adapters/input-error.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { TokenFolder } from '../server/identity/tokens.ts';
import { tokenFromEnvironment } from './remote.ts';

const MIN_TOKEN = 16;
/** Only hashes are stored, so each start prints a new link. This many of them go on working. */
const LINKS_KEPT = 10;

export function givenToken(isExposed: boolean): string | undefined {
  const token = tokenFromEnvironment();
  if (!token) return undefined;
  if (!/^[ -~]+$/.test(token))
    throw new InputError('PICKBRIDGE_TOKEN must be plain ASCII, since it goes into a header.');
  if (isExposed && token.length < MIN_TOKEN)
    throw new InputError(`PICKBRIDGE_TOKEN needs ${MIN_TOKEN} characters when the server listens beyond loopback.`);
  return token;
}

/** A token that outlives a restart, and is good only for servers with this scope. */
export async function linkToken(folder: TokenFolder, identity: Identity, scope: string): Promise<string> {
  const earlier = (await folder.list()).filter((entry) => entry.scope === scope);
  for (const entry of earlier.slice(0, 1 - LINKS_KEPT)) await folder.revoke(entry);
  return (await folder.issue({ ...identity, authenticated: true }, undefined, scope)).token;
}

/** The first token of a home is good for all its servers. */
export async function operatorToken(
  folder: TokenFolder,
  operator: Identity,
  scope: string,
): Promise<[token: string, lasts: string]> {
  if ((await folder.list()).length > 0)
    return [await linkToken(folder, operator, scope), 'for this site and robot, also after a restart'];
  const { token } = await folder.issue({ ...operator, authenticated: true });
  return [token, 'until you revoke it; it is shown only this once'];
}
