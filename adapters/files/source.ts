import { InputError } from '../input-error.ts';
import { printable, truncated } from '../text.ts';
import { counted } from './limits.ts';

export type KeyPath = readonly PropertyKey[];

export interface Problem {
  path: KeyPath;
  message: string;
  /** The fault is the last key of the path, not its value. */
  inKey?: boolean;
}

/** Plain data that remembers where it came from. */
export interface Source {
  name: string;
  data: unknown;
  /** The line and column of the path, or of the last part of it that exists. */
  position(path: KeyPath, inKey?: boolean): [number, number] | undefined;
  /** A scalar as it was typed. */
  written(path: KeyPath): string | undefined;
}

const MAX_LISTED = 20;
const MAX_QUOTED = 80;

export function objectSource(data: unknown, name: string): Source {
  const written = (path: KeyPath): string | undefined => {
    const value = valueAt(data, path);
    return Number.isSafeInteger(value) ? String(value) : undefined;
  };
  return { name, data, position: () => undefined, written };
}

export function isContainer(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === 'object' && value !== null;
}

export function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce((value, key) => (isContainer(value) && Object.hasOwn(value, key) ? value[key] : undefined), data);
}

export function shortened(text: string): string {
  return truncated(text, MAX_QUOTED);
}

/** Users' text within a message: on one line, and never long. */
export function quoted(text: string): string {
  return JSON.stringify(shortened(text));
}

function formatPath(path: KeyPath): string {
  const part = (key: PropertyKey): string => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[\w$]{1,80}$/.test(String(key)) ? `.${String(key)}` : `[${quoted(String(key))}]`;
  };
  return path.map(part).join('').replace(/^\./, '');
}

/** `file:line:column: key.path: cause`, the form that editors and terminals link. */
export function describeProblem(source: Source, { path, message, inKey }: Problem): string {
  const place = [source.name, ...(source.position(path, inKey) ?? [])].join(':');
  return printable([place, formatPath(inKey ? path.slice(0, -1) : path), message].filter(Boolean).join(': '));
}

export function refusal(lines: string[], total: number = lines.length): InputError {
  const more = total > MAX_LISTED ? [`… and ${counted(total - MAX_LISTED)} more.`] : [];
  return new InputError([...lines.slice(0, MAX_LISTED), ...more].join('\n'));
}

/** One error for all the problems, in the order of the file. */
export function refusalOf(source: Source, problems: Problem[]): InputError {
  const lines = problems
    .map((problem) => ({ problem, at: source.position(problem.path, problem.inKey) ?? ([0, 0] as const) }))
    .sort((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1])
    .slice(0, MAX_LISTED)
    .map(({ problem }) => describeProblem(source, problem));
  return refusal(lines, problems.length);
}
