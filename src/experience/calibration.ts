import type { CalibrationView, SituationView } from '../../adapters/ports/experience.ts';
import type { Check } from '../../adapters/ports/planner.ts';
import type { Action } from '../../safety/schema/action.ts';
import { clamped, feedbackOn, tidy } from '../grounding/feedback.ts';
import type { Known } from '../grounding/scene.ts';
import type { Prediction } from '../records/step.ts';
import { keepRecent } from './bounded.ts';
import { ReliabilityCurve } from './reliability.ts';
import { zoneAt } from './zones.ts';

/** For a proposal whose planner gives none. */
export const DEFAULT_CONFIDENCE = 0.9;

export type Situation = Pick<SituationView, 'action' | 'cartonClass' | 'zone'>;

/** The heaviest of each class, in kg. */
const CLASSES = { light: 5, medium: 10 } as const;
/** How many predictions the starting point is worth, and the share of its weight that one keeps at each later one. */
const LEARNING = { prior: 3, kept: 0.98 } as const;
const MOST = { situations: 500, shown: 20, worst: 5 } as const;

function classOf(mass: number | undefined): string {
  if (mass === undefined) return 'unweighed';
  return mass <= CLASSES.light ? 'light' : mass <= CLASSES.medium ? 'medium' : 'heavy';
}

/** The zone is that in which the carton, or else the robot, is to end up. */
export function situationOf(action: Action, { carton, robot }: Prediction, { site, cartons }: Known): Situation {
  const place = carton?.pose ?? robot;
  return {
    action: action.type === 'probe' ? (action.kind ?? 'tap') : action.type,
    cartonClass: carton && classOf(cartons.get(carton.id)?.mass),
    zone: place && zoneAt(site.zones, place),
  };
}

/** The mean accuracy of the checks that had a reading. */
export function accuracyOf(checks: readonly Check[]): number {
  let [sum, count] = [0, 0];
  for (const { predicted, observed, tolerance } of checks) {
    if (observed === null) continue;
    sum += feedbackOn(predicted, observed, tolerance).accuracy;
    count += 1;
  }
  return count === 0 ? 0 : sum / count;
}

/** Sums over predictions. */
interface Tally {
  count: number;
  confidence: number;
  hits: number;
}

interface Cell {
  situation: Situation;
  all: Tally & { accuracy: number };
  /** Older predictions weigh less here. */
  recent: Tally;
}

/** Hits for each hit that was expected, and misses for each miss. */
type Ratios = readonly [hits: number, misses: number];

const AS_STATED: Ratios = [1, 1];
const emptyTally = (): Tally => ({ count: 0, confidence: 0, hits: 0 });
const keyOf = ({ action, cartonClass = '', zone = '' }: Situation): string => `${action} ${cartonClass} ${zone}`;

function add(tally: Tally, confidence: number, isHit: boolean, kept: number): void {
  tally.count = kept * tally.count + 1;
  tally.confidence = kept * tally.confidence + confidence;
  tally.hits = kept * tally.hits + Number(isHit);
}

function ratiosOf({ count, confidence, hits }: Tally, [forHits, forMisses]: Ratios): Ratios {
  const { prior } = LEARNING;
  return [
    (hits + prior * forHits) / (confidence + prior),
    (count - hits + prior * forMisses) / (count - confidence + prior),
  ];
}

/** How predictions have fared in each kind of situation, and what that makes of the next one's confidence. */
export class Calibration {
  readonly #cells = new Map<string, Cell>();
  /** A situation with little behind it takes after the others of its action. */
  readonly #actions = new Map<string, Tally>();
  readonly #stated = new ReliabilityCurve();
  readonly #corrected = new ReliabilityCurve();

  corrected(confidence: number, situation: Situation): number {
    const like = this.#actions.get(situation.action);
    const own = this.#cells.get(keyOf(situation))?.recent;
    // Halfway, since the action's other situations are only alike.
    const [likeHits, likeMisses] = like ? ratiosOf(like, AS_STATED) : AS_STATED;
    const start: Ratios = [(1 + likeHits) / 2, (1 + likeMisses) / 2];
    const [hits, misses] = own ? ratiosOf(own, start) : start;
    return tidy(clamped(hits < 1 ? confidence * hits : 1 - (1 - confidence) * Math.min(1, misses)));
  }

  note(situation: Situation, confidence: number, isHit: boolean, accuracy: number): void {
    this.#stated.add(confidence, isHit);
    this.#corrected.add(this.corrected(confidence, situation), isHit);
    const key = keyOf(situation);
    const cell = this.#cells.get(key) ?? { situation, all: { ...emptyTally(), accuracy: 0 }, recent: emptyTally() };
    keepRecent(this.#cells, key, cell, MOST.situations);
    const like = this.#actions.get(situation.action) ?? emptyTally();
    this.#actions.set(situation.action, like);
    add(like, confidence, isHit, LEARNING.kept);
    add(cell.recent, confidence, isHit, LEARNING.kept);
    add(cell.all, confidence, isHit, 1);
    cell.all.accuracy += accuracy;
  }

  /** A carton's class tells its mass. Without `showsClass`, situations that differ only in it are shown as one. */
  view(showsClass: boolean): CalibrationView {
    const merged = new Map<string, Cell['all'] & { situation: Situation; corrected: number }>();
    for (const { situation: whole, all } of this.#cells.values()) {
      const situation = showsClass ? whole : { ...whole, cartonClass: undefined };
      const sum = merged.get(keyOf(situation)) ?? { ...emptyTally(), accuracy: 0, corrected: 0, situation };
      for (const part of ['count', 'confidence', 'hits', 'accuracy'] as const) sum[part] += all[part];
      sum.corrected += all.count * this.corrected(all.confidence / all.count, whole);
      merged.set(keyOf(situation), sum);
    }
    const sums = [...merged.values()];
    const overconfidence = ({ count, confidence, hits }: Tally): number =>
      (confidence - hits) / (count + LEARNING.prior);
    const missed = sums.filter(({ count, hits }) => hits < count);
    return {
      predictions: this.#stated.count,
      stated: this.#stated.view(),
      corrected: this.#corrected.view(),
      situations: sums
        .sort((a, b) => b.count - a.count)
        .slice(0, MOST.shown)
        .map(described),
      worst: missed
        .sort((a, b) => overconfidence(b) - overconfidence(a))
        .slice(0, MOST.worst)
        .map(described),
    };
  }
}

function described(sum: Cell['all'] & { situation: Situation; corrected: number }): SituationView {
  const { situation, count, hits } = sum;
  const { action, cartonClass, zone } = situation;
  const confidence = tidy(sum.confidence / count);
  const name = `${action}${cartonClass ? `, ${cartonClass} carton` : ''}${zone ? `, in ${zone}` : ''}`;
  return {
    action,
    ...(cartonClass && { cartonClass }),
    ...(zone && { zone }),
    count,
    confidence,
    hitRate: tidy(hits / count),
    accuracy: tidy(sum.accuracy / count),
    correction: sum.confidence > 0 ? tidy(sum.corrected / sum.confidence) : 1,
    text: `${name}: ${hits} of ${count} as predicted, at a stated confidence of ${Math.round(100 * confidence)}%`,
  };
}
