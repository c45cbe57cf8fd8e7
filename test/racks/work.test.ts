import { describe, expect, it } from 'vitest';
import { parsePickList } from '../../adapters/files/pick-list.ts';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { box, bridgeOn, gapBetween, OPERATOR } from '../support/bridge.ts';
import { expectSound, RACK, racked, STOCK, stockWith, trueLocation } from './support.ts';

const verified = async (bridge, text) => {
  const result = await bridge.run(text, OPERATOR);
  expect(result, `${text}: ${result.reason}`).toMatchObject({ outcome: 'verified' });
  return result;
};

describe('work in a rack', () => {
  it('takes a carton from between two others, and disturbs none', async () => {
    const { bridge } = await bridgeOn(racked());
    const before = bridge.truth().cartons;
    await verified(bridge, 'move C-1 to bay 1');
    const { cartons, elevations } = bridge.truth();
    expect([gapBetween(cartons['C-1'], [1, 4.5]) < 0.5, elevations['C-1']]).toEqual([true, 0]);
    for (const id of ['C-2', 'C-3', 'C-4']) expect(cartons[id], id).toEqual(before[id]);
    await expectSound(bridge);
  });

  it('moves cartons between all levels, and puts one away from the floor', async () => {
    const { bridge } = await bridgeOn(racked({ cartons: [...STOCK, { id: 'C-5', pose: [5, 4, 0.4], mass: 3 }] }));
    for (const [id, to] of [
      ['C-3', 'A-04-1'],
      ['C-2', 'A-03-3'],
      ['C-1', 'A-08-2'],
    ]) {
      await verified(bridge, `move ${id} to ${to}`);
      expect(trueLocation(bridge, id)).toBe(to);
    }
    const { bay } = await verified(bridge, 'put C-5 away');
    expect(trueLocation(bridge, 'C-5')).toBe(bay);
    expect((await verified(bridge, 'count rack A')).discrepancies).toEqual([]);
    await expectSound(bridge);
  });

  it('refuses a location that is taken or too low, before it picks', async () => {
    const { bridge, ofType } = await bridgeOn(racked({ cartons: stockWith({ 'C-3': { height: 0.45 } }) }));
    expect(await bridge.run('move C-1 to A-04-2', OPERATOR)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringContaining('C-4'),
    });
    expect(await bridge.run('move C-3 to A-05-1', OPERATOR)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringContaining('shelf above A-05-1'),
    });
    expect(ofType('permit')).toEqual([]);
  });

  it('works in an aisle between racks that stand back to back with others', async () => {
    const row = (id, y, yaw) => ({ ...RACK, id, pose: [6, y, yaw], levels: [0.1, 0.6] });
    const racks = [row('A', 1, 0), row('B', 2.9, Math.PI), row('C', 3.5, 0)];
    const cartons = ['A-03-2', 'B-06-2', 'C-03-2'].map((location) => ({ id: `in ${location}`, location, mass: 3 }));
    const { bridge } = await bridgeOn(racked({ racks, cartons, robots: [{ id: 'picker-1', pose: [2, 2, 0] }] }));
    await verified(bridge, 'move b 6 2 to A-01-1');
    expect(trueLocation(bridge, 'in B-06-2')).toBe('A-01-1');
    expect((await verified(bridge, 'count a')).reason).toBe('rack A holds 2 cartons in 16 locations, as the books say');
    await expectSound(bridge);
  });

  it('works a list by location', async () => {
    const { bridge } = await bridgeOn(racked());
    const check = async (text) => checkOrders(bridge, await parsePickList(Buffer.from(text)), OPERATOR);
    await expect(
      check('location,carton,sku,bay\nA-01-1,,,1\nA-03-2,C-3,,1\nA-03-1,,007,1\nA-09-1,,,1\n'),
    ).rejects.toThrow(
      /line 2: A-01-1 holds no carton.\n.*line 3: A-03-2 holds C-1, and not "C-3".\n.*line 4: C-2 has the SKU "008".*\n.*line 5: .*slots 1 to 8/,
    );
    const list = 'location,bay\na-3-3,1\nA04.2,A-01-1\n';
    const { tasks: picks } = await runShift(bridge, await check(list), OPERATOR);
    expect(picks.map(({ carton, outcome }) => [carton, outcome])).toEqual([
      ['C-3', 'verified'],
      ['C-4', 'verified'],
    ]);
    expect(trueLocation(bridge, 'C-4')).toBe('A-01-1');
    expect((await check(list)).resumes).toMatchObject({ verified: 2 });
  });
});

describe('what differs from the books', () => {
  const astray = {
    'C-1': { twin: { missing: true } },
    'C-2': { twin: { location: 'A-07-3' } },
    'C-3': { twin: { location: 'A-04-2' } },
    'C-4': { twin: { location: 'A-03-3' } },
  };
  const DISCREPANCIES = [
    { location: 'A-03-1', expected: 'C-2', found: null },
    { location: 'A-03-2', expected: 'C-1', found: null },
    { location: 'A-03-3', expected: 'C-3', found: 'C-4' },
    { location: 'A-04-2', expected: 'C-4', found: 'C-3' },
    { location: 'A-07-3', expected: null, found: 'C-2' },
  ];

  it('is found by a count, again by the next, and no longer once it is reconciled', async () => {
    const { bridge } = await bridgeOn(racked({ cartons: stockWith(astray) }));
    const first = await verified(bridge, 'count rack A');
    expect(first.discrepancies).toEqual(DISCREPANCIES);
    expect(first.reason).toMatch(/A-03-3 should hold C-3, and the camera saw C-4 there \(record \d+\)/);
    expect((await verified(bridge, 'count rack A')).discrepancies).toEqual(DISCREPANCIES);
    await bridge.reconcile({ carton: 'C-1' }, OPERATOR);
    await bridge.reconcile({ carton: 'C-2', location: 'a7-3' }, OPERATOR);
    expect((await verified(bridge, 'count rack A')).discrepancies).toEqual(DISCREPANCIES.slice(2, 4));
    await expectSound(bridge);
  });

  it('is reported by a pick', async () => {
    const { bridge } = await bridgeOn(
      racked({ cartons: stockWith({ 'C-1': { twin: { missing: true } }, 'C-4': { twin: { location: 'A-03-2' } } }) }),
    );
    expect(await bridge.run('move C-1 to bay 1', OPERATOR)).toMatchObject({
      outcome: 'failed',
      discrepancies: [{ location: 'A-03-2', expected: 'C-1', found: 'C-4' }],
    });
    await expectSound(bridge);
  });

  it.each([
    ['a camera that sees nothing', { events: [{ type: 'glitch', sensor: 'camera', kind: 'blank', seconds: 9999 }] }],
    [
      'a camera that has frozen',
      { events: [{ at: 1, type: 'glitch', sensor: 'camera', kind: 'frozen', seconds: 9999 }] },
    ],
    ['a pallet before the rack', { events: [{ type: 'drop', id: 'pallet', polygon: box(4.7, 1.35, 5.9, 2.1) }] }],
    ['a person who stands before it', { people: [{ id: 'idler', route: [[5.1, 1.65]] }] }],
  ])('is not made up by %s', async (_, twin) => {
    const { bridge } = await bridgeOn(racked({ twin }));
    expect((await bridge.run('count rack A', OPERATOR)).outcome).not.toBe('verified');
    expect(bridge.truth().violations).toEqual([]);
  });
});
