import type { HappeningOf, Samples, SensorName } from '../types.ts';

type Reading<S extends SensorName> = NonNullable<Samples[S]>;

/** A list that was empty gets an entry where it can, or the fault would not show. */
const SPOILT: { [S in SensorName]: (reading: Reading<S>) => Reading<S> } = {
  base: ({ at }) => ({ at, pose: [NaN, NaN, NaN], speed: NaN, turnRate: NaN }),
  arm: ({ at }) => ({ at, extension: NaN, lift: NaN, opening: NaN, gripForce: NaN }),
  force: ({ at }) => ({ at, push: NaN, lift: NaN }),
  scan: (scan) => ({ ...scan, ranges: scan.ranges.map(() => NaN) }),
  camera: ({ at, cartons }) => ({
    at,
    cartons: cartons.map((carton) => ({ ...carton, pose: [NaN, NaN, NaN], elevation: NaN })),
  }),
  people: ({ at, positions }) => ({
    at,
    positions: Array.from({ length: Math.max(1, positions.length) }, () => [NaN, NaN]),
  }),
};

function spoil<S extends SensorName>(samples: Samples, sensor: S): void {
  const reading = samples[sensor];
  if (reading) samples[sensor] = SPOILT[sensor](reading);
}

function repeat<S extends SensorName>(samples: Samples, last: Samples, sensor: S): void {
  if (last[sensor]) samples[sensor] = last[sensor];
  else delete samples[sensor];
}

/** Edits samples that have not been handed out yet. `last` is absent for the very first ones. */
export function applyGlitch(
  samples: Samples,
  last: Samples | undefined,
  { sensor, kind }: HappeningOf<'glitch'>,
): void {
  if (kind === 'missing') delete samples[sensor];
  else if (kind === 'nan') spoil(samples, sensor);
  else if (last) repeat(samples, last, sensor);
}
