import { z } from 'zod';
import { didYouMean, nearestName } from '../text.ts';
import { counted } from './limits.ts';
import { isContainer, type KeyPath, type Problem, quoted, valueAt } from './source.ts';

type Issue = z.core.$ZodIssue;
type RawIssue = z.core.$ZodRawIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

/** More unknown keys than this in one mapping are no slips, and get no suggestions. */
const MAX_SUGGESTED = 50;

/** Starts the message of a plain union that has none of its own. `flattened` completes or replaces it. */
const FOUND = 'found ';

function shown(value: unknown): string {
  if (value === null || value === undefined) return 'nothing';
  if (typeof value === 'string') return `the text ${quoted(value)}`;
  if (Array.isArray(value)) return 'a list';
  return isContainer(value) ? 'a mapping' : String(value);
}

function choice(options: readonly unknown[], input: unknown): string {
  const names = options.map(String);
  const expected = names.length === 1 ? names[0] : `one of ${names.join(', ')}`;
  if (input === undefined) return `is missing; expected ${expected}.`;
  const hint = typeof input === 'string' && !names.includes(input) ? didYouMean(input, names) : '';
  return `expected ${expected}, found ${shown(input)}.${hint}`;
}

function outOfRange(relation: string, limit: number | bigint, { input, inst }: RawIssue): string {
  if (inst instanceof z.ZodTuple && Array.isArray(input)) {
    const form = inst.description ? ` (${inst.description})` : '';
    return `expected ${inst.def.items.length} values${form}, found ${input.length}.`;
  }
  if (typeof input !== 'string' && !Array.isArray(input)) return `must be ${relation} ${limit}, found ${shown(input)}.`;
  if (input.length === 0 && limit === 1) return 'must not be empty.';
  const unit = Array.isArray(input) ? 'items' : 'characters';
  return `must have ${relation} ${counted(Number(limit))} ${unit}, found ${counted(input.length)}.`;
}

function numberHint(input: unknown): string {
  if (typeof input !== 'string' || !/^\s*[-+−]?[.,]?\d/.test(input)) return '';
  return ' Write it without quotes or a unit, and with a decimal point.';
}

/** zod's error map: the cause in the words of someone who edits a file. A schema's own message goes first. */
export function wording(issue: RawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type': {
      const expected = KINDS[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `is missing; expected ${expected}.`;
      return `expected ${expected}, found ${shown(issue.input)}.${issue.expected === 'number' ? numberHint(issue.input) : ''}`;
    }
    case 'invalid_value':
      return choice(issue.values, issue.input);
    case 'too_small':
      return outOfRange(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue);
    case 'too_big':
      return outOfRange(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue);
    case 'invalid_union': {
      if (!(issue.inst instanceof z.ZodDiscriminatedUnion)) return `${FOUND}${shown(issue.input)}.`;
      const { discriminator } = issue.inst.def;
      return choice([...(issue.inst._zod.propValues[discriminator] ?? [])], valueAt(issue.input, [discriminator]));
    }
    case 'unrecognized_keys':
      // The only way to get the valid keys from here to `problemsOf`, which reports each unknown key on its own.
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(', ') : '';
    default:
      return undefined;
  }
}

function wrongKind(branch: Issue[]): z.core.$ZodIssueInvalidType | undefined {
  return branch.find(
    (issue): issue is z.core.$ZodIssueInvalidType => issue.code === 'invalid_type' && !issue.path.length,
  );
}

/** Replaces each failed union by the issues of the branch that the writer most likely meant. */
export function flattened(issues: readonly Issue[], prefix: PropertyKey[] = []): Issue[] {
  return issues.flatMap((issue): Issue[] => {
    const path = [...prefix, ...issue.path];
    if (issue.code !== 'invalid_union' || !issue.message.startsWith(FOUND)) return [{ ...issue, path }];
    const [likeliest] = issue.errors.filter((branch) => !wrongKind(branch)).sort((a, b) => a.length - b.length);
    if (likeliest) return flattened(likeliest, path);
    const kinds = issue.errors.map((branch) => wrongKind(branch)?.expected ?? '').map((kind) => KINDS[kind] ?? kind);
    return [{ ...issue, path, message: `expected ${[...new Set(kinds)].join(' or ')}, ${issue.message}` }];
  });
}

export function problemsOf(issues: Issue[], data: unknown): Problem[] {
  const pathKey = (path: KeyPath): string => path.map(String).join('\0');
  const misspelt = new Set<string>();
  const problems = issues.flatMap((issue): Problem[] => {
    const { path, message } = issue;
    if (issue.code !== 'unrecognized_keys') return [{ path, message }];
    return issue.keys.map((key, index) => {
      const nearest = index < MAX_SUGGESTED ? nearestName(key, message.split(', ')) : undefined;
      if (nearest && valueAt(data, [...path, nearest]) === undefined) misspelt.add(pathKey([...path, nearest]));
      const hint = nearest ? ` Did you mean "${nearest}"?` : ` The keys here are ${message || 'none'}.`;
      return { path: [...path, key], inKey: true, message: `unknown key ${quoted(key)}.${hint}` };
    });
  });
  // A misspelt key is one fault, not an unknown key and a missing one.
  return problems.filter(({ path }) => !misspelt.has(pathKey(path)));
}
