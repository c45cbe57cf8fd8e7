import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseVerifierKey } from '../../src/log/keys.ts';
import { readRecords } from '../../src/log/reader.ts';
import * as log from '../log/support.ts';
import { repoRoot, scratchDir } from '../support/files.ts';
import { ann, audit, logOptions, recordsOf, session, tiny } from './support.ts';

// Written by commit b465e64, the last to write format 1. It is never made again.
const FIXTURE = join(repoRoot, 'test/fixtures/log-b465e64');
const oldLog = join(FIXTURE, 'log');
const oldKey = readFileSync(join(FIXTURE, 'verifier-key'), 'utf8').trim();

async function read(dir) {
  const records = [];
  for await (const record of readRecords(dir)) records.push(record);
  return records;
}

/** Follows a record's references back to its proposal. */
function proposalOf(record, records) {
  if (record.type === 'proposal') return record;
  const earlier = records[record.proposal ?? record.decision ?? record.effect ?? record.permit];
  return earlier && proposalOf(earlier, records);
}

test('a log of format 1 is read whole, with the robot and the step in each envelope', async () => {
  const [stored, records] = [recordsOf(oldLog), await read(oldLog)];
  expect(stored.filter((record) => 'step' in record)).toEqual([]);
  expect(records.map(({ step, ...rest }) => rest)).toEqual(stored.map((record) => ({ ...record, robot: 'picker' })));

  const proposals = records.filter(({ type }) => type === 'proposal');
  expect(new Set(proposals.map(({ step }) => step)).size).toBe(proposals.length);
  for (const { seq, step, context = seq } of proposals) {
    const choice = records[context - 1];
    expect(step).toBe(choice.type === 'choice' ? choice.seq : context);
  }
  for (const record of records) {
    const isLaterLook = record.type === 'readback' && record.effect === undefined;
    const proposal = proposalOf(record, records);
    if (proposal) expect(record.step, `record ${record.seq}`).toBe(isLaterLook ? undefined : proposal.step);
    if (record.type === 'readback') expect(records[record.observation].step).toBe(record.step);
    if (['run', 'intent', 'result', 'latch', 'request'].includes(record.type)) expect(record.step).toBeUndefined();
  }
});

test('it passes the audit, and goes on in format 2 with all that it knew', async () => {
  const before = await audit(oldLog, { keys: [oldKey] });
  expect(before.findings).toEqual([]);

  const dir = scratchDir();
  cpSync(oldLog, dir, { recursive: true });
  const site = tiny({ policy: { approval: { actions: ['jog'] }, context: [{ roles: ['planner'], cartons: 'task' }] } });
  const options = { log: dir, site, logOptions: { ...logOptions, trustedKeys: [parseVerifierKey(oldKey)] } };
  const work = async (bridge, propose) => {
    expect(bridge.state().cartons.map(({ id }) => id)).toEqual(['C-2']);
    expect(bridge.grounding().memories).toContainEqual(expect.objectContaining({ claim: 'fixed' }));
    expect(bridge.journal.requests.answered.get('1'.repeat(64)).job).toMatchObject({ outcome: 'verified' });
    expect(bridge.journal.ledger.shifts).toHaveLength(1);
    expect((await propose({ type: 'retract' }, ann)).outcome).toBe('verified');
    await bridge.journal.snapshot();
  };
  await session(work, options);
  await session(work, options);

  expect(log.storedLines(dir).slice(0, before.records)).toEqual(log.storedLines(oldLog));
  const added = recordsOf(dir).slice(before.records);
  expect(added[0]).toMatchObject({ type: 'run', format: 2 });
  expect(added.filter(({ robot }) => robot !== 'picker')).toEqual([]);
  // The old runs were under earlier rules, which are not simulated.
  expect(await audit(dir, { resimulate: true })).toMatchObject({ findings: [], resimulated: { runs: 2 } });
});

test('a run that is put into format 1 reads as it was written, and is simulated again', async () => {
  const dir = await session((bridge) => bridge.run('move C-1 to bay 1', ann));
  const envelopes = (records) => records.map(({ robot, step }) => [robot, step]);
  const written = envelopes(recordsOf(dir));
  const edit = ({ robot, step, ...record }) => (record.type === 'run' ? { ...record, robot, format: 1 } : record);
  log.rewrite(dir, { edit, signer: log.key });
  expect(envelopes(await read(dir))).toEqual(written);
  expect(await audit(dir, { resimulate: true })).toMatchObject({ findings: [], resimulated: { runs: 1 } });
});

test.each([
  ['another step', 'observation', { step: 0 }, 'authority.reference'],
  ['no step', 'effect', { step: undefined }, 'authority.reference'],
  ['a step that is no number', 'effect', { step: 'one' }, 'authority.format'],
  ['another robot', 'latch', { robot: 'other' }, 'authority.reference'],
  ['no robot', 'latch', { robot: undefined }, 'authority.format'],
])('a signed envelope of format 2 with %s is a finding', async (_name, type, lie, code) => {
  const dir = await session(async (bridge, propose) => {
    await propose('back');
    await bridge.emergencyStop(ann);
  });
  const { seq } = recordsOf(dir).findLast((record) => record.type === type);
  log.rewrite(dir, { edit: (record) => (record.seq === seq ? { ...record, ...lie } : record), signer: log.key });
  expect((await audit(dir)).findings).toContainEqual(expect.objectContaining({ code, seq }));
});
