import { setImmediate } from 'node:timers/promises';

/** A long computation that offers to pause at each `yield`. */
export type Sliced<T> = Generator<void, T, void>;

const SLICE_MS = 2;

let lastTurn: Promise<void> = Promise.resolve();

/** One slice to a turn of the event loop, however many searches are under way. */
function ownTurn(): Promise<void> {
  lastTurn = lastTurn.then(() => setImmediate());
  return lastTurn;
}

/** Runs it in slices, between which a stop or a sensor frame gets its turn. The pauses do not change the result. */
export async function inSlices<T>(work: Sliced<T>): Promise<T> {
  let pauseAt = performance.now() + SLICE_MS;
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() < pauseAt) continue;
    await ownTurn();
    pauseAt = performance.now() + SLICE_MS;
  }
}
