import { createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { InputError } from '../../adapters/input-error.ts';
import { sha256 } from './merkle.ts';

// Ed25519 keys in the form of C2SP signed-note.

const KEY_NAME = 'pickbridge';
const ED25519 = 1;
/** The type of a witness's key, in C2SP tlog-cosignature. */
export const COSIGNATURE = 4;

export interface VerifierKey {
  name: string;
  /** Four bytes in hex. It finds a signature and proves nothing. */
  id: string;
  publicKey: KeyObject;
  /** `NAME+ID+KEY`, as people pass it around. */
  text: string;
}

export interface SigningKey {
  privateKey: KeyObject;
  verifier: VerifierKey;
}

/** Node's decoder skips what it does not understand, so that many texts would give the same bytes. */
export function strictBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : undefined;
}

function verifierKey(name: string, raw: Buffer, type = ED25519): VerifierKey {
  const typed = Buffer.concat([Buffer.of(type), raw]);
  const id = sha256(Buffer.concat([Buffer.from(`${name}\n`), typed])).slice(0, 8);
  const publicKey = createPublicKey({
    key: { kty: 'OKP', crv: 'Ed25519', x: raw.toString('base64url') },
    format: 'jwk',
  });
  return { name, id, publicKey, text: `${name}+${id}+${typed.toString('base64')}` };
}

/** `place` says where the text came from. The text is never echoed, in case it is a private key. */
export function parseVerifierKey(text: string, place = 'The key', type = ED25519): VerifierKey {
  const [, name, id, encoded] = /^([^\s+]+)\+([0-9a-fA-F]{8})\+(\S+)$/.exec(text.trim()) ?? [];
  const typed = strictBase64(encoded ?? '');
  if (name === undefined || typed?.length !== 33 || typed[0] !== type) {
    const source = type === ED25519 ? '"pickbridge key" prints it' : 'a witness publishes it';
    throw new InputError(`${place} is not a verifier key. One reads NAME+ID+KEY, as ${source}.`);
  }
  const key = verifierKey(name, typed.subarray(1), type);
  if (key.id !== id?.toLowerCase()) throw new InputError(`${place} is mistyped: its id does not fit its name and key.`);
  return key;
}

export function signingKey(privateKey: KeyObject): SigningKey {
  const raw = createPublicKey(privateKey).export({ type: 'spki', format: 'der' }).subarray(-32);
  return { privateKey, verifier: verifierKey(KEY_NAME, raw) };
}

export function generateSigningKey(): SigningKey {
  return signingKey(generateKeyPairSync('ed25519').privateKey);
}
