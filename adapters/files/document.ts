import type { z } from 'zod';
import { InputError } from '../input-error.ts';
import { flattened, problemsOf, wording } from './issues.ts';
import { jsonSource } from './json-source.ts';
import { LIMITS } from './limits.ts';
import { isContainer, type KeyPath, objectSource, refusalOf, type Source, valueAt } from './source.ts';
import { readText } from './text.ts';
import { NOT_YAML, type Repeats, yamlSource } from './yaml-source.ts';

/** What copying from a web page leaves behind. The parser trips over these elsewhere, and in other words. */
const PASTING_SLIPS: [RegExp, string][] = [
  [/^```/m, 'this is a Markdown code fence. Remove it.'],
  [/(?:^|[:,-])[\u00a0\u202f]/m, 'this line has a no-break space where a plain space belongs.'],
  [/(?:^|[ \t])\/[/*]/m, 'a comment starts with #, not with // or /*.'],
];

/** Reads a YAML or JSON file. Every fault is reported as `file:line:column: key.path: cause`, in one InputError. */
export function readDocument<T>(path: string, schema: z.ZodType<T>): T {
  return validate(readSource(path), schema);
}

/** The same checks and messages for data that is in memory already. */
export function parseData<T>(data: unknown, schema: z.ZodType<T>, name: string): T {
  return validate(objectSource(data, name), schema);
}

export function readSource(path: string, repeats?: Repeats): Source {
  return textSource(readText(path, LIMITS.documentBytes), path, repeats);
}

export function textSource(text: string, path: string, repeats?: Repeats): Source {
  try {
    return jsonSource(text, path) ?? yamlSource(text, path, repeats);
  } catch (error) {
    throw error instanceof InputError && error.message.includes(NOT_YAML) ? withLikelyCause(error, text, path) : error;
  }
}

function withLikelyCause(error: InputError, text: string, path: string): InputError {
  for (const [pattern, cause] of PASTING_SLIPS) {
    const at = text.search(pattern);
    if (at >= 0) return new InputError(`${error.message}\n${path}:${text.slice(0, at).split('\n').length}: ${cause}`);
  }
  return error;
}

export function validate<T>(source: Source, schema: z.ZodType<T>): T {
  let data = source.data;
  for (;;) {
    const result = attempt(source.name, schema, data);
    if (result.success) return result.data;
    const issues = flattened(result.error.issues);
    const mended = mend(source, data, issues);
    if (mended === data) throw refusalOf(source, problemsOf(issues, data));
    data = mended;
  }
}

function attempt<T>(name: string, schema: z.ZodType<T>, data: unknown): z.ZodSafeParseResult<T> {
  try {
    return schema.safeParse(data, { error: wording });
  } catch (cause) {
    // zod passes its issues on as arguments, which overflows the stack at about 100,000 of them.
    if (cause instanceof RangeError) throw new InputError(`${name}: has too many faults to list.`, { cause });
    throw cause;
  }
}

/** YAML guesses a scalar's type from its look. Only the schema knows that `sku: 000123` is text. */
function meantValue(source: Source, found: unknown, issue: z.core.$ZodIssue): unknown {
  if (issue.code !== 'invalid_type') return undefined;
  const written = source.written(issue.path);
  if (issue.expected === 'string' && (typeof found === 'number' || typeof found === 'boolean')) return written;
  // A key whose entries are all commented out.
  if (found === null && written === '' && issue.expected === 'array') return [];
  if (found === null && written === '' && issue.expected === 'object') return {};
  return undefined;
}

/** Copies what it changes, so the caller's data stays as it was. Returns `data` itself if nothing can be mended. */
function mend(source: Source, data: unknown, issues: z.core.$ZodIssue[]): unknown {
  const copies = new Set<unknown>();
  const withValue = (parent: unknown, [key, ...rest]: KeyPath, value: unknown): unknown => {
    if (key === undefined || !isContainer(parent)) return value;
    const copy = copies.has(parent) ? parent : Object.assign(Array.isArray(parent) ? [] : {}, parent);
    copies.add(copy);
    return Object.assign(copy, { [key]: withValue(parent[key], rest, value) });
  };
  return issues.reduce((mended, issue) => {
    const meant = meantValue(source, valueAt(mended, issue.path), issue);
    return meant === undefined ? mended : withValue(mended, issue.path, meant);
  }, data);
}
