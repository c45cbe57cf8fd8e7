import { InputError } from '../../adapters/input-error.ts';
import { locationsCalled, looksLikeLocation, racksCalled, whyNoLocation } from '../../adapters/locations.ts';
import { didYouMean, printable } from '../../adapters/text.ts';
import { edgesOf, encloses, rectangle } from '../../safety/geometry/plane.ts';
import type { Bay, Carton, Place, Rack } from '../../safety/schema/site.ts';
import { type Slot, slotAt } from '../../safety/space/racks.ts';
import { groupedBy, idMatcher } from './names.ts';

export interface Names {
  cartons: readonly (Pick<Carton, 'id' | 'sku'> & Partial<Carton>)[];
  bays: readonly (Pick<Bay, 'id'> & Partial<Bay>)[];
  racks?: Rack[];
  /** Of the robot that is to do the task. */
  maxLift?: number;
  places?: readonly Pick<Place, 'id'>[];
}

const CARTON_NOUNS = ['carton', 'box', 'case', 'parcel', 'package', 'item', 'tote'];

/** The cartons, bays or places of a site, to be looked up by what people call them. */
export interface Directory {
  matches(name: string): string[];
  /** Why a name that matches none, or several, cannot be used. A hint names what the site has. */
  whyNot(name: string, withHint?: boolean): string;
}

function directory(
  what: string,
  known: string[],
  matches: Directory['matches'],
  shorn = (name: string): string => name,
): Directory {
  const whyNot = (typed: string, withHint = true): string => {
    const [found, name] = [matches(typed), shorn(typed)];
    if (found.length > 0) return `"${name}" could mean ${found.slice(0, 5).join(' or ')}. Name one ${what}.`;
    return `There is no ${what} "${name}".${withHint ? didYouMean(name, known) || listed(what, known) : ''}`;
  };
  return { matches, whyNot };
}

function listed(what: string, known: readonly string[]): string {
  if (known.length === 0) return ` The site has no ${what}s.`;
  return ` The site has ${known.slice(0, 6).join(', ')}${known.length > 6 ? ` and ${known.length - 6} more` : ''}.`;
}

export function cartonDirectory(cartons: Names['cartons']): Directory {
  const ids = cartons.map(({ id }) => id);
  const byId = idMatcher(ids, CARTON_NOUNS);
  const bySku = groupedBy(cartons, ({ sku }) => sku?.toLowerCase());
  const matches = (name: string): string[] => {
    const found = byId(name);
    const sku = name.replace(/^(?:the )?sku[ :#]*/i, '').toLowerCase();
    return found.length > 0 ? found : (bySku.get(sku) ?? []).map(({ id }) => id);
  };
  const noun = new RegExp(`^(?:the )?(?:${CARTON_NOUNS.join('|')}) `, 'i');
  return directory('carton', ids, matches, (name) => name.replace(noun, ''));
}

/** The same, which also takes a location for what stands in it. */
function orByLocation(
  { matches, whyNot }: Directory,
  racks: Rack[] | undefined,
  inside: (slot: Slot) => string[],
): Directory {
  const atLocation = (name: string): string[] => locationsCalled(name, racks).flatMap(inside);
  return {
    matches: (name) => (matches(name).length > 0 ? matches(name) : atLocation(name)),
    whyNot(name, withHint) {
      if (!racks || matches(name).length > 0 || !looksLikeLocation(name)) return whyNot(name, withHint);
      const [slot, other] = locationsCalled(name, racks);
      if (!slot || other) return whyNoLocation(name, racks);
      const found = inside(slot);
      return found.length > 0
        ? `${slot.id} is believed to hold ${found.join(' and ')}. Name one.`
        : `${slot.id} holds no carton.`;
    },
  };
}

export function cartonsByLocation({ cartons, racks }: Pick<Names, 'cartons' | 'racks'>): (slot: Slot) => string[] {
  let index: Map<string, Names['cartons'][number][]> | undefined;
  return (slot) => {
    index ??= groupedBy(cartons, ({ pose, elevation = 0 }) => pose && slotAt({ racks }, { pose, elevation })?.id);
    return (index.get(slot.id) ?? []).map(({ id }) => id);
  };
}

export function cartonsInBay({ pose, size }: Names['bays'][number], { cartons }: Names): string[] {
  const edges = pose && size && edgesOf(rectangle(pose, size));
  return cartons.filter(({ pose: at }) => edges && at && encloses(edges, [at[0], at[1]])).map(({ id }) => id);
}

export function stockDirectory(names: Names): Directory {
  return orByLocation(cartonDirectory(names.cartons), names.racks, cartonsByLocation(names));
}

export function bayDirectory({ bays, racks }: Pick<Names, 'bays' | 'racks'>): Directory {
  const ids = bays.map(({ id }) => id);
  return orByLocation(directory('bay', ids, idMatcher(ids, ['bay'])), racks, ({ id }) => [id]);
}

export function rackDirectory(racks: Names['racks'] = []): Directory {
  const matches = (name: string): string[] => racksCalled(name, racks).map(({ id }) => id);
  return directory(
    'rack',
    racks.map(({ id }) => id),
    matches,
    (name) => name.replace(/^(?:the )?rack /i, ''),
  );
}

export function placeDirectory(places: Names['places'] = []): Directory {
  const ids = places.map(({ id }) => id);
  return directory('place', ids, idMatcher(ids, ['place']));
}

export function only(name: string, { matches, whyNot }: Directory): string {
  const [first, ...others] = matches(name);
  if (first === undefined || others.length > 0) throw new InputError(printable(whyNot(name)));
  return first;
}

export function findCarton(name: string, { cartons }: Names): string {
  return only(name, cartonDirectory(cartons));
}

export function findBay(name: string, names: Names): string {
  return only(name, bayDirectory(names));
}
