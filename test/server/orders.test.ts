import { expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { hall } from '../support/bridge.ts';
import { serving, until } from './support.ts';

const CARTONS = [1, 2, 3].map((at) => ({
  id: `C-${at}`,
  sku: at === 1 ? '7' : '8',
  pose: [3.5, at * 1.2, 0],
  mass: 3,
}));
const BAYS = [
  { id: 'bay-1', pose: [1, 4.5, 0], size: [1.4, 1.4] },
  { id: 'bay-2', pose: [1, 1, 0], size: [0.55, 0.55] },
];
const site = () => hall({ cartons: CARTONS, bays: BAYS, robots: [{ id: 'picker-1', pose: [2.3, 2.8, 0] }] });
const order = (reference, lines, more) => ({ body: { reference, lines, ...more } });

async function open(log) {
  const served = await serving({ site: site(), bridge: { pace: 100, ...(log && { log }) } });
  const { as } = served;
  const statusOf = async (reference) => (await as.viewer('getOrder', { params: { reference } })).status;
  const reaches = (reference, status) => until(async () => (await statusOf(reference)) === status);
  const results = async () =>
    (await as.viewer('orderResults')).results.map(
      ({ reference, carton, outcome }) => `${reference} ${carton} ${outcome}`,
    );
  return { ...served, statusOf, reaches, results };
}

test('an urgent order goes between the lines of another, and each result has its receipt', async () => {
  const { as, ofType, reaches, results } = await open();
  const first = order('SO/1', [{ sku: 8, quantity: 2, bay: 1 }]);
  const twice = await Promise.all([as.operator('submitOrder', first), as.operator('submitOrder', first)]);
  expect(twice[0].seq).toBe(twice[1].seq);
  await until(() => ofType('intent').length > 0);
  await as.operator('submitOrder', order('rush', [{ carton: 'c1', bay: 'bay 1' }], { priority: 5 }));
  await reaches('SO/1', 'done');
  expect(await results()).toEqual(['SO/1 C-2 verified', 'rush C-1 verified', 'SO/1 C-3 verified']);

  const page = await as.viewer('orderResults', { query: { limit: 2 } });
  const rest = await as.viewer('orderResults', { query: { after: page.next } });
  expect([page.more, rest.more, rest.results.map(({ carton }) => carton)]).toEqual([true, false, ['C-3']]);
  const { records } = await as.viewer('receipt', { params: { seq: rest.results[0].receipt } });
  expect([records[0], records.at(-1)]).toMatchObject([{ carton: 'C-3' }, { type: 'result', outcome: 'verified' }]);

  expect(await as.operator('submitOrder', first)).toMatchObject({ status: 'done', verified: 2 });
  await expect(as.operator('submitOrder', order('SO/1', [{ sku: '7', bay: '1' }]))).rejects.toMatchObject({
    status: 409,
  });
  expect(ofType('intent')).toHaveLength(3);
});

test('a bad order is refused whole, and so is one for a carton that another order names', async () => {
  const { as, ofType } = await open();
  await as.viewer('stop');
  const refusal = (lines) =>
    as.operator('submitOrder', order('B', lines)).catch((error) => `${error.status} ${error.message}`);
  await as.operator('submitOrder', order('A', [{ carton: 'C-1', bay: '1' }]));
  expect(
    await refusal([
      { sku: '8', bay: '1' },
      { carton: 'C-9', bay: '1' },
    ]),
  ).toMatch(/^400 .*line 2: There is no carton/);
  expect(await refusal([{ bay: '1' }])).toMatch(/^400 .*needs a carton/);
  expect(await refusal([{ carton: 'C-1', bay: '2' }])).toMatch(/^409 .*open order/);
  expect(ofType('order')).toHaveLength(1);
});

test('after a stop under load and a restart, orders wait for an operator, and none is done twice', async () => {
  const before = await open();
  const sent = order('A', [{ sku: '8', quantity: 2, bay: '1' }]);
  await before.as.operator('submitOrder', sent);
  await until(() => before.ofType('orderResult').length === 1 && before.bridge.state().load);
  await before.as.viewer('stop');
  await expect(before.as.operator('resumeOrders')).rejects.toMatchObject({ status: 409 });
  await before.as.operator('reset');
  await before.reaches('A', 'held');
  await before.as.operator('submitOrder', order('B', [{ carton: 'C-1', bay: '1' }], { priority: 9 }));
  await before.server.close();

  const { as, bridge, ofType, reaches, results, server } = await open(before.bridge.logDir);
  expect(await as.operator('submitOrder', sent)).toMatchObject({ status: 'held', open: 1 });
  expect((await as.viewer('state')).orders).toMatchObject({ open: 2, held: 'the server was restarted' });
  expect([(await as.viewer('listShifts')).unfinished, ofType('permit')]).toEqual([[], []]);
  await as.operator('resumeOrders');
  await reaches('B', 'done');
  expect(await results()).toEqual(['A C-2 verified', 'A C-3 verified', 'B C-1 verified']);
  await server.close();
  expect((await auditLog(bridge.logDir)).findings).toEqual([]);
});

test('a cancellation lets the pick in hand end, and reports the others', async () => {
  const { as, bridge, ofType, reaches, results } = await open();
  await as.operator('submitOrder', order('A', [{ sku: '8', quantity: 2, bay: '1' }]));
  await as.operator('submitOrder', order('B', [{ carton: 'C-1', bay: '1' }]));
  await until(() => ofType('intent').length > 0);
  const cancel = (reference) => as.operator('cancelOrder', { params: { reference } });
  expect([(await cancel('B')).status, (await cancel('A')).status]).toEqual(['cancelled', 'running']);
  await reaches('A', 'cancelled');
  await cancel('A');
  expect(await results()).toEqual(['B C-1 refused', 'A C-2 verified', 'A null refused']);
  expect([bridge.state().load, ofType('orderCancel').length]).toEqual([undefined, 2]);
});

test('an order for a full bay waits for a collection, and holds no other up', async () => {
  const { as, reaches, results } = await open();
  await as.operator('submitOrder', order('A', [{ sku: '8', quantity: 2, bay: '2' }]));
  await as.operator('submitOrder', order('B', [{ carton: 'C-1', bay: '1' }]));
  await reaches('B', 'done');
  await reaches('A', 'waiting-for-room');
  await as.operator('collect', { params: { id: 'C-2' } });
  await reaches('A', 'done');
  expect(await results()).toEqual(['A C-2 verified', 'B C-1 verified', 'A C-3 verified']);
});
