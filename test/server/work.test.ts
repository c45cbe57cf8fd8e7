import { cpSync } from 'node:fs';
import { request } from 'node:http';
import { describe, expect, it } from 'vitest';
import { localVerifierKeys } from '../../src/log/keyring.ts';
import { verifyReceipt } from '../../src/log/receipt.ts';
import { apiInProcess } from '../../src/server/api.ts';
import { BOUNDS, siteOfView, viewOfSite } from '../../src/server/contract.ts';
import { editLines, quickDisk } from '../log/support.ts';
import { bridgeOn, hall } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { CREEP, NOBODY_AROUND, NUDGE, send, serving, until, watch } from './support.ts';

const MOVE = { body: { text: 'please take c1 to bay one' } };

describe('an intent', () => {
  it('is followed to its outcome, and leaves a receipt, a proof and metrics', async () => {
    const { as, finished, bridge, url, tokens } = await serving({ bridge: { pace: 50 } });
    const job = await finished(await as.planner('submitIntent', MOVE));
    expect(job).toMatchObject({ status: 'done', outcome: 'verified', carton: 'C-1', bay: 'bay-1', by: 'planner-1' });
    expect(bridge.truth().cartons['C-1'][1]).toBeGreaterThan(4);
    expect((await as.viewer('listIntents')).jobs).toEqual([job]);

    const task = await as.viewer('receipt', { params: { seq: job.seq } });
    expect([task.records[0], task.records.at(-1)]).toMatchObject([
      { type: 'intent', text: MOVE.body.text },
      { type: 'result' },
    ]);
    const effect = task.records.findLast(({ type }) => type === 'effect');
    const step = await as.viewer('receipt', { params: { seq: effect.seq } });
    expect(step.records.map(({ type }) => type).join(' ')).toBe(
      'intent observation context proposal decision permit effect observation readback outcome',
    );
    expect(step).toMatchObject({ complete: true, subject: task.records.at(-1).evidence });
    const proof = await as.viewer('proof', { params: { seq: effect.seq } });
    expect(verifyReceipt(proof, await localVerifierKeys())).toMatchObject({ ok: true, record: effect });
    const { body: metrics } = await send(url, 'GET', '/metrics', { token: tokens.viewer });
    expect(metrics).toContain('pickbridge_tasks_total{outcome="verified"} 1');

    await as.operator('collect', { params: { id: 'C-1' } });
    const { seq } = await as.operator('stock', { body: { id: 'C/2', pose: [7, 1, 0], twin: { bolted: true } } });
    await as.operator('reconcile', { params: { id: 'C/2' }, body: { pose: [7, 2, 0] } });
    expect((await as.viewer('state')).cartons).toMatchObject([{ id: 'C/2' }]);
    expect((await as.viewer('receipt', { params: { seq } })).records).toMatchObject([{ type: 'stocked' }]);
  });

  it('can be cancelled while it is planned, by its owner or an operator but by no other planner', async () => {
    const planner = { name: 'slow', begin: () => () => new Promise(() => {}) };
    const { as, ofType } = await serving({ planner });
    const { id } = await as.operator('submitIntent', MOVE);
    await until(() => ofType('intent').length > 0);
    await expect(as.planner('cancelIntent', { params: { id } })).rejects.toMatchObject({ status: 403 });
    await as.supervisor('cancelIntent', { params: { id } });
    await until(() => ofType('result').length > 0);
    expect(ofType('result')).toMatchObject([{ outcome: 'failed', reason: 'stopped: cancelled by supervisor-1' }]);
  });
});

