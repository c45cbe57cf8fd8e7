import seedrandom from 'seedrandom';

export interface TextWorldOptions {
  seed?: number;
  /** They start on the table. */
  objects?: readonly string[];
  /** Without a screen nothing can be hidden. Default: true. */
  screen?: boolean;
  /** The episode is done after this many steps. Default: never. */
  maxSteps?: number;
}

interface Thing {
  name: string;
  place: string;
}

interface Kept extends Thing {
  isHidden: boolean;
}

interface Effect {
  message: string;
  reached: Kept[];
  reward?: number;
  isSurprise?: boolean;
}

interface Step {
  reward: number;
  done: boolean;
  info: { message: string; error?: string; carriedOut: boolean; reached: string[]; predictionViolation: boolean };
}

const OBJECTS = ['red ball', 'blue cup', 'green book'];
const PLACES = ['table', 'shelf', 'floor'] as const;
const REWARD = { hide: 0.1, reveal: 0.2 } as const;
const SURPRISE_CHANCE = 0.3;
const MAX = { objects: 100, nameCharacters: 60, actionCharacters: 500 } as const;
const ACTIONS = 'The actions are look, hide OBJECT, reveal, move OBJECT PLACE and wait.';
const NO_SCREEN = 'There is no screen.';

/** People type in any case, and programs write `red_ball`. */
function wordsOf(text: string): string[] {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .split(/[\s_]+/)
    .filter((word) => word !== '' && word !== 'the');
}

const folded = (text: string): string => wordsOf(text).join(' ');
const namesOf = (things: readonly Thing[]): string[] => things.map(({ name }) => name);

function checkObjects(names: readonly string[]): void {
  if (names.length < 1 || names.length > MAX.objects)
    throw new RangeError(`A text world has 1 to ${MAX.objects} objects, not ${names.length}.`);
  for (const [index, name] of names.entries()) {
    if (folded(name) === '' || name.length > MAX.nameCharacters)
      throw new RangeError(`Object ${index + 1} needs a name of 1 to ${MAX.nameCharacters} characters.`);
    if (names.findIndex((other) => folded(other) === folded(name)) < index)
      throw new RangeError(`Two objects are named "${name}".`);
  }
}

/** A table, some objects and a screen, in words. The same seed and actions give the same episode. */
export class TextWorld {
  readonly #options: Required<TextWorldOptions>;
  #random!: () => number;
  #things!: Kept[];
  #steps!: number;
  #wasSurprise!: boolean;

  constructor({ seed = 1, objects = OBJECTS, screen = true, maxSteps = Infinity }: TextWorldOptions = {}) {
    checkObjects(objects);
    if (!(maxSteps >= 1)) throw new RangeError(`maxSteps must be at least 1, not ${maxSteps}.`);
    this.#options = { seed, objects: [...objects], screen, maxSteps };
    this.reset();
  }

  reset(): string {
    this.#random = seedrandom.alea(`text world ${this.#options.seed}`);
    this.#things = this.#options.objects.map((name) => ({ name, place: PLACES[0], isHidden: false }));
    this.#steps = 0;
    this.#wasSurprise = false;
    return this.observe();
  }

