import type { Readings, Sensor } from '../schema/readings.ts';

type Reading<S extends Sensor> = NonNullable<Readings[S]>;

/** The numbers of a reading in which noise would show. None for one that sees nothing, and so has no reason to change. */
const VALUES: { [S in Sensor]: (reading: Reading<S>) => ArrayLike<number | undefined> } = {
  base: ({ pose, speed, turnRate }) => [pose[0], pose[1], pose[2], speed, turnRate],
  arm: ({ extension, lift, opening, gripForce }) => [extension, lift, opening, gripForce],
  ownArm: ({ joints }) => Object.values(joints),
  force: ({ push, lift }) => [push, lift],
  scan: ({ ranges }) => ranges,
  camera: ({ cartons }) => cartons.map(({ pose }) => pose[0] + pose[1] + pose[2]),
  people: ({ positions }) => positions.map((at) => at[0] + at[1]),
};

/** Nothing if they hold no number that could differ. */
function isSame(a: ArrayLike<number | undefined>, b: ArrayLike<number | undefined>): boolean | undefined {
  let isSame: boolean | undefined;
  for (let index = 0; index < Math.max(a.length, b.length); index += 1) {
    if (!Object.is(a[index], b[index])) return false;
    if (Number.isFinite(a[index])) isSame = true;
  }
  return isSame;
}

/** A sensor that changes in so many readings of a standing robot has noise. */
const NOISY_AFTER = 5;
/** A repeat that is over within so many readings is a habit of the sensor, and no fault. */
const BRIEF = 3;
/** No scan stays the same while the outline travels this far, in metres. */
const MOVED = 0.02;

/** Notices a sensor that only repeats itself under fresh stamps: its noise has stopped, or a scan ignores the motion. */
export class Repeats<S extends Sensor> {
  readonly #sensor: S;
  /** The first of the readings that have been the same, and how far the wheels had gone by then. */
  #first: { at: number; values: ArrayLike<number | undefined>; odometer: number } | undefined;
  #repeats = 0;
  #changes = 0;
  #isQuiet = false;

  constructor(sensor: S) {
    this.#sensor = sensor;
  }

  /** Takes each new reading. A frozen one is given back with the time of its first appearance, so it ages and goes stale. */
  vet(reading: Reading<S>, odometer: number): Reading<S> {
    const first = this.#first;
    const values = VALUES[this.#sensor](reading);
    const isRepeat = first && isSame(first.values, values);
    const hasMoved = first !== undefined && odometer - first.odometer > MOVED;
    if (first && isRepeat) {
      this.#repeats += 1;
      this.#isQuiet ||= this.#changes < NOISY_AFTER;
      return !this.#isQuiet || (hasMoved && this.#sensor === 'scan')
        ? { ...reading, at: first.at, isFrozen: true }
        : reading;
    }
    this.#isQuiet ||= this.#repeats > 0 && this.#repeats <= BRIEF;
    this.#changes += Number(isRepeat === false && odometer === first?.odometer);
    this.#repeats = 0;
    this.#first = { at: reading.at, values, odometer };
    return reading;
  }
}
