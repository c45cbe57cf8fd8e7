import { describe, expect, test } from 'vitest';
import { openBridge } from '../../src/app/open.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { quickDisk } from '../log/support.ts';
import { bridgeOn, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { cartonsIn, faltering, outcomesOf, store, work } from './support.ts';

const TWO_TO_THE_SMALL_BAY = 'carton,bay\nC-1,2\nC-2,2\nC-3,1';

describe('a shift', () => {
  test('goes on past a line that fails, takes another carton of a SKU, and leaves a sound log', async () => {
    const { bridge } = await bridgeOn(store({ 'C-1': { bolted: true }, 'C-4': { missing: true } }));
    const events = [];
    const list = 'carton,sku,bay\nC-4,,1\nC-77,,1\n,007,1';
    const shift = await work(bridge, list, { partial: true, onProgress: (event) => events.push(event) });
    expect(shift.tasks).toMatchObject([
      { line: 2, carton: 'C-4', open: false },
      { line: 3, outcome: 'refused', reason: expect.stringMatching(/no carton "C-77"/), open: false },
      { line: 4, carton: 'C-2', outcome: 'verified', passedOver: [{ carton: 'C-1' }] },
    ]);
    expect(shift.outcomes.verified).toBe(1);
    expect(events.map(({ done }) => done)).toEqual([1, 2, 3]);
    expect(shift.seconds).toBeCloseTo(bridge.truth().seconds, -0.5);
    expect(shift.picksPerHour).toBeCloseTo(3600 / shift.seconds);
    expect(cartonsIn(bridge, 'bay-1')).toEqual(['C-2']);
    await bridge.close();
    expect((await auditLog(bridge.logDir, { resimulate: true })).findings).toEqual([]);
  });

  test('leaves the lines of a full bay open without a move, and takes them up when it is given again', async () => {
    const { bridge, ofType } = await bridgeOn(store());
    const first = await work(bridge, TWO_TO_THE_SMALL_BAY);
    expect(outcomesOf(first)).toEqual(['C-1 verified', 'C-2 refused', 'C-3 verified']);
    expect(first.tasks[1]).toMatchObject({ reason: expect.stringMatching(/bay-2 is full/), open: true });
    await bridge.collect('C-1', OPERATOR);
    const second = await work(bridge, 'Carton;Bay\n\nC-1;2\nC-2;2\nC-3;1');
    expect(second).toMatchObject({ resumed: true, shift: first.shift, outcomes: { verified: 3 } });
    expect(second.seconds).toBeGreaterThan(first.seconds);
    expect(ofType('intent').map(({ carton }) => carton)).toEqual(['C-1', 'C-3', 'C-2']);
  });

  test('can wait for a full bay to be collected', async () => {
    const { bridge } = await bridgeOn(store());
    const onProgress = ({ type }) => type === 'waiting' && bridge.collect('C-1', OPERATOR);
    const shift = await work(bridge, 'sku,bay,quantity\n007,2,2', { waitForRoom: true, onProgress });
    expect(outcomesOf(shift)).toEqual(['C-1 verified', 'C-2 verified']);
    expect(cartonsIn(bridge, 'bay-2')).toEqual(['C-2']);
  });

  test('sets aside a carton that it cannot deliver, and a retry fetches it from there', async () => {
    const { bridge } = await bridgeOn(store());
    const planner = faltering(({ state, task }) => state.load && task.bay === 'bay-2');
    const list = 'sku,bay\n007,2';
    const { tasks, halted } = await work(bridge, list, { planner });
    expect(tasks).toMatchObject([{ outcome: 'failed', reason: 'it gave up; C-1 was set aside in bay-1' }]);
    expect([halted, bridge.state().load, cartonsIn(bridge, 'bay-1')]).toEqual([undefined, undefined, ['C-1']]);
    expect(outcomesOf(await work(bridge, list))).toEqual(['C-1 failed']);
    expect(outcomesOf(await work(bridge, list, { retry: true }))).toEqual(['C-1 verified']);
    expect([cartonsIn(bridge, 'bay-1'), cartonsIn(bridge, 'bay-2')]).toEqual([[], ['C-1']]);
  });

  test('comes back to a carton that it has set aside, after the other lines', async () => {
    const { bridge, ofType } = await bridgeOn(store());
    const planner = faltering(({ state, task }) => state.load && task.bay === 'bay-2' && ofType('intent').length < 5);
    const shift = await work(bridge, 'carton,bay\nC-1,2\nC-2,1', { planner });
    expect(outcomesOf(shift)).toEqual(['C-1 verified', 'C-2 verified']);
    expect(ofType('pickStart').map(({ carton }) => carton)).toEqual(['C-1', 'C-2', 'C-1']);
  });

  test('halts with a carton that no bay takes, and so does a list that does not want it', async () => {
    const { bridge } = await bridgeOn(store());
    const first = await work(bridge, TWO_TO_THE_SMALL_BAY, { planner: faltering(({ state }) => state.load) });
    expect(first.halted).toMatch(/C-1 is on the deck/);
    expect(first.tasks.map(({ open }) => open)).toEqual([true, true, true]);
    expect((await work(bridge, 'sku,bay\nX,1')).halted).toMatch(/carries C-1, which is not on the list/);
  });

  test.each([
    ['echo-state', /odometry/],
    ['dead-actuator', /arm has failed/],
  ])('halts once %s has come to light', async (fault, why) => {
    const { bridge, ofType } = await bridgeOn(store(), { fault });
    const shift = await work(bridge, 'carton,bay\nC-4,1\nC-1,1');
    expect(shift).toMatchObject({ halted: expect.stringMatching(why), tasks: [{ outcome: 'failed' }, { open: true }] });
    expect(ofType('intent')).toHaveLength(1);
  });

  test('halts after ten failures in a row', async () => {
    const cartons = Array.from({ length: 11 }, (_, at) => ({ id: `C-${at}`, pose: [4.2, 0.5 + at / 2, 0] }));
    const { bridge } = await bridgeOn(store({}, { cartons }));
    const list = `carton,bay\n${cartons.map(({ id }) => `${id},1`).join('\n')}`;
    const shift = await work(bridge, list, { planner: faltering(() => true) });
    expect(shift).toMatchObject({ outcomes: { failed: 10, refused: 1 }, halted: expect.stringMatching(/in a row/) });
  });

  test.each([
    ['a stop in a pick', 'permit', (bridge) => bridge.stop('enough')],
    ['a stop between two picks', 'pickMiss', (bridge) => bridge.stop('enough')],
    ['closing the bridge', 'permit', (bridge) => [bridge.stop('enough'), bridge.close()]],
    ['an emergency stop', 'permit', (bridge) => bridge.emergencyStop(OPERATOR, 'enough')],
  ])('sets out no more after %s', async (_, type, stop) => {
    const { bridge, ofType } = await bridgeOn(store());
    bridge.listen((record) => record.type === type && stop(bridge));
    const shift = await work(bridge, 'carton,bay\nC-77,1\nC-1,1\nC-2,1', { partial: true });
    expect(shift.halted).toMatch(/enough/);
    expect(shift.tasks.map(({ open }) => open)).toEqual([false, true, true]);
    expect(ofType('effect')).toEqual([]);
  });

  test('calls no pick verified whose result did not reach the disk', async () => {
    let isFull = false;
    const open = async (...args) => {
      const file = await quickDisk.open(...args);
      return { ...file, append: (bytes) => (isFull ? Promise.reject(new Error('ENOSPC')) : file.append(bytes)) };
    };
    const bridge = await openBridge({ site: store(), log: scratchDir(), logOptions: { disk: { ...quickDisk, open } } });
    bridge.listen(({ type }) => {
      isFull ||= type === 'result';
    });
    const shift = await work(bridge, 'carton,bay\nC-1,1');
    expect([outcomesOf(shift), shift.halted]).toEqual([['C-1 unknown'], expect.stringMatching(/cannot be written/)]);
    await expect(bridge.close()).rejects.toThrow(/ENOSPC/);
  });

  test('keeps to the cartons that the policy shows', async () => {
    const context = [{ roles: ['operator'], cartons: 'all', except: { ids: ['C-1'] } }];
    const { bridge } = await bridgeOn(store({}, { policy: { context } }));
    await expect(work(bridge, 'carton,bay\nC-1,1')).rejects.toThrow(/There is no carton "C-1".$/);
    await expect(work(bridge, 'sku,bay,quantity\n007,1,3')).rejects.toThrow(/the stock is 2.$/);
  });

  test('is refused to a viewer, and stays open for an operator', async () => {
    const { bridge, ofType } = await bridgeOn(store());
    const { tasks } = await work(bridge, 'sku,bay\nX,1', { identity: { name: 'guest', role: 'viewer' } });
    expect(tasks).toMatchObject([{ outcome: 'refused', reason: expect.stringMatching(/viewer/), open: true }]);
    expect(ofType('permit')).toEqual([]);
  });

  test('does not take an edited list for a new one, unless it is told to', async () => {
    const { bridge } = await bridgeOn(store());
    await work(bridge, 'sku,bay\n007,1\nY,1', { partial: true });
    await expect(work(bridge, 'sku,bay\n007,1\nX,1')).rejects.toThrow(/edited copy .* would repeat 1 pick/);
    expect(outcomesOf(await work(bridge, 'sku,bay\n007,1', { newShift: true }))).toEqual(['C-2 verified']);
  });

  test('cannot begin during another', async () => {
    const { bridge } = await bridgeOn(store());
    const beforePick = () => expect(work(bridge, 'sku,bay\nX,1')).rejects.toThrow(/being worked already/);
    await work(bridge, 'sku,bay\nY,1', { partial: true, beforePick });
    expect.assertions(1);
  });
});
