import type { Trial } from '../../../adapters/ports/beliefs.ts';
import type { BodyOf } from '../../log/records/record.ts';
import type { Condition, Settings } from './settings.ts';
import { TRACED_RECORDS } from './trace.ts';

const BUDGET = 1;
/** Appearance is held to where one reading outweighs it. */
const HELD: Pick<Trial, 'priorWithin'> = { priorWithin: [0.25, 0.75] };
/** Nothing carries over to the next carton. */
const APART: Omit<Trial, 'probes'> = { ...HELD, learns: false };
const ONE_TAP: Trial = { probes: BUDGET, spendAll: true, kinds: ['tap'] };

/** A replay also names the carton whose probe it borrows. */
export const ORDERS: Record<Condition | 'training', Trial> = {
  training: { ...HELD, ...ONE_TAP, learns: true },
  pairing: { ...APART, probes: 0 },
  replay: { ...APART, probes: 0 },
  intervention: { ...APART, ...ONE_TAP },
};

/** With room to test the arm, and to try again. */
export const OPEN_ORDER: Trial = { ...APART, probes: 3 };

export function protocolOf(settings: Settings, planner: string): BodyOf<'protocol'> {
  const { mechanism, training, trials, shift, probeNoise, probeCost, seed, fault } = settings;
  return {
    type: 'protocol',
    planner,
    mechanism,
    training,
    trials,
    shift,
    probeNoise,
    probeCost,
    seed,
    budget: BUDGET,
    orders: ORDERS,
    recorded: [...TRACED_RECORDS],
    faults: fault ? [fault] : [],
  };
}
