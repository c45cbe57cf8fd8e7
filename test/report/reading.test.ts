import { join } from 'node:path';
import { Command } from 'commander';
import { beforeAll, expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { readAlong, readLog } from '../../src/audit/report/reading.ts';
import { addReadingOptions, wantedReading } from '../../src/cli/report-options.ts';
import { scratchDir } from '../support/files.ts';
import { altered, recordsIn, writeDay } from './support.ts';

let log, audit, records;
beforeAll(async () => {
  log = await writeDay(join(scratchDir(), 'log'));
  audit = await auditLog(log);
  records = recordsIn(log);
});

const read = (filter = {}, story = undefined) => readLog(log, audit, { filter, story });
const ofType = (type) => records.filter((record) => record.type === type);
const sum = (counts) => Object.values(counts).reduce((a, b) => a + b);

test('the summary agrees with the records', async () => {
  const { summary, caveats } = await read();
  expect(caveats).toEqual([]);
  expect(summary.tasks).toEqual({ verified: 1, failed: 0, refused: 1, abstained: 0, unknown: 0, open: 0 });
  expect(summary.verdicts).toEqual({ allow: ofType('permit').length, deny: 2, escalate: 0 });
  expect(summary).toMatchObject({ approvals: 1, latches: 1 });
  expect(summary.denials.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining(['schema.action', 'speed.max', 'zone.keepout']),
  );
  const effects = ofType('effect');
  expect(summary.peakForces.lift.value).toBe(Math.max(...effects.map(({ peak }) => peak.lift)));
  expect(summary.closest.map(({ value }) => value)).toEqual(effects.flatMap(({ closest }) => closest ?? []).sort());
});

test('filters take in just what they name', async () => {
  const proposals = ofType('proposal');
  const actions = async (filter) => sum((await read(filter)).summary.actions);
  expect(await actions({ operator: 'BEN' })).toBe(3);
  expect(await actions({ operator: 'bo' })).toBe(1);
  expect(await actions({ carton: 'c-1' })).toBe(proposals.length - 3);
  expect(await actions({ carton: 'C-1', operator: 'ben' })).toBe(0);
  expect(await actions({ robot: 'picker' })).toBe(proposals.length);
  const { time } = proposals[3];
  expect(await actions({ since: time })).toBe(proposals.filter((each) => each.time >= time).length);
  expect(await actions({ until: time })).toBe(proposals.filter((each) => each.time <= time).length);
  expect((await read({ robot: 'pickr' })).caveats).toEqual([
    'Nothing in the log concerns the robot "pickr". Did you mean "picker"?',
  ]);
});

test("a carton's story runs from the order to its collection", async () => {
  const { story } = await read({ carton: 'C-1' }, true);
  expect(story[0].text).toBe('ana (claimed) asked to move C-1 to bay-1');
  expect(story.slice(-2).map(({ type }) => type)).toEqual(['result', 'collected']);
  expect(story.map(({ seq }) => seq)).toEqual(story.map(({ seq }) => seq).sort((a, b) => a - b));
});

test("any record of an action leads to that action's story", async () => {
  const { story } = await read({}, ofType('approval')[0].seq);
  expect(story.map(({ type }) => type)).toEqual([
    'proposal',
    'decision',
    'approval',
    'decision',
    'permit',
    'effect',
    'readback',
    'outcome',
  ]);
  expect((await read({}, 0)).caveats).toEqual(['Record 0 is no part of an action.']);
});

test('damage is said, and the rest is still read', async () => {
  const [first] = ofType('proposal');
  const cut = ofType('effect')[2].seq;
  const damaged = altered(log, join(scratchDir(), 'log'), (lines) => lines.with(first.seq, '{').slice(0, cut));
  const { summary, caveats } = await readLog(damaged, await auditLog(damaged), { filter: {} });
  expect(caveats).toEqual([
    expect.stringContaining('failed its integrity check'),
    expect.stringContaining('1 line'),
    expect.stringContaining('4 records'),
  ]);
  expect(summary.actions).toMatchObject({ verified: 1, open: 1 });
  expect(summary.tasks.open).toBe(1);
});

test('what a live log gained after its audit is not read', async () => {
  const { summary } = await readLog(log, { ...audit, records: ofType('outcome')[0].seq + 1 }, { filter: {} });
  expect(sum(summary.actions)).toBe(1);
});

test('--integrity-only reads nothing unless asked', async () => {
  const flags = { integrityOnly: true, json: true };
  expect(await wantedReading(log, flags)).toBeUndefined();
  const wanted = await wantedReading(log, { ...flags, summary: true });
  expect((await wanted.show(audit)).summary.tasks.verified).toBe(1);
});

function parsed(...args) {
  const command = addReadingOptions(new Command().exitOverride().configureOutput({ writeErr() {} }));
  return command
    .action(() => {})
    .parse(args, { from: 'user' })
    .opts();
}

test('times are UTC, and an end takes in all that it names', () => {
  expect(parsed('--since', '2026-03-01', '--until', '2026-03-01')).toEqual({
    since: '2026-03-01T00:00:00.000Z',
    until: '2026-03-01T23:59:59.999Z',
  });
  expect(parsed('--until', '2026-03-01 14:30+01:00').until).toBe('2026-03-01T13:30:59.999Z');
  for (const bad of ['2026-02-30', 'yesterday', '1', '2026-03-01T25:00'])
    expect(() => parsed('--since', bad)).toThrow(/Give a date/);
  expect(() => parsed('--since', '2026-03-02', '--until', '2026-03-01')).toThrow(/later than/);
});

test('a reading made along with the audit is that of a second pass, and needs none unless records were left out', async () => {
  const request = { filter: {}, story: true };
  const along = readAlong('no such folder', request);
  await auditLog(log, { onRecord: along.onRecord });
  expect(await along.finish(audit)).toEqual(await readLog(log, audit, request));

  const cut = altered(log, join(scratchDir(), 'cut'), (lines) => lines.toSpliced(5, 1));
  const partly = readAlong(cut, request);
  const damaged = await auditLog(cut, { onRecord: partly.onRecord });
  expect(await partly.finish(damaged)).toEqual(await readLog(cut, damaged, request));
});
