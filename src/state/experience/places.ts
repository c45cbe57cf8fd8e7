import { distance, fromFrame } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { RecordOf } from '../../log/records/record.ts';
import type { Scene } from '../grounding/scene.ts';
import { centreOf, REMEMBERED_FOR } from '../occupancy.ts';
import { keepRecent } from './bounded.ts';
import { zoneAt } from './zones.ts';

/** In metres. */
const NEAR = {
  /** What stopped the robot is no farther from it. */
  cause: 2.5,
  /** Two stops are at one place. */
  place: 1.5,
  /** A cell is of the same thing, or the robot's centre is where that stood. */
  thing: 0.3,
  /** Nothing could hide the thing from the scan. */
  sight: 1,
} as const;
/** A thing that is seen again after this many seconds has kept the robot from passing once more. */
const STILL_THERE_AFTER = 5;
/** Below the importance at which one event makes a memory. */
const IMPORTANCE = 0.7;
const MAX_PLACES = 100;

interface Place {
  name: string;
  /** The cell of the thing that was nearest at the last sighting. */
  cell: Point;
  spot: Point;
  seenAt: number;
  countedAt: number;
}

function nearest(cells: readonly Point[], to: Point, within: number): Point | undefined {
  let best: Point | undefined;
  let least = within;
  for (const cell of cells) {
    const gap = distance(centreOf(cell), to);
    if (gap < least) [best, least] = [cell, gap];
  }
  return best;
}

/** Where something that is not on the map has stopped the robot, until the place is seen clear or driven through. */
export class Places {
  readonly #places = new Map<string, Place>();
  /** Set from a stop until the look that shows its cause. */
  #ahead: 1 | -1 | undefined;

  noteDrive({ seq, cause, track, legPeaks }: RecordOf<'effect'>, scene: Scene): void {
    const leg = scene.step?.permit?.terms.legs[legPeaks.at(-1)?.[0] ?? -1];
    // Without a feed of people, the monitor takes whatever is not on the map for one.
    const isBlocked = cause === 'obstacle' || (cause === 'person' && !scene.known.run.abilities.people);
    this.#ahead = leg && isBlocked ? (leg.motion.distance < 0 ? -1 : 1) : undefined;
    for (const place of this.#places.values()) {
      if (track.some(([, x, y]) => distance([x, y], place.spot) < NEAR.thing)) this.#retire(place, seq, scene);
    }
  }

  /** A drive that the authority refuses for the same thing is stopped before it starts. */
  noteDecision({ seq, violations }: RecordOf<'decision'>, scene: Scene): void {
    const at = violations.find(({ rule }) => rule === 'collision.occupied')?.at;
    const place = at && this.#placeNear(at);
    if (place) this.#count(place, seq, scene);
  }

  noteLook({ seq, occupied, cleared, readings: { base, scan } }: RecordOf<'observation'>, scene: Scene): void {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    if (!base || !scan) return;
    const cause = ahead && nearest(occupied, fromFrame(base.pose, [ahead * NEAR.thing, 0]), NEAR.cause);
    if (cause) this.#count(this.#placeOf(cause, scene), seq, scene);

    for (const place of this.#places.values()) {
      const cell = nearest(occupied, place.spot, NEAR.thing);
      if (cell) {
        Object.assign(place, { cell, seenAt: scene.now });
        if (scene.now - place.countedAt >= STILL_THERE_AFTER) this.#count(place, seq, scene);
        continue;
      }
      // A cell is also cleared when it is merely old.
      const isSeenThrough =
        scene.now - place.seenAt < REMEMBERED_FOR &&
        cleared.some(([x, y]) => x === place.cell[0] && y === place.cell[1]);
      if (isSeenThrough || distance(base.pose, place.spot) < NEAR.sight) this.#retire(place, seq, scene);
    }
  }

  #placeNear(point: Point): Place | undefined {
    return [...this.#places.values()].find(({ spot }) => distance(spot, point) < NEAR.place);
  }

  #placeOf(cell: Point, { known, now }: Scene): Place {
    const spot = centreOf(cell);
    const name =
      this.#placeNear(spot)?.name ??
      zoneAt(known.site.zones, spot) ??
      `(${Math.round(spot[0])}, ${Math.round(spot[1])})`;
    return keepRecent(this.#places, name, { name, cell, spot, seenAt: now, countedAt: now }, MAX_PLACES);
  }

  #count(place: Place, record: number, { memories, now }: Scene): void {
    place.countedAt = now;
    const text = `${spoken(place)} is blocked`;
    memories.support({ record, subject: `place ${place.name}`, claim: 'blocked', text, importance: IMPORTANCE });
  }

  #retire(place: Place, record: number, { memories }: Scene): void {
    this.#places.delete(place.name);
    const text = `${spoken(place)} is clear again`;
    memories.contradict({ record, subject: `place ${place.name}`, claim: 'clear', text, importance: 0.4 });
  }
}

function spoken({ name }: Place): string {
  return name.startsWith('(') ? `the way near ${name}` : name;
}