describe('the queue', () => {
  it('loses only the job that is cancelled, waiting or under way', async () => {
    const { as, creeping, finished, isMoving, ofType } = await serving();
    const running = await creeping();
    const [second, third] = [
      await as.planner('submitAction', { body: { action: CREEP } }),
      await as.planner('submitAction', { body: { action: NUDGE } }),
    ];
    expect(await as.planner('cancelAction', { params: { id: second.id } })).toMatchObject({
      status: 'done',
      outcome: 'refused',
    });
    expect(isMoving()).toBe(true);
    await as.operator('setTwin', { body: { pace: 10 } });
    await as.operator('cancelAction', { params: { id: running.id } });
    expect((await finished(running)).report.effect).toMatchObject({
      status: 'stopped',
      detail: 'cancelled by operator-1',
    });
    expect((await finished(third)).outcome).toBe('verified');
    expect(ofType('proposal')).toHaveLength(2);
  });

  it('is bounded, and a stop gets through when it is full', async () => {
    const { as, creeping, isMoving, ofType, act } = await serving();
    await creeping();
    for (let count = 0; count < BOUNDS.queue; count++) await as.planner('submitAction', { body: { action: NUDGE } });
    await expect(as.planner('submitIntent', MOVE)).rejects.toMatchObject({
      status: 429,
      problem: { error: 'queue-full' },
    });
    expect((await act({ type: 'stop' }, 'planner')).outcome).toBe('verified');
    expect([isMoving(), ofType('permit').length, ofType('latch')]).toEqual([false, 2, []]);
  });
});

describe('advice', () => {
  it('moves nothing and logs nothing: a dry run, and a route that the authority then allows', async () => {
    const { as, records, act } = await serving();
    const before = records.length;
    const tooFast = { ...NUDGE, speed: -1.4 };
    expect(await as.planner('dryRun', { body: { action: tooFast } })).toMatchObject({
      verdict: 'deny',
      suggestion: { speed: -1.2 },
    });
    expect((await as.planner('dryRun', { body: { action: NUDGE } })).legs).toHaveLength(1);
    const { action } = await as.planner('findRoute', { body: { pose: [1.2, 2, 0] } });
    expect(records).toHaveLength(before);
    expect((await act(action, 'planner')).outcome).toBe('verified');
  });

  it("carries a site's maps so that they can be drawn", () => {
    const map = { width: 3, height: 2, resolution: 0.1, origin: [0, 0, 0], cells: Int8Array.of(0, 0, 100, 100, -1, 0) };
    const site = { ...hall().site, map, speedMask: { grid: map, base: 100, multiplier: -1, unit: 'percent' } };
    expect(siteOfView(JSON.parse(JSON.stringify(viewOfSite(site, 'picker-1'))), site.cartons)).toEqual(site);
  });
});

describe('the emergency stop', () => {
  it('brakes, ends all work and latches until an operator resets, also across a restart', async () => {
    const first = await serving();
    const running = await first.creeping();
    const waiting = await first.as.operator('submitIntent', MOVE);
    expect(await first.as.viewer('stop', { body: { reason: 'a cat' } })).toEqual({
      latch: 'emergency stop by viewer-1 (a cat)',
      durable: true,
    });
    expect((await first.finished(running)).report.effect.status).toBe('stopped');
    expect(await first.finished(waiting)).toMatchObject({
      outcome: 'refused',
      reason: 'it never began: emergency stop',
    });
    await first.server.close();

    const { act, as } = await serving({ log: first.log });
    expect((await act(NUDGE)).report.violations).toMatchObject([{ rule: 'state.latched' }]);
    expect(await as.operator('reset')).toEqual({ seq: expect.any(Number) });
    expect((await act(NUDGE)).outcome).toBe('verified');
  });

  it('takes any body or none, and waits for none', async () => {
    const { url, tokens, as, ofType } = await serving();
    const token = tokens.planner;
    const json = { 'content-type': 'application/json' };
    const kinds = [
      {},
      { headers: json },
      { headers: json, body: '{' },
      { body: { reason: 7 } },
      { headers: { 'content-type': ';' }, body: 'x' },
    ];
    for (const kind of kinds) {
      expect((await send(url, 'POST', '/v1/stop?now', { token, ...kind })).status).toBe(200);
      await as.operator('reset');
    }
    const headers = { authorization: `Bearer ${token}`, 'content-length': 10 * BOUNDS.bodyBytes };
    const endless = request(`${url}/v1/stop`, { method: 'POST', headers }).on('error', () => {});
    endless.write('{"reason": "');
    await until(() => ofType('latch').length > kinds.length);
    endless.destroy();
    await as.planner('stop');
    expect(ofType('latch')).toHaveLength(kinds.length + 1);
  });

  it('latches when the disk has failed, and says that it is not durable', async () => {
    let isBroken = false;
    const sync = async () => isBroken && Promise.reject(new Error('EIO'));
    const disk = { ...quickDisk, open: async (...args) => ({ ...(await quickDisk.open(...args)), sync }) };
    const { as, creeping, isMoving, url } = await serving({ bridge: { logOptions: { disk } } });
    await creeping();
    isBroken = true;
    expect(await as.viewer('stop')).toMatchObject({ durable: false });
    await until(() => !isMoving());
    expect(await as.viewer('state')).toMatchObject({
      latch: expect.any(String),
      logFault: expect.stringContaining('EIO'),
    });
    expect((await send(url, 'GET', '/health')).status).toBe(503);
  });
});

