import { actionIn } from '../../adapters/ports/action-in.ts';
import { sha256 } from '../log/merkle.ts';
import type { ExcerptOf } from '../log/records/step.ts';

const MAX_EXCERPT_CHARACTERS = 1000;

/** The fields of a record that say what was proposed. */
export interface StoredAction {
  action: unknown;
  excerptOf?: ExcerptOf;
}

/** zod throws at a list's `length` that is no number, and would do so again in each reader of the log. */
function isParsable(action: unknown): boolean {
  try {
    actionIn(action);
    return true;
  } catch {
    return false;
  }
}

/** Plain JSON as it is or, if it is long, the start of its text. No text is an action, so an excerpt is always denied. */
export function excerpted(action: unknown): StoredAction {
  const text = JSON.stringify(action);
  if (text.length <= MAX_EXCERPT_CHARACTERS && isParsable(action)) return { action };
  const bytes = Buffer.from(text);
  return {
    // Half of a surrogate pair would stop a strict JSON reader.
    action: text.slice(0, MAX_EXCERPT_CHARACTERS).replace(/\p{Cs}$/u, ''),
    excerptOf: { bytes: bytes.length, sha256: sha256(bytes) },
  };
}

/** An action stays whole, since an audit must judge it again. Its schema bounds its size. */
export function storedAction(action: unknown): StoredAction {
  const stored = excerpted(action);
  return stored.excerptOf && isParsable(action) && actionIn(action) ? { action } : stored;
}
