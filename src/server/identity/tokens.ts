import { randomBytes } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type Identity, identitySchema } from '../../../safety/schema/basics.ts';
import { errorCode, explained } from '../../log/errors.ts';
import { homeFolder } from '../../log/home.ts';
import { sha256 } from '../../log/merkle.ts';

const storedSchema = z.object({
  identity: identitySchema,
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().optional(),
  /** A printed link's token is good only for the servers that name this. */
  scope: z.string().optional(),
});

/** What is kept of a token. `hash` is the SHA-256 of its text, which is random and long enough to need no salt. */
export type TokenEntry = z.infer<typeof storedSchema> & { hash: string };

const FILE_NAME = /^([0-9a-f]{64})\.json$/;

export const newToken = (): string => `pb_${randomBytes(32).toString('base64url')}`;
export const hashOf = (token: string): string => sha256(Buffer.from(token));
/** Short enough to type, and of no use in finding the token. */
export const idOf = ({ hash }: TokenEntry): string => hash.slice(0, 8);

export function hasExpired({ expiresAt }: TokenEntry, now: number = Date.now()): boolean {
  return expiresAt !== undefined && Date.parse(expiresAt) <= now;
}

/** One file a token, named by its hash: issuing and revoking need no lock, and every server sees both at once. */
export class TokenFolder {
  readonly dir: string;

  constructor(dir: string = join(homeFolder(), 'tokens')) {
    this.dir = dir;
  }

  /** The token's text is given here once, and kept nowhere. */
  async issue(identity: Identity, seconds?: number, scope?: string): Promise<{ token: string; entry: TokenEntry }> {
    const token = newToken();
    const hash = hashOf(token);
    const stored = {
      identity,
      createdAt: new Date().toISOString(),
      ...(seconds !== undefined && { expiresAt: new Date(Date.now() + 1000 * seconds).toISOString() }),
      ...(scope !== undefined && { scope }),
    };
    try {
      await mkdir(this.dir, { recursive: true, mode: 0o700 });
      const draft = join(this.dir, `.${hash}`);
      await writeFile(draft, `${JSON.stringify(stored)}\n`, { mode: 0o600, flag: 'wx', flush: true });
      await rename(draft, this.#path(hash));
    } catch (error) {
      throw explained(error, `Cannot store a token in ${this.dir}`);
    }
    return { token, entry: { ...stored, hash } };
  }

  /** A file that is not a token's is no token. A disk that cannot be read throws. */
  async find(hash: string): Promise<TokenEntry | undefined> {
    try {
      const stored = storedSchema.safeParse(JSON.parse(await readFile(this.#path(hash), 'utf8'))).data;
      return stored && { ...stored, hash };
    } catch (error) {
      if (error instanceof SyntaxError || errorCode(error) === 'ENOENT') return undefined;
      throw explained(error, `Cannot read a token in ${this.dir}`);
    }
  }

  /** The oldest first, expired ones included. */
  async list(): Promise<TokenEntry[]> {
    const names = await readdir(this.dir).catch((error: unknown) => {
      if (errorCode(error) === 'ENOENT') return [];
      throw explained(error, `Cannot read ${this.dir}`);
    });
    const entries: TokenEntry[] = [];
    for (const hash of names.flatMap((name) => FILE_NAME.exec(name)?.[1] ?? [])) {
      const entry = await this.find(hash);
      if (entry) entries.push(entry);
    }
    return entries.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  async revoke({ hash }: TokenEntry): Promise<void> {
    await rm(this.#path(hash), { force: true }).catch((error: unknown) => {
      throw explained(error, `Cannot revoke a token in ${this.dir}`);
    });
  }

  #path(hash: string): string {
    return join(this.dir, `${hash}.json`);
  }
}
