import { feedbackOn, tidy } from '../../../state/grounding/feedback.ts';
import { isLikely, isSamePlace, type Place, type StepInfo, type Truth } from '../environment.ts';
import type { Act } from './actions.ts';
import type { Choice } from './attention.ts';
import type { Belief, Prediction } from './mind.ts';

/** `score` is null where there was nothing to measure. */
export interface Score {
  score: number | null;
  right: number;
  of: number;
}

export interface AgentReport {
  steps: number;
  reward: number;
  /** Of the things once seen and now out of sight, at each step: those believed to be as they really were. */
  objectPermanence: Score;
  /** Of the things that a search was predicted to bring into view, or did: those for which both hold. */
  predictedOnReveal: Score;
  /** Of the steps with a real violation or a surprise: those with both. */
  violationDetection: Score & { missed: number; falseAlarms: number };
  /** Of the steps with attention on a thing: those whose action was chosen for it, and reached it. */
  attentionDroveAction: Score;
  /** Of all steps: those after which no belief that had been right was wrong or lost. */
  coherence: Score;
  /** The self-model's mean confidence that a step will go as predicted, and the share of steps that did. */
  confidence: { stated: number | null; borneOut: number | null; accuracy: number | null };
}

export interface ScoredStep {
  choice: Choice;
  act: Act;
  predictions: readonly Prediction[];
  confidence: number;
  isSurprised: boolean;
  reward: number;
  info: StepInfo;
  /** After the step. */
  beliefs: ReadonlyMap<string, Belief>;
  visible: readonly string[];
  truth: Truth | undefined;
}

class Tally {
  right = 0;
  of = 0;

  add(isRight: boolean): void {
    this.right += Number(isRight);
    this.of += 1;
  }

  get result(): Score {
    return { score: this.of === 0 ? null : tidy(this.right / this.of), right: this.right, of: this.of };
  }
}

function isRight(belief: Belief | undefined, place: Place | undefined): boolean {
  const believed = belief && isLikely(belief.confidence) ? belief.place : undefined;
  return believed === undefined || place === undefined ? believed === place : isSamePlace(believed, place);
}

/** Holds the agent against what really happened. It alone is shown the truth, and the agent hears nothing from it. */
export class Scorekeeper {
  readonly #permanence = new Tally();
  readonly #reveals = new Tally();
  readonly #violations = new Tally();
  readonly #attention = new Tally();
  readonly #coherence = new Tally();
  readonly #asPredicted = new Tally();
  readonly #sums = { reward: 0, missed: 0, falseAlarms: 0, confidence: 0, accuracy: 0 };
  readonly #everSeen = new Set<string>();
  #visible = new Set<string>();
  #right = new Set<string>();

  constructor(first: Pick<ScoredStep, 'beliefs' | 'visible' | 'truth'>) {
    this.#remember(first);
  }

  add(step: ScoredStep): void {
    const { choice, info, truth, isSurprised, confidence } = step;
    const wentAsPredicted = info.carriedOut && !isSurprised;
    this.#asPredicted.add(wentAsPredicted);
    this.#sums.reward += step.reward;
    this.#sums.confidence += confidence;
    this.#sums.accuracy += feedbackOn(confidence, wentAsPredicted, 1).accuracy;
    if (choice.focus?.item !== undefined)
      this.#attention.add(choice.isMatch && info.reached.includes(choice.focus.item));
    this.#scoreViolation(info.error === undefined && (truth?.wasViolation ?? info.predictionViolation), isSurprised);
    if (info.carriedOut) this.#scoreSearch(step);

    const wereRight = this.#right;
    this.#remember(step);
    if (!truth) return;
    for (const name of this.#everSeen) if (!this.#visible.has(name)) this.#permanence.add(this.#right.has(name));
    this.#coherence.add([...wereRight].every((name) => this.#right.has(name)));
  }

  report(): AgentReport {
    const { of: steps, score: borneOut } = this.#asPredicted.result;
    const { reward, missed, falseAlarms, confidence, accuracy } = this.#sums;
    const mean = (sum: number): number | null => (steps === 0 ? null : tidy(sum / steps));
    return {
      steps,
      reward: tidy(reward),
      objectPermanence: this.#permanence.result,
      predictedOnReveal: this.#reveals.result,
      violationDetection: { ...this.#violations.result, missed, falseAlarms },
      attentionDroveAction: this.#attention.result,
      coherence: this.#coherence.result,
      confidence: { stated: mean(confidence), borneOut, accuracy: mean(accuracy) },
    };
  }

  #scoreViolation(isReal: boolean, isSurprised: boolean): void {
    if (isReal || isSurprised) this.#violations.add(isReal && isSurprised);
    if (isReal !== isSurprised) this.#sums[isReal ? 'missed' : 'falseAlarms'] += 1;
  }

  #scoreSearch({ act, predictions, visible }: ScoredStep): void {
    const isSought = (name: string): boolean =>
      !this.#visible.has(name) && (act.showsAll === true || (act.does === 'seeks' && name === act.name));
    const predicted = new Set(predictions.filter(({ chance }) => isLikely(chance)).map(({ name }) => name));
    for (const name of new Set([...predicted, ...visible])) {
      if (isSought(name)) this.#reveals.add(predicted.has(name) && visible.includes(name));
    }
  }

  #remember({ beliefs, visible, truth }: Pick<ScoredStep, 'beliefs' | 'visible' | 'truth'>): void {
    this.#visible = new Set(visible);
    for (const name of visible) this.#everSeen.add(name);
    const places = new Map(truth?.things.map(({ name, place }) => [name, place]));
    const names = new Set([...this.#everSeen, ...beliefs.keys()]);
    this.#right = new Set([...names].filter((name) => isRight(beliefs.get(name), places.get(name))));
  }
}
