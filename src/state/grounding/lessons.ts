import { type Entries, refill } from '../saved.ts';
import { clamped } from './feedback.ts';
import type { Posterior } from './posterior.ts';

/** What is assumed at first counts as this many cartons of a color, or readings. */
const HEAD_START = { cartons: 6, readings: 30 } as const;
const MISREAD = { atFirst: 0.03, least: 0.01, most: 0.3 } as const;
/** Each lesson makes the earlier ones count this much, so that a change in the warehouse is followed. */
const FADING = 0.995;
const TYPICAL = 0.8;
/** The share of stuck cartons below which probing does not pay. It takes five free ones, and ten more for each stuck. */
const ROUTINE = 0.1;
const MAX_COLORS = 200;

const odds = (chance: number): number => chance / (1 - chance);

interface ColorTally {
  cartons: number;
  movable: number;
  expected: number;
}

export interface SavedLessons {
  colors: Entries<ColorTally>;
  probes: { readings: number; wrong: number };
}

/** What cartons already handled say about the next: how its color bears on it, and how often a probe misreads. */
export class Lessons {
  readonly #colors = new Map<string, ColorTally>();
  readonly #probes = { readings: 0, wrong: 0 };

  get misread(): number {
    const { readings, wrong } = this.#probes;
    const share = (wrong + HEAD_START.readings * MISREAD.atFirst) / (readings + HEAD_START.readings);
    return clamped(share, MISREAD.least, MISREAD.most);
  }

  /** The inventory's chance that a carton is movable, shifted by how far its color has beaten or missed that. */
  byColor(color: string | undefined, expected: number): number {
    const seen = this.#colors.get(color ?? '');
    if (!seen) return expected;
    const share = (sum: number): number => (sum + HEAD_START.cartons * TYPICAL) / (seen.cartons + HEAD_START.cartons);
    const shifted = (odds(expected) * odds(share(seen.movable))) / odds(share(seen.expected));
    return shifted / (1 + shifted);
  }

  /** Whether so many cartons of this color have come away freely, also for a fleet's other robots, that a first probe would seldom spare a pick. */
  isRoutine(color: string | undefined, peers: readonly Lessons[] = []): boolean {
    const tallies = [this, ...peers].flatMap((each) => each.#colors.get(color ?? '') ?? []);
    const sum = (part: keyof ColorTally): number => tallies.reduce((total, tally) => total + tally[part], 0);
    const [cartons, movable] = [sum('cartons'), sum('movable')];
    return (cartons - movable + 0.5) / (cartons + 1) < ROUTINE;
  }

  learn(color: string | undefined, expected: number, posterior: Posterior): void {
    const { readings, wrong } = posterior.misreadings();
    this.#probes.readings = FADING * this.#probes.readings + readings;
    this.#probes.wrong = FADING * this.#probes.wrong + wrong;
    const seen = this.#colors.get(color ?? '');
    if (!seen && this.#colors.size >= MAX_COLORS) return;
    this.#colors.set(color ?? '', {
      cartons: FADING * (seen?.cartons ?? 0) + 1,
      movable: FADING * (seen?.movable ?? 0) + posterior.movable,
      expected: FADING * (seen?.expected ?? 0) + expected,
    });
  }

  save(): SavedLessons {
    return { colors: [...this.#colors], probes: this.#probes };
  }

  resume(saved: SavedLessons): void {
    refill(this.#colors, saved.colors);
    Object.assign(this.#probes, saved.probes);
  }
}
