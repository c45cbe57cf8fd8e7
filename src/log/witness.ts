import { verify } from 'node:crypto';
import { InputError } from '../../adapters/input-error.ts';
import { type Checkpoint, MAX_CHECKPOINT_BYTES, parseCheckpoint } from './checkpoint.ts';
import { messageOf } from './errors.ts';
import type { VerifierKey } from './keys.ts';

// The client's side of C2SP tlog-witness, with tlog-cosignature v1.

const TIMEOUT_MS = 3000;

export type Answer =
  | { kind: 'cosigned'; checkpoint: Checkpoint }
  /** It has cosigned so many records of this log, which is more than the checkpoint covers. */
  | { kind: 'ahead'; size: number }
  /** The checkpoint does not extend the one of this size that it has cosigned. */
  | { kind: 'forked'; size: number }
  | { kind: 'failed'; why: string };

export function parseWitnessUrl(text: string): URL {
  const url = URL.parse(text);
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password || url.search || url.hash)
    throw new InputError('--witness needs an http:// or https:// address, without a password or a query.');
  url.pathname = url.pathname.replace(/\/*$/, '/');
  return url;
}

async function post(url: URL, old: number, proof: readonly string[], { text }: Checkpoint): Promise<[number, string]> {
  const body = [`old ${old}`, ...proof.map((hash) => Buffer.from(hash, 'hex').toString('base64')), '', text].join('\n');
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(new URL('add-checkpoint', url), { method: 'POST', body, redirect: 'error', signal });
  let answer = Buffer.alloc(0);
  for await (const chunk of response.body ?? []) {
    answer = Buffer.concat([answer, chunk]);
    if (answer.length > MAX_CHECKPOINT_BYTES) throw new Error('its answer is too long');
  }
  return [response.status, answer.toString()];
}

/** Asks for a cosignature. `old` is a guess at the size that the witness has, and it is asked again if that was wrong. */
export async function submit(
  url: URL,
  checkpoint: Checkpoint,
  old: number,
  prove: (old: number) => Promise<string[]>,
  mayRetry = true,
): Promise<Answer> {
  try {
    const [status, text] = await post(url, old, await prove(old), checkpoint);
    if (status === 200)
      return { kind: 'cosigned', checkpoint: parseCheckpoint(Buffer.from(checkpoint.text + text), 'Its answer') };
    if (status === 422) return { kind: 'forked', size: old };
    if (status === 403 || status === 404)
      return { kind: 'failed', why: `it does not know the log ${checkpoint.origin}, or the key that signs it` };
    const size = status === 409 && /^\d{1,15}\n?$/.test(text) ? Number(text) : undefined;
    if (size !== undefined && size > checkpoint.size) return { kind: 'ahead', size };
    if (size !== undefined && mayRetry) return await submit(url, checkpoint, size, prove, false);
    return { kind: 'failed', why: `it answered ${status}` };
  } catch (error) {
    return { kind: 'failed', why: messageOf(error instanceof Error && error.cause ? error.cause : error) };
  }
}

export function isCosignedBy({ signatures, signedText }: Checkpoint, key: VerifierKey): boolean {
  return signatures.some(({ name, id, signature }) => {
    if (name !== key.name || id !== key.id || signature.length !== 72) return false;
    const message = `cosignature/v1\ntime ${signature.readBigUInt64BE()}\n${signedText}`;
    return verify(null, Buffer.from(message), key.publicKey, signature.subarray(8));
  });
}
