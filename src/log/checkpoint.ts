import { isUtf8 } from 'node:buffer';
import { sign, verify } from 'node:crypto';
import { join } from 'node:path';
import { LogReadError } from './errors.ts';
import { CHECKPOINT_FILE, readEntry } from './folder.ts';
import { type SigningKey, strictBase64, type VerifierKey } from './keys.ts';

// C2SP tlog-checkpoint v1.0.0 in a signed-note.

export const MAX_CHECKPOINT_BYTES = 64 << 10;

export interface TreeHead {
  origin: string;
  size: number;
  root: string;
}

/** A checkpoint as parsed. Its head means nothing until `checkSignature` has accepted it. */
export interface Checkpoint extends TreeHead {
  text: string;
  signedText: string;
  signatures: { name: string; id: string; signature: Buffer }[];
}

export type SignatureCheck = { ok: true; key: VerifierKey } | { ok: false; fault: 'key' | 'signature'; reason: string };

/** A log is named after its first record, so its checkpoints cannot pass for another log's. */
export function originOf(firstLeaf: string): string {
  return `pickbridge/log/${firstLeaf.slice(0, 32)}`;
}

/** `extensions` are further lines that the signature covers. */
export function signCheckpoint(
  { origin, size, root }: TreeHead,
  { privateKey, verifier }: SigningKey,
  ...extensions: string[]
): string {
  const text = `${[origin, size, Buffer.from(root, 'hex').toString('base64'), ...extensions].join('\n')}\n`;
  const signature = Buffer.concat([Buffer.from(verifier.id, 'hex'), sign(null, Buffer.from(text), privateKey)]);
  return `${text}\n— ${verifier.name} ${signature.toString('base64')}\n`;
}

/** Strict, so that no changed byte reads as the same checkpoint. `place` names the source in errors. */
export function parseCheckpoint(bytes: Buffer, place: string): Checkpoint {
  const refusal = (cause: string): Error => new LogReadError('corrupt', `${place} is not a checkpoint: ${cause}.`);
  if (bytes.length > MAX_CHECKPOINT_BYTES) throw refusal('it is too large');
  const text = bytes.toString();
  if (text.includes('\r\n')) throw refusal('its line endings were changed to CRLF');
  if (!isUtf8(bytes) || /[^\P{Cc}\n]/u.test(text)) throw refusal('it is not plain UTF-8 text');
  const [, signedText, signatureLines] = /^((?:[^\n]+\n){3,})\n((?:[^\n]+\n)+)$/.exec(text) ?? [];
  if (!signedText || !signatureLines) throw refusal('expected three lines, a blank line and a signature line');

  const [origin = '', count = '', encodedRoot = ''] = signedText.split('\n');
  const size = Number(count);
  if (!/^(0|[1-9]\d*)$/.test(count) || !Number.isSafeInteger(size)) throw refusal('line 2 is not a record count');
  const root = strictBase64(encodedRoot);
  if (root?.length !== 32) throw refusal('line 3 is not a root hash');

  const signatures: Checkpoint['signatures'] = [];
  for (const line of signatureLines.slice(0, -1).split('\n')) {
    const [, name, encoded] = /^— ([^\s+]+) (\S+)$/.exec(line) ?? [];
    const blob = strictBase64(encoded ?? '');
    if (!name || !blob || blob.length < 5) throw refusal('a signature line is malformed');
    const id = blob.toString('hex', 0, 4);
    if (signatures.some((other) => other.name === name && other.id === id)) throw refusal('one key signs twice');
    signatures.push({ name, id, signature: blob.subarray(4) });
  }
  return { origin, size, root: root.toString('hex'), text, signedText, signatures };
}

export function readCheckpoint(dir: string): Checkpoint {
  return parseCheckpoint(readEntry(dir, CHECKPOINT_FILE, MAX_CHECKPOINT_BYTES), join(dir, CHECKPOINT_FILE));
}

/** Signatures by unknown keys, such as a witness's, are ignored. A failing one by a trusted key never is. */
export function checkSignature(checkpoint: Checkpoint, trusted: readonly VerifierKey[]): SignatureCheck {
  let signer: VerifierKey | undefined;
  for (const { name, id, signature } of checkpoint.signatures) {
    const candidates = trusted.filter((key) => key.name === name && key.id === id);
    if (candidates.length === 0) continue;
    signer = candidates.find((key) => verify(null, Buffer.from(checkpoint.signedText), key.publicKey, signature));
    if (!signer) return { ok: false, fault: 'signature', reason: `was changed after ${name}+${id} signed it` };
  }
  if (signer) return { ok: true, key: signer };
  const names = checkpoint.signatures.map(({ name, id }) => `${name}+${id}`).join(', ');
  return { ok: false, fault: 'key', reason: `is signed by ${names}, which is not a trusted key` };
}
