import type { Rack } from '../safety/schema/site.ts';
import { type Slot, slotOf } from '../safety/space/racks.ts';
import { remembered } from '../safety/space/remembered.ts';
import { didYouMean, printable } from './text.ts';

const SEPARATORS = /[\s\p{Pd}_./:,]+/u;
const OPENING = /^(?:the )?(?:location|slot|rack) /i;

/** Without case, punctuation and leading zeros, so that "R-01" and "r1" come out alike. */
const folded = (id: string): string =>
  (
    id
      .normalize('NFKC')
      .toLowerCase()
      .match(/\p{N}+|\p{L}+/gu) ?? [id]
  )
    .map((run) => run.replace(/^0+(?=\d)/, ''))
    .join(' ');

const byFoldedId = remembered((racks: readonly Rack[]) => {
  const groups = new Map<string, Rack[]>();
  for (const rack of racks) groups.set(folded(rack.id), [...(groups.get(folded(rack.id)) ?? []), rack]);
  return groups;
});

export function racksCalled(name: string, racks: readonly Rack[]): Rack[] {
  const groups = byFoldedId(racks);
  const found = groups.get(folded(name)) ?? groups.get(folded(name.replace(OPENING, ''))) ?? [];
  return found.some(({ id }) => id === name) ? found.filter(({ id }) => id === name) : found;
}

type Reading = { rack: string; slot: number; level: number };

/** Each way to read a code as rack, slot and level. The slot may follow the rack without a separator: "A03-2". */
function readingsOf(code: string): Reading[] {
  const parts = code.normalize('NFKC').trim().split(SEPARATORS).filter(Boolean);
  const [level = '', last = ''] = [parts.pop(), parts.pop()];
  if (!/^\d{1,3}$/.test(level)) return [];
  const digits = /\d{1,4}$/.exec(last)?.[0] ?? '';
  const lengths = digits === last && parts.length > 0 ? [last.length] : [...digits].map((_, index) => index + 1);
  return lengths.map((length) => ({
    rack: [...parts, last.slice(0, -length)].join(' ').trim(),
    slot: Number(last.slice(-length)),
    level: Number(level),
  }));
}

/** The locations that a typed code can mean: "A-03-2", "a 3 2", "A03.02". */
export function locationsCalled(code: string, racks: readonly Rack[] = []): Slot[] {
  if (racks.length === 0) return [];
  const found = readingsOf(code).flatMap(({ rack: name, slot, level }) =>
    racksCalled(name, racks).flatMap((rack) => slotOf(rack, slot, level) ?? []),
  );
  const exact = found.filter(({ id }) => id === code.trim());
  return exact.length > 0 ? exact : [...new Map(found.map((slot) => [slot.id, slot])).values()];
}

export const looksLikeLocation = (code: string): boolean => readingsOf(code).some(({ rack }) => rack !== '');

/** Why a code that matches no location, or several, cannot be used. */
export function whyNoLocation(code: string, racks: readonly Rack[] = []): string {
  const [typed, found] = [printable(JSON.stringify(code.slice(0, 80))), locationsCalled(code, racks)];
  if (found.length > 1) return `The location ${typed} could mean ${found.map(({ id }) => id).join(' or ')}.`;
  const none = `There is no location ${typed}.`;
  if (racks.length === 0) return `${none} The site has no racks.`;
  const readings = readingsOf(code);
  const [rack] = readings.flatMap(({ rack: name }) => racksCalled(name, racks));
  if (rack) return `${none} Rack ${rack.id} has slots 1 to ${rack.slots} and levels 1 to ${rack.levels.length}.`;
  const ids = racks.map(({ id }) => id);
  const name = readings.at(-1)?.rack;
  if (!name) return `${none} Write it as RACK-SLOT-LEVEL, such as ${ids[0]}-01-1.`;
  return `${none} The site has no rack ${printable(JSON.stringify(name.slice(0, 80)))}.${didYouMean(name, ids)}`;
}
