import type { CalibrationView, SituationView } from '../../../adapters/ports/experience.ts';
import type { Check } from '../../../adapters/ports/planner.ts';
import { wholePercent } from '../../../adapters/text.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { Prediction } from '../../log/records/step.ts';
import { clamped, feedbackOn, tidy } from '../grounding/feedback.ts';
import type { Known } from '../grounding/scene.ts';
import { type Entries, refill } from '../saved.ts';
import { keepRecent } from './bounded.ts';
import { ReliabilityCurve, type SavedCurve } from './reliability.ts';
import { zoneAt } from './zones.ts';

/** For a proposal whose planner gives none. */
export const DEFAULT_CONFIDENCE = 0.9;

export type Situation = Pick<SituationView, 'action' | 'cartonClass' | 'zone'>;

/** The heaviest of each class, in kg. */
const CLASSES = { light: 5, medium: 10 } as const;
/** How many predictions the starting point is worth, and the share of its weight that one keeps at each later one. */
const LEARNING = { prior: 3, kept: 0.98 } as const;
const MAX = { situations: 500, shown: 20, worst: 5 } as const;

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
const emptyCurves = (): Record<'stated' | 'corrected', ReliabilityCurve> => ({
  stated: new ReliabilityCurve(),
  corrected: new ReliabilityCurve(),
});
const keyOf = ({ action, cartonClass = '', zone = '' }: Situation): string => `${action} ${cartonClass} ${zone}`;

function add(tally: Tally, confidence: number, isHit: boolean, kept: number): void {
  tally.count = kept * tally.count + 1;
  tally.confidence = kept * tally.confidence + confidence;
  tally.hits = kept * tally.hits + Number(isHit);
}

/** A situation that was met once does not outrank one that goes wrong time and again. */
function overconfidence({ count, confidence, hits }: Tally): number {
  return (confidence - hits) / (count + LEARNING.prior);
}

function ratiosOf({ count, confidence, hits }: Tally, [forHits, forMisses]: Ratios): Ratios {
  const { prior } = LEARNING;
  return [
    (hits + prior * forHits) / (confidence + prior),
    (count - hits + prior * forMisses) / (count - confidence + prior),
  ];
}

export interface SavedCalibration {
  cells: Entries<Cell>;
  actions: Entries<Tally>;
  stated: SavedCurve;
  corrected: SavedCurve;
  statedWithoutCartons: SavedCurve;
  correctedWithoutCartons: SavedCurve;
}

/** How predictions have fared in each kind of situation, and what that makes of the next one's confidence. */
export class Calibration {
  readonly #cells = new Map<string, Cell>();
  /** A situation with little behind it takes after the others of its action. */
  readonly #actions = new Map<string, Tally>();
  readonly #curves = emptyCurves();
  readonly #curvesWithoutCartons = emptyCurves();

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
    const corrected = this.corrected(confidence, situation);
    for (const curves of situation.cartonClass ? [this.#curves] : [this.#curves, this.#curvesWithoutCartons]) {
      curves.stated.add(confidence, isHit);
      curves.corrected.add(corrected, isHit);
    }
    const key = keyOf(situation);
    const cell = this.#cells.get(key) ?? { situation, all: { ...emptyTally(), accuracy: 0 }, recent: emptyTally() };
    keepRecent(this.#cells, key, cell, MAX.situations);
    const like = this.#actions.get(situation.action) ?? emptyTally();
    this.#actions.set(situation.action, like);
    add(like, confidence, isHit, LEARNING.kept);
    add(cell.recent, confidence, isHit, LEARNING.kept);
    add(cell.all, confidence, isHit, 1);
    cell.all.accuracy += accuracy;
  }

  /** A carton's class, and the confidence of a lift, tell of its mass. So only a whole view has what concerns cartons. */
  view(isWhole: boolean): CalibrationView {
    const { stated, corrected } = isWhole ? this.#curves : this.#curvesWithoutCartons;
    const cells = [...this.#cells.values()].filter(({ situation }) => isWhole || !situation.cartonClass);
    const missed = cells.filter(({ all }) => all.hits < all.count);
    const first = (sorted: Cell[], most: number): SituationView[] =>
      sorted.slice(0, most).map((cell) => this.#described(cell));
    return {
      predictions: stated.count,
      stated: stated.view(),
      corrected: corrected.view(),
      situations: first(
        cells.sort((a, b) => b.all.count - a.all.count),
        MAX.shown,
      ),
      worst: first(
        missed.sort((a, b) => overconfidence(b.all) - overconfidence(a.all)),
        MAX.worst,
      ),
    };
  }

  save(): SavedCalibration {
    return {
      cells: [...this.#cells],
      actions: [...this.#actions],
      stated: this.#curves.stated.save(),
      corrected: this.#curves.corrected.save(),
      statedWithoutCartons: this.#curvesWithoutCartons.stated.save(),
      correctedWithoutCartons: this.#curvesWithoutCartons.corrected.save(),
    };
  }

  resume(saved: SavedCalibration): void {
    refill(this.#cells, saved.cells);
    refill(this.#actions, saved.actions);
    this.#curves.stated.resume(saved.stated);
    this.#curves.corrected.resume(saved.corrected);
    this.#curvesWithoutCartons.stated.resume(saved.statedWithoutCartons);
    this.#curvesWithoutCartons.corrected.resume(saved.correctedWithoutCartons);
  }

  #described({ situation, all }: Cell): SituationView {
    const { action, cartonClass, zone } = situation;
    const { count, hits } = all;
    const confidence = tidy(all.confidence / count);
    const name = `${action}${cartonClass ? `, ${cartonClass} carton` : ''}${zone ? `, in ${zone}` : ''}`;
    return {
      action,
      ...(cartonClass && { cartonClass }),
      ...(zone && { zone }),
      count,
      confidence,
      hitRate: tidy(hits / count),
      accuracy: tidy(all.accuracy / count),
      correction: confidence > 0 ? tidy(this.corrected(confidence, situation) / confidence) : 1,
      text: `${name}: ${hits} of ${count} as predicted, at a stated confidence of ${wholePercent(confidence)}`,
    };
  }
}
