import { z } from 'zod';
import type { StoredRecord } from '../log/record.ts';
import { type Body, bodySchema, type LogRecord } from '../log/records/record.ts';
import { AUDIT_LIMITS } from './limits.ts';

const SCHEMAS = new Map<string, z.ZodType<Body>>(bodySchema.options.map((schema) => [schema.shape.type.value, schema]));
const compiled = new Map<string, z.ZodType<Body>>();

/** Each type is compiled by itself: one function for all would be too long for the engine to optimize. */
function parserFor(type: string): z.ZodType<Body> | undefined {
  const schema = SCHEMAS.get(type);
  if (schema && !compiled.has(type)) compiled.set(type, z.compile(schema));
  return compiled.get(type);
}

/** Listing every fault of a longer line could take gigabytes. */
const EXPLAINED_BYTES = 64 << 10;

/** A record in its proper type, or the reason why it does not fit the format. */
export function typed(stored: StoredRecord, bytes: number): LogRecord | string {
  if (stored.type === 'proposal' && bytes > AUDIT_LIMITS.proposalBytes) return 'it is longer than a proposal can be';
  if (stored.excerptOf !== undefined && typeof stored.action !== 'string') return 'its excerpt is not text';
  const parser = compiled.get(stored.type) ?? parserFor(stored.type);
  if (!parser) return `there is no record type "${stored.type}"`;
  if (bytes > EXPLAINED_BYTES && !z.validate(parser, stored)) return 'it is not what its type calls for';
  const { data, error } = parser.safeParse(stored);
  if (error) {
    const { path, message } = error.issues[0] as z.core.$ZodIssue;
    return `${path.join('.')}: ${message}`;
  }
  const record = data as LogRecord;
  record.seq = stored.seq;
  record.time = stored.time;
  record.prev = stored.prev;
  return record;
}
