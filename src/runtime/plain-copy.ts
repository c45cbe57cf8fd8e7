import { sha256 } from '../log/merkle.ts';

const MAX_CHARACTERS = 256 * 1024;

function spelledOut(_key: string, value: unknown): unknown {
  const fitsJson = typeof value === 'number' ? Number.isFinite(value) : typeof value !== 'bigint';
  return fitsJson ? value : String(value);
}

/**
 * A proposal as plain JSON. This copy is what is judged, logged and driven, so a planner cannot change it afterwards,
 * and an audit judges the same. What JSON cannot hold becomes text, which no action accepts in place of a number.
 */
export function plainCopy(proposed: unknown): unknown {
  try {
    const text = JSON.stringify(proposed, spelledOut) ?? 'null';
    if (text.length <= MAX_CHARACTERS) return JSON.parse(text);
    return `(a proposal of ${text.length} characters, with the SHA-256 ${sha256(Buffer.from(text))})`;
  } catch {
    return '(a proposal that cannot be written as JSON)';
  }
}
