import { describe, expect, it } from 'vitest';
import { OPERATOR, openOn } from '../adapters/ros/support/bridge.ts';
import { BOLTED, OPEN_FLOOR, TINY_SITE } from '../adapters/ros/support/rig.ts';
import { LINKS } from './links.ts';

describe.each(LINKS)('the whole loop over $name', ({ open, keepsCaps }) => {
  it('moves a carton to its bay, and verifies it', async () => {
    const rig = await open(TINY_SITE);
    const { bridge } = await openOn(rig);
    expect(await bridge.run('move C-104 to bay 4', OPERATOR)).toMatchObject({ outcome: 'verified' });
    const { cartons, violations } = rig.twin.truth();
    expect(cartons['C-104'].slice(0, 2)).toEqual([expect.closeTo(3, 0), expect.closeTo(4.2, 0)]);
    expect(violations).toEqual([]);
  });

  it('follows a path with a corner', async () => {
    const rig = await open(OPEN_FLOOR);
    const { propose } = await openOn(rig);
    const path = [
      [5, 3],
      [5, 4],
    ];
    expect(await propose({ type: 'navigate', path, speed: 1 })).toMatchObject({ outcome: 'verified' });
    expect(rig.twin.truth()).toMatchObject({ violations: [], speed: 0 });
    expect(rig.twin.truth().robot.slice(0, 2)).toEqual([expect.closeTo(5, 1), expect.closeTo(4, 1)]);
  });

  it('tells a bolted carton from a free one by a 2 mm tap', async () => {
    const tap = async (site) =>
      (await openOn(await open(site))).propose({ type: 'probe', target: 'C-104', distance: 0.002, maxForce: 30 });
    expect((await tap(TINY_SITE)).effect.touch.moved).toBeCloseTo(0.002, 3);
    const bolted = await tap(BOLTED);
    if (keepsCaps)
      expect(bolted.effect.touch).toMatchObject({ moved: expect.closeTo(0, 3), force: expect.closeTo(30, -0.6) });
    // A cancel comes too late against something rigid. The receipt must then show the force that was reached.
    else expect([bolted.outcome, bolted.effect.peak.push > 30]).toEqual(['failed', true]);
  });
});
