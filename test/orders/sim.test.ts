import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { KINDS } from '../adapters/ros/support/rig.ts';
import { OPERATOR } from '../support/bridge.ts';
import { atTick, onSim, standingIn } from '../support/stages.ts';
import { outcomesOf, work } from './support.ts';

const BAY = { id: 'bay-1', pose: [1.7, 2.9, 0], size: [1.2, 0.8] };
const SITE = {
  version: 1,
  name: 'nook',
  bounds: [
    [0, 0],
    [3.2, 3.4],
  ],
  bays: [BAY],
  robots: [{ id: 'picker-1', pose: [1.9, 1.3, 0] }],
  cartons: [1.3, 0.8, 1.8].map((y, index) => ({ id: `C-${index + 1}`, sku: '007', pose: [2.8, y, 0], mass: 3 })),
  policy: { people: { presence: 'none' } },
};

/** Each ends the first bridge, and gives what is left to do once that is closed. */
const HALTS = {
  'an emergency stop': (bridge) => void bridge.emergencyStop(OPERATOR),
  'a lost link': (_, stage) => void stage.cut(),
  // The robot stays as it is, and the log has nothing of what came of the action.
  'a crash': (_, { cut, log }) => {
    const files = ['000000000000.jsonl', 'checkpoint'].map((name) => [join(log, name), readFileSync(join(log, name))]);
    cut();
    return () => files.forEach(([path, bytes]) => void writeFileSync(path, bytes));
  },
};

const CASES = [
  ['an emergency stop', 'pick', 230, KINDS[0]],
  ['a lost link', 'pick', 230, KINDS[1]],
  ['a lost link', 'place', 150, KINDS[2]],
  ['a crash', 'pick', 230, KINDS[2]],
  ['a crash', 'navigate', 40, KINDS[0]],
  ['a crash', 'place', 150, KINDS[3]],
];

describe('a shift on sim', () => {
  test.each(CASES)('resumes after %s in a %s, at tick %d, on %j', async (halt, action, tick, kind) => {
    const stage = onSim(SITE, kind);
    const first = await stage.open();
    const seen = atTick(first, action, tick, () => HALTS[halt](first, stage));
    const { halted, tasks } = await work(first, 'sku,bay,quantity\n007,1,2');
    expect([halted, tasks.map(({ open }) => open)]).toEqual([expect.any(String), [true, true]]);
    await first.close();
    seen.struck?.();

    const bridge = await stage.open();
    await bridge.reset(OPERATOR);
    const shift = await work(bridge, 'sku,bay\n007,bay-1\n007,bay-1');
    await bridge.close();
    expect([shift.resumed, outcomesOf(shift)]).toEqual([true, ['C-1 verified', 'C-2 verified']]);
    expect([standingIn(stage.truth(), BAY), stage.truth().violations]).toEqual([['C-1', 'C-2'], []]);
    expect((await auditLog(stage.log)).findings).toEqual([]);
  });
});
