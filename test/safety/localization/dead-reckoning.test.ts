import { expect, it } from 'vitest';
import { DeadReckoning } from '../../../safety/localization/dead-reckoning.ts';

/** What is still in dispute after localization has jumped along x, and a fit has pinned the new pose. */
function disputedAfter(jump, through) {
  const reckoning = new DeadReckoning();
  const base = (at, x) => ({ at, pose: [x, 0, 0], speed: 0, turnRate: 0 });
  reckoning.settle({ pinned: 2, axis: 0, hits: 60, through: 0 });
  reckoning.advance(base(0, 0), base(0.1, jump), true);
  reckoning.settle({ pinned: 2, axis: 1, hits: 60, through });
  return reckoning.view;
}

it('a jump stays in dispute while the fit that pins it sends many beams through the map', () => {
  expect(disputedAfter(0.4, 16)).toEqual({ disputed: 0.4, doubt: { axis: 0, along: 0.4, around: 0 } });
  expect([disputedAfter(0.4, 15).disputed, disputedAfter(0.09, 30).disputed]).toEqual([0, 0]);
});
