import { expect, test } from 'vitest';
import { localVerifierKeys } from '../../src/log/keyring.ts';
import { verifyReceipt } from '../../src/log/receipt.ts';
import { hall } from '../support/bridge.ts';
import { NOBODY_AROUND, NUDGE, serving } from './support.ts';

const PROBE = { type: 'probe', target: 'C-1', kind: 'tap', distance: 0.002, maxForce: 35 };

test('after a restart from a snapshot, keys, receipts and proofs are as they were', async () => {
  const first = await serving();
  const probe = ({ as }) => as.operator('submitAction', { body: { action: PROBE }, key: 'k', query: { wait: 60 } });
  const job = await probe(first);
  const task = await first.as.operator('submitIntent', { body: { text: 'move C-1 to bay 1' }, query: { wait: 60 } });
  const seqs = [0, job.seq, task.seq, first.ofType('effect').at(-1).seq, first.ofType('result')[0].seq];
  const receiptsOf = ({ as }) => Promise.all(seqs.map((seq) => as.viewer('receipt', { params: { seq } })));
  const receipts = await receiptsOf(first);
  // The later records fall into another block of the index.
  for (let value = 0; value < 600; value++) {
    first.bridge.journal.record({ type: 'telemetry', by: { name: 'ann', role: 'operator' }, metric: 'fan', value });
  }
  await first.bridge.journal.snapshot();
  await first.server.close();

  const second = await serving({ log: first.log });
  expect(await probe(second)).toMatchObject({ id: job.id, seq: job.seq, outcome: job.outcome });
  expect(second.ofType('proposal')).toEqual([]);
  expect(await receiptsOf(second)).toEqual(receipts);
  for (const seq of seqs) {
    const proof = await second.as.viewer('proof', { params: { seq } });
    expect(verifyReceipt(proof, await localVerifierKeys())).toMatchObject({ ok: true, record: { seq } });
  }
});

test('a record of an earlier run stays withheld if it was during its task', async () => {
  const context = [{ roles: ['viewer'], task: { cartons: ['C-1'] }, cartons: 'none' }, { roles: ['viewer'] }];
  const site = hall({ policy: { ...NOBODY_AROUND, context } });
  const first = await serving({ site });
  const job = await first.act(NUDGE);
  const task = await first.as.operator('submitIntent', { body: { text: 'move C-1 to bay 1' }, query: { wait: 60 } });
  await first.bridge.journal.snapshot();
  await first.server.close();

  const { as } = await serving({ site, log: first.log });
  const shown = (await as.viewer('records', { query: { limit: 1000 } })).records.map(({ seq }) => seq);
  expect(shown).toContain(job.seq);
  expect(shown.filter((seq) => seq >= task.seq && seq <= first.ofType('result')[0].seq)).toEqual([]);
});
