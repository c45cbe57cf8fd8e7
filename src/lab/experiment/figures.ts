import type { Estimate } from './statistics.ts';

/** To three places, with no sign on a value that rounds to 0. */
export const decimal = (value: number | null): string =>
  value === null ? 'none' : (Math.round(value * 1000) / 1000 || 0).toFixed(3);

export const span = ([low, high]: Estimate['interval']): string => `${decimal(low)} to ${decimal(high)}`;

export const described = (estimate: Estimate | null): string =>
  estimate ? `${decimal(estimate.value)} (${span(estimate.interval)})` : 'none';
