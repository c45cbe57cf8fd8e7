import { describe, expect, test } from 'vitest';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { unfinishedShifts } from '../../src/runtime/orders/unfinished.ts';
import { quickDisk } from '../log/support.ts';
import { bridgeOn, OPERATOR } from '../support/bridge.ts';
import { atTick } from '../support/stages.ts';
import { cartonsIn, faltering, listOf, outcomesOf, store, work } from './support.ts';

const open = (site = store()) => bridgeOn(site, { logOptions: { disk: quickDisk } });
const check = async (bridge, text, options) =>
  checkOrders(bridge, await listOf(text, options?.partial), OPERATOR, options);

/** The log has the list, and nothing has moved. */
const begin = (bridge, text, options) => work(bridge, text, { ...options, signal: AbortSignal.abort('not yet') });

/** Works a list until the first record that fits. */
async function haltAt(bridge, text, fits, options) {
  const stopListening = bridge.listen((record) => fits(record) && bridge.stop('enough'));
  return work(bridge, text, options).finally(stopListening);
}
const firstResult = ({ type }) => type === 'result';
const onTheDeck = ({ type, load }) => type === 'observation' && load;

describe('a list that is given again', () => {
  test('resumes with its bay spelt otherwise, after another list', async () => {
    const { bridge } = await open();
    const first = await haltAt(bridge, 'sku,bay\n007,1\n007,1', firstResult);
    await work(bridge, 'sku,bay\nX,2');
    const again = await work(bridge, 'sku,bay\n007,bay-1\n007,bay-1');
    expect(again).toMatchObject({ resumed: true, shift: first.shift, outcomes: { verified: 2 } });
    expect(cartonsIn(bridge, 'bay-1')).toEqual(['C-1', 'C-2']);
  });

  test('is known by its picks, also once its cartons have left', async () => {
    const { bridge } = await open();
    const { shift } = await begin(bridge, 'carton,sku,bay,qty\nC-1,,1,\n,X,2,1\n,007,1,2');
    for (const carton of ['C-1', 'C-4']) await bridge.reconcile({ carton }, OPERATOR);
    const same = await check(bridge, 'carton,sku,bay\n,7,bay 1\n,x,two\ncarton c1,007,1\n,007,1');
    expect(same.resumes).toEqual({ shift, verified: 0 });
    for (const other of [',007,1\n,X,1\nC-1,,1\n,007,1', ',007,1\n,X,2\nC-2,,1\n,007,1', ',007,1\n,X,2\nC-1,,1\n,X,2'])
      expect((await check(bridge, `carton,sku,bay\n${other}`, { partial: true })).resumes).toBeUndefined();
  });

  test('is another list once a line that could not be worked is mended', async () => {
    const { bridge } = await open();
    const { shift } = await begin(bridge, 'sku,bay,qty\n007,1,1\nX,1,', { partial: true });
    expect((await check(bridge, 'sku,bay,qty\n007,bay-1,1\nX,bay-1,', { partial: true })).resumes.shift).toBe(shift);
    expect((await check(bridge, 'sku,bay,qty\n007,1,1\nX,1,1')).resumes).toBeUndefined();
  });

  test('is worked once if both copies were checked before either began', async () => {
    const { bridge } = await open();
    const copies = [await check(bridge, 'sku,bay\n007,1'), await check(bridge, 'sku,bay\n007,bay-1')];
    for (const orders of copies) await runShift(bridge, orders, OPERATOR);
    expect(cartonsIn(bridge, 'bay-1')).toEqual(['C-1']);
  });

  test('is remembered for as long as it is unfinished', async () => {
    const { bridge } = await open();
    const { shift } = await begin(bridge, 'sku,bay\n007,1');
    const finished = [];
    for (let at = 0; at < 102; at += 1) finished.push(await work(bridge, `carton,bay\nZ${at},1`, { partial: true }));
    expect(await unfinishedShifts(bridge)).toMatchObject([{ shift }]);
    const resumed = async (text) => (await check(bridge, text, { partial: true })).resumes?.shift;
    expect(await resumed('sku,bay\n007,bay-1')).toBe(shift);
    expect([await resumed('carton,bay\nZ0,1'), await resumed('carton,bay\nZ2,1')]).toEqual([
      undefined,
      finished[2].shift,
    ]);
  });

  test('is refused as an edit of any unfinished list, but not for a SKU that it shares with one', async () => {
    const { bridge } = await open();
    await haltAt(bridge, 'sku,bay\n007,1\nX,1\n007,2', firstResult);
    await work(bridge, 'carton,bay\nC-77,1', { partial: true });
    await expect(check(bridge, 'sku,bay\n007,1\nX,1')).rejects.toThrow(/edited copy .* would repeat 1 pick/);
    expect((await check(bridge, 'sku,bay\n007,1')).picks).toHaveLength(1);
  });
});

