import { setMaxListeners } from 'node:events';
import { type FSWatcher, watch } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import type { Identity } from '../../../safety/schema/basics.ts';
import { hasExpired, hashOf, newToken, type TokenFolder } from './tokens.ts';

/** Someone who is signed in with one token. */
export interface Session {
  identity: Identity;
  /** Aborts when the token is revoked or expires. */
  ended: AbortSignal;
}

interface Held extends Session {
  end(): void;
}

/** For expiry, and for file systems that report no changes. */
const RECHECK_MS = 1000;

function newSession(identity: Identity): Held {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return { identity, ended: controller.signal, end: () => controller.abort('the token was revoked') };
}

/** Who a token is. Those in the folder are known from `open` on, so that a stop never waits for the disk. */
export class Sessions {
  readonly #folder: TokenFolder | undefined;
  readonly #scopes: readonly (string | undefined)[];
  readonly #inMemory = new Map<string, Held>();
  readonly #stored = new Map<string, Held>();
  #watcher: FSWatcher | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isRefreshing = false;

  constructor(folder?: TokenFolder, scopes: readonly string[] = []) {
    this.#folder = folder;
    this.#scopes = [undefined, ...scopes];
  }

  async open(): Promise<void> {
    if (!this.#folder) return;
    for (const { hash } of await this.#folder.list()) await this.#load(hash);
    this.#timer = setInterval(() => void this.#refresh(), RECHECK_MS).unref();
    try {
      await mkdir(this.#folder.dir, { recursive: true, mode: 0o700 });
      this.#watcher = watch(this.#folder.dir, { persistent: false }, (_event, name) => {
        if (name?.endsWith('.json')) this.#load(name.slice(0, -'.json'.length)).catch(() => {});
      }).on('error', () => {});
    } catch {
      // The timer covers a folder that cannot be watched.
    }
  }

  close(): void {
    clearInterval(this.#timer);
    this.#watcher?.close();
  }

  /** A token for this server alone, which ends with it. */
  admit(identity: Identity, token: string = newToken()): string {
    this.#inMemory.set(hashOf(token), newSession({ ...identity, authenticated: true }));
    return token;
  }

  /** From memory alone. */
  known(token: string): Session | undefined {
    const hash = hashOf(token);
    return this.#inMemory.get(hash) ?? this.#stored.get(hash);
  }

  /** Asks the folder, so that a token which was revoked a moment ago is refused. */
  async verify(token: string): Promise<Session | undefined> {
    const hash = hashOf(token);
    return this.#inMemory.get(hash) ?? this.#load(hash);
  }

  async #load(hash: string): Promise<Session | undefined> {
    const found = await this.#folder?.find(hash);
    const identity = found && !hasExpired(found) && this.#scopes.includes(found.scope) ? found.identity : undefined;
    const held = this.#stored.get(hash);
    if (held && JSON.stringify(held.identity) === JSON.stringify(identity)) return held;
    this.#stored.delete(hash);
    held?.end();
    if (identity) this.#stored.set(hash, newSession(identity));
    return this.#stored.get(hash);
  }

  async #refresh(): Promise<void> {
    if (this.#isRefreshing) return;
    this.#isRefreshing = true;
    // A disk that fails signs nobody out here, since they must still be able to stop. `verify` refuses all else.
    for (const hash of [...this.#stored.keys()]) await this.#load(hash).catch(() => {});
    this.#isRefreshing = false;
  }
}
