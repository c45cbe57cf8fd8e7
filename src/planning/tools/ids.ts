import type { Situation } from '../built-in/surroundings.ts';
import { bayDirectory, cartonDirectory, type Directory } from '../directory.ts';

/** A name that means nothing, or several things, is left for the authority to deny. */
function idOf(name: unknown, { matches }: Directory): unknown {
  const [id, other] = typeof name === 'string' ? matches(name) : [];
  return id === undefined || other !== undefined ? name : id;
}

/** An action or a destination whose carton and bay are named as in an intent, such as "c104" or "bay 4", with their ids. */
export function withIds<T extends object>(named: T, { site, state }: Pick<Situation, 'site' | 'state'>): T {
  const entries = Object.entries(named).map(([key, name]) => {
    if (key === 'bay') return [key, idOf(name, bayDirectory(site))];
    return [key, key === 'target' || key === 'carton' ? idOf(name, cartonDirectory(state.cartons)) : name];
  });
  return Object.fromEntries(entries);
}