describe('an idempotency key', () => {
  it('makes a retry move nothing twice: at once, later, and after a restart', async () => {
    const first = await serving();
    const [one, two] = await Promise.all([1, 2].map(() => first.act(NUDGE, 'planner', { key: 'k-1' })));
    expect(two).toEqual(one);
    await expect(first.act(CREEP, 'planner', { key: 'k-1' })).rejects.toMatchObject({ status: 422 });
    expect(first.ofType('permit')).toHaveLength(1);
    expect((await first.act(NUDGE, 'operator', { key: 'k-1' })).id).not.toBe(one.id);
    await first.server.close();

    const second = await serving({ log: first.log });
    expect(await second.act(NUDGE, 'planner', { key: 'k-1' })).toMatchObject({
      id: one.id,
      seq: one.seq,
      outcome: 'verified',
    });
    expect(await second.finished(one)).toMatchObject({ outcome: 'verified' });
    expect(second.ofType('proposal')).toEqual([]);
  });

  it('never sends again what a crash cut short', async () => {
    const first = await serving();
    await first.as.operator('setTwin', { body: { pace: 1 } });
    await first.as.operator('submitAction', { body: { action: CREEP }, key: 'k-1' });
    await until(first.isMoving);
    const log = scratchDir();
    await first.bridge.journal.log.checkpoint();
    cpSync(first.log, log, { recursive: true });
    const { act, ofType } = await serving({ log });
    expect(await act(CREEP, 'operator', { key: 'k-1' })).toMatchObject({ status: 'done', outcome: 'unknown' });
    expect(ofType('permit')).toEqual([]);
  });

  it('keeps a late retry of a reset from lifting a newer stop, and is free again after a refusal', async () => {
    const first = await serving();
    await first.as.viewer('stop');
    const reset = await first.as.operator('reset', { key: 'r-1' });
    await first.as.viewer('stop');
    expect(await first.as.operator('reset', { key: 'r-1' })).toEqual(reset);
    await first.server.close();
    const { as } = await serving({ log: first.log });
    expect(await as.operator('reset', { key: 'r-1' })).toEqual(reset);
    expect((await as.viewer('state')).latch).toBeDefined();
    await expect(as.operator('submitIntent', { body: { text: 'dance' }, key: 'i-1' })).rejects.toMatchObject({
      status: 400,
    });
    expect(await as.operator('submitIntent', { ...MOVE, key: 'i-1' })).toMatchObject({ carton: 'C-1' });
  });
});

