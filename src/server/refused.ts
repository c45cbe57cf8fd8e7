import type { z } from 'zod';
import { flattened, problemsOf, wording } from '../../adapters/files/issues.ts';
import { InputError } from '../../adapters/input-error.ts';
import { StillLatchedError } from '../runtime/reset.ts';
import { NotAllowedError } from '../state/permission.ts';
import type { Problem } from './contract.ts';

const STATUS = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  'not-found': 404,
  'wrong-method': 405,
  conflict: 409,
  expired: 409,
  'too-large': 413,
  'key-reused': 422,
  'upgrade-required': 426,
  'queue-full': 429,
  busy: 429,
  'rate-limited': 429,
  internal: 500,
  unavailable: 503,
} as const;

/** A request that the server will not carry out. */
export class Refused extends Error {
  override readonly name = 'Refused';
  readonly status: number;
  readonly problem: Problem;
  /** With a 429, the seconds after which to try again. */
  retryAfter = 1;

  constructor(error: keyof typeof STATUS, message: string, field?: string) {
    super(message);
    this.status = STATUS[error];
    this.problem = { error, message, ...(field !== undefined && { field }) };
  }

  retryIn(seconds: number): this {
    this.retryAfter = seconds;
    return this;
  }
}

/** What the loop throws, in the API's terms. `field` is the part of the request that the loop was given. */
export function asRefused(error: unknown, field?: string): Refused | undefined {
  if (error instanceof Refused) return error;
  if (error instanceof NotAllowedError) return new Refused('forbidden', error.message);
  if (error instanceof StillLatchedError) return new Refused('conflict', error.message);
  return error instanceof InputError ? new Refused('invalid', error.message, field) : undefined;
}

/** A fault of ours. Its details go to standard error and not to the client, who may not be meant to see them. */
export function unexpected(error: unknown): Refused {
  process.emitWarning(`pickbridge could not answer a request: ${error instanceof Error ? error.stack : error}`);
  return new Refused('internal', 'The server could not answer. Its standard error says why.');
}

export async function blaming<T>(field: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw asRefused(error, field) ?? error;
  }
}

const MAX_LISTED = 5;
const MAX_KEY = 80;

/** Parses one part of a request, or throws a refusal that names the field. */
export function parsed<T>(part: string, schema: z.ZodType<T>, data: unknown): T {
  let result: z.ZodSafeParseResult<T>;
  try {
    result = schema.safeParse(data, { error: wording });
  } catch (error) {
    if (error instanceof RangeError) throw new Refused('invalid', `${part}: has too many faults to list.`, part);
    throw error;
  }
  if (result.success) return result.data;
  const faults = problemsOf(flattened(result.error.issues.slice(0, MAX_LISTED)), data)
    .slice(0, MAX_LISTED)
    .map(({ path, message }) => {
      const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key).slice(0, MAX_KEY)}`));
      return { field: part + steps.join(''), message };
    });
  const message = faults.map(({ field, message: cause }) => `${field}: ${cause}`).join(' ');
  throw new Refused('invalid', message, faults[0]?.field ?? part);
}
