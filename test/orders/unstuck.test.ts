import { expect, it } from 'vitest';
import { lintSite } from '../../src/audit/lint/lint.ts';
import { box, bridgeOn, gapBetween, hall, OPERATOR } from '../support/bridge.ts';
import { outcomesOf, store, work } from './support.ts';

const NOBODY_HIDDEN = { people: { presence: 'none' } };

/** The robot is 0.6 m wide, and keeps 0.1 m on each side. The door's middle lies between two cells of the planner. */
const behindDoor = (width) =>
  hall({
    obstacles: [
      { id: 'south', polygon: box(4, 0, 4.2, 3 - width / 2) },
      { id: 'north', polygon: box(4, 3 + width / 2, 4.2, 6) },
    ],
    cartons: [{ id: 'C-1', pose: [7, 3, 0], mass: 2 }],
    policy: NOBODY_HIDDEN,
  });

it.for([
  [0.83, 'verified', true],
  [0.79, 'refused', false],
])('through a door of %d m a move is %s, and lint agrees', async ([width, outcome, ok]) => {
  const site = behindDoor(width);
  const { bridge } = await bridgeOn(site);
  expect(await bridge.run({ carton: 'C-1', bay: 'bay-1' }, OPERATOR)).toMatchObject({ outcome });
  expect(bridge.truth().violations).toEqual([]);
  expect(lintSite(site).ok).toBe(ok);
});

const withPerson = (plan) =>
  store(
    {},
    {
      robots: [{ id: 'picker-1', pose: [2.2, 2, 0] }],
      policy: NOBODY_HIDDEN,
      twin: { people: [{ id: 'w', route: [[3.3, 5]], ...plan }] },
    },
  );

it('a line whose way a person bars is tried again after the others', async () => {
  const { bridge, ofType } = await bridgeOn(withPerson({ leavesAfter: 330 }));
  const shift = await work(bridge, 'carton,bay\nC-4,1\nC-1,1\n');
  expect(outcomesOf(shift)).toEqual(['C-4 verified', 'C-1 verified']);
  expect(ofType('pickStart').map(({ carton }) => carton)).toEqual(['C-4', 'C-1', 'C-4']);
});

it('the robot backs off from someone who stays, and their line stays open', async () => {
  const { bridge, ofType } = await bridgeOn(withPerson({}));
  const { tasks, time, seconds } = await work(bridge, 'carton,bay\nC-4,1\nC-1,1\n');
  expect(tasks).toMatchObject([
    { outcome: 'refused', open: true, reason: expect.stringContaining('a person stayed in the way to C-4') },
    { outcome: 'verified' },
  ]);
  const backingOff = ofType('proposal').filter(({ why }) => why === 'back off from what stands near');
  const ends = backingOff.map(({ step }) =>
    ofType('effect')
      .find((effect) => effect.step === step)
      .track.at(-1),
  );
  expect(Math.max(...ends.map(([, x, y]) => gapBetween([x, y], [3.3, 5])))).toBeGreaterThan(2);
  expect(bridge.truth().violations).toEqual([]);
  expect(time.held).toBeGreaterThan(seconds / 4);
});

it('a shift says where its time went', async () => {
  const { bridge } = await bridgeOn(store({}, { policy: NOBODY_HIDDEN }));
  const { time, seconds } = await work(bridge, 'carton,bay\nC-4,1\n');
  const { driving, turning, arm, probing, looking, held, least } = time;
  expect(Math.min(driving, turning, arm, looking)).toBeGreaterThan(0);
  expect(held).toBe(0);
  expect((driving + turning + arm + probing + looking) / seconds).toBeCloseTo(0.95, 1);
  expect(least).toBeGreaterThan((gapBetween([2.9, 2], [3.1, 5]) + 1) / 1.5);
  expect(least).toBeLessThan(driving + turning + arm);
});

it('a route goes round a long row of cartons, however far that leads', async () => {
  const row = Array.from({ length: 600 }, (_, at) => ({
    id: `R-${at}`,
    pose: [4 + (at % 12) * 0.45, 0.2 + Math.floor(at / 12) * 0.35, 0],
  }));
  const { bridge, ofType } = await bridgeOn(
    hall({ bounds: box(0, 0, 13, 21).filter((_, at) => at % 2 === 0), cartons: row, policy: NOBODY_HIDDEN }),
  );
  expect(await bridge.run({ verb: 'go', pose: [11, 2, 0] }, OPERATOR)).toMatchObject({ outcome: 'verified' });
  expect(Math.max(...ofType('proposal')[0].action.path.map(([, y]) => y))).toBeGreaterThan(17.5);
});
