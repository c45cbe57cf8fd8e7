import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import { didYouMean } from '../../adapters/text.ts';
import type { Identity, Role } from '../../safety/schema/basics.ts';
import type { TokenEntry } from '../server/identity/tokens.ts';
import { jsonOption } from './options.ts';
import { note, say, sayJson } from './output.ts';

interface CreateFlags {
  role: Role;
  robot?: string[];
  expires?: number;
  json?: boolean;
}

const ROLES: readonly Role[] = ['viewer', 'planner', 'operator', 'supervisor'];
const SECONDS_IN: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

function parseDuration(text: string): number {
  const [, count, unit = ''] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  const seconds = Number(count) * (SECONDS_IN[unit] ?? 0);
  if (seconds > 0) return seconds;
  throw new InvalidArgumentError('Give a number and s, m, h or d, as in 8h.');
}

const tokens = (): Promise<typeof import('../server/identity/tokens.ts')> => import('../server/identity/tokens.ts');

async function described(
  entry: TokenEntry,
): Promise<
  Pick<Identity, 'name' | 'role' | 'robots'> & Omit<TokenEntry, 'identity' | 'hash'> & { id: string; expired: boolean }
> {
  const { hasExpired, idOf } = await tokens();
  const {
    identity: { name, role, robots },
    createdAt,
    expiresAt,
    scope,
  } = entry;
  return { id: idOf(entry), name, role, robots, createdAt, expiresAt, scope, expired: hasExpired(entry) };
}

async function create(name: string, { role, robot: robots, expires, json }: CreateFlags): Promise<void> {
  const [{ TokenFolder }, { runningServers }, { checkedIdentity }] = await Promise.all([
    tokens(),
    import('../server/running.ts'),
    import('../state/permission.ts'),
  ]);
  // A name is one person to the approval rule, so it must not differ from another in what cannot be seen.
  const plain = name.normalize('NFKC').replace(/\s+/g, ' ').trim();
  if (/\p{C}/u.test(plain)) throw new InputError('A name may not hold control or invisible characters.');
  const identity = checkedIdentity({ name: plain, role, ...(robots && { robots }), authenticated: true });
  const { token, entry } = await new TokenFolder().issue(identity, expires);
  const links = (await runningServers()).map(({ url }) => `${url}/#token=${token}`);
  const shown = await described(entry);
  if (json) return sayJson({ ...shown, token, links });
  note(`Token ${shown.id} for ${plain} (${role}). Only its hash is kept, so it is shown this once:`);
  say(token);
  for (const link of links) note(`Console: ${link}`);
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const { TokenFolder } = await tokens();
  const entries = await Promise.all((await new TokenFolder().list()).map(described));
  if (json) return sayJson({ tokens: entries });
  if (entries.length === 0) return say('There are no tokens. "pickbridge token create NAME" makes one.');
  for (const { id, name, role, robots, createdAt, expiresAt, scope, expired } of entries) {
    const until = expiresAt === undefined ? '' : `, ${expired ? 'expired' : 'expires'} ${expiresAt.slice(0, 16)}Z`;
    say(
      `${id}  ${role.padEnd(10)}  ${name}  (${scope ? `a printed link, for the ${scope}` : (robots?.join(', ') ?? 'all robots')}; made ${createdAt.slice(0, 10)}${until})`,
    );
  }
}

async function revoke(which: string, { json }: { json?: boolean }): Promise<void> {
  const { TokenFolder, hashOf, idOf } = await tokens();
  const folder = new TokenFolder();
  const all = await folder.list();
  const isMeant = (entry: TokenEntry): boolean =>
    idOf(entry) === which || entry.hash === hashOf(which) || entry.identity.name.toLowerCase() === which.toLowerCase();
  const meant = all.filter(isMeant);
  if (meant.length === 0) {
    const hint = didYouMean(
      which,
      all.flatMap((entry) => [idOf(entry), entry.identity.name]),
    );
    // What was typed may itself be a secret, so it is not repeated.
    throw new InputError(`No token has that id or name.${hint} "pickbridge token list" shows them.`);
  }
  for (const entry of meant) await folder.revoke(entry);
  const revoked = await Promise.all(meant.map(described));
  if (json) return sayJson({ revoked });
  for (const { id, name, role } of revoked) say(`Revoked ${id}, of ${name} (${role}).`);
}

export function registerToken(program: Command): void {
  const token = program.command('token').description('Make, list and revoke the tokens that sign in to `serve`.');
  token
    .command('create')
    .description('Make a token and print it, once. Running servers accept it at once.')
    .argument('<name>', 'the person or model, as the log is to name them')
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLES).default('operator'))
    .option(
      '--robot <id>',
      'a robot that it may use; may be repeated (default: all)',
      (id: string, earlier: string[] = []) => [...earlier, id],
    )
    .addOption(new Option('--expires <time>', 'as in 30m, 8h or 90d (default: never)').argParser(parseDuration))
    .addOption(jsonOption())
    .action(create);
  token.command('list').description('List the tokens, without their secrets.').addOption(jsonOption()).action(list);
  token
    .command('revoke')
    .description('Revoke a token. Its streams close, and its work is cancelled.')
    .argument('<id|name>', 'a name revokes all of its tokens')
    .addOption(jsonOption())
    .action(revoke);
}
