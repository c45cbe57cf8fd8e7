import { wrapAngle } from '../geometry.ts';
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

function freeze<S extends SensorName>(samples: Samples, last: Samples, sensor: S): void {
  const reading = last[sensor];
  if (reading) samples[sensor] = { ...reading, at: samples.now };
}

/** Only a sensor that looks for things can see none. */
function blank(samples: Samples, sensor: SensorName): void {
  const { scan, camera, people } = samples;
  if (sensor === 'scan' && scan) samples.scan = { ...scan, ranges: scan.ranges.map(() => Infinity) };
  if (sensor === 'camera' && camera) samples.camera = { at: camera.at, cartons: [] };
  if (sensor === 'people' && people) samples.people = { ...people, positions: [] };
}

/** The sector runs counter-clockwise from `from` to `to`. */
export function blindSector({ scan }: Samples, { from, to, reads }: HappeningOf<'blind'>): void {
  if (!scan) return;
  const half = (wrapAngle(to - from - Math.PI) + Math.PI) / 2;
  for (let beam = 0; beam < scan.ranges.length; beam++) {
    const isInside = Math.abs(wrapAngle(scan.angleMin + beam * scan.angleStep - from - half)) <= half;
    if (isInside) scan.ranges[beam] = reads === 'nan' ? NaN : Infinity;
  }
}

/** Edits samples that have not been handed out yet. `last` is absent for the very first ones. */
export function applyGlitch(
  samples: Samples,
  last: Samples | undefined,
  { sensor, kind }: HappeningOf<'glitch'>,
): void {
  if (kind === 'missing') delete samples[sensor];
  else if (kind === 'nan') spoil(samples, sensor);
  else if (kind === 'blank') blank(samples, sensor);
  else if (last) (kind === 'frozen' ? freeze : repeat)(samples, last, sensor);
}
