import { z } from 'zod';
import { InputError } from '../../adapters/input-error.ts';
import { type Checkpoint, checkSignature, parseCheckpoint, readCheckpoint } from './checkpoint.ts';
import { LogReadError } from './errors.ts';
import type { VerifierKey } from './keys.ts';
import { LineStream } from './lines.ts';
import { HASH_PATTERN, InclusionProver, leafHash, verifyInclusion } from './merkle.ts';
import { parseRecord, type StoredRecord } from './record.ts';

export const receiptSchema = z.strictObject({
  /** The record as it is stored, without its newline. */
  line: z.string(),
  index: z.int().nonnegative(),
  /** Sibling hashes in hex, from the leaf upwards. */
  proof: z.array(z.string().regex(HASH_PATTERN)).max(64),
  checkpoint: z.string(),
});

/** One record and the proof that a signed log holds it. It reveals no other record. */
export type Receipt = z.infer<typeof receiptSchema>;

export type ReceiptCheck =
  { ok: true; record: StoredRecord; checkpoint: Checkpoint; key: VerifierKey } | { ok: false; reason: string };

export function isIncluded({ line, index, proof }: Receipt, { size, root }: Checkpoint): boolean {
  return verifyInclusion({ leaf: leafHash(line), index, size, proof, root });
}

/** Proves record `index` against the folder's checkpoint, in one pass and flat memory. */
export async function makeReceipt(dir: string, index: number): Promise<Receipt> {
  const checkpoint = readCheckpoint(dir);
  if (!Number.isInteger(index) || index < 0 || index >= checkpoint.size) {
    throw new InputError(`The log in ${dir} has no signed record ${index}: its checkpoint covers ${checkpoint.size}.`);
  }
  const prover = new InclusionProver(index, checkpoint.size);
  let line = '';
  let seq = 0;
  for await (const block of new LineStream(dir)) {
    for (; block.advance(); seq++) {
      if (seq === index) line = block.line().toString();
      prover.push(block.leaf());
    }
  }
  const proof = prover.proof();
  const receipt = proof && { line, index, proof, checkpoint: checkpoint.text };
  if (receipt && isIncluded(receipt, checkpoint)) return receipt;
  throw new LogReadError('corrupt', `The records in ${dir} do not match its checkpoint. Run "pickbridge audit" on it.`);
}

/** Checks a receipt, as parsed from JSON, with nothing but the keys that the caller trusts. */
export function verifyReceipt(value: unknown, keys: readonly VerifierKey[]): ReceiptCheck {
  const parsed = receiptSchema.safeParse(value);
  if (!parsed.success) return { ok: false, reason: `This is not a receipt: ${z.prettifyError(parsed.error)}` };
  const receipt = parsed.data;
  let checkpoint: Checkpoint;
  try {
    checkpoint = parseCheckpoint(Buffer.from(receipt.checkpoint), 'The "checkpoint" of the receipt');
  } catch (error) {
    if (!(error instanceof LogReadError)) throw error;
    return { ok: false, reason: error.message };
  }
  const signature = checkSignature(checkpoint, keys);
  if (!signature.ok) return { ok: false, reason: `The receipt's checkpoint ${signature.reason}.` };
  if (!isIncluded(receipt, checkpoint)) return { ok: false, reason: 'The line is not the one that the log signed.' };
  const record = parseRecord(Buffer.from(receipt.line));
  if (typeof record === 'string') return { ok: false, reason: `The signed line is no record: ${record}.` };
  if (record.seq !== receipt.index) return { ok: false, reason: `The signed line is not record ${receipt.index}.` };
  return { ok: true, record, checkpoint, key: signature.key };
}
