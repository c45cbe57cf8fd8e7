import { entropy } from '../../../state/grounding/feedback.ts';
import type { Act } from './actions.ts';
import type { Belief, Finding } from './mind.ts';

/** What the agent attends to, and why. */
export interface Focus {
  /** A thing's name. Absent where the question is about the scene as a whole. */
  item?: string;
  reason: 'surprise' | 'whereabouts' | 'movable' | 'effect';
  salience: number;
}

export interface Choice {
  focus: Focus | undefined;
  action: string;
  /** False if no available action matched, so that it only looks. */
  isMatch: boolean;
}

interface Candidate extends Focus {
  /** The actions, or their beginnings, that would answer it, the best first. */
  answers: string[];
}

interface Taken {
  focus: Focus | undefined;
  act: Act;
  carriedOut: boolean;
  findings: readonly Finding[];
}

/** A doubt about something this many metres off counts half. */
const FAR = 10;
/** Going up to a thing is only the start of finding out whether it moves. */
const APPROACH = 0.1;

const keyOf = ({ reason, item }: Omit<Focus, 'salience'>): string => `${reason} ${item}`;
const seeking = (name: string): string[] => [`inspect ${name}`, `go to ${name}`, 'reveal'];

/** Turns to the most surprising or uncertain item, and tires of one that its actions do not settle. */
export class Attention {
  readonly #surprises = new Map<string, number>();
  readonly #attempts = new Map<string, number>();
  /** By verb, and by verb and thing: how often it was taken, and how often it went as predicted. */
  readonly #record = new Map<string, { tries: number; hits: number }>();

  /** The chance that an action of this kind goes as predicted, by the rule of succession. */
  reliability(kind: string): number {
    const { tries = 0, hits = 0 } = this.#record.get(kind) ?? {};
    return (hits + 1) / (tries + 2);
  }

  choose(beliefs: readonly Belief[], actions: readonly string[]): Choice {
    const available = new Set(actions);
    const matching = (answer: string): string | undefined => {
      if (!answer.startsWith('move ')) return available.has(answer) ? answer : undefined;
      return actions.find((action) => action.startsWith(`${answer} `));
    };
    const inView = beliefs.filter(({ isInView }) => isInView).map(({ name }) => name);
    const experiments = [
      ...['hide', 'move'].map((verb) => this.#untried(verb, this.#leastTried(verb, inView))),
      ...['wait', 'reveal'].map((verb) => this.#untried(verb)),
      ...(inView.length === beliefs.length ? [this.#wandering(actions)] : []),
    ];
    let best: Candidate | undefined;
    for (const candidate of [
      ...beliefs.flatMap((belief) => this.#doubts(belief)),
      ...experiments.filter(({ answers }) => answers.some(matching)),
    ]) {
      if (candidate.salience > (best?.salience ?? 0)) best = candidate;
    }
    if (!best) return { focus: undefined, action: 'look', isMatch: false };
    const { answers, ...focus } = best;
    const action = answers.map(matching).find((each) => each !== undefined);
    return { focus, action: action ?? 'look', isMatch: action !== undefined };
  }

  note({ focus, act, carriedOut, findings }: Taken, beliefs: readonly Belief[]): void {
    const isHit = carriedOut && findings.every(({ surprise }) => surprise === 0);
    for (const kind of new Set([act.verb, `${act.verb} ${act.name ?? ''}`.trim()])) {
      const { tries = 0, hits = 0 } = this.#record.get(kind) ?? {};
      this.#record.set(kind, { tries: tries + 1, hits: hits + Number(isHit) });
    }
    if (focus?.item !== undefined) {
      const effort = carriedOut && focus.reason === 'movable' && act.does === 'seeks' ? APPROACH : 1;
      this.#attempts.set(keyOf(focus), (this.#attempts.get(keyOf(focus)) ?? 0) + effort);
      this.#surprises.delete(focus.item);
    }
    for (const { name, surprise } of findings) {
      // What it was just attending to has had its look.
      if (surprise > 0 && !(focus?.reason === 'surprise' && name === focus.item)) this.#surprises.set(name, surprise);
    }
    for (const { name: item, isInView } of beliefs) {
      if (isInView) this.#attempts.delete(keyOf({ reason: 'whereabouts', item }));
    }
  }

  #tries(kind: string): number {
    return this.#record.get(kind)?.tries ?? 0;
  }

  #leastTried(verb: string, names: readonly string[]): string | undefined {
    return names.toSorted((a, b) => this.#tries(`${verb} ${a}`) - this.#tries(`${verb} ${b}`))[0];
  }

  /** The doubt about what an action does, which counts for less the more often it has been tried. */
  #untried(verb: string, item?: string): Candidate {
    const salience = entropy(this.reliability(verb)) / Math.sqrt(2 + this.#tries(verb));
    if (item === undefined) return { reason: 'effect', salience, answers: [verb] };
    return { item, reason: 'effect', salience, answers: [`${verb} ${item}`] };
  }

  /** For an agent that knows of nothing beyond what it sees. */
  #wandering(actions: readonly string[]): Candidate {
    const places = actions
      .filter((action) => action.startsWith('go to '))
      .map((action) => action.slice('go to '.length));
    return { ...this.#untried('go to'), answers: [`go to ${this.#leastTried('go to', places)}`] };
  }

  #doubts({ name: item, isInView, confidence, movable, movesAt, distance = 0 }: Belief): Candidate[] {
    const doubt = (reason: Focus['reason'], chance: number, answers: string[]): Candidate => {
      const weariness = 1 + (this.#attempts.get(keyOf({ reason, item })) ?? 0);
      return { item, reason, answers, salience: entropy(chance) / (1 + distance / FAR) / weariness / weariness };
    };
    const answers = isInView ? [`inspect ${item}`] : seeking(item);
    const surprise: Candidate = { item, reason: 'surprise', salience: this.#surprises.get(item) ?? 0, answers };
    if (!isInView) return [surprise, doubt('whereabouts', confidence, answers)];
    if (movable === undefined) return [surprise];
    // The probe whose result is least sure has the most to tell.
    const doubtOf = (verb: string): number => entropy(movesAt?.[verb] ?? 0);
    const probes = ['tap', 'lift'].sort((a, b) => doubtOf(b) - doubtOf(a)).map((verb) => `${verb} ${item}`);
    return [surprise, doubt('movable', movable, [...probes, `go to ${item}`])];
  }
}
