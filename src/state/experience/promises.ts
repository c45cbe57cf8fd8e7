import type { ExperienceView } from '../../../adapters/ports/experience.ts';
import { boundaryGap, distance, type Edge, edgesOf, encloses } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { tidy } from '../grounding/feedback.ts';
import type { Scene } from '../grounding/scene.ts';
import { centreOf } from '../occupancy.ts';
import { type Source, sourceOf, type Trust } from './trust.ts';

export const MAX_PROMISES = 50;
/** It takes this many occupied cells, this far inside the place, so that noise or a thing at its edge breaks no promise. */
const BLOCKED = { cells: 2, inside: 0.1 } as const;
/** A promise was put to the test once the robot has driven this far in the place, in metres. */
const TESTED_AFTER = 0.5;

interface Open {
  record: number;
  source: Source;
  place: string;
  edges: Edge[];
  from: number;
  until: number;
  driven: number;
}

/** Promises that a place is clear. The scan breaks one, a drive through keeps it, and one that was never tested lapses. */
export class Promises {
  readonly #trust: Trust;
  #open: Open[] = [];
  #now = 0;

  constructor(trust: Trust) {
    this.#trust = trust;
  }

  add({ seq, by, zone, area, at, seconds }: RecordOf<'promise'>, { known }: Scene): void {
    const polygon = area ?? known.site.zones.find(({ id }) => id === zone)?.polygon;
    if (!polygon) return;
    const place = zone ?? 'the marked area';
    const promise = { record: seq, source: sourceOf(by), place, edges: edgesOf(polygon), driven: 0 };
    this.#now = at;
    this.#open = this.#open.filter(({ until, driven }) => until > at || driven >= TESTED_AFTER).slice(1 - MAX_PROMISES);
    this.#open.push({ ...promise, from: at, until: at + seconds });
  }

  /** Another run has another clock. */
  clear(): void {
    this.#open = [];
  }

  noteDrive({ track }: RecordOf<'effect'>): void {
    for (const promise of this.#open) {
      let last: Point | undefined;
      for (const [at, x, y] of track) {
        const isInside = at >= promise.from && at <= promise.until && encloses(promise.edges, [x, y]);
        if (isInside && last) promise.driven += distance(last, [x, y]);
        last = [x, y];
      }
    }
  }

  noteLook({ seq, at, occupied, readings: { base } }: RecordOf<'observation'>, scene: Scene): void {
    this.#now = at;
    if (this.#open.length === 0 || !base) return;
    const cells = occupied.map(centreOf);
    // One look counts once for or against a source, however often it has said the same.
    const settled = new Map<string, { promise: Open; isKept: boolean }>();
    this.#open = this.#open.filter((promise) => {
      const { edges, until, driven, source } = promise;
      const isIn = (cell: Point): boolean => encloses(edges, cell) && boundaryGap(cell, edges) >= BLOCKED.inside;
      const isBroken = at <= until && cells.filter(isIn).length >= BLOCKED.cells;
      const isKept = driven >= TESTED_AFTER && (at > until || !encloses(edges, [base.pose[0], base.pose[1]]));
      const key = `${source.kind} ${source.name}`;
      if (isBroken || (isKept && !settled.has(key))) settled.set(key, { promise, isKept: !isBroken });
      return !isBroken && !isKept && at <= until;
    });
    for (const { promise, isKept } of settled.values()) {
      const text = `said that ${promise.place} was clear, and ${isKept ? 'the robot drove through' : 'something stood in it'}`;
      this.#trust.judge(promise.source, { type: 'promises', isKept, record: seq, text }, scene);
    }
  }

  view(now = this.#now): ExperienceView['promises'] {
    return this.#open
      .filter(({ until }) => until > now)
      .map(({ record, source, place, until }) => ({
        record,
        by: source.name,
        text: `${place} is clear`,
        secondsLeft: tidy(until - now),
      }));
  }
}
