import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openBridge } from '../../src/app/open.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { parseVerifierKey } from '../../src/log/keys.ts';
import { quickDisk, restore, snapshot } from '../log/support.ts';
import { bridgeOn, OPERATOR } from '../support/bridge.ts';
import { repoRoot } from '../support/files.ts';
import { cartonsIn, outcomesOf, store, work } from './support.ts';

const SEGMENT = '000000000000.jsonl';
const EVERY_RECORD = process.env.PICKBRIDGE_TEST_CUTS === 'all';
const LIST = 'sku,bay\n007,1';
const logOptions = { disk: quickDisk, checkpointEveryMs: 1e9 };

/** The records of a whole shift, and the folder that a crash just after one of them would have left. */
async function crashes() {
  const { bridge, records } = await bridgeOn(store(), { logOptions });
  const checkpoint = snapshot(bridge.logDir).get('checkpoint');
  await work(bridge, LIST);
  await bridge.close();
  const files = snapshot(bridge.logDir).set('checkpoint', checkpoint);
  const lines = files
    .get(SEGMENT)
    .toString()
    .split(/(?<=\n)/);
  const after = ({ seq }) => restore(new Map(files).set(SEGMENT, Buffer.from(lines.slice(0, seq + 1).join(''))));
  const permit = (action) => records.find(({ type, terms }) => type === 'permit' && terms.action.type === action);
  const next = (wanted, { seq }) => records.find((record) => record.type === wanted && record.seq > seq);
  return { records, after, permit, next };
}

describe('a shift that is given again after a crash', () => {
  test('delivers one carton, wherever the log ends', { timeout: 600_000 }, async () => {
    const { records, after, permit, next } = await crashes();
    const [pick, place] = [permit('pick'), permit('place')];
    const telling = [
      next('pickStart', records[0]),
      pick,
      next('twin', pick),
      next('outcome', pick),
      place,
      next('twin', place),
      next('outcome', place),
      next('result', place),
    ];
    for (const last of EVERY_RECORD ? records : telling) {
      const bridge = await openBridge({ site: store(), log: after(last), logOptions });
      const shift = await work(bridge, LIST);
      const found = [last.seq, outcomesOf(shift), cartonsIn(bridge, 'bay-1'), bridge.truth().violations];
      expect(bridge.truth().seconds - shift.seconds).toBeLessThan(2);
      await bridge.close();
      expect(found).toEqual([last.seq, ['C-1 verified'], ['C-1'], []]);
      expect((await auditLog(bridge.logDir)).findings).toEqual([]);
    }
  });

  test.each([
    ['outcome', 'unknown'],
    ['result', 'verified'],
  ])('fetches no other carton for one that was collected after its %s', async (type, outcome) => {
    const { after, permit, next } = await crashes();
    const { bridge, ofType } = await bridgeOn(store(), { log: after(next(type, permit('place'))), logOptions });
    await bridge.collect('C-1', OPERATOR);
    expect(outcomesOf(await work(bridge, LIST))).toEqual([`C-1 ${outcome}`]);
    expect(outcomesOf(await work(bridge, LIST, { retry: true }))).toEqual([`C-1 ${outcome}`]);
    expect(ofType('intent')).toEqual([]);
  });

  test('does not take back a carton that another list has had meanwhile', async () => {
    const { after, permit, next } = await crashes();
    const { bridge } = await bridgeOn(store(), { log: after(next('outcome', permit('pick'))), logOptions });
    expect(outcomesOf(await work(bridge, 'sku,bay\n007,2'))).toEqual(['C-1 verified']);
    expect(outcomesOf(await work(bridge, LIST))).toEqual(['C-2 verified']);
    expect(cartonsIn(bridge, 'bay-2')).toEqual(['C-1']);
  });
});

test('a shift that the first release halted with a load resumes, from a list that is written otherwise', async () => {
  // Its list was `sku,quantity` and `7,2`, with the default bay `2`. It is never written anew.
  const fixture = join(repoRoot, 'test/fixtures/log-halted-shift');
  const trustedKeys = [parseVerifierKey(readFileSync(join(fixture, 'verifier-key'), 'utf8').trim())];
  const site = store({}, { name: 'store', bays: [{ id: 'bay-2', pose: [1, 1, 0] }] });
  const log = restore(snapshot(join(fixture, 'log')));
  const { bridge } = await bridgeOn(site, { log, logOptions: { ...logOptions, trustedKeys } });
  expect(bridge.state().load.id).toBe('C-1');
  const shift = await work(bridge, 'sku,bay\n007,bay-2\n007,bay-2');
  expect([shift.resumed, outcomesOf(shift)]).toEqual([true, ['C-1 verified', 'C-2 verified']]);
  expect(cartonsIn(bridge, 'bay-2')).toEqual(['C-1', 'C-2']);
});
