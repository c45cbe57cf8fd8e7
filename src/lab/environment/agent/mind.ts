import { type Feedback, feedbackOn, importanceOf } from '../../../state/grounding/feedback.ts';
import { Permanence } from '../../../state/grounding/permanence.ts';
import { type BelievedThing, isLikely, isSamePlace, type StateSummary, type Thing } from '../environment.ts';
import type { Act } from './actions.ts';

export interface Belief extends BelievedThing {
  isInView: boolean;
}

export interface Prediction {
  name: string;
  claim: 'in view' | 'in place' | 'moves';
  chance: number;
}

export interface Finding extends Prediction, Feedback {
  observed: boolean;
  /** The importance of the error, if the prediction was wrong, and else 0. */
  surprise: number;
}

/** In steps. */
const HALF_LIFE = 4;
const SIGHT = 'sight';

function findingOn(prediction: Prediction, observed: boolean): Finding {
  const feedback = feedbackOn(prediction.chance, observed, 1);
  const surprise = isLikely(prediction.chance) === observed ? 0 : importanceOf(feedback.error, 1);
  return { ...prediction, ...feedback, observed, surprise };
}

const byName = <T extends Thing>(things: readonly T[]): Map<string, T> =>
  new Map(things.map((thing) => [thing.name, thing]));

/** What the agent believes of each thing. It is given observations and nothing else. */
export class Mind {
  readonly #hasMemory: boolean;
  readonly #permanence = new Permanence<Thing>(HALF_LIFE);
  #summary: StateSummary;
  #beliefs = new Map<string, Belief>();

  constructor(first: StateSummary, hasMemory: boolean) {
    this.#hasMemory = hasMemory;
    this.#summary = first;
    this.#takeIn(first, []);
  }

  get beliefs(): ReadonlyMap<string, Belief> {
    return this.#beliefs;
  }

  /** What will be in view after the act, and whether what it touches will move. */
  predict(act: Act): Prediction[] {
    return [...this.#beliefs.values()].flatMap(({ name, confidence, isInView, movesAt }): Prediction[] => {
      const inView = (chance: number): Prediction[] => [{ name, claim: 'in view', chance }];
      if (name === act.name && act.does === 'hides') return inView(0);
      if (name === act.name && act.does === 'touches')
        return [{ name, claim: 'moves', chance: movesAt?.[act.verb] ?? 0.5 }];
      if (name === act.name || act.showsAll) return inView(confidence);
      // A body that keeps track of things knows a passer-by from a loss, and says so through its beliefs.
      if (act.changesView || (this.#hasMemory && this.#summary.believed)) return [];
      return inView(isInView ? confidence : 0);
    });
  }

  /** Holds the predictions and the beliefs against the new observation, and then believes that. */
  learn(act: Act, predictions: readonly Prediction[], after: StateSummary): Finding[] {
    const visible = byName(after.visible);
    const findings = [
      ...predictions.flatMap((prediction) => {
        const observed = prediction.claim === 'moves' ? after.touched?.moved : visible.has(prediction.name);
        return observed === undefined ? [] : findingOn(prediction, observed);
      }),
      ...after.visible.flatMap((thing) => this.#onSight(act, thing) ?? []),
      ...(after.believed ?? []).flatMap((thing) => this.#onLoss(thing) ?? []),
    ];
    const soughtInVain = predictions
      .map(({ name }) => name)
      .filter((name) => !visible.has(name) && (act.showsAll || (act.does === 'seeks' && name === act.name)));
    this.#takeIn(after, soughtInVain);
    return findings;
  }

  #onSight(act: Act, { name, place }: Thing): Finding | undefined {
    const belief = this.#beliefs.get(name);
    if (!belief) return act.changesView ? undefined : findingOn({ name, claim: 'in view', chance: 0 }, true);
    if (act.carries && typeof place !== typeof belief.place) return undefined;
    const expected = (name === act.name && act.place) || belief.place;
    return findingOn({ name, claim: 'in place', chance: belief.confidence }, isSamePlace(place, expected));
  }

  #onLoss({ name, confidence }: BelievedThing): Finding | undefined {
    const chance = this.#beliefs.get(name)?.confidence ?? 0;
    if (!this.#hasMemory || isLikely(confidence) || !isLikely(chance)) return undefined;
    return findingOn({ name, claim: 'in place', chance }, false);
  }

  #takeIn(summary: StateSummary, soughtInVain: readonly string[]): void {
    const permanence = this.#permanence;
    const { steps: at, visible, believed = [] } = summary;
    this.#summary = summary;
    if (!this.#hasMemory) for (const name of permanence.ids()) permanence.forget(name);
    for (const thing of visible) permanence.told(thing.name, { place: thing, source: SIGHT, at });
    for (const name of soughtInVain) permanence.missed(name, at);
    for (const thing of this.#hasMemory ? believed : []) {
      permanence.told(thing.name, { place: thing, source: thing.source, at }, thing.confidence);
    }

    const inView = byName(visible);
    this.#beliefs = byName(
      permanence.ids().flatMap((name) => {
        const known = permanence.whereabouts(name, at);
        if (!known) return [];
        const { place: thing, source } = known.observed;
        return { ...thing, source, confidence: known.confidence, isInView: inView.has(name) };
      }),
    );
  }
}
