import { InputError } from '../../adapters/input-error.ts';
import type { Task } from '../../adapters/ports/planner.ts';
import { didYouMean, printable } from '../../adapters/text.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import { groupedBy, idMatcher } from './names.ts';

export const MAX_INTENT_CHARACTERS = 500;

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

/** The cartons or the bays of a site, to be looked up by what people call them. */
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

export function bayDirectory(bays: Names['bays']): Directory {
  const ids = bays.map(({ id }) => id);
  return directory('bay', ids, idMatcher(ids, ['bay']));
}

function only(name: string, { matches, whyNot }: Directory): string {
  const [first, ...others] = matches(name);
  if (first === undefined || others.length > 0) throw new InputError(printable(whyNot(name)));
  return first;
}

export function findCarton(name: string, { cartons }: Names): string {
  return only(name, cartonDirectory(cartons));
}

export function findBay(name: string, { bays }: Names): string {
  return only(name, bayDirectory(bays));
}

const unquoted = (name: string): string => name.trim().replace(/^["'“‘`]+|["'”’`]+$/g, '');

/** Every word must be accounted for, so that "don't move C-104 to bay 4" is never taken for an order. */
export function parseIntent(text: string, names: Names): Task {
  if (text.length > MAX_INTENT_CHARACTERS)
    throw new InputError(`An intent may have ${MAX_INTENT_CHARACTERS} characters.`);
  const sentence = text.replace(/\s+/g, ' ').trim();
  const core = sentence.replace(OPENING, '').replace(CLOSING, '');
  // An id may itself hold "to" or "in", so each way to divide the sentence is tried.
  const readings = [...core.matchAll(LINK)].map(({ index, 0: link }) => ({
    carton: unquoted(core.slice(0, index)),
    bay: unquoted(core.slice(index + link.length)),
  }));
  const hasVerb = new RegExp(`${VERB} $`, 'i').test(OPENING.exec(sentence)?.[0] ?? '');
  const [cartons, bays] = [cartonDirectory(names.cartons), bayDirectory(names.bays)];
  const reading =
    readings.find(({ carton, bay }) => cartons.matches(carton).length > 0 && bays.matches(bay).length > 0) ??
    readings.find(({ carton }) => hasVerb || cartons.matches(carton).length > 0);
  if (!reading) {
    const example = `move ${names.cartons[0]?.id ?? 'CARTON'} to ${names.bays[0]?.id ?? 'BAY'}`;
    throw new InputError(`Cannot understand the intent "${sentence}". Name a carton and a bay, as in "${example}".`);
  }
  try {
    return { carton: only(reading.carton, cartons), bay: only(reading.bay, bays) };
  } catch (error) {
    throw new InputError(`In the intent "${sentence}": ${(error as InputError).message}`);
  }
}
