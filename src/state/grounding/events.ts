import type { ExperienceEvent } from '../../../adapters/ports/beliefs.ts';

const KEPT = 50;

/** The latest of what the picker has experienced: actions, sightings and telemetry in one stream. The log has them all. */
export class Events {
  readonly #all: ExperienceEvent[] = [];
  /** Kept apart, so that routine does not push them out. */
  readonly #surprises: ExperienceEvent[] = [];

  add(event: ExperienceEvent): void {
    for (const list of event.isSurprise ? [this.#all, this.#surprises] : [this.#all]) {
      if (list.push(event) > KEPT) list.shift();
    }
  }

  latest(): ExperienceEvent[] {
    return this.#all.toReversed();
  }

  surprises(): ExperienceEvent[] {
    return this.#surprises.toReversed();
  }
}
