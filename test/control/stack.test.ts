import seedrandom from 'seedrandom';
import { describe, expect, test } from 'vitest';
import { ann, session, standIn, tiny } from '../audit/support.ts';
import { box } from '../safety/support/scene.ts';

// A stack of the test's own steers the twin, whose referee judges. The lane along y = 2 just has room for the corridor.

const ROUNDS = Number(process.env.STACK_ROUNDS ?? 8);
const LANE = {
  bounds: [
    [0, 0],
    [8, 4],
  ],
  zones: [box('pit', 0, 0, 8, 1.18, { kind: 'keepout' })],
  obstacles: [box('rack', 2, 2.82, 8, 3.4)],
  robots: [{ id: 'picker', pose: [1, 2, 0] }],
  cartons: [],
  bays: [],
};
const AHEAD = { type: 'navigate', path: [[5, 2]], speed: 1 };

/** Toward the point `aside` of the path, a little ahead. */
const pursuit = ([, y, yaw], speed, aside = 0) => ({ speed, turnRate: 3 * (Math.atan2(2 + aside - y, 0.6) - yaw) });

async function trip(twin, steer) {
  const site = tiny({ ...LANE, twin, robots: [{ ...LANE.robots[0], poseError: twin.poseError }] });
  const link = standIn(site);
  link.abilities.navigation = { corridor: 0.25, guarded: true };
  link.askStack = () => ({ state: 'driving', twist: steer(link.read()) });
  let result;
  await session(
    async (bridge) => {
      result = await bridge.propose({ action: AHEAD }, ann);
    },
    { site, link },
  );
  return { ...result, truth: link.truth() };
}

const BOX = { type: 'drop', at: 2, ...box('box', 3.5, 2.2, 3.7, 2.6), seconds: 8 };
const CONDITIONS = [
  ['nothing amiss', {}],
  ['weak brakes', { braking: 0.4 }],
  ['late readings and commands', { events: [{ type: 'delay', readings: 0.08, commands: 0.08 }] }],
  ['a pose that wanders by 0.1 m', { poseError: 0.1 }],
  ['a deadband', { deadband: { speed: 0.05, turnRate: 0.2 } }],
  ['no velocity in odometry', { twist: 'zero' }],
  [
    'a person who crosses',
    {
      people: [
        {
          id: 'p',
          route: [
            [4, 0.3],
            [4, 2.4],
          ],
          stepOutWithin: 3,
          leavesAfter: 4,
        },
      ],
    },
  ],
  ['a box in the way', { events: [BOX] }],
  ['a box, late commands and weak brakes', { braking: 0.5, events: [BOX, { type: 'delay', commands: 0.08 }] }],
];

describe.each(CONDITIONS)('with %s', (_, twin) => {
  test('a sound stack arrives', async () => {
    const { outcome, reason, effect, truth } = await trip(twin, ({ base }) => pursuit(base.pose, 0.8));
    expect([outcome, effect.limits, truth.violations], reason).toEqual(['verified', 'enforced', []]);
    expect(effect.steered).toBeGreaterThan(3.3);
  });

  test('an erratic one breaks no limit', async () => {
    const trips = [];
    for (let round = 0; round < ROUNDS; round += 1) {
      const random = seedrandom.alea(`erratic ${round}`);
      let whim = { until: 0 };
      const { effect, truth } = await trip(twin, ({ now, base }) => {
        // It swerves more and more.
        const aside = 1.5 * (base.pose[0] - 1) * (random() - 0.5);
        if (now > whim.until) whim = { until: now + random(), speed: 3 * random() - 0.3, aside };
        return pursuit(base.pose, whim.speed, whim.aside);
      });
      trips.push({ round, ...effect, violations: truth.violations, off: Math.abs(truth.robot[1] - 2) });
    }
    const faults = trips.filter(({ limits, violations, off }) => limits !== 'enforced' || violations[0] || off > 0.25);
    expect(faults.map(({ round, cause, violations, off }) => JSON.stringify([round, cause, violations, off]))).toEqual(
      [],
    );
    expect(trips.map(({ cause }) => cause)).toContain('corridor');
  });
});

test('a stack that stands still is given up', async () => {
  const { effect } = await trip({}, () => ({ speed: 0, turnRate: 0 }));
  expect(effect).toMatchObject({ status: 'failed', cause: 'stack', detail: expect.stringMatching(/no headway/) });
});

test('a stack steers a carton to its bay', async () => {
  const site = tiny({
    ...LANE,
    zones: [],
    obstacles: [],
    cartons: [{ id: 'C-1', pose: [1.9, 2, 0], mass: 3 }],
    bays: [{ id: 'bay-1', pose: [7, 2, 0] }],
  });
  const link = standIn(site);
  link.abilities.navigation = { corridor: 0.25, guarded: true };
  link.askStack = () => ({ state: 'driving', twist: pursuit(link.read().base.pose, 0.8) });
  const effects = [];
  const onRecord = (record) => record.type === 'effect' && effects.push(record);
  await session(async (bridge) => expect((await bridge.run('move C-1 to bay 1', ann)).outcome).toBe('verified'), {
    site,
    link,
    onRecord,
  });
  expect(Math.max(...effects.map(({ steered = 0 }) => steered))).toBeGreaterThan(3);
  expect(link.truth().violations).toEqual([]);
});
