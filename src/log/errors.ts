import { InputError } from '../../adapters/input-error.ts';

/** Stored bytes that cannot be read. `incomplete` may mend itself as a writer goes on; `corrupt` will not. */
export class LogReadError extends InputError {
  readonly kind: 'incomplete' | 'corrupt';

  constructor(kind: 'incomplete' | 'corrupt', message: string) {
    super(message);
    this.kind = kind;
  }
}

/** Something other than its writer has changed an open log. */
export class LogChangedError extends InputError {}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function isGone(error: unknown): boolean {
  return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives a refusal by the operating system its place. Any other error passes unchanged. */
export function explained(error: unknown, attempt: string): unknown {
  if (error instanceof InputError || errorCode(error) === undefined) return error;
  return new InputError(`${attempt}: ${messageOf(error)}`, { cause: error });
}
