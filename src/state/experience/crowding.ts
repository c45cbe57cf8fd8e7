import type { BusyPlace } from '../../../adapters/ports/experience.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { type Entries, refill } from '../saved.ts';
import { keepRecent } from './bounded.ts';

/** Each drive makes the waits of earlier ones count this much. */
const FADING = 0.97;
const MAX_SQUARES = 100;
/** A square that has cost fewer seconds than this is not worth a detour. */
const WORTH_TELLING = 4;

export type SavedCrowding = Entries<BusyPlace>;

/** Where the robot has lately had to wait for people, by squares of one metre. */
export class Crowding {
  readonly #squares = new Map<string, BusyPlace>();

  noteDrive({ holds, track }: RecordOf<'effect'>): void {
    for (const square of this.#squares.values()) square.seconds *= FADING;
    for (const { cause, at, seconds } of holds) {
      const point = cause === 'person' ? track.findLast(([time]) => time <= at) : undefined;
      if (!point) continue;
      const centre: BusyPlace['at'] = [Math.floor(point[1]) + 0.5, Math.floor(point[2]) + 0.5];
      const before = this.#squares.get(centre.join())?.seconds ?? 0;
      keepRecent(this.#squares, centre.join(), { at: centre, seconds: before + seconds }, MAX_SQUARES);
    }
  }

  view(): BusyPlace[] {
    return [...this.#squares.values()]
      .filter(({ seconds }) => seconds >= WORTH_TELLING)
      .map(({ at, seconds }) => ({ at, seconds: Math.round(seconds) }));
  }

  save(): SavedCrowding {
    return [...this.#squares];
  }

  resume(saved: SavedCrowding): void {
    refill(this.#squares, saved);
  }
}
