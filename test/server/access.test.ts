import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { TwinLink } from '../../adapters/twin/link.ts';
import { pathOf } from '../../src/server/client.ts';
import { problemSchema, ROUTES } from '../../src/server/contract.ts';
import { box, hall } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { ROLES, send, serving, watch } from './support.ts';

const ALL = ROLES;
const ACTORS = ['planner', 'operator', 'supervisor'];
const PEOPLE = ['viewer', 'operator', 'supervisor'];
const OPERATORS = ['operator', 'supervisor'];
const CHECK = { action: { type: 'selfCheck', subject: 'link' } };
const NO_JOB = { params: { id: 'none' }, status: 404 };

/** Who may call what, stated apart from the server's own table, with a request and what it gives those who may. */
const TABLE = {
  health: { roles: 'open' },
  openapi: { roles: 'open' },
  metrics: { roles: ALL },
  me: { roles: ALL, anyRobot: true },
  site: { roles: ALL },
  siteDraft: { roles: OPERATORS, status: 404 },
  checkSiteDraft: { roles: OPERATORS, body: { base: '', racks: [], bays: [], zones: [] }, status: 404 },
  uploadStock: { roles: OPERATORS, body: 'carton,location\n', status: 400 },
  state: { roles: ALL },
  carton: { roles: PEOPLE, params: { id: 'C-1' } },
  grounding: { roles: ALL },
  camera: { roles: ALL },
  stream: { roles: ALL, status: 426 },
  submitIntent: { roles: ACTORS, body: { text: 'move C-1 to bay 1' }, status: 202 },
  listIntents: { roles: ALL },
  getIntent: { roles: ALL, ...NO_JOB },
  cancelIntent: { roles: ACTORS, ...NO_JOB },
  submitAction: { roles: ACTORS, body: CHECK, status: 202 },
  dryRun: { roles: ACTORS, body: CHECK },
  listActions: { roles: ALL },
  getAction: { roles: ALL, ...NO_JOB },
  cancelAction: { roles: ACTORS, ...NO_JOB },
  findRoute: { roles: ACTORS, body: { bay: 'bay-1' } },
  checkList: { roles: OPERATORS, body: 'carton,bay\nC-1,1\n' },
  startShift: { roles: OPERATORS, body: 'carton,bay\nC-9,1\n', status: 400 },
  listShifts: { roles: ALL },
  getShift: { roles: ALL, ...NO_JOB },
  resumeShift: { roles: OPERATORS, params: { seq: 0 }, status: 404 },
  cancelShift: { roles: OPERATORS, ...NO_JOB },
  searchHistory: { roles: PEOPLE },
  pastShifts: { roles: PEOPLE },
  pastShift: { roles: PEOPLE, params: { seq: 0 }, status: 404 },
  submitOrder: { roles: OPERATORS, body: { reference: 'A', lines: [{ carton: 'C-9', bay: '1' }] }, status: 400 },
  listOrders: { roles: PEOPLE },
  getOrder: { roles: PEOPLE, params: { reference: 'none' }, status: 404 },
  cancelOrder: { roles: OPERATORS, params: { reference: 'none' }, status: 404 },
  resumeOrders: { roles: OPERATORS },
  orderResults: { roles: PEOPLE },
  listRobots: { roles: ALL },
  setService: { roles: OPERATORS, params: { id: 'picker-1' }, body: { inService: true }, status: 409 },
  listApprovals: { roles: ALL },
  approve: { roles: OPERATORS, params: { seq: 1 }, status: 404 },
  decline: { roles: OPERATORS, params: { seq: 1 }, status: 404 },
  reset: { roles: OPERATORS },
  stop: { roles: ALL, anyRobot: true },
  stock: { roles: OPERATORS, body: { id: 'C-1', pose: [7, 1, 0] }, status: 400 },
  collect: { roles: OPERATORS, params: { id: 'C-1' }, status: 400 },
  reconcile: { roles: OPERATORS, params: { id: 'C-1' }, body: { pose: [7, 1, 0] } },
  reportTelemetry: { roles: OPERATORS, body: { metric: 'cpu', value: 38 } },
  promise: { roles: ACTORS, body: { area: box(7, 4, 8, 5) } },
  restore: { roles: OPERATORS, body: { subject: 'braking' } },
  records: { roles: ALL },
  receipt: { roles: ALL, params: { seq: 2 } },
  proof: { roles: ALL, params: { seq: 2 } },
  audit: { roles: PEOPLE },
  twin: { roles: PEOPLE },
  setTwin: { roles: OPERATORS, body: { pace: 5 } },
  beginAnew: { roles: OPERATORS, status: 409 },
  twinEvent: { roles: OPERATORS, body: { type: 'drop', id: 'pallet', polygon: box(7, 4, 8, 5) } },
};

