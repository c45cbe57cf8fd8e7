import { type Entries, refill } from '../saved.ts';

/** The last word on where a thing is: who gave it, and when. */
export interface Sighted<Place, Source> {
  place: Place;
  source: Source;
  at: number;
}

export interface Whereabouts<Place, Source> {
  observed: Sighted<Place, Source>;
  /** That it is still there. */
  confidence: number;
  isMissing: boolean;
}

/** How a look went against the belief. `confidence` is that of the belief which it overturned. */
export interface Upset {
  kind: 'gone' | 'back' | 'moved' | 'new';
  confidence: number;
}

/** However long a thing is out of sight, it is as likely there as not. */
const MIN_CONFIDENCE = 0.5;
const SEEN = 0.99;
/** A thing that was looked for and not found may only have been covered. */
const MISSING = 0.1;

/** Object permanence: a thing out of sight is still believed to be where it was, with growing doubt. */
export class Permanence<Place, Source = string> {
  readonly #things = new Map<string, Whereabouts<Place, Source>>();
  readonly #halfLife: number;

  /** `halfLife` is the time, in the caller's unit, in which half of the confidence that can be lost is lost. */
  constructor(halfLife: number) {
    this.#halfLife = halfLife;
  }

  /** Least recently heard of first. */
  ids(): string[] {
    return [...this.#things.keys()];
  }

  whereabouts(id: string, now: number): Whereabouts<Place, Source> | undefined {
    const thing = this.#things.get(id);
    if (!thing) return undefined;
    if (thing.isMissing) return { ...thing, confidence: MISSING };
    const kept = this.#halfLife / (this.#halfLife + Math.max(0, now - thing.observed.at));
    return {
      ...thing,
      confidence: Math.min(thing.confidence, MIN_CONFIDENCE + (thing.confidence - MIN_CONFIDENCE) * kept),
    };
  }

  /** Takes someone's word, or one's own act, for where a thing is. That is never a surprise. */
  told(id: string, observed: Sighted<Place, Source>, confidence = SEEN): void {
    this.#things.delete(id);
    this.#things.set(id, { observed, confidence, isMissing: false });
  }

  /** `isElsewhere` says that the place is not the one believed. */
  saw(id: string, observed: Sighted<Place, Source>, isElsewhere: boolean): Upset | undefined {
    const before = this.whereabouts(id, observed.at);
    this.told(id, observed);
    if (!before) return { kind: 'new', confidence: MIN_CONFIDENCE };
    if (before.isMissing) return { kind: 'back', confidence: 1 - before.confidence };
    return isElsewhere ? { kind: 'moved', confidence: before.confidence } : undefined;
  }

  /** Its place was in plain view, and it was not there. */
  missed(id: string, now: number): Upset | undefined {
    const before = this.whereabouts(id, now);
    if (!before || before.isMissing) return undefined;
    this.#things.set(id, { ...before, isMissing: true });
    return { kind: 'gone', confidence: before.confidence };
  }

  forget(id: string): void {
    this.#things.delete(id);
  }

  save(): Entries<Whereabouts<Place, Source>> {
    return [...this.#things];
  }

  resume(saved: Entries<Whereabouts<Place, Source>>): void {
    refill(this.#things, saved);
  }
}
