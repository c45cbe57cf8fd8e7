import { describe, expect, it } from 'vitest';
import { Crowding } from '../../src/state/experience/crowding.ts';
import { box, bridgeOn, hall, OPERATOR } from '../support/bridge.ts';

const NOBODY = { people: { presence: 'none' } };

async function routeTo(pose, changes) {
  const { bridge, ofType } = await bridgeOn(hall({ cartons: [], policy: NOBODY, ...changes }));
  expect((await bridge.run({ verb: 'go', pose }, OPERATOR)).outcome).toBe('verified');
  expect(bridge.truth().violations).toEqual([]);
  return { action: ofType('proposal').at(-1).action, effect: ofType('effect').at(-1) };
}

describe('a route', () => {
  it('goes round a slow zone if that is quicker, and through one that is not worth it', async () => {
    const through = (maxSpeed) =>
      routeTo([8, 2, 0], { zones: [{ id: 'slow', kind: 'limit', maxSpeed, polygon: box(4, 0, 6, 2.5) }] });
    expect((await through(0.2)).action.path.some(([, y]) => y > 2.8)).toBe(true);
    expect((await through(1.15)).action.path.every(([, y]) => y < 2.1)).toBe(true);
  });

  it('is driven round a corner without a stop', async () => {
    const { action, effect } = await routeTo([7, 5, Math.PI / 2], {
      obstacles: [{ id: 'block', polygon: box(0, 3.2, 5.5, 6) }],
      bays: [],
    });
    expect(action.blends[0]).toBeGreaterThan(0);
    const [corner] = action.path;
    const around = effect.track.filter(([, x, y]) => Math.hypot(x - corner[0], y - corner[1]) < 1);
    const speeds = around
      .slice(1)
      .map(([at, x, y], index) => Math.hypot(x - around[index][1], y - around[index][2]) / (at - around[index][0]));
    expect(Math.min(...speeds)).toBeGreaterThan(0.25);
  });
});

it('a place where people held the robot up is busy, until many drives have passed', () => {
  const crowding = new Crowding();
  const track = [
    [0, 1.2, 3.7, 0],
    [9, 5, 5, 0],
  ];
  crowding.noteDrive({
    track,
    holds: [
      { cause: 'person', at: 2, seconds: 8 },
      { cause: 'reserved', at: 9, seconds: 30 },
    ],
  });
  expect(crowding.view()).toEqual([{ at: [1.5, 3.5], seconds: 8 }]);
  for (let drives = 0; drives < 25; drives += 1) crowding.noteDrive({ track, holds: [] });
  expect(crowding.view()).toEqual([]);
});

it('cartons are probed until five have come away freely, and one without a mass always is', async () => {
  const cartons = Array.from({ length: 7 }, (_, at) => ({
    id: `C-${at}`,
    pose: [2 + 0.9 * at, 0.5, 0],
    ...(at < 6 && { mass: 3 }),
  }));
  const { bridge, ofType } = await bridgeOn(hall({ cartons, policy: NOBODY }));
  for (const { id } of cartons) {
    expect((await bridge.run(`move ${id} to bay 1`, OPERATOR)).outcome).toBe('verified');
    await bridge.collect(id, OPERATOR);
  }
  const probed = ofType('proposal').flatMap(({ action }) => (action.type === 'probe' ? [action.target] : []));
  expect([...new Set(probed)]).toEqual(['C-0', 'C-1', 'C-2', 'C-3', 'C-4', 'C-6']);
});