describe('every route', () => {
  it('is in the table and in the OpenAPI document, and there are no others', async () => {
    const { url } = await serving();
    const { body } = await send(url, 'GET', '/openapi.json');
    const described = Object.values(body.paths).flatMap((methods) =>
      Object.values(methods).map(({ operationId }) => operationId),
    );
    expect(described.sort()).toEqual(Object.keys(TABLE).sort());
    expect(Object.keys(ROUTES).sort()).toEqual(Object.keys(TABLE).sort());
    expect(JSON.stringify(body.paths['/v1/actions'].post.requestBody)).toContain('navigate');
    expect(body.paths['/v1/shifts'].post.requestBody.content).toHaveProperty('application/octet-stream');
  });

  it('answers each role, a stranger and a token for another robot as the table says, in the shape of the contract', async () => {
    const { url, tokens, sessions, as } = await serving();
    const elsewhere = sessions.admit({ name: 'elsewhere', role: 'supervisor', robots: ['picker-2'] });
    const callers = { none: undefined, wrong: 'pb_wrong', elsewhere, ...tokens };
    const expectedFor = (caller, { roles, anyRobot, status = 200 }) => {
      if (roles === 'open') return status;
      if (caller === 'none' || caller === 'wrong') return 401;
      return (caller === 'elsewhere' ? anyRobot : roles.includes(caller)) ? status : 403;
    };
    for (const [operation, row] of Object.entries(TABLE)) {
      const { method, response } = ROUTES[operation];
      // At once, so that they share one audit.
      const answers = Object.entries(callers).map(async ([caller, token]) => {
        const { status, body } = await send(url, method, pathOf(operation, row.params), { token, body: row.body });
        expect(status, `${operation} as ${caller}: ${body.message}`).toBe(expectedFor(caller, row));
        (status < 400 ? response : problemSchema).parse(body);
      });
      await Promise.all(answers);
    }
    for (const role of ROLES) {
      const open = Object.keys(TABLE).filter(
        (name) => TABLE[name].roles === 'open' || TABLE[name].roles.includes(role),
      );
      const { may } = await as[role]('me');
      expect(may.sort()).toEqual((OPERATORS.includes(role) ? [...open, 'drive'] : open).sort());
    }
    for (const [caller, token] of Object.entries(callers)) {
      const status = await watch(url, token).then(
        () => 101,
        (error) => error.status,
      );
      expect(status, `the WebSocket as ${caller}`).toBe(expectedFor(caller, { roles: ALL, status: 101 }));
    }
  });

  it('has no twin controls on a connected robot', async () => {
    const site = hall();
    const link = new TwinLink({ site: site.site, setup: site.twin, robotId: 'picker-1', role: 'operator', seed: 1 });
    const { as } = await serving({ site, bridge: { link } });
    await expect(as.operator('setTwin', { body: { paused: true } })).rejects.toMatchObject({ status: 404 });
    expect((await as.operator('me')).may).not.toContain('twinEvent');
    expect(await as.operator('state')).not.toHaveProperty('twin');
  });
});

describe('another web page', () => {
  it('can neither command nor watch, even with a token', async () => {
    const { url, tokens, ofType } = await serving();
    const { host, port } = new URL(url);
    const token = tokens.supervisor;
    const foreign = [
      { origin: 'https://pages.example' },
      { origin: 'null' },
      { origin: `http://127.0.0.1:${Number(port) - 1}` },
      { origin: `http://${host}.pages.example` },
      { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
      { host: `rebound.example:${port}` },
      { host: `rebound.example@${host}` },
    ];
    for (const headers of foreign) {
      for (const [method, path] of [
        ['POST', '/v1/stop'],
        ['GET', '/v1/state'],
        ['OPTIONS', '/v1/intents'],
        ['GET', '/'],
      ]) {
        const answer = await send(url, method, path, { token, headers });
        expect(answer.status, JSON.stringify(headers)).toBe(403);
        expect(answer.headers).not.toHaveProperty('access-control-allow-origin');
      }
      await expect(watch(url, token, { headers })).rejects.toMatchObject({ status: 403 });
    }
    expect(ofType('latch')).toEqual([]);
  });

  it('is told apart from the console, under any name that the server goes by', async () => {
    const { url, tokens } = await serving({ allowedHosts: ['Picker.example'] });
    for (const [scheme, host] of [
      ['http', new URL(url).host],
      ['http', 'localhost:9'],
      ['http', '[::1]:9'],
      ['https', 'picker.example'],
    ]) {
      const headers = { host, origin: `${scheme}://${host}` };
      expect((await send(url, 'GET', '/v1/state', { token: tokens.viewer, headers })).status, host).toBe(200);
      await watch(url, tokens.viewer, { headers });
    }
  });

  it('cannot frame the console or load its files, and no path leads out of its folder', async () => {
    const consoleDir = scratchDir();
    writeFileSync(join(consoleDir, 'index.html'), '<p>console');
    writeFileSync(join(consoleDir, '..', 'outside.txt'), 'outside');
    const { url } = await serving({ consoleDir });
    expect((await send(url, 'GET', '/')).body).toBe('<p>console');
    for (const path of ['/', '/health', '/v1/state', '/nothing', '/%zz']) {
      expect((await send(url, 'GET', path)).headers, path).toMatchObject({
        'content-security-policy': expect.stringContaining("frame-ancestors 'none'"),
        'cross-origin-resource-policy': 'same-origin',
        'x-content-type-options': 'nosniff',
        'cache-control': 'no-store',
      });
    }
    for (const path of ['/../outside.txt', '/%2e%2e/outside.txt'])
      expect((await send(url, 'GET', path)).status).toBe(404);
  });
});

describe('a token', () => {
  it('counts only in a header, and is never sent back', async () => {
    const { url, tokens } = await serving();
    const token = tokens.operator;
    for (const path of [`/v1/state?token=${token}`, `/v1/${token}`, `/%76%31/state?access_token=${token}`]) {
      const answer = await send(url, 'GET', path, { headers: { cookie: `token=${token}` } });
      expect(answer).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Bearer' } });
      expect(JSON.stringify(answer)).not.toContain(token);
    }
    expect((await watch(url, token)).socket.protocol).toBe('pickbridge.v1');
  });
});
