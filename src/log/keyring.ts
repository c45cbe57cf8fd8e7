import { createPrivateKey, type KeyObject, randomUUID } from 'node:crypto';
import { appendFile, link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../adapters/input-error.ts';
import { realDisk } from './disk.ts';
import { errorCode, explained } from './errors.ts';
import { homeFolder } from './home.ts';
import { generateSigningKey, parseVerifierKey, type SigningKey, signingKey, type VerifierKey } from './keys.ts';

const KEY_FILE = 'signing-key.pem';
export const TRUSTED_FILE = 'trusted-keys';

async function readIfThere(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw explained(error, `Cannot read ${path}`);
  }
}

function parsePrivateKey(pem: string): KeyObject | undefined {
  try {
    return createPrivateKey(pem);
  } catch {
    return undefined;
  }
}

async function readSigningKey(home: string): Promise<SigningKey | undefined> {
  const path = join(home, KEY_FILE);
  const pem = await readIfThere(path);
  if (pem === undefined) return undefined;
  const privateKey = parsePrivateKey(pem);
  if (privateKey?.asymmetricKeyType === 'ed25519') return signingKey(privateKey);
  throw new InputError(
    `${path} is not an unencrypted Ed25519 key in PKCS#8. Restore it, or move it away for a new one.`,
  );
}

/** Writes the key whole under another name first, so that nobody reads half of one. */
async function install(home: string, key: SigningKey, place: typeof rename): Promise<void> {
  const draft = join(home, `.${KEY_FILE}.${randomUUID()}`);
  await mkdir(home, { recursive: true, mode: 0o700 });
  try {
    const pem = key.privateKey.export({ type: 'pkcs8', format: 'pem' });
    await writeFile(draft, pem, { mode: 0o600, flag: 'wx', flush: true });
    await place(draft, join(home, KEY_FILE));
  } finally {
    await rm(draft, { force: true });
  }
  await realDisk.syncFolder(home);
}

/** The local signing key, made on first use. */
export async function localSigningKey(home = homeFolder()): Promise<SigningKey> {
  const existing = await readSigningKey(home);
  if (existing) return existing;
  const key = generateSigningKey();
  try {
    // A link never replaces a file, so the first of several racers wins and the others take its key.
    await install(home, key, link);
    return key;
  } catch (error) {
    const winner = errorCode(error) === 'EEXIST' ? await readSigningKey(home) : undefined;
    if (winner) return winner;
    throw explained(error, `Cannot make a signing key in ${home}`);
  }
}

/** The verifier keys that this user trusts: the current one first, then the listed ones. It writes nothing. */
export async function localVerifierKeys(home = homeFolder()): Promise<VerifierKey[]> {
  const path = join(home, TRUSTED_FILE);
  const current = await readSigningKey(home);
  const keys = new Map(current && [[current.verifier.text, current.verifier]]);
  for (const [index, line] of ((await readIfThere(path)) ?? '').split('\n').entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const key = parseVerifierKey(line, `${path}, line ${index + 1},`);
    keys.set(key.text, key);
  }
  return [...keys.values()];
}

/** Replaces the signing key. The old private key is gone, and its verifier key stays trusted. */
export async function rotateSigningKey(home = homeFolder()): Promise<SigningKey> {
  const old = await readSigningKey(home);
  if (!old) return localSigningKey(home);
  const key = generateSigningKey();
  const path = join(home, TRUSTED_FILE);
  const listed = (await readIfThere(path)) ?? '';
  // The new key is listed too, since a racing rotation may replace it without ever having read it.
  const lines = [old, key]
    .map(({ verifier }) => `${verifier.text}\n`)
    .filter((line) => !`\n${listed}`.includes(`\n${line}`));
  try {
    await appendFile(path, (/[^\n]$/.test(listed) ? '\n' : '') + lines.join(''), { mode: 0o600, flush: true });
    await realDisk.syncFolder(home);
    await install(home, key, rename);
  } catch (error) {
    throw explained(error, `Cannot replace the signing key in ${home}`);
  }
  return key;
}
