import { expect, test } from 'vitest';
import { apiInProcess } from '../../src/server/api.ts';
import { BOUNDS, shiftSchema } from '../../src/server/contract.ts';
import { workbook } from '../adapters/files/workbooks.ts';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { NOBODY_AROUND, send, serving, until } from './support.ts';

const CARTONS = [
  { id: 'C-1', sku: 'Größe-1', pose: [2.9, 2, 0], mass: 3 },
  { id: 'C-2', sku: '007', pose: [4, 3.2, 0], mass: 3 },
];
const site = ({ policy, ...changes } = {}) =>
  hall({ cartons: CARTONS, policy: { ...NOBODY_AROUND, ...policy }, ...changes });
const fast = (options) => serving({ site: site(), bridge: { pace: 100 }, ...options });
const csv = (text) => Buffer.from(text);
const BOTH = csv('carton,bay\nC-1,1\nC-2,1\n');
const ended = (call, { id }, query) => call('getShift', { params: { id }, query: { wait: 60, ...query } });

test('a check reads the bytes as they were saved, gives problems by line, and logs nothing', async () => {
  const { as, records } = await fast();
  const before = records.length;
  const text = 'Artikel;PCS\r\nGröße-1;1\r\n007;1\r\n';
  const query = { name: 'night.csv', skuColumn: 'Artikel', quantityColumn: 'PCS', bay: '1' };
  for (const body of [Buffer.from(text, 'latin1'), Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
    expect(await as.operator('checkList', { body, query })).toEqual({
      ok: true,
      problems: [],
      warnings: [],
      lines: 2,
      picks: 2,
      preview: [
        { line: 2, sku: 'Größe-1', bay: 'bay-1' },
        { line: 3, sku: '007', bay: 'bay-1' },
      ],
    });
  }
  const flawed = csv('carton,bay\nC-1,1\nC-9,1\nC-2,7\n');
  const { ok, problems } = await as.operator('checkList', { body: flawed });
  expect([ok, problems.map(({ line }) => line)]).toEqual([false, [3, 4]]);
  expect(await as.operator('checkList', { body: flawed, query: { partial: 'true' } })).toMatchObject({ ok: true });
  const [unmapped] = (await as.operator('checkList', { body: csv(text) })).problems;
  expect(unmapped).toEqual({ line: 1, message: expect.stringMatching(/"Artikel".*map a column\.$/) });
  await expect(as.operator('startShift', { body: flawed })).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('line 3'),
  });
  expect(records).toHaveLength(before);
});

test('a check reads a workbook, and loses no count', async () => {
  const { as } = await fast();
  const head = ['sku', 'bay', 'Antal'];
  const body = workbook({ Early: [head, ['007', 1, 2]], Late: [head, ['007', 1, 1], ['Größe-1', 1, null]] });
  const check = (query) => as.operator('checkList', { body, query });
  expect((await check({})).problems).toEqual([{ message: expect.stringMatching(/Name the sheet to work\.$/) }]);
  expect((await check({ sheet: 'Early' })).problems).toEqual([
    { line: 2, message: expect.stringMatching(/"Antal".*as the quantity\. .*leave the quantity unread\.$/) },
  ]);
  expect(await check({ sheet: 'Early', quantityColumn: '' })).toMatchObject({ ok: true, picks: 1 });
  expect(await check({ sheet: 'Late', quantityColumn: 'Antal' })).toMatchObject({ ok: false, problems: [{ line: 3 }] });
  expect(await check({ sheet: 'Late', quantityColumn: 'Antal', partial: 'true' })).toMatchObject({
    ok: true,
    preview: [{ line: 2 }, { line: 3, flaw: expect.stringContaining('empty') }],
  });
});

test('a body is bounded, needed, and taken as bytes whatever its content type', async () => {
  const { url, tokens } = await fast();
  const post = (path, body, headers) => send(url, 'POST', path, { token: tokens.operator, body, headers });
  const padded = (bytes) => Buffer.from('{"carton":"C-1","bay":"1"}\n'.padEnd(bytes, `${' '.repeat(999)}\n`));
  const asJson = { 'content-type': 'application/json' };
  expect((await post('/v1/shifts/check', padded(BOUNDS.listBytes), asJson)).body).toMatchObject({ ok: true, picks: 1 });
  const tooLong = (bytes) => ({ ...asJson, 'content-length': bytes + 1 });
  for (const [path, bytes] of [
    ['/v1/shifts', BOUNDS.listBytes],
    ['/v1/intents', BOUNDS.bodyBytes],
  ])
    expect(await post(path, '', tooLong(bytes))).toMatchObject({ body: { message: `body: may have ${bytes} bytes.` } });
  const asking = async (picks) => post('/v1/shifts/check?partial=true', `sku,bay,quantity\n007,1,${picks}\n`, asJson);
  expect((await asking(BOUNDS.listPicks)).body).toMatchObject({ ok: true });
  expect((await asking(BOUNDS.listPicks + 1)).body.problems).toEqual([{ message: expect.stringContaining('10,000') }]);
  expect(await post('/v1/shifts')).toMatchObject({ status: 400, body: { field: 'body' } });
  expect(await post('/v1/shifts?partial=yes', BOTH, asJson)).toMatchObject({ body: { field: 'query.partial' } });
});

