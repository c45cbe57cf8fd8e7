import { parseData } from '../../adapters/files/document.ts';
import { InputError } from '../../adapters/input-error.ts';
import { locationsCalled, looksLikeLocation } from '../../adapters/locations.ts';
import { type Move, type Task, taskOf, taskSchema } from '../../adapters/ports/task.ts';
import { printable } from '../../adapters/text.ts';
import {
  bayDirectory,
  cartonsInBay,
  type Directory,
  type Names,
  only,
  placeDirectory,
  rackDirectory,
  stockDirectory,
} from './directory.ts';
import { freeLocationFor } from './put-away.ts';
import { poseIn } from './typed-pose.ts';

export const MAX_INTENT_CHARACTERS = 500;

const VERB =
  '(?:move|bring|take|carry|put|place|deliver|send|get|fetch|transfer|transport|drop(?: off)?|pick(?: up)?|grab)';
const POLITE = '^(?:(?:please|pls|now|kindly|(?:can|could|would|will) you),? )*';
const WISH = "(?:i|we)(?: need| want| would like|['’]d like)";
const OPENING = new RegExp(`${POLITE}(?:${WISH} (?:(?:you )?to ${VERB} )?|${VERB} )?`, 'i');
const GO = new RegExp(`${POLITE}(?:(?:go|drive|navigate|head|move|come|return|travel)(?: back| over)? to|goto) `, 'i');
const INSPECT = new RegExp(`${POLITE}(?:go (?:and )?)?(?:inspect|examine|check|look at) `, 'i');
const COUNT = new RegExp(`${POLITE}(?:go (?:and )?)?(?:count |(?:inspect|check) (?=(?:the )?rack \\S+$))`, 'i');
const PUT_AWAY = new RegExp(
  `${POLITE}(?:put ?away (.+?)|put (.+?) away|(?:store|stow|shelve) (.+?))(?: (?:in|into|at|on|to) (.+))?$`,
  'i',
);
const FROM = /^(?:(.+?) )?(?:from|out of) (.+)$/i;
const CLOSING = /(?:,? (?:please|pls|now|thanks|thank you))*[ .!?]*$/i;
const LINK = new RegExp(
  `,? (?:(?:and |then |and then )${VERB} it )?(?:over )?(?:to|into|in|at|on|onto) | ?(?:-+>|=>|→) ?`,
  'gi',
);

