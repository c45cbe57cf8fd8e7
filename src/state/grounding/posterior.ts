import {
  type Evidence,
  HYPOTHESES,
  type Hypotheses,
  type HypothesisName,
  type Prior,
  type Reading,
} from '../../../adapters/ports/beliefs.ts';
import type { Stance } from '../../log/records/grounding.ts';
import { tidy } from './feedback.ts';
import { fromInventory, type Hypothesis, isMovable, likelihood, wouldMove } from './hypotheses.ts';
import { recently } from './recent.ts';

/** Goes up whenever a change could alter a belief, so that an audit can tell that from a reading left unused. */
export const BELIEF_MODEL = 1;
/** From here on, and from as far below 1, another probe is not made. */
export const SURE = 0.98;
/** The chance that a carton was freed, fastened or repacked between two orders. */
const CHANGED = 0.03;

type Taken = Pick<Evidence, 'reading' | 'isAfterBreak'>;

export type Contact = Extract<Reading, { force: number }>;

/** A reading in which the arm bore on the carton. */
export function isContact(reading: Reading): reading is Contact {
  return 'force' in reading && reading.result !== 'limp';
}

export function chanceThat(cartons: readonly Hypothesis[], holds: (carton: Hypothesis) => boolean): number {
  let sum = 0;
  for (const carton of cartons) if (holds(carton)) sum += carton.chance;
  return sum;
}

function beforeTouch(prior: Prior): Hypothesis[] {
  const cartons = fromInventory(prior);
  const movable = chanceThat(cartons, (carton) => isMovable(carton, prior.capacity));
  if (movable === 0) return cartons;
  for (const carton of cartons) {
    carton.chance *= isMovable(carton, prior.capacity) ? prior.movable / movable : (1 - prior.movable) / (1 - movable);
  }
  return cartons;
}

/** What is believed of one carton, by Bayes' rule over all the ways that it may be. */
class Posterior {
  readonly prior: Prior;
  readonly cartons: readonly Hypothesis[];
  /** The contacts since the carton was last left alone. */
  readonly #contacts: Contact[] = [];

  constructor(prior: Prior, evidence: readonly Taken[]) {
    const cartons = beforeTouch(prior);
    const first = cartons.map(({ chance }) => chance);
    for (const { reading, isAfterBreak } of evidence) {
      const changed = isAfterBreak ? CHANGED : 0;
      let total = 0;
      cartons.forEach((carton, index) => {
        const chance = (1 - changed) * carton.chance + changed * (first[index] as number);
        carton.chance = chance * likelihood(reading, carton, prior.misread);
        total += carton.chance;
      });
      for (const carton of cartons) carton.chance /= total;
      if (isAfterBreak) this.#contacts.length = 0;
      if (isContact(reading)) this.#contacts.push(reading);
    }
    this.prior = prior;
    this.cartons = cartons;
  }

  get movable(): number {
    return chanceThat(this.cartons, (carton) => isMovable(carton, this.prior.capacity));
  }

  chanceOf(reading: Reading): number {
    let sum = 0;
    for (const carton of this.cartons) sum += carton.chance * likelihood(reading, carton, this.prior.misread);
    return sum;
  }

  /** How many taps and lifts it has had lately, and how many of those must have been misread. */
  misreadings(): { readings: number; wrong: number } {
    const probes = this.#contacts.filter(({ probe }) => probe !== 'pick');
    const wrong = probes.map((reading) => chanceThat(this.cartons, (carton) => isAtOdds(reading, carton)));
    return { readings: probes.length, wrong: wrong.reduce((sum, each) => sum + each, 0) };
  }

  stance(armWorks: number): Stance {
    const rivals = Object.fromEntries(HYPOTHESES.map((rival) => [rival, 0])) as Hypotheses;
    for (const carton of this.cartons) rivals[this.#rivalOf(carton)] += armWorks * carton.chance;
    rivals.actuatorFailed = 1 - armWorks;
    for (const rival of HYPOTHESES) rivals[rival] = tidy(rivals[rival]);
    return { movable: tidy(this.movable), rivals };
  }

  #rivalOf(carton: Hypothesis): HypothesisName {
    const { hold, weight } = carton;
    if (hold === 'bolted') return 'bolted';
    if (hold === 'jammed') return 'wedged';
    if (weight > this.prior.capacity) return 'heavy';
    if (this.#contacts.some((reading) => reading.result === 'stayed' && isAtOdds(reading, carton)))
      return 'sensorMissed';
    return ({ loose: 'free', grippy: 'highFriction', braced: 'wedged' } as const)[hold];
  }
}

export type { Posterior };

const remembered = recently(
  (prior: Prior, evidence: Taken[]) => new Posterior({ ...prior }, structuredClone(evidence)),
);

export function posteriorOf(prior: Prior, evidence: readonly Taken[]): Posterior {
  return remembered(
    prior,
    evidence.map(({ reading, isAfterBreak }) => ({ reading, isAfterBreak })),
  );
}

function isAtOdds({ probe, force, result }: Contact, carton: Hypothesis): boolean {
  return wouldMove(carton, probe, force) !== (result === 'moved');
}