test('a shift waits at a full bay, ends with a result for each line, and its key does nothing twice', async () => {
  const [log, small] = [scratchDir(), site({ bays: [{ id: 'bay-1', pose: [1, 4.5, 0], size: [0.6, 0.6] }] })];
  const { as, ofType, server } = await fast({ site: small, log });
  const parts = { body: BOTH, key: 'night', query: { newShift: 'true' } };
  const job = await as.operator('startShift', parts);
  expect((await as.operator('startShift', parts)).id).toBe(job.id);
  await expect(as.operator('startShift', { ...parts, query: {} })).rejects.toMatchObject({ status: 422 });
  await expect(as.supervisor('startShift', { body: BOTH })).rejects.toMatchObject({ status: 409 });

  const now = () => ended(as.viewer, job, { wait: 0 });
  await until(async () => (await now()).progress.waitingFor.length > 0);
  expect((await now()).progress).toMatchObject({ done: 1, picks: 2, waitingFor: ['bay-1'], collectable: ['C-1'] });
  expect((await now()).progress.results.map(({ outcome }) => outcome)).toEqual(['verified', undefined]);
  expect((await now()).progress.seconds).toBeGreaterThan(
    ofType('effect').at(-1).endedAt - ofType('effect')[0].startedAt,
  );
  await as.operator('collect', { params: { id: 'C-1' } });
  const done = shiftSchema.parse(await ended(as.viewer, job, { from: 1 }));
  expect(done).toMatchObject({
    outcome: 'verified',
    seq: ofType('shift')[0].seq,
    progress: { done: 2, waitingFor: [] },
  });
  expect(done.progress.picksPerHour).toBeCloseTo(7200 / ofType('shiftEnd')[0].worked);
  expect(done.progress.results).toMatchObject([{ line: 3, carton: 'C-2', task: ofType('intent').at(-1).seq }]);

  await server.close();
  const again = await fast({ site: small, log });
  expect(await again.as.operator('startShift', parts)).toMatchObject({ id: job.id, status: 'done', seq: done.seq });
  expect(again.ofType('shift')).toEqual([]);
});

test.each(['cancelShift', 'stop'])('%s halts a shift, and the same list resumes it', async (operation) => {
  const { as, ofType } = await fast({ bridge: { pace: 1 } });
  const body = csv('carton,bay\nC-1,1\n');
  const job = await as.operator('startShift', { body });
  await until(() => ofType('permit').length > 0);
  await as.operator(operation, { params: { id: job.id } });
  expect(await ended(as.operator, job)).toMatchObject({ outcome: 'failed', progress: { halted: expect.any(String) } });
  await as.operator('reset');
  await as.operator('setTwin', { body: { pace: 100 } });
  expect(await as.operator('checkList', { body })).toMatchObject({ resumes: { verified: 0 } });
  const resumed = await ended(as.operator, await as.operator('startShift', { body }));
  expect(resumed).toMatchObject({ outcome: 'verified', seq: ofType('shift')[0].seq });
  expect((await as.viewer('listShifts')).jobs).toHaveLength(2);
});

test('a halted shift is listed after a restart, and is resumed without its file', async () => {
  const log = scratchDir();
  const first = await fast({ log });
  const { bridge } = first;
  bridge.listen(({ type }) => type === 'result' && bridge.stop('enough'));
  const { seq } = await ended(
    first.as.operator,
    await first.as.operator('startShift', { body: BOTH, query: { name: 'night.csv' } }),
  );
  await first.server.close();

  const { as, ofType } = await fast({ log });
  expect(await as.viewer('listShifts')).toEqual({
    jobs: [],
    unfinished: [
      {
        shift: seq,
        name: 'night.csv',
        by: first.ofType('shift')[0].by.name,
        startedAt: expect.any(String),
        picks: 2,
        verified: 1,
        open: 1,
        halted: 'enough',
      },
    ],
  });
  expect(ofType('permit')).toEqual([]);
  await expect(as.operator('resumeShift', { params: { seq: seq + 1 } })).rejects.toMatchObject({ status: 404 });
  const parts = { params: { seq }, key: 'again' };
  const job = await as.operator('resumeShift', parts);
  expect((await as.operator('resumeShift', parts)).id).toBe(job.id);
  expect(await ended(as.operator, job)).toMatchObject({ outcome: 'verified', seq, text: 'night.csv' });
  expect((await as.viewer('listShifts')).unfinished).toEqual([]);
  expect(await ended(as.operator, await as.operator('resumeShift', { params: { seq } }))).toMatchObject({ seq });
  expect(ofType('intent').map(({ carton }) => carton)).toEqual(['C-2']);
});

