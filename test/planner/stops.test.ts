import { describe, expect, test } from 'vitest';
import { diceOf } from '../safety/support/random-sites.ts';
import { OPERATOR } from '../support/bridge.ts';
import { atTick, onSim, onTwin, standingIn } from '../support/stages.ts';

const EVERY_TICK = process.env.PICKBRIDGE_TEST_CUTS === 'all';
const TASK = { carton: 'C-1', bay: 'bay-1' };
const BAY = { id: 'bay-1', pose: [1.7, 2.9, 0], size: [1.2, 0.8] };
const FINISHED = { outcome: 'verified', inBay: ['C-1'], load: undefined, violations: [] };

/** The robot faces C-1, which has a wall behind it and a carton on either side. The bay is a turn away. */
const nook = (elevation) => ({
  version: 1,
  name: 'nook',
  bounds: [
    [0, 0],
    [2.9, 3.4],
  ],
  bays: [{ ...BAY, elevation }],
  robots: [{ id: 'picker-1', pose: [1.7, 1.3, 0] }],
  cartons: [1.3, 0.8, 1.8].map((y, index) => ({ id: `C-${index + 1}`, pose: [2.6, y, 0], mass: 3, elevation })),
  policy: { people: { presence: 'none' } },
});

const STOPS = {
  stop: (bridge) => bridge.stop(),
  emergency: (bridge) => bridge.emergencyStop(OPERATOR),
  restart: (bridge) => bridge.close(),
};

/** Stops the task at one tick of an action, and gives it again. */
async function stopAt(stage, action, tick, how) {
  let bridge = await stage.open();
  try {
    const seen = atTick(bridge, action, tick, () => STOPS[how](bridge));
    let result = await bridge.run(TASK, OPERATOR);
    if (tick < seen.ticks) {
      await seen.struck;
      if (how === 'emergency') await bridge.reset(OPERATOR);
      if (how === 'restart') bridge = await stage.open();
      result = await bridge.run(TASK, OPERATOR);
    }
    const truth = stage.truth();
    const end = { ...result, inBay: standingIn(truth, BAY), load: bridge.state().load, violations: truth.violations };
    return { ticks: seen.ticks, end };
  } finally {
    await bridge.close();
  }
}

describe.each([
  ['the twin', onTwin, 6],
  ['sim', onSim, 1],
])('on %s, the built-in planner finishes a task that was stopped', (name, stageOf, samples) => {
  const cases = ['pick', 'place'].flatMap((action) => [0, 0.8].map((elevation) => [action, elevation]));
  test.each(cases)('in a %s at a height of %d m', EVERY_TICK ? { timeout: 0 } : {}, async (action, elevation) => {
    const { ticks } = await stopAt(stageOf(nook(elevation)), action, Infinity);
    expect(ticks).toBeGreaterThan(100);
    const dice = diceOf(`${name} ${action} ${elevation}`);
    const parts = EVERY_TICK ? ticks : samples;
    for (let part = 0; part < parts; part += 1) {
      const tick = Math.floor((dice.between(part, part + 1) * ticks) / parts);
      for (const how of EVERY_TICK ? Object.keys(STOPS) : [dice.oneOf(Object.keys(STOPS))]) {
        const { end } = await stopAt(stageOf(nook(elevation)), action, tick, how);
        expect.soft(end, `${how} at tick ${tick}: ${end.reason}`).toMatchObject(FINISHED);
      }
    }
  });
});

test.each([0, 10, 20, 30])(
  'a load is drawn in and set down elsewhere if its place is filled at tick %d',
  async (tick) => {
    const bay = { id: 'bay-1', pose: [1.5, 1.5, 0], size: [1.2, 1.2] };
    const stage = onTwin({
      version: 1,
      name: 'filled',
      bounds: [
        [0, 0],
        [8, 6],
      ],
      bays: [bay],
      robots: [{ id: 'picker-1', pose: [3.5, 3, 0] }],
      cartons: [5, 6].map((x, index) => ({ id: `C-${index + 1}`, pose: [x, 4.75, 0], mass: 3 })),
    });
    const bridge = await stage.open();
    const cuts = [];
    bridge.listen(({ type, cause }) => type === 'effect' && cause && cuts.push(cause));
    atTick(bridge, 'place', tick, ({ terms }) =>
      bridge.twin.happen({ type: 'move', at: 0, carton: 'C-2', pose: terms.action.pose }, OPERATOR),
    );
    const { reason } = await bridge.run(TASK, OPERATOR);
    const truth = stage.truth();
    await bridge.close();
    expect([cuts, reason]).toEqual([['obstacle'], 'C-1 was seen standing in bay-1']);
    expect([standingIn(truth, bay), truth.violations]).toEqual([['C-1', 'C-2'], []]);
  },
);
