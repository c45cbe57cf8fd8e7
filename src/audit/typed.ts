import { z } from 'zod';
import type { StoredRecord } from '../log/record.ts';
import { bodySchema, type LogRecord } from '../records/record.ts';
import { AUDIT_LIMITS } from './limits.ts';

const compiled = z.compile(bodySchema);

/** Listing every fault of a longer line could take gigabytes. */
const EXPLAINED_BYTES = 64 << 10;

/** A record in its proper type, or the reason why it does not fit the format. */
export function typed(stored: StoredRecord, bytes: number): LogRecord | string {
  if (stored.type === 'proposal' && bytes > AUDIT_LIMITS.proposalBytes) return 'it is longer than a proposal can be';
  if (bytes > EXPLAINED_BYTES && !z.validate(bodySchema, stored)) return 'it is not what its type calls for';
  const { data, error } = compiled.safeParse(stored);
  if (data) return Object.assign(data, { seq: stored.seq, time: stored.time, prev: stored.prev });
  const { path, message } = error.issues[0] as z.core.$ZodIssue;
  return path.join() === 'type' ? `there is no record type "${stored.type}"` : `${path.join('.')}: ${message}`;
}
