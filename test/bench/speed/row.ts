// What the process of each row shares.
import { hasShared } from '../../support/files.ts';

export const options = JSON.parse(process.argv[2] ?? '{}');
export const sized = (full, quick) => (options.quick ? quick : full);

const send = (result) => (process.send ? process.send(result) : console.log(result));

/** One line of the table. `figures` has its numbers for --json. */
export function report({ isMet, ...line }) {
  send({ ...line, result: isMet ? 'met' : 'MISS' });
}

export function skip(work, why) {
  send({ work, result: 'not measured', why });
}

/** Whether Nav2's maps are there. If not, it says so in the table. */
export function hasMapsFor(work) {
  if (!hasShared) skip(work, "Nav2's maps are not in ../shared/data");
  return hasShared;
}

/** In milliseconds. */
export function clock() {
  if (!options.cpu) return performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function timed(work) {
  const start = clock();
  work();
  return clock() - start;
}

/** By nearest rank. */
export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
export const median = (values) => percentile(values, 0.5);

export const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 });
export const ms = (value) => `${figure(value)} ms`;
export const count = (value) => value.toLocaleString('en');
