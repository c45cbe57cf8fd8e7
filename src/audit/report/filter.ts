import { didYouMean } from '../../../adapters/text.ts';
import { type Entry, recordsOf } from './entries.ts';

export interface Filter {
  carton?: string;
  operator?: string;
  robot?: string;
  /** RFC 3339 in UTC. Both ends count. */
  since?: string;
  until?: string;
}

const NAMES = {
  carton: ({ cartons }: Entry): string[] => cartons,
  operator: ({ people }: Entry): string[] => people,
  robot: ({ run }: Entry): string[] => (run ? [run.robot] : []),
};

const MAX_SUGGESTED_FROM = 5000;

const folded = (name: string): string => name.normalize().trim().toLowerCase();

/** The time of its last record, so that a period also finds what was under way in it. */
function endOf(entry: Entry): string {
  if (entry.kind === 'event') return entry.time;
  return ((entry.kind === 'task' ? entry.result : recordsOf(entry).at(-1)) ?? entry).time;
}

interface Wanted {
  kind: keyof typeof NAMES;
  name: string;
  isFound: boolean;
  others: Set<string>;
}

/** Applies a filter, and remembers enough to tell a misspelt name from one that did nothing. */
export class Selection {
  readonly #filter: Filter;
  readonly #wanted: Wanted[];

  constructor(filter: Filter) {
    this.#filter = filter;
    this.#wanted = (Object.keys(NAMES) as Wanted['kind'][]).flatMap((kind) => {
      const name = filter[kind];
      return name === undefined ? [] : [{ kind, name, isFound: false, others: new Set<string>() }];
    });
  }

  includes(entry: Entry): boolean {
    const { since, until } = this.#filter;
    const matches = this.#wanted.map((wanted) => {
      const names = NAMES[wanted.kind](entry);
      const isMatch = names.some((name) => folded(name) === folded(wanted.name));
      wanted.isFound ||= isMatch;
      for (const name of names) if (wanted.others.size < MAX_SUGGESTED_FROM) wanted.others.add(name);
      return isMatch;
    });
    if (matches.includes(false)) return false;
    if (since !== undefined && !(Date.parse(endOf(entry)) >= Date.parse(since))) return false;
    return until === undefined || Date.parse(entry.time) <= Date.parse(until);
  }

  /** One sentence for each name that no record has. */
  misses(): string[] {
    return this.#wanted
      .filter(({ isFound }) => !isFound)
      .map(({ kind, name, others }) => `Nothing in the log concerns the ${kind} "${name}".${didYouMean(name, others)}`);
  }
}

/** Such as `carton C-104, since 2026-01-01T00:00:00.000Z`; empty without a filter. */
export function describeFilter({ carton, operator, robot, since, until }: Filter): string {
  return Object.entries({ carton, operator, robot, since, until })
    .flatMap(([key, value]) => (value === undefined ? [] : `${key} ${value}`))
    .join(', ');
}