const unquoted = (name: string): string => name.trim().replace(/^["'“‘`]+|["'”’`]+$/g, '');

type Subject = 'carton' | 'bay' | 'rack' | 'place';

const directoriesOf = (names: Names): Record<Subject, Directory> => ({
  carton: stockDirectory(names),
  bay: bayDirectory(names),
  rack: rackDirectory(names.racks),
  place: placeDirectory(names.places),
});

/** All that a name can mean among these kinds. An id as it is written beats one that only resembles it. */
function meanings(name: string, kinds: readonly Subject[], names: Names): { kind: Subject; id: string }[] {
  const directories = directoriesOf(names);
  // A location stands for itself here, and not for its carton.
  const isLocation = kinds.includes('bay') && locationsCalled(name, names.racks).length > 0;
  const found = (isLocation ? (['bay'] as const) : kinds).flatMap((kind) =>
    directories[kind].matches(name).map((id) => ({ kind, id })),
  );
  return found.some(({ id }) => id === name) ? found.filter(({ id }) => id === name) : found;
}

function subjectNamed(name: string, kinds: readonly [Subject, Subject], names: Names): Task {
  const found = meanings(name, kinds, names);
  const [first] = found;
  if (first && found.length === 1) return { [first.kind]: first.id };
  const listed = found.slice(0, 5).map(({ kind, id }) => `the ${kind} ${id}`);
  if (first) throw new InputError(`"${name}" could mean ${listed.join(' or ')}. Name one.`);
  const kind =
    /\bbay/i.test(name) || (names.racks && looksLikeLocation(name)) || (kinds[0] === 'place' && !names.places?.length)
      ? 'bay'
      : kinds[0];
  throw new InputError(directoriesOf(names)[kind].whyNot(name));
}

function destinationIn(words: string, names: Names): Task {
  const pose = poseIn(words);
  const [named] = /^[[(]/.test(words) ? [] : meanings(words, ['place', 'bay'], names);
  if (pose && named) throw new InputError(`"${words}" could mean ${named.id} or a pose. Put a pose in brackets.`);
  if (pose) return { pose };
  const [carton] = named ? [] : meanings(words, ['carton'], names);
  if (carton) throw new InputError(`${carton.id} is a carton. To drive up to it, say "inspect ${carton.id}".`);
  return subjectNamed(words, ['place', 'bay'], names);
}

function within<T>(sentence: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`In the intent "${sentence}": ${printable(error.message)}`);
  }
}

function sentenceOf(text: string): string {
  if (text.length > MAX_INTENT_CHARACTERS)
    throw new InputError(`An intent may have ${MAX_INTENT_CHARACTERS} characters.`);
  return text.replace(/\s+/g, ' ').trim();
}

/** Every word must be accounted for, so that "don't move C-104 to bay 4" is never taken for an order. */
export function parseIntent(text: string, names: Names): Task {
  const sentence = sentenceOf(text);
  const after = (opening: RegExp): string => unquoted(sentence.replace(opening, '').replace(CLOSING, ''));
  if (GO.test(sentence)) return within(sentence, () => ({ verb: 'go', ...destinationIn(after(GO), names) }));
  if (COUNT.test(sentence))
    return within(sentence, () => ({ verb: 'count', rack: only(after(COUNT), rackDirectory(names.racks)) }));
  if (!INSPECT.test(sentence)) return parseMove(sentence, names);
  return within(sentence, () => ({ verb: 'inspect', ...subjectNamed(after(INSPECT), ['carton', 'bay'], names) }));
}

/** The task that a text or an object names, with the site's own ids. */
export function taskIn(intent: string | Task, names: Names): Task {
  if (typeof intent === 'string') return parseIntent(intent, names);
  const task = taskOf(parseData(intent, taskSchema, 'task'));
  const directories = directoriesOf(names);
  for (const kind of ['carton', 'bay', 'rack', 'place'] as const) {
    const name = task[kind];
    if (name !== undefined) task[kind] = only(name, directories[kind]);
  }
  return task;
}

/** The cartons, which may also be called "C-1 from A-03-2" or "C-1 from bay 3" if that is where it is, and "from bay 3". */
function withOrigins(names: Names): Directory {
  const [{ matches, whyNot }, bays] = [stockDirectory(names), bayDirectory(names)];
  const bayCalled = (name: string): Names['bays'][number] | undefined =>
    matches(name).length === 0 ? names.bays.find(({ id }) => id === String(bays.matches(name))) : undefined;
  const heldBy = (origin: string): string[] => {
    const bay = bayCalled(origin);
    return bay ? cartonsInBay(bay, names) : matches(origin);
  };
  const parts = (name: string): { carton?: string; origin?: string } => {
    const [, carton, origin] = (matches(name).length === 0 && FROM.exec(name)) || [];
    if (origin === undefined) return { carton: name };
    return carton === undefined || /^(?:the|a|one) (?:carton|box)$/i.test(carton) ? { origin } : { carton, origin };
  };
  return {
    matches(name) {
      const { carton, origin } = parts(name);
      if (origin === undefined) return matches(name);
      return heldBy(origin).filter((id) => carton === undefined || matches(carton).includes(id));
    },
    whyNot(name) {
      const { carton, origin } = parts(name);
      if (origin === undefined || (carton !== undefined && matches(carton).length === 0)) return whyNot(carton ?? name);
      const [bay, held] = [bayCalled(origin), heldBy(origin)];
      if (!bay && /\bbay/i.test(origin) && held.length === 0) return bays.whyNot(origin);
      if (!bay && (carton === undefined || held.length === 0)) return whyNot(origin);
      const holds = `${bay?.id ?? origin} holds ${held.join(' and ') || 'no carton'}`;
      if (carton === undefined) return `${holds}.${held.length > 1 ? ' Name one.' : ''}`;
      return held.length > 0 ? `${holds}, not ${carton}.` : `${holds}, so ${carton} is not there.`;
    },
  };
}

export function parseMove(text: string, names: Names): Move {
  const sentence = sentenceOf(text);
  const [cartons, bays] = [withOrigins(names), bayDirectory(names)];
  const [, first, second, third, location] = PUT_AWAY.exec(sentence.replace(CLOSING, '')) ?? [];
  const stored = first ?? second ?? third;
  if (stored !== undefined) {
    return within(sentence, () => {
      const carton = only(unquoted(stored), cartons);
      return { carton, bay: location === undefined ? freeLocationFor(carton, names) : only(unquoted(location), bays) };
    });
  }
  const core = sentence.replace(OPENING, '').replace(CLOSING, '');
  // An id may itself hold "to" or "in", so each way to divide the sentence is tried.
  const readings = [...core.matchAll(LINK)].map(({ index, 0: link }) => ({
    carton: unquoted(core.slice(0, index)),
    bay: unquoted(core.slice(index + link.length)),
  }));
  const hasVerb = new RegExp(`(?:${VERB}|${WISH}) $`, 'i').test(OPENING.exec(sentence)?.[0] ?? '');
  const reading =
    readings.find(({ carton, bay }) => cartons.matches(carton).length > 0 && bays.matches(bay).length > 0) ??
    readings.find(({ carton }) => hasVerb || cartons.matches(carton).length > 0);
  if (!reading) {
    const example = `move ${names.cartons[0]?.id ?? 'CARTON'} to ${names.bays[0]?.id ?? 'BAY'}`;
    throw new InputError(
      `Cannot understand the intent "${sentence}". Name a carton and a bay, as in "${example}", or begin with "go to" or "inspect".`,
    );
  }
  return within(sentence, () => ({ carton: only(reading.carton, cartons), bay: only(reading.bay, bays) }));
}
