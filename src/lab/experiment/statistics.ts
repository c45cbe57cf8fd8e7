/** A value with its 95% confidence interval. */
export interface Estimate {
  value: number;
  interval: [low: number, high: number];
}

/** How often something held, of how many. */
export interface Share {
  hits: number;
  of: number;
}

/** Normal quantiles that leave 2.5% and 1.25% in a tail. */
const Z = 1.959964;
const Z_OF_TWO = 2.241403;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export function shareOf<T>(items: readonly T[], holds: (item: T) => boolean): Share {
  return { hits: items.filter(holds).length, of: items.length };
}

export function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

/** Wilson's score interval, which holds near 0 and 1 too. `of` must be above 0. */
export function wilson({ hits, of }: Share): Estimate {
  const centre = (hits + (Z * Z) / 2) / (of + Z * Z);
  const half = (Z * Math.sqrt((hits * (of - hits)) / of + (Z * Z) / 4)) / (of + Z * Z);
  return { value: hits / of, interval: [hits === 0 ? 0 : centre - half, hits === of ? 1 : centre + half] };
}

/** By how much the variance of a mean grows where each value may depend on the one before. It is never taken to shrink. */
function serialInflation(series: readonly number[]): number {
  const mean = sum(series) / series.length;
  const offsets = series.map((value) => value - mean);
  const spread = sum(offsets.map((offset) => offset * offset));
  const shared = sum(offsets.map((offset, index) => offset * (offsets[index - 1] ?? 0)));
  return shared > 0 ? 1 + (2 * shared) / spread : 1;
}

/** Wilson's interval for trials in a row, of which neighbours share a probe and so count for less. */
export function accuracyOf(right: readonly boolean[]): Estimate {
  const { hits, of } = shareOf(right, Boolean);
  const inflation = serialInflation(right.map(Number));
  return { value: hits / of, interval: wilson({ hits: hits / inflation, of: of / inflation }).interval };
}

/** Agresti and Min's interval for the difference of two accuracies on the same cases. */
function pairedDifference(first: readonly boolean[], second: readonly boolean[], z: number): Estimate {
  const leads = first.map((isRight, index) => Number(isRight) - Number(second[index]));
  const [lead, differing, size] = [sum(leads), sum(leads.map(Math.abs)), first.length + 2];
  const half = (z * Math.sqrt(serialInflation(leads) * (differing + 1 - (lead * lead) / size))) / size;
  const value = lead / first.length;
  const [low, high] = [Math.min(value, lead / size - half), Math.max(value, lead / size + half)];
  return { value, interval: [Math.max(-1, low), Math.min(1, high)] };
}

/**
 * The lead of one accuracy over the better of two others, on the same cases. Which is the better is itself uncertain:
 * the low end must hold against both, and the high end allows for having picked the luckier one.
 */
export function leadOverBetter(own: readonly boolean[], rivals: [readonly boolean[], readonly boolean[]]): Estimate {
  const least = (z: number, pick: (lead: Estimate) => number): number =>
    Math.min(...rivals.map((rival) => pick(pairedDifference(own, rival, z))));
  return {
    value: least(Z, ({ value }) => value),
    interval: [least(Z, ({ interval }) => interval[0]), least(Z_OF_TWO, ({ interval }) => interval[1])],
  };
}

/**
 * The difference between two shares within strata, with Mantel and Haenszel's weights and an interval built from the
 * shares' Wilson intervals. Null if no stratum has cases on both sides.
 */
export function stratifiedDifference(strata: readonly (readonly [Share, Share])[]): Estimate | null {
  const parts = strata
    .filter(([a, b]) => a.of > 0 && b.of > 0)
    .map(([a, b]) => ({ weight: (a.of * b.of) / (a.of + b.of), a: wilson(a), b: wilson(b) }));
  if (parts.length === 0) return null;
  const weights = sum(parts.map(({ weight }) => weight));
  const value = sum(parts.map(({ weight, a, b }) => weight * (a.value - b.value))) / weights;
  const reach = (end: 0 | 1, otherEnd: 0 | 1): number => {
    const errors = parts.flatMap(({ weight, a, b }) => [
      weight * (a.value - a.interval[end]),
      weight * (b.value - b.interval[otherEnd]),
    ]);
    return Math.sqrt(sum(errors.map((error) => error * error))) / weights;
  };
  return { value, interval: [value - reach(0, 1), value + reach(1, 0)] };
}

/** Of the labels as they were drawn, in bits. */
export function entropy(labels: readonly string[]): number {
  const counts = new Map<string, number>();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return -sum([...counts.values()].map((count) => (count / labels.length) * Math.log2(count / labels.length)));
}