  observe(): string {
    const { visible, hidden } = this.stateSummary();
    const sight = `You see ${visible.map(({ name, place }) => `the ${name} on the ${place}`).join(', ') || 'no object'}.`;
    if (!this.#options.screen) return sight;
    return `${sight}\n${hidden} object${hidden === 1 ? '' : 's'} may be behind the screen.`;
  }

  step(action: string): Step {
    const effect = this.#isDone ? 'The episode is over. Reset it to go on.' : this.#act(action);
    if (typeof effect === 'string') {
      const info = { message: effect, error: effect, carriedOut: false, reached: [], predictionViolation: false };
      return { reward: 0, done: this.#isDone, info };
    }
    const { message, reached, reward = 0, isSurprise = false } = effect;
    this.#steps += 1;
    this.#wasSurprise = isSurprise;
    const info = { message, carriedOut: true, reached: namesOf(reached), predictionViolation: isSurprise };
    return { reward, done: this.#isDone, info };
  }

  availableActions(): string[] {
    if (this.#isDone) return [];
    const moves = this.#visible.flatMap(({ name, place }) =>
      PLACES.filter((other) => other !== place).map((other) => `move ${name} ${other}`),
    );
    const withScreen = [...this.#visible.map(({ name }) => `hide ${name}`), 'reveal'];
    return ['look', ...(this.#options.screen ? withScreen : []), ...moves, 'wait'];
  }

  stateSummary(): { steps: number; visible: Thing[]; hidden: number } {
    const visible = this.#visible.map(({ name, place }) => ({ name, place }));
    return { steps: this.#steps, visible, hidden: this.#things.length - visible.length };
  }

  /** For whoever keeps score, never for the player. */
  truth(): { things: Thing[]; wasViolation: boolean } {
    return { things: this.#things.map(({ name, place }) => ({ name, place })), wasViolation: this.#wasSurprise };
  }

  get #visible(): Kept[] {
    return this.#things.filter(({ isHidden }) => !isHidden);
  }

  get #isDone(): boolean {
    return this.#steps >= this.#options.maxSteps;
  }

  /** Gives the effect or, having changed nothing, why there is none. */
  #act(action: string): Effect | string {
    if (typeof action !== 'string' || action.length > MAX.actionCharacters)
      return `An action is text of at most ${MAX.actionCharacters} characters.`;
    const [verb, ...words] = wordsOf(action);
    if (verb === 'hide') return this.#hide(words);
    if (verb === 'move') return this.#move(words);
    if (verb === 'look' && words.length === 0) return { message: 'You look around.', reached: this.#visible };
    if (verb === 'reveal' && words.length === 0) return this.#reveal();
    if (verb === 'wait' && words.length === 0) return this.#wait();
    return `There is no action "${action.trim()}". ${ACTIONS}`;
  }

  /** By its whole name, or by its last words, as "ball" names the red ball. */
  #named(words: readonly string[]): Kept[] {
    const typed = words.join(' ');
    const exact = this.#things.filter(({ name }) => folded(name) === typed);
    if (exact.length > 0) return exact.filter(({ isHidden }) => !isHidden);
    return this.#visible.filter(({ name }) => folded(name).endsWith(` ${typed}`));
  }

  /** A hidden object gets the same answer as one that does not exist. */
  #only(words: readonly string[]): Kept | string {
    const found = this.#named(words);
    if (found.length > 1) return `"${words.join(' ')}" could mean ${namesOf(found).join(' or ')}.`;
    const inView = namesOf(this.#visible).join(', ') || 'nothing';
    return (
      found[0] ?? `${words.length > 0 ? `No "${words.join(' ')}" is in view` : 'Name an object'}. In view: ${inView}.`
    );
  }

  #hide(words: readonly string[]): Effect | string {
    const thing = this.#options.screen ? this.#only(words) : NO_SCREEN;
    if (typeof thing === 'string') return thing;
    thing.isHidden = true;
    return { message: `You put the ${thing.name} behind the screen.`, reached: [thing], reward: REWARD.hide };
  }

  #reveal(): Effect | string {
    if (!this.#options.screen) return NO_SCREEN;
    const reached = this.#things.filter(({ isHidden }) => isHidden);
    for (const thing of reached) thing.isHidden = false;
    const found = reached.map(({ name }) => `the ${name}`).join(', ') || 'nothing';
    return { message: `Behind the screen you find ${found}.`, reached, reward: REWARD.reveal };
  }

  #move(words: readonly string[]): Effect | string {
    const namesAnObject = (_: string, last: number): boolean => this.#named(words.slice(0, last + 1)).length > 0;
    // The longest name that leaves a word for the place.
    const end = words.slice(0, -1).findLastIndex(namesAnObject) + 1 || words.findLastIndex(namesAnObject) + 1;
    const guess = words.slice(0, Math.max(1, words.length - 1)).filter((word) => word !== 'to');
    const thing = this.#only(end > 0 ? words.slice(0, end) : guess);
    if (typeof thing === 'string') return thing;
    const place = words
      .slice(end)
      .join(' ')
      .replace(/^(?:to|onto|on)(?: |$)/, '');
    if (place === '' || place.length > MAX.nameCharacters)
      return `Name a place of up to ${MAX.nameCharacters} characters, as in "move ${thing.name} shelf".`;
    if (/\bscreen$/.test(place)) return this.#options.screen ? `For that, "hide ${thing.name}".` : NO_SCREEN;
    thing.place = place;
    return { message: `You move the ${thing.name} to the ${place}.`, reached: [thing] };
  }

  #wait(): Effect {
    if (!this.#options.screen || this.#random() >= SURPRISE_CHANCE) return { message: 'Nothing happens.', reached: [] };
    const thing = this.#things[Math.floor(this.#random() * this.#things.length)] as Kept;
    thing.isHidden = !thing.isHidden;
    const message = `The ${thing.name} ${thing.isHidden ? 'vanishes' : 'comes back from'} behind the screen.`;
    return { message, reached: [], isSurprise: true };
  }
}
