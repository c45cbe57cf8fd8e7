import { InputError } from '../../adapters/input-error.ts';
import type { Task } from '../../adapters/ports/planner.ts';
import { didYouMean } from '../../adapters/text.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import { matchingIds } from './names.ts';

export const MOST_INTENT_CHARACTERS = 500;

export interface Names {
  cartons: readonly Pick<Carton, 'id' | 'sku'>[];
  bays: readonly Pick<Bay, 'id'>[];
}

const VERB =
  '(?:move|bring|take|carry|put|place|deliver|send|get|fetch|transfer|transport|drop(?: off)?|pick(?: up)?|grab)';
const OPENING = new RegExp(`^(?:(?:please|pls|now|kindly|(?:can|could|would|will) you),? )*(?:${VERB} )?`, 'i');
const CLOSING = /(?:,? (?:please|pls|now|thanks|thank you))*[ .!?]*$/i;
const LINK = new RegExp(
  `,? (?:(?:and |then |and then )${VERB} it )?(?:over )?(?:to|into|in|at|on|onto) | ?(?:-+>|=>|→) ?`,
  'gi',
);
const CARTON_NOUNS = ['carton', 'box', 'case', 'parcel', 'package', 'item', 'tote'];

function only(found: readonly string[], name: string, what: string, known: readonly string[]): string {
  const [first, ...others] = found;
  if (first === undefined)
    throw new InputError(`There is no ${what} "${name}".${didYouMean(name, known) || listed(what, known)}`);
  if (others.length > 0)
    throw new InputError(`"${name}" could mean ${found.slice(0, 5).join(' or ')}. Name one ${what}.`);
  return first;
}

function listed(what: string, known: readonly string[]): string {
  if (known.length === 0) return ` The site has no ${what}s.`;
  return ` The site has ${known.slice(0, 6).join(', ')}${known.length > 6 ? ` and ${known.length - 6} more` : ''}.`;
}

function cartonsNamed(name: string, { cartons }: Names): string[] {
  const ids = cartons.map(({ id }) => id);
  const byId = matchingIds(name, ids, CARTON_NOUNS);
  const sku = name.replace(/^(?:the )?sku[ :#]*/i, '').toLowerCase();
  return byId.length > 0 ? byId : cartons.filter((carton) => carton.sku?.toLowerCase() === sku).map(({ id }) => id);
}

function baysNamed(name: string, { bays }: Names): string[] {
  const ids = bays.map(({ id }) => id);
  return matchingIds(name, ids, ['bay']);
}

export function findCarton(name: string, names: Names): string {
  const ids = names.cartons.map(({ id }) => id);
  const bare = name.replace(new RegExp(`^(?:the )?(?:${CARTON_NOUNS.join('|')}) `, 'i'), '');
  return only(cartonsNamed(name, names), bare, 'carton', ids);
}

export function findBay(name: string, names: Names): string {
  const ids = names.bays.map(({ id }) => id);
  return only(baysNamed(name, names), name, 'bay', ids);
}

const unquoted = (name: string): string => name.trim().replace(/^["'“‘`]+|["'”’`]+$/g, '');

/** Every word must be accounted for, so that "don't move C-104 to bay 4" is never taken for an order. */
export function parseIntent(text: string, names: Names): Task {
  if (text.length > MOST_INTENT_CHARACTERS)
    throw new InputError(`An intent may have ${MOST_INTENT_CHARACTERS} characters.`);
  const sentence = text.replace(/\s+/g, ' ').trim();
  const core = sentence.replace(OPENING, '').replace(CLOSING, '');
  // An id may itself hold "to" or "in", so each way to divide the sentence is tried.
  const readings = [...core.matchAll(LINK)].map(({ index, 0: link }) => ({
    carton: unquoted(core.slice(0, index)),
    bay: unquoted(core.slice(index + link.length)),
  }));
  const hasVerb = new RegExp(`${VERB} $`, 'i').test(OPENING.exec(sentence)?.[0] ?? '');
  const reading =
    readings.find(({ carton, bay }) => cartonsNamed(carton, names).length > 0 && baysNamed(bay, names).length > 0) ??
    readings.find(({ carton }) => hasVerb || cartonsNamed(carton, names).length > 0);
  if (!reading) {
    const example = `move ${names.cartons[0]?.id ?? 'CARTON'} to ${names.bays[0]?.id ?? 'BAY'}`;
    throw new InputError(`Cannot understand the intent "${sentence}". Name a carton and a bay, as in "${example}".`);
  }
  try {
    return { carton: findCarton(reading.carton, names), bay: findBay(reading.bay, names) };
  } catch (error) {
    throw new InputError(`In the intent "${sentence}": ${(error as InputError).message}`);
  }
}
