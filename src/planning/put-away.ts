import { InputError } from '../../adapters/input-error.ts';
import { distance } from '../../safety/geometry/plane.ts';
import { RAISE } from '../../safety/plan/stroke.ts';
import { type Slot, slotsOf, USUAL_HEIGHT } from '../../safety/space/racks.ts';
import { cartonsByLocation, type Names } from './directory.ts';

/** Beside and above a carton, so that the arm keeps its clearance though it is a little off. */
const ROOM = 0.08;

/** The nearest location that is empty, large enough and within the lift's range. Whether a way leads there is judged later. */
export function freeLocationFor(id: string, names: Names): string {
  const { pose = [0, 0, 0], size = [0, 0], height = USUAL_HEIGHT } = names.cartons.find((each) => each.id === id) ?? {};
  const inside = cartonsByLocation(names);
  const [short, long] = [Math.min(...size) + ROOM, Math.max(...size) + ROOM];
  const fits = ({ size: room, elevation, ceiling }: Slot): boolean =>
    Math.min(...room) >= short &&
    Math.max(...room) >= long &&
    elevation + height + ROOM <= ceiling &&
    elevation + RAISE <= (names.maxLift ?? Infinity);
  const slots = (names.racks ?? []).flatMap(slotsOf);
  const own = slots.find((slot) => inside(slot).includes(id));
  const [nearest] = slots
    .filter((slot) => fits(slot) && inside(slot).length === 0)
    .sort((a, b) => distance(a.pose, pose) - distance(b.pose, pose) || a.elevation - b.elevation);
  const chosen = own ?? nearest;
  if (!chosen)
    throw new InputError(slots.length > 0 ? `No empty location has room for ${id}.` : 'The site has no racks.');
  return chosen.id;
}
