import type { Prior, Reading } from '../../../adapters/ports/beliefs.ts';
import { weightOf } from '../cartons.ts';

/** One way that a carton may really be. `braced` stands against something and lifts out; `jammed` does not. */
export interface Hypothesis {
  hold: 'loose' | 'grippy' | 'braced' | 'jammed' | 'bolted';
  /** In newtons. */
  weight: number;
  /** The push that slides it. */
  breakaway: number;
  chance: number;
}

/** [hold, floor friction, share of all cartons]. docs/learning.md lists these assumptions. */
const HOLDS: readonly [Hypothesis['hold'], number, number][] = [
  ['loose', 0.1, 0.02],
  ['loose', 0.3, 0.15],
  ['loose', 0.4, 0.43],
  ['loose', 0.5, 0.15],
  ['grippy', 0.9, 0.04],
  ['grippy', 2, 0.04],
  ['braced', Infinity, 0.06],
  ['jammed', Infinity, 0.02],
  ['bolted', Infinity, 0.09],
];

/** [kg, share] for a carton of which nothing is claimed, or whose claim is wrong. */
const ANY_MASS: readonly [number, number][] = [
  ...[0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5, 11.5, 12.5, 13.5].map((kg): [number, number] => [
    kg,
    0.8 / 14,
  ]),
  ...[15, 18, 25, 40, 80].map((kg): [number, number] => [kg, 0.2 / 5]),
];

/** [factor, share] around a claim that is right. */
const NEAR_CLAIM: readonly [number, number][] = [
  [0.88, 0.08],
  [0.96, 0.2],
  [1, 0.44],
  [1.04, 0.2],
  [1.12, 0.08],
];

/** A pick is read by encoders and camera over 4 cm, and ends with the carton on the deck or not. */
const PICK_MISREAD = { stayed: 0.005, moved: 0.0001 } as const;
/** How often the scan shows no room on one side. */
const TIGHT = { wedged: 0.5, otherwise: 0.15 } as const;

export function isMovable({ hold, weight }: Hypothesis, capacity: number): boolean {
  return hold !== 'bolted' && hold !== 'jammed' && weight <= capacity;
}

/** What the inventory alone suggests. The chances add up to 1. */
export function fromInventory({ mass, massTrust }: Pick<Prior, 'mass' | 'massTrust'>): Hypothesis[] {
  const trust = mass === undefined ? 0 : massTrust;
  const masses = [
    ...ANY_MASS.map(([kg, share]) => ({ kg, share: share * (1 - trust) })),
    ...(mass === undefined ? [] : NEAR_CLAIM.map(([factor, share]) => ({ kg: factor * mass, share: share * trust }))),
  ];
  const all: Hypothesis[] = [];
  for (const { kg, share } of masses) {
    const weight = weightOf(kg);
    for (const [hold, friction, ofAll] of HOLDS)
      all.push({ hold, weight, breakaway: friction * weight, chance: share * ofAll });
  }
  return all;
}

export function wouldMove(carton: Hypothesis, probe: 'tap' | 'lift' | 'pick', force: number): boolean {
  return probe === 'tap' ? carton.breakaway <= force : isMovable(carton, force);
}

/** The chance of a reading, if the carton is so. What an arm fails to do says nothing about a carton. */
export function likelihood(reading: Reading, carton: Hypothesis, misread: number): number {
  if (reading.probe === 'stroke' || reading.result === 'limp') return 1;
  if (reading.probe === 'look') {
    const tight = carton.hold === 'braced' || carton.hold === 'jammed' ? TIGHT.wedged : TIGHT.otherwise;
    return reading.result === 'tight' ? tight : 1 - tight;
  }
  const wrong = reading.probe === 'pick' ? PICK_MISREAD[reading.result] : misread;
  return wouldMove(carton, reading.probe, reading.force) === (reading.result === 'moved') ? 1 - wrong : wrong;
}
