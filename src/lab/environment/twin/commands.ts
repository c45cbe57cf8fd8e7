import { InputError } from '../../../../adapters/input-error.ts';
import { didYouMean } from '../../../../adapters/text.ts';
import { findBay, findCarton, type Names } from '../../../planning/directory.ts';
import { MAX_INTENT_CHARACTERS } from '../../../planning/intent.ts';
import { TOUCH_KINDS, type TouchKind } from '../environment.ts';

export type Command =
  | { verb: 'look' | 'wait' | 'retract' }
  | { verb: 'inspect' | TouchKind; carton: string }
  | { verb: 'go'; to: { carton: string } | { bay: string } }
  | { verb: 'place'; bay: string };

const VERBS = ['look', 'wait', 'retract', 'go', 'inspect', ...TOUCH_KINDS, 'place'] as const;
const ACTIONS =
  'The actions are look, wait, go to CARTON, go to BAY, inspect, tap, lift or pick CARTON, place BAY, and retract.';

/** An id as it is written comes first. Otherwise "4" could be either, and is taken for a carton unless it says "bay". */
function destination(name: string, names: Names): { carton: string } | { bay: string } {
  if (names.cartons.some(({ id }) => id === name)) return { carton: name };
  if (names.bays.some(({ id }) => id === name) || /\bbay/i.test(name)) return { bay: findBay(name, names) };
  try {
    return { carton: findCarton(name, names) };
  } catch (noCarton) {
    try {
      return { bay: findBay(name, names) };
    } catch {
      throw noCarton;
    }
  }
}

/** Reads what a person typed. Names are matched as in an intent. Throws an InputError for what it cannot read. */
export function parseCommand(text: string, names: Names, atBay: string | undefined): Command {
  if (typeof text !== 'string' || text.length > MAX_INTENT_CHARACTERS)
    throw new InputError(`An action is text of at most ${MAX_INTENT_CHARACTERS} characters.`);
  const [, typed = '', name = ''] = /^(\S*)\s*(?:(?:to|up|in|into)(?:\s+|$))?(.*)$/is.exec(text.trim()) ?? [];
  const verb = VERBS.find((each) => each === typed.toLowerCase().replace(/^goto$/, 'go'));
  if (!verb)
    throw new InputError(`There is no action "${text.trim()}".${typed && didYouMean(typed, VERBS)} ${ACTIONS}`);
  if (verb === 'look' || verb === 'wait' || verb === 'retract') {
    if (name !== '') throw new InputError(`"${verb}" takes no name. ${ACTIONS}`);
    return { verb };
  }
  if (verb === 'place') {
    const bay = name === '' ? atBay : findBay(name, names);
    if (bay === undefined) throw new InputError('Name a bay after "place", or first go to one with a carton.');
    return { verb, bay };
  }
  if (name === '') throw new InputError(`Name a carton${verb === 'go' ? ' or a bay' : ''} after "${text.trim()}".`);
  return verb === 'go' ? { verb, to: destination(name, names) } : { verb, carton: findCarton(name, names) };
}
