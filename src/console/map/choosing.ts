import { boundaryGap, distance, edgesOf, encloses, rectangle } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../../safety/schema/site.ts';
import { attempt, dropObstacle, moveCarton } from '../link/commands.ts';
import { chosenCarton, isDropping, isStale, may, site, state } from '../store.ts';

/** A carton may be a few pixels wide, and a finger is not. */
const REACH_PIXELS = 14;

function under<T extends Bay | Carton>(things: readonly T[], point: Point, reach: number): T | undefined {
  return things
    .filter(({ pose, size }) => {
      const edges = edgesOf(rectangle(pose, size));
      return encloses(edges, point) || boundaryGap(point, edges) <= reach;
    })
    .sort((a, b) => distance(a.pose, point) - distance(b.pose, point))[0];
}

export function sendChosenTo(bay: string): void {
  if (chosenCarton.value === undefined || isStale.value) return;
  attempt(moveCarton(chosenCarton.value, bay));
  chosenCarton.value = undefined;
}

export function tapAt(point: Point, scale: number): void {
  if (isDropping.value) {
    if (isStale.value) return;
    isDropping.value = false;
    attempt(dropObstacle(point));
    return;
  }
  const canSend = chosenCarton.value !== undefined && may('submitIntent');
  const bay = canSend ? under(site.value?.bays ?? [], point, 0) : undefined;
  const carton = under(state.value?.cartons ?? [], point, bay ? 0 : REACH_PIXELS / scale);
  if (bay && !carton) sendChosenTo(bay.id);
  else chosenCarton.value = carton?.id === chosenCarton.value ? undefined : carton?.id;
}

/** Steps through the cartons by name, for those who use no pointer. */
export function chooseNext(by: 1 | -1): Carton | undefined {
  const cartons = state.value?.cartons.toSorted((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true })) ?? [];
  const index = cartons.findIndex(({ id }) => id === chosenCarton.value);
  const next = cartons.at((index < 0 && by < 0 ? -1 : index + by) % cartons.length);
  chosenCarton.value = next?.id;
  return next;
}