describe('an escalation', () => {
  async function escalated(approval = {}, role = 'planner') {
    const rig = await serving({
      site: hall({ policy: { ...NOBODY_AROUND, approval: { actions: ['jog'], ...approval } } }),
    });
    const job = await rig.as[role]('submitAction', { body: { action: NUDGE } });
    await until(() => rig.ofType('decision').length > 0);
    return { ...rig, job, params: { seq: rig.ofType('proposal')[0].seq } };
  }

  it('waits for a second person of the right role, and outlasts attempts by others', async () => {
    const { as, job, params, finished, ofType, sessions, url } = await escalated({}, 'supervisor');
    expect(await as.supervisor('state')).toMatchObject({
      jobs: [{ status: 'awaiting-approval' }],
      approvals: [
        {
          proposal: params.seq,
          action: NUDGE,
          mayApprove: false,
          whyNot: expect.stringContaining('other than the proposer'),
        },
      ],
    });
    for (const role of ['planner', 'operator', 'supervisor'])
      await expect(as[role]('approve', { params })).rejects.toMatchObject({ status: 403 });
    const token = sessions.admit({ name: 'supervisor-2', role: 'supervisor' });
    const approve = (seq) => send(url, 'POST', `/v1/approvals/${seq}/approve`, { token });
    expect([(await approve(params.seq + 1)).status, (await approve(params.seq)).status]).toEqual([404, 200]);
    expect((await finished(job)).outcome).toBe('verified');
    expect(ofType('approval')).toMatchObject([{ by: { name: 'supervisor-2', authenticated: true } }]);
    expect((await approve(params.seq)).status).toBe(404);
  });

  it.each([
    ['is declined', {}, ({ as, params }) => as.operator('decline', { params }), [{ by: { name: 'operator-1' } }]],
    ['expires', { waitFor: 0.05 }, () => {}, [{ reason: 'nobody answered within 0.05 s' }]],
    ['is stopped', {}, ({ as }) => as.viewer('stop'), []],
  ])('ends as refused when it %s', async (_name, approval, end, declines) => {
    const rig = await escalated(approval);
    await end(rig);
    expect((await rig.finished(rig.job)).outcome).toBe('refused');
    expect(rig.ofType('decline')).toMatchObject(declines);
    expect([rig.ofType('permit'), await rig.as.supervisor('listApprovals')]).toEqual([[], { approvals: [] }]);
  });
});

describe('the audit of a running log', () => {
  it('passes while records are written, and finds an edit', async () => {
    const { as, act, log } = await serving();
    let isAuditing = true;
    const auditing = as.viewer('audit').finally(() => {
      isAuditing = false;
    });
    while (isAuditing) await act({ type: 'selfCheck', subject: 'link' });
    expect(await auditing).toMatchObject({ ok: true, findings: [], checked: expect.arrayContaining(['authority']) });
    editLines(log, (lines) => lines.splice(2, 1, lines[2].replace('"time":"2', '"time":"1')));
    const { ok, findings } = await as.viewer('audit');
    expect([ok, findings[0].code]).toEqual([false, expect.stringMatching(/^integrity\./)]);
  });
});

describe('closing', () => {
  it('stops the robot, even a paused one, and lets a viewer see the log sealed', async () => {
    const { as, server, creeping, isMoving, url, tokens } = await serving();
    const stream = await watch(url, tokens.viewer);
    await creeping();
    await as.operator('setTwin', { body: { paused: true, pace: 0.1 } });
    await server.close();
    expect([isMoving(), await stream.closed, stream.records().at(-1).type]).toEqual([false, 1001, 'close']);
  });
});

describe('the API in this process', () => {
  it('holds its caller to the same roles and schemas, and an unpaced twin stands still', async () => {
    const { bridge } = await bridgeOn(hall());
    const { call } = await apiInProcess({ bridge, identity: { name: 'model', role: 'planner' } });
    await expect(call('reset')).rejects.toMatchObject({ status: 403 });
    await expect(call('submitIntent', { body: {} })).rejects.toMatchObject({ problem: { field: 'body.text' } });
    const { now } = await call('state');
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect((await call('state')).now).toBe(now);
    expect((await call('submitAction', { body: { action: NUDGE }, query: { wait: 60 } })).outcome).toBe('verified');
  });
});
