import type { BrakingView } from '../../../adapters/ports/experience.ts';
import { braked, stoppingDistance } from '../../../safety/plan/brakes.ts';
import { shown } from '../../../safety/rules/case.ts';
import { speedCap } from '../../../safety/rules/limits.ts';
import { tidy } from '../grounding/feedback.ts';
import type { Known, Scene } from '../grounding/scene.ts';
import { decelerationOf, isLong, type Stop } from '../stopping.ts';

/** Of a deceleration that was measured once, this share is counted on. */
const MARGIN = 0.9;
const WEAKEST = 0.01;
/** So many good stops in a row bring the site's figure back. */
const GOOD_STOPS = 5;

/** How one robot has stopped. */
export class Brakes {
  /** Absent while the site's figure holds. */
  measured: number | undefined;
  #stops = 0;
  #good = 0;
  #latest: Stop | undefined;

  note(stop: Stop, record: number, scene: Scene): void {
    const { robot, site, run } = scene.known;
    this.#stops += 1;
    this.#latest = stop;
    if (isLong(stop, robot)) {
      const counted = Math.floor(1000 * MARGIN * decelerationOf(stop)) / 1000;
      this.measured = Math.max(WEAKEST, Math.min(this.measured ?? Infinity, counted));
      this.#good = 0;
      const text = `${robot.id} needs longer to stop than the site assumes`;
      scene.memories.support({ record, subject: `brakes ${robot.id}`, claim: 'weak', text, importance: 1 });
    } else if (this.measured !== undefined) {
      // A slow stop is good only if it would have been good from the top speed too.
      const top = speedCap(site.policy, robot, { abilities: run.abilities }).limit;
      const isGood = (top * top) / (2 * decelerationOf(stop)) <= stoppingDistance(top, robot);
      this.#good = isGood ? this.#good + 1 : 0;
      if (this.#good >= GOOD_STOPS) this.restore(record, scene);
    }
  }

  restore(record: number, { known: { robot }, memories }: Scene): void {
    this.measured = undefined;
    const text = `${robot.id} stops as the site assumes again`;
    memories.contradict({ record, subject: `brakes ${robot.id}`, claim: 'sound', text, importance: 0.5 });
  }

  view({ robot, site, run }: Known): BrakingView {
    const state = { abilities: run.abilities, braking: this.measured };
    const [inUse, maxSpeed] = [braked(robot, state).braking, speedCap(site.policy, robot, state).limit];
    const isReduced = inUse < robot.braking;
    const latest = this.#latest && { ...this.#latest, assumed: tidy(stoppingDistance(this.#latest.speed, robot)) };
    const summary = isReduced
      ? `A stop ran long, so ${robot.id} counts on ${shown(inUse)} m/s² of braking in place of ${shown(robot.braking)}, ` +
        `and drives at ${shown(maxSpeed)} m/s at most. That ends after ${GOOD_STOPS - this.#good} more good stops, ` +
        'or when an operator restores the braking.'
      : `${robot.id} counts on the site's ${shown(inUse)} m/s² of braking.`;
    return {
      assumed: robot.braking,
      inUse,
      isReduced,
      maxSpeed,
      stops: this.#stops,
      ...(latest && { latest }),
      summary,
    };
  }
}
