import { describe, expect, it } from 'vitest';
import { spaceOf } from '../../safety/space/space.ts';
import { bestLine } from '../../src/planning/traffic/allocation.ts';
import { hallWith } from './support.ts';

/** Two aisles of 12 m that run from west to east, with a bay beyond each end. Slots are a metre wide. */
function warehouse(east = 22) {
  const { site } = hallWith({
    bounds: [
      [0, 0],
      [east, 8],
    ],
    racks: ['A', 'B'].map((id, at) => ({ id, pose: [10, 1 + 3 * at, 0], size: [12, 0.5], slots: 12, levels: [0.1] })),
    bays: [
      { id: 'west', pose: [1, 3, 0] },
      { id: 'north', pose: [1, 7, 0] },
      ...(east > 20 ? [{ id: 'east', pose: [20, 3, 0] }] : []),
    ],
    robots: [{ id: 'r1', pose: [2.5, 5, 0] }],
    cartons: ['A', 'B'].flatMap((rack) =>
      ['02', '06', '11'].map((slot) => ({ id: rack + slot, location: `${rack}-${slot}-1`, mass: 3 })),
    ),
  });
  const floor = { site, space: spaceOf(site, { robot: 'r1', cartons: site.cartons, occupied: [] }) };
  const lineOf = (text, index = 0) => {
    const [id, bay] = text.split(' ');
    return { index, carton: site.cartons.find((carton) => carton.id === id), bay };
  };
  return (from, open, inHand = [], isParked = false) => {
    const errands = inHand.map(([text, x, y]) => ({ line: lineOf(text), pose: [x, y, 0], isLoaded: false }));
    return bestLine(floor, { pose: [...from, 0], isParked }, open.map(lineOf), errands)?.carton.id;
  };
}

describe('the choice of a line', () => {
  const choice = warehouse();
  const WEST = [3, 2];

  it('is the nearest, if nobody is in the way', () => {
    expect(choice(WEST, ['A11 west', 'B06 west', 'A06 west'])).toBe('A06');
  });

  it('is not one behind a robot that picks', () => {
    expect(choice(WEST, ['A06 west', 'B11 west'], [['A02 east', 5.5, 2]])).toBe('B11');
  });

  it('shares an aisle with a robot that leaves by the other end, but not with one that it would shut in', () => {
    expect(choice(WEST, ['A02 west', 'B06 west'], [['A06 east', 9.5, 2]])).toBe('A02');
    expect(choice(WEST, ['A02 east', 'B06 east'], [['A06 west', 9.5, 2]])).toBe('B06');
  });

  it('knows that a dead end has one way out', () => {
    const behindAnother = (east) => warehouse(east)([15, 7], ['A11 north'], [['A06 west', 9.5, 2]], true);
    expect([behindAnother(22), behindAnother(16)]).toEqual(['A11', undefined]);
  });

  it('is not one whose bay another robot will want at the same time', () => {
    expect(choice(WEST, ['A02 west', 'A06 east'], [['B02 west', 3, 5]])).toBe('A06');
  });

  it('is none for a parked robot that would only join a queue', () => {
    const inHand = [['A02 east', 5.5, 2]];
    expect([false, true].map((isParked) => choice(WEST, ['A06 west'], inHand, isParked))).toEqual(['A06', undefined]);
  });
});
