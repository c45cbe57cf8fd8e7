import { expect, test } from 'vitest';
import { hall } from '../support/bridge.ts';
import { NOBODY_AROUND, serving, until, watch } from './support.ts';

const TAP = { type: 'probe', target: 'C-1', distance: 0.002, maxForce: 30 };
const isLearning = ({ type }) => type === 'choice' || type === 'belief';

/** All that a viewer under this rule gets of some work on a bolted carton: by stream, page, receipt and view. */
async function seenUnder(rule, claimed, work) {
  const cartons = [{ id: 'C-1', pose: [2.9, 2, 0], ...claimed, twin: { mass: 3, bolted: true } }];
  const policy = { ...NOBODY_AROUND, context: [{ roles: ['viewer'], ...rule }] };
  const served = await serving({ site: hall({ cartons, policy }), bridge: { pace: 100 } });
  const { as, url, tokens, ofType } = served;
  const stream = await watch(url, tokens.viewer, { query: '?after=-1&frames=off' });
  await work(served);
  const last = ofType('shiftEnd').at(-1) ?? ofType('result').at(-1) ?? ofType('outcome').at(-1);
  await until(() => stream.records().some(({ seq }) => seq >= last.seq));
  const receipts = await Promise.all(ofType('proposal').map(({ seq }) => as.viewer('receipt', { params: { seq } })));
  const { records } = await as.viewer('records', { query: { limit: 1000 } });
  const all = [...stream.records(), ...records, ...receipts.flatMap((receipt) => receipt.records)];
  return { all, learning: all.filter(isLearning), grounding: await as.viewer('grounding'), ofType };
}

const order = async ({ as }) =>
  as.operator('submitIntent', { body: { text: 'move C-1 to bay 1' }, query: { wait: 60 } });
const tap = ({ act }) => act(TAP);

test('nothing is told of what was learned about a withheld carton', async () => {
  const { learning, grounding, ofType } = await seenUnder({ except: { ids: ['C-1'] } }, { mass: 3 }, order);
  expect(ofType('belief')).not.toEqual([]);
  expect(learning).toEqual([]);
  expect(grounding).toMatchObject({ cartons: [], memories: [], surprises: [] });
});

test('a withheld mass does not show through a belief, an event or its importance', async () => {
  const told = [];
  for (const mass of [3, 40]) {
    const { learning, grounding } = await seenUnder({ fields: ['sku', 'color'] }, { mass }, tap);
    const figures = learning.map(({ type, before, after }) => ({ type, before, after }));
    const [{ movable, rivals, prior }] = grounding.cartons;
    const events = grounding.events.filter(({ kind }) => kind === 'probe');
    told.push({ figures, movable, rivals, prior, events: events.map(({ record: _varies, ...event }) => event) });
  }
  expect(told[0]).toEqual(told[1]);
});

test.each(['mass', 'color'])("a withheld %s does not show through a planner's chances", async (field) => {
  const fields = ['sku', 'color', 'mass'].filter((each) => each !== field);
  const { all, learning } = await seenUnder({ fields }, { mass: 3, color: 'red' }, order);
  const chances = learning.map(({ movable, gain, before, after }) => movable ?? gain ?? before ?? after);
  expect(chances.filter((chance) => chance !== undefined)).toEqual([]);
  const probes = all.filter(({ type, action }) => type === 'proposal' && action.type === 'probe');
  expect(probes.map(({ prediction }) => prediction.confidence ?? prediction.corrected)).toEqual(
    probes.map(() => undefined),
  );
});

test("a pick list's own spelling of a withheld carton, and its hashes, are kept back", async () => {
  const { all } = await seenUnder({ except: { ids: ['C-1'] } }, {}, async ({ as }) => {
    const body = Buffer.from('carton,bay\nc1,1\nc01,7\nc11,1\n');
    const { id } = await as.operator('startShift', { body, query: { partial: 'true' } });
    await as.operator('getShift', { params: { id }, query: { wait: 60 } });
  });
  const ofShift = JSON.stringify(all.filter(({ type }) => /^(shift|pick)/.test(type)).map(({ prev, ...rest }) => rest));
  expect(ofShift).not.toMatch(/c11|[0-9a-f]{64}/);
});