describe('a carton that an unfinished list names', () => {
  test('is no stock for another list', async () => {
    const { bridge } = await open();
    await begin(bridge, 'carton,bay\nC-1,2');
    await expect(check(bridge, 'sku,bay,qty\n007,1,3')).rejects.toThrow(/the stock is 2, besides 1 .* unfinished list/);
    expect(outcomesOf(await work(bridge, 'sku,bay\n007,1'))).toEqual(['C-2 verified']);
  });

  test('is not taken from the deck for a SKU', async () => {
    const { bridge } = await open();
    await haltAt(bridge, 'carton,bay\nC-1,2', onTheDeck);
    expect((await work(bridge, 'sku,bay\n007,1')).halted).toMatch(/carries C-1/);
  });

  test('is not asked for again if it is collected from its own bay before its turn', async () => {
    const { bridge } = await open();
    await bridge.run('C-1 to bay 2', OPERATOR);
    await begin(bridge, 'carton,bay\nC-1,2');
    await bridge.collect('C-1', OPERATOR);
    expect((await work(bridge, 'carton,bay\nC-1,2')).tasks).toMatchObject([{ outcome: 'unknown', open: false }]);
  });

  test('is offered for collection only once a later list has delivered it', async () => {
    const { bridge } = await open();
    const offers = [];
    const onFullBay = async (_, cartons) => offers.push(cartons);
    await bridge.run('C-1 to bay 2', OPERATOR);
    await begin(bridge, 'carton,bay\nC-1,1');
    await work(bridge, 'sku,bay\nX,2', { onFullBay });
    expect(offers).toEqual([]);
    expect((await check(bridge, 'carton,bay\nC-1,2')).warnings).toContainEqual(
      expect.stringMatching(/unfinished list/),
    );
    await work(bridge, 'carton,bay\nC-1,2');
    await work(bridge, 'sku,bay\nX,2', { onFullBay });
    expect(offers).toEqual([['C-1']]);
  });
});

describe('a carton that a SKU line has set out for', () => {
  const LIST = 'sku,bay\n007,2';

  test.each([
    ['collected', (bridge) => bridge.collect('C-1', OPERATOR)],
    ['reported as removed', (bridge) => bridge.reconcile({ carton: 'C-1' }, OPERATOR)],
  ])('is replaced if it was set aside and then %s', async (_, takeAway) => {
    const { bridge } = await open();
    const planner = faltering(({ state, task }) => state.load && task.bay === 'bay-2');
    await haltAt(bridge, LIST, ({ type, outcome }) => type === 'result' && outcome === 'verified', { planner });
    expect(cartonsIn(bridge, 'bay-1')).toEqual(['C-1']);
    await takeAway(bridge);
    expect((await work(bridge, LIST)).tasks).toMatchObject([
      { carton: 'C-2', outcome: 'verified', passedOver: [{ carton: 'C-1' }] },
    ]);
  });

  test('is not offered by another list from where it was set aside, even once its line has failed', async () => {
    const { bridge } = await open();
    const planner = faltering(({ state, task }) => state.load && task.bay === 'bay-1');
    expect(outcomesOf(await work(bridge, 'sku,bay\n007,1', { planner }))).toEqual(['C-1 failed']);
    const offers = [];
    const { tasks } = await work(bridge, 'sku,bay\nX,2', { onFullBay: async (_, cartons) => offers.push(cartons) });
    expect([offers, tasks[0].reason]).toEqual([[], expect.stringMatching(/bay-2 is full/)]);
  });

  /** The carton stands in its bay, and the arm is still on its way back. */
  async function haltedInItsBay() {
    const { bridge } = await open();
    atTick(bridge, 'place', 150, () => bridge.stop('enough'));
    expect((await work(bridge, LIST)).tasks).toMatchObject([{ open: true }]);
    expect([bridge.state().load, cartonsIn(bridge, 'bay-2')]).toEqual([undefined, ['C-1']]);
    return bridge;
  }

  test('is not offered to be collected by another list', async () => {
    const bridge = await haltedInItsBay();
    await bridge.propose({ action: { type: 'retract' } }, OPERATOR);
    const events = [];
    const onProgress = (event) => event.type === 'waiting' && events.push(event) && bridge.stop();
    await work(bridge, 'sku,bay\nX,2', { waitForRoom: true, onProgress });
    expect(events).toEqual([{ type: 'waiting', bays: ['bay-2'], collectable: [] }]);
  });

  test('is not replaced if it is collected from its own bay just as the shift resumes', async () => {
    const bridge = await haltedInItsBay();
    bridge.listen(({ type }) => type === 'pickStart' && bridge.collect('C-1', OPERATOR));
    expect(outcomesOf(await work(bridge, LIST))).toEqual(['C-1 unknown']);
    expect(outcomesOf(await work(bridge, LIST, { retry: true }))).toEqual(['C-1 unknown']);
    expect(cartonsIn(bridge, 'bay-2')).toEqual([]);
  });

  test('is not delivered again when it has been collected and comes back into stock', async () => {
    const bridge = await haltedInItsBay();
    await bridge.collect('C-1', OPERATOR);
    await bridge.stock(bridge.site.cartons[0], OPERATOR);
    expect(outcomesOf(await work(bridge, LIST))).toEqual(['C-1 unknown']);
    expect(cartonsIn(bridge, 'bay-2')).toEqual([]);
  });
});
