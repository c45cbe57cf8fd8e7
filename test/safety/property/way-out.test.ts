import { describe, expect, it } from 'vitest';
import { judge } from '../../../safety/judge.ts';
import { oblong, penetration, placed, samples } from '../support/brute-force.ts';
import { diceOf } from '../support/random-sites.ts';
import { go, jog, OPERATOR, siteOf, stateOf } from '../support/scene.ts';

const CASES = Number(process.env.WAY_OUT_CASES ?? 80);
const FOOTPRINT = oblong([0, 0, 0], [0.7, 0.6]);
const SIZES = [
  [0.02, 0.02],
  [3, 0.01],
  [0.5, 0.4],
  [1, 1],
  [4, 3],
];

/** A robot at the origin whose penetration of one oblong lies between two values. */
function trouble(dice, kind, least, most) {
  for (;;) {
    const polygon = oblong(dice.pose(2), dice.oneOf(SIZES));
    const first = penetration(FOOTPRINT, polygon);
    if (first <= least || first >= most) continue;
    const site = siteOf(kind ? { zones: [{ id: 'it', kind, polygon }] } : { obstacles: [{ id: 'it', polygon }] });
    return {
      first,
      passes: (action) => judge(site, { state: stateOf(site), identity: OPERATOR, action, now: 0 }).verdict === 'allow',
      depths: (action) =>
        samples(action, [0, 0, 0], 0.47).map(({ pose }) => penetration(placed(pose, FOOTPRINT), polygon)),
    };
  }
}

function anySlowMove(dice) {
  const speed = dice.oneOf([0.1, -0.1]);
  if (dice.chance(0.3)) return go([dice.pose(0.6).slice(0, 2)], 0.1, { reverse: speed < 0 });
  return jog(speed, dice.chance(0.5) ? 0 : dice.between(-0.2, 0.2), dice.between(0.2, 6));
}

const alwaysLessens = (depths) => depths.every((depth, index) => index === 0 || depth < depths[index - 1] - 2e-4);

describe('ways out against true penetration depth', () => {
  it('lets a robot that is too near leave, and never come nearer', () => {
    const dice = diceOf('near');
    let allowed = 0;
    for (let index = 0; index < CASES; index += 1) {
      const { first, passes, depths } = trouble(dice, dice.oneOf([undefined, 'keepout']), -0.1, 0);
      const action = anySlowMove(dice);
      const along = depths(action);
      if (!passes(action)) {
        expect(alwaysLessens(along), `case ${index} was refused`).toBe(false);
        continue;
      }
      allowed += 1;
      expect(Math.max(...along), `case ${index}`).toBeLessThanOrEqual(Math.min(0, first + 0.002));
      expect(along.at(-1), `case ${index}`).toBeLessThanOrEqual(first + 1e-6);
    }
    expect(allowed).toBeGreaterThan(CASES / 6);
  });

  it.each([
    ['something solid', undefined, 0.1],
    ['a keep-out', 'keepout', 2],
  ])('lets a robot out of %s, and not farther in', (name, kind, deepest) => {
    const dice = diceOf(name);
    let allowed = 0;
    for (let index = 0; index < CASES; index += 1) {
      const { first, passes, depths } = trouble(dice, kind, 0, deepest);
      const action = anySlowMove(dice);
      const along = depths(action);
      if (!passes(action)) {
        expect(alwaysLessens(along), `case ${index} was refused`).toBe(false);
        continue;
      }
      allowed += 1;
      // Only a turn on the spot inside a zone may swing a corner deeper on the way.
      const mayTurn = kind !== undefined && action.type === 'navigate';
      expect(mayTurn ? along.at(-1) : Math.max(...along), `case ${index}`).toBeLessThan(first + 0.004);
    }
    expect(allowed).toBeGreaterThan(CASES / 6);
  });
});