test('of two shifts with the same list, the one that is named is resumed', async () => {
  const { as, bridge } = await fast();
  const start = async (query) => (await ended(as.operator, await as.operator('startShift', { body: BOTH, query }))).seq;
  const stopListening = bridge.listen(({ type }) => type === 'pickStart' && bridge.stop('enough'));
  const [seq, later] = [await start(), await start({ newShift: 'true' })];
  expect((await as.viewer('listShifts')).unfinished.map(({ shift }) => shift)).toEqual([later, seq]);
  stopListening();
  const resumed = await ended(as.operator, await as.operator('resumeShift', { params: { seq } }));
  expect(resumed).toMatchObject({ seq, outcome: 'verified' });
});

test('a waiting shift offers no carton that it has yet to deliver, and keeps its line if that is collected', async () => {
  const bays = [1, 2].map((at) => ({ id: `bay-${at}`, pose: [1, 3.5 * at - 2.5, 0], size: [0.55, 0.55] }));
  const cartons = [CARTONS[0], ...bays.map(({ pose }, at) => ({ id: `D-${at + 1}`, pose, mass: 3 }))];
  const { as } = await fast({ site: site({ bays, cartons }) });
  const job = await as.operator('startShift', { body: csv('carton,bay\nC-1,1\nD-1,2\n') });
  const now = async () => (await ended(as.viewer, job, { wait: 0 })).progress;
  await until(async () => (await now()).waitingFor.length > 0);
  expect(await now()).toMatchObject({ waitingFor: ['bay-1', 'bay-2'], collectable: ['D-2'] });
  const asked = ['C-1', 'D-1', 'D-2'].map((id) => as.viewer('carton', { params: { id } }));
  expect(await Promise.all(asked)).toEqual([
    { id: 'C-1', bay: null, collectable: false },
    { id: 'D-1', bay: 'bay-1', collectable: false },
    { id: 'D-2', bay: 'bay-2', collectable: true },
  ]);
  await expect(as.viewer('carton', { params: { id: 'D-3' } })).rejects.toMatchObject({ status: 404 });
  await as.operator('collect', { params: { id: 'D-1' } });
  expect((await ended(as.operator, job)).progress.results).toMatchObject([
    { outcome: 'verified' },
    { outcome: 'refused', reason: expect.stringMatching(/D-1 is not in the warehouse: stock it/) },
  ]);
  expect((await as.viewer('listShifts')).unfinished).toMatchObject([{ open: 1 }]);
});

test('whoever resumes the list of another is shown no more of it than before', async () => {
  const policy = { context: [{ roles: ['operator'], except: { ids: ['C-1'] } }] };
  const { as } = await fast({ site: site({ policy }) });
  const body = csv('carton,sku,bay\nc1,,7\n,Y,1\n');
  const { seq } = await ended(as.supervisor, await as.supervisor('startShift', { body, query: { partial: 'true' } }));
  const resumed = await ended(as.operator, await as.operator('resumeShift', { params: { seq } }));
  expect(JSON.stringify(resumed.progress)).not.toMatch(/"c1"/);
});

test('a list that was being read when the robot was stopped begins no shift', async () => {
  const { bridge, ofType } = await bridgeOn(site());
  const { call } = await apiInProcess({ bridge, identity: OPERATOR });
  const starting = expect(call('startShift', { body: BOTH })).rejects.toMatchObject({ status: 409 });
  await call('submitAction', { body: { action: { type: 'stop' } } });
  await starting;
  expect(ofType('shift')).toEqual([]);
});

test('who is not shown every carton sees only how each line ended', async () => {
  const policy = { context: [{ roles: ['viewer'], except: { ids: ['C-1'] } }] };
  const { as } = await fast({ site: site({ policy }) });
  const job = await as.operator('startShift', { body: csv('carton,bay\nc1,7\n'), query: { partial: 'true' } });
  const seen = await ended(as.viewer, job);
  expect(seen.progress.results).toEqual([{ pick: 0, line: 2, carton: null, outcome: 'refused', open: false }]);
  expect((await ended(as.operator, job)).progress.results).toMatchObject([{ carton: 'c1', bay: '7' }]);
});
