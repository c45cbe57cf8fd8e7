import type { Carton, Obstacle, Site } from '../../safety/schema/site.ts';
import type { State } from '../../safety/schema/state.ts';

/** Stretches of the list before, and new items. */
type ListPatch<T> = ({ from: number; to: number } | { item: T })[];

export interface StatePatch extends Omit<State, 'cartons' | 'occupied'> {
  cartons: ListPatch<Carton> | undefined;
  occupied: ListPatch<Obstacle> | undefined;
}

/** How many items may have left in a row before the rest is sent anew. */
const LOOK_AHEAD = 16;

/** Items are never changed in place, so they are compared by identity. Undefined for the very same list. */
function patchOf<T extends { id: string }>(before: readonly T[], after: readonly T[]): ListPatch<T> | undefined {
  if (before === after) return undefined;
  const patch: ListPatch<T> = [];
  let next = 0;
  for (let index = 0; index < after.length; ) {
    const item = after[index] as T;
    const skipped = before.slice(next, next + LOOK_AHEAD).indexOf(item);
    if (skipped < 0) {
      patch.push({ item });
      index += 1;
      if (before[next]?.id === item.id) next += 1;
      continue;
    }
    const from = next + skipped;
    for (next = from; index < after.length && before[next] === after[index]; next += 1) index += 1;
    patch.push({ from, to: next });
  }
  return patch;
}

function patched<T>(before: readonly T[], patch: ListPatch<T> | undefined): readonly T[] {
  return patch?.flatMap((part) => ('item' in part ? [part.item] : before.slice(part.from, part.to))) ?? before;
}

/**
 * Carries states to another thread, where a second mirror must unpack each in turn. Only what has changed is copied,
 * and what has not keeps its identity there, by which the spatial indexes know it.
 */
export class StateMirror {
  #cartons: readonly Carton[];
  #occupied: readonly Obstacle[] = [];

  constructor({ cartons }: Pick<Site, 'cartons'>) {
    this.#cartons = cartons;
  }

  pack(state: State): StatePatch {
    const cartons = patchOf(this.#cartons, state.cartons);
    const occupied = patchOf(this.#occupied, state.occupied);
    [this.#cartons, this.#occupied] = [state.cartons, state.occupied];
    return { ...state, cartons, occupied };
  }

  unpack(patch: StatePatch): State {
    this.#cartons = patched(this.#cartons, patch.cartons);
    this.#occupied = patched(this.#occupied, patch.occupied);
    return { ...patch, cartons: this.#cartons, occupied: this.#occupied };
  }
}
