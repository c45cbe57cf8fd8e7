import { truncated } from '../../adapters/text.ts';

/** Far below anything that a sensor resolves, and far above what another processor's rounding changes. */
const ROUNDING = 1e-7;
const MAX_VALUE = 80;

export interface Difference {
  path: string[];
  logged: unknown;
  expected: unknown;
}

const isNested = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** The first place where a logged value departs from the one worked out again. */
export function difference(logged: unknown, expected: unknown): Difference | undefined {
  if (logged === expected) return undefined;
  if (typeof logged === 'number' && typeof expected === 'number' && Math.abs(logged - expected) <= ROUNDING) {
    return undefined;
  }
  if (!isNested(logged) || !isNested(expected)) return { path: [], logged, expected };
  if (Array.isArray(logged) && Array.isArray(expected)) {
    if (logged.length !== expected.length)
      return { path: ['length'], logged: logged.length, expected: expected.length };
    for (let index = 0; index < logged.length; index += 1) {
      const found = difference(logged[index], expected[index]);
      if (found) return within(String(index), found);
    }
    return undefined;
  }
  for (const key in expected) {
    const found = difference(logged[key], expected[key]);
    if (found) return within(key, found);
  }
  for (const key in logged) {
    if (expected[key] === undefined && logged[key] !== undefined) {
      return { path: [key], logged: logged[key], expected: undefined };
    }
  }
  return undefined;
}

const within = (key: string, found: Difference): Difference => ({ ...found, path: [key, ...found.path] });

function quoted(value: unknown): string {
  const text = JSON.stringify(value) ?? 'absent';
  return truncated(text, MAX_VALUE);
}

/** Such as `legs.0.speed is 2, not 1`. */
export function described({ path, logged, expected }: Difference): string {
  return `${path.join('.')} is ${quoted(logged)}, not ${quoted(expected)}`;
}
