import type { Rack } from '../../safety/schema/site.ts';
import { bayNamed, ON_SHELF } from '../../safety/space/racks.ts';
import type { SiteFile } from './site-file.ts';
import { type Problem, quoted } from './source.ts';

/** Shelves that are nearer together could not be told apart by a camera's measure of height. */
const MIN_PITCH = 2.4 * ON_SHELF;

function faultOf({ size, slots, levels, upright, shelf, height }: Rack): [keyof Rack, string] | undefined {
  const pitch = Math.max(MIN_PITCH, shelf);
  if (levels.some((level, index) => level - (levels[index - 1] ?? -Infinity) <= pitch))
    return ['levels', `must rise from the bottom up, each by more than ${pitch} m.`];
  if (size[0] / slots <= upright)
    return ['slots', `leave no room between uprights of ${upright} m in a length of ${size[0]} m.`];
  return height !== undefined && height <= Math.max(...levels) ? ['height', 'must be above the top shelf.'] : undefined;
}

export function rackProblems({ racks, bays }: SiteFile): Problem[] {
  const shapes = racks.flatMap((rack, index): Problem[] => {
    const fault = faultOf(rack);
    return fault ? [{ path: ['racks', index, fault[0]], message: fault[1] }] : [];
  });
  const names = bays.flatMap(({ id }, index): Problem[] => {
    const location = bayNamed({ racks, bays: [] }, id);
    const message = `${quoted(id)} is a location of a rack already.`;
    return location ? [{ path: ['bays', index, 'id'], message }] : [];
  });
  return [...shapes, ...names];
}
