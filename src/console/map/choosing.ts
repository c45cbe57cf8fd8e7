import { computed } from '@preact/signals';
import { boundaryGap, distance, edgesOf, encloses, overlaps, rectangle } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../../safety/schema/site.ts';
import { isInBay } from '../../state/cartons.ts';
import { figure } from '../../state/describe.ts';
import { attempt, dropObstacle, moveCarton } from '../link/commands.ts';
import { cartons, chooseCarton, chosenCarton, correctedPlace, isDropping, isStale, may, site } from '../store.ts';
import { shownLabels } from './things.tsx';

/** A carton may be a few pixels wide, and a finger is not. */
const REACH_PIXELS = 14;

function under<T extends Bay | Carton>(things: readonly T[], point: Point, reach: number): T | undefined {
  return things
    .filter(({ pose, size }) => {
      if (distance(pose, point) > reach + size[0] + size[1]) return false;
      const edges = edgesOf(rectangle(pose, size));
      return encloses(edges, point) || boundaryGap(point, edges) <= reach;
    })
    .sort((a, b) => distance(a.pose, point) - distance(b.pose, point))[0];
}

export async function sendChosenTo(bay: string): Promise<void> {
  const carton = chosenCarton.value;
  if (carton === undefined || isStale.value) return;
  chooseCarton(undefined);
  await moveCarton(carton, bay);
}

/** The bay that a click means: by its floor, by a carton that stands in it, or by its name. */
function bayAt(point: Point, carton: Carton | undefined): Bay | undefined {
  const bays = site.value?.bays ?? [];
  const [minX, minY] = point;
  const named = shownLabels.peek().find(({ space }) => overlaps(space, { minX, minY, maxX: minX, maxY: minY }))?.name;
  return under(bays, point, 0) ?? bays.find((bay) => bay.id === named || (carton && isInBay(bay, carton)));
}

export function tapAt(point: Point, scale: number): void {
  if (isDropping.value) {
    if (isStale.value) return;
    isDropping.value = false;
    void attempt(dropObstacle(point));
    return;
  }
  if (correctedPlace.value !== undefined) {
    correctedPlace.value = point.map((value) => figure(value)).join(', ');
    return;
  }
  const carton = under(cartons.value, point, REACH_PIXELS / scale);
  const chosen = cartons.value.find(({ id }) => id === chosenCarton.value);
  const bay = chosenCarton.value !== undefined && may('submitIntent') ? bayAt(point, carton) : undefined;
  if (bay && !(chosen && isInBay(bay, chosen))) void attempt(sendChosenTo(bay.id));
  else chooseCarton(carton?.id === chosenCarton.value ? undefined : carton?.id);
}

const BY_NAME = new Intl.Collator('en', { numeric: true });
const byName = computed(() => cartons.value.toSorted((a, b) => BY_NAME.compare(a.id, b.id)));

/** Steps through the cartons by name, for those who use no pointer. */
export function chooseNext(by: 1 | -1): Carton | undefined {
  const all = byName.value;
  const index = all.findIndex(({ id }) => id === chosenCarton.value);
  const next = all.at((index < 0 && by < 0 ? -1 : index + by) % all.length);
  chooseCarton(next?.id);
  return next;
}
