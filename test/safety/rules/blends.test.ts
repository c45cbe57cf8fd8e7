import { describe, expect, it } from 'vitest';
import { box, decision, go, points, ruling, tidy } from '../support/scene.ts';

const CORNER = points(3, 0, 3, 3);
const motions = (path, blends, more) =>
  tidy(
    decision(go(path, 0.5, { blends, ...more })).terms.legs.map(({ motion: { distance, turn } }) => [distance, turn]),
    3,
  ).filter(([distance, turn]) => distance !== 0 || turn !== 0);

describe('a blended corner', () => {
  it('is an arc that takes as much from both lines', () => {
    expect(motions(CORNER, [1, 0])).toEqual([
      [2, 0],
      [1.571, 1.571],
      [2, 0],
    ]);
    expect(motions(points(-3, 0, -3, 3), [1, 0], { reverse: true })).toEqual([
      [-2, 0],
      [-1.571, -1.571],
      [-2, 0],
    ]);
  });

  it('takes no more than the shorter line has', () => {
    expect(motions(points(1, 0, 1, 3), [5, 0])).toEqual([
      [1.571, 1.571],
      [2, 0],
    ]);
  });

  it.each([
    ['without a blend', CORNER, [0, 0]],
    ['in a hairpin', points(3, 0, 0, 0.5), [1, 0]],
    ['where the lines are one', points(3, 0, 6, 0.001), [1, 0]],
  ])('stays a turn on the spot %s', (_, path, blends) => {
    expect(motions(path, blends)).toEqual(motions(path, undefined));
  });

  it('is judged where it cuts the corner', () => {
    const obstacles = [box('post', 2.1, 0.8, 2.2, 0.9)];
    expect(ruling(go(CORNER), { obstacles })).toBe('allow');
    expect(ruling(go(CORNER, 0.5, { blends: [2, 0] }), { obstacles })).toMatch(/^collision/);
  });

  it('needs a value for each point', () => {
    expect(decision(go(CORNER, 0.5, { blends: [1] })).violations[0].message).toMatch(/one value for each point/);
  });

  it('keeps its blends in a shortened suggestion', () => {
    const obstacles = [box('wall', 0, 2.5, 6, 2.6)];
    const { suggestion } = decision(go(points(3, 0, 3, 3, 0, 3), 0.5, { blends: [1, 1, 0] }), { obstacles });
    expect(suggestion.blends).toHaveLength(suggestion.path.length);
    expect(ruling(suggestion, { obstacles })).toBe('allow');
  });
});
