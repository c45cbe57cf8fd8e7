import { describe, expect, it, onTestFinished } from 'vitest';
import { apiClient } from '../../src/server/client.ts';
import { Sessions } from '../../src/server/identity/sessions.ts';
import { startServer } from '../../src/server/serve.ts';
import { CREEP, NUDGE, send, until, watch } from '../server/support.ts';
import { scratchDir } from '../support/files.ts';
import { fleetOn, hallWith } from './support.ts';

async function servingFleet(pace = 20) {
  const { fleet, ofType } = await fleetOn(hallWith(), { pace });
  const sessions = new Sessions();
  const server = await startServer({ bridge: fleet, sessions, ports: [0], consoleDir: scratchDir() });
  onTestFinished(() => server.close());
  const token = sessions.admit({ name: 'olga', role: 'operator' });
  const limited = apiClient(server.url, sessions.admit({ name: 'model', role: 'planner', robots: ['r2'] }));
  const call = apiClient(server.url, token);
  const statuses = async () => (await call('listRobots')).robots.map(({ status }) => status);
  return { fleet, ofType, url: server.url, token, call, limited, statuses };
}

const WAIT = { query: { wait: 60 } };

describe('a fleet behind the API', () => {
  it('gives each intent to the robot that suits it, and works them at once', async () => {
    const { call } = await servingFleet();
    const jobs = [];
    for (const text of ['move C-2 to bay 2', 'move C-1 to bay 1'])
      jobs.push(await call('submitIntent', { body: { text } }));
    expect(jobs.map(({ robot }) => robot)).toEqual(['r2', 'r1']);
    expect((await call('state')).jobs.map(({ status }) => status)).toEqual(['running', 'running']);
    for (const { id } of jobs) expect((await call('getIntent', { params: { id }, ...WAIT })).outcome).toBe('verified');
  });

  it('moves no robot on an action that does not say which', async () => {
    const { call, limited } = await servingFleet();
    const act = (client, robot) => client('submitAction', { body: { action: NUDGE }, robot, ...WAIT });
    await expect(act(call)).rejects.toMatchObject({ status: 400, problem: { field: 'query.robot' } });
    await expect(act(call, 'r9')).rejects.toMatchObject({ status: 404 });
    await expect(act(limited, 'r1')).rejects.toMatchObject({ status: 403 });
    expect(await act(limited)).toMatchObject({ robot: 'r2', outcome: 'verified' });
    const { id } = await act(call, 'r1');
    await expect(limited('cancelAction', { params: { id } })).rejects.toMatchObject({ status: 404 });
  });

  it('stops the robot that is named, and else all', async () => {
    const { call, fleet, statuses } = await servingFleet(1);
    for (const robot of ['r1', 'r2']) await call('submitAction', { body: { action: CREEP }, robot });
    await until(() => fleet.robots.every((bridge) => bridge.truth().speed < -0.005));
    await call('stop', { robot: 'r1' });
    expect(await statuses()).toEqual(['latched', 'working']);
    await call('reset');
    await call('stop', { robot: 'mistyped' });
    expect(await statuses()).toEqual(['latched', 'latched']);
    await expect(call('reset')).rejects.toMatchObject({ status: 409 });
    await call('reset', { robot: 'r2' });
    expect((await statuses()).map((status) => status === 'latched')).toEqual([true, false]);
  });

  it("works a pick list with all robots, and gives a failed robot's order to another", async () => {
    const { call, ofType } = await servingFleet();
    await call('setService', { params: { id: 'r2' }, body: { inService: false } });
    await call('submitOrder', { body: { reference: 'SO-1', lines: [{ carton: 'C-2', bay: '1' }] } });
    await until(() => ofType('permit').some(({ robot }) => robot === 'r1'));
    await call('stop', { robot: 'r1' });
    await call('setService', { params: { id: 'r2' }, body: { inService: true } });
    await until(() => ofType('orderResult').length > 0);
    expect((await call('orderResults')).results).toMatchObject([{ reference: 'SO-1', outcome: 'verified' }]);
    expect(ofType('pickStart').map(({ robot }) => robot)).toEqual(['r1', 'r2']);

    await call('reset');
    const { id } = await call('startShift', { body: Buffer.from('carton,bay\nC-1,2\nC-2,2\n') });
    expect(await call('getShift', { params: { id }, ...WAIT })).toMatchObject({
      outcome: 'verified',
      progress: { done: 2 },
    });
    expect((await call('audit')).findings).toEqual([]);
  });

  it("streams every robot's space, and names the robot in the metrics", async () => {
    const { url, token } = await servingFleet();
    const stream = await watch(url, token, { query: '?robot=r2' });
    await until(() => stream.ofType('frame').length > 0);
    const [{ frame }] = stream.ofType('frame');
    expect(frame.pose[1]).toBeCloseTo(5.5, 1);
    expect(frame.fleet).toMatchObject([
      { id: 'r1', space: [{}] },
      { id: 'r2', space: [{}] },
    ]);
    const { body } = await send(url, 'GET', '/metrics', { token });
    expect(body).toContain('pickbridge_latches_total{cause="emergency",robot="r2"} 0');
  });
});
