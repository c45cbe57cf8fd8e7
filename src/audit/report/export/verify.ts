import { readBytes } from '../../../../adapters/files/bytes.ts';
import { decodeText } from '../../../../adapters/files/text.ts';
import { InputError } from '../../../../adapters/input-error.ts';
import { messageOf } from '../../../log/errors.ts';
import { localVerifierKeys } from '../../../log/keyring.ts';
import { parseVerifierKey } from '../../../log/keys.ts';
import { verifyReceipt } from '../../../log/receipt.ts';
import { MAX_LINE_BYTES, type StoredRecord } from '../../../log/record.ts';

export type Verified =
  { ok: true; log: string; records: number; signedBy: string; record: StoredRecord } | { ok: false; reason: string };

/** The line is escaped once more inside a receipt. */
const MAX_BYTES = 3 * MAX_LINE_BYTES;

/** Checks a receipt file with the keys given, or else the local ones. It needs no log. */
export async function verifyReceiptFile(path: string, keys?: readonly string[]): Promise<Verified> {
  const trusted = keys?.map((key) => parseVerifierKey(key, 'The key given')) ?? (await localVerifierKeys());
  const text = decodeText(readBytes(path, MAX_BYTES), path);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new InputError(`${path}: is not JSON, and so no receipt: ${messageOf(cause)}`, { cause });
  }
  const check = verifyReceipt(value, trusted);
  if (!check.ok) return check;
  return {
    ok: true,
    log: check.checkpoint.origin,
    records: check.checkpoint.size,
    signedBy: check.key.text,
    record: check.record,
  };
}
