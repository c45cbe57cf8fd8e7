import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { writeYaml } from '../adapters/ros/support/rig.ts';
import { patientProfile } from '../adapters/ros/support/served.ts';
import { recordsOf } from '../audit/support.ts';
import { serve } from '../console/support/served.ts';
import { until } from '../server/support.ts';
import { runCli, startCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';
import { HALL, isNear } from './support.ts';

const ROWS = [1.3, 3.5, 5.7];
const SITE = {
  ...HALL,
  robots: ROWS.map((y, at) => ({ id: `r${at + 1}`, pose: [2, y, 0], battery: {} })),
  cartons: ROWS.map((y, at) => ({ id: `C-${at + 1}`, pose: [2.9, y, 0], mass: 3 })),
  bays: ROWS.map((y, at) => ({ id: `bay-${at + 1}`, pose: [6.5, y, 0] })),
  policy: { ...HALL.policy, maxReadingAge: 2, permitStartsWithin: 20 },
};
/** The first two cross each other's way. */
const BAY_OF = { 'C-1': 2, 'C-2': 1, 'C-3': 3 };
const LIST = ['carton,bay', ...Object.entries(BAY_OF).map(String)].join('\n');

function expectDelivered({ cartons, violations }) {
  expect(violations).toEqual([]);
  for (const [id, bay] of Object.entries(BAY_OF)) expect(isNear(cartons[id], [6.5, ROWS[bay - 1]]), id).toBe(true);
}

/** Passes bytes on to a port of this machine, unless it is cut. */
async function cable(port) {
  const sockets = new Set();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.setNoDelay().on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = (now) => {
    isCut = now;
    for (const socket of now ? sockets : []) socket.destroy();
  };
  onTestFinished(() => {
    cut(true);
    server.close();
  });
  return { url: `ws://127.0.0.1:${server.address().port}`, cut };
}

describe('three robots', () => {
  it("work one list over rosbridge, while one's link is cut and restored", { timeout: 300_000 }, async () => {
    const site = writeYaml('site.yaml', SITE);
    const sim = startCli(['sim', '--fleet', '--port', '0', '--site', site, '--lease-timeout', '2', '--json']);
    onTestFinished(() => void sim.child.kill('SIGKILL'));
    await until(() => sim.output.stderr.includes('Connect with'));
    const urls = [...sim.output.stderr.matchAll(/on (ws:\S+)/g)].map(([, url]) => url);
    const wire = await cable(new URL(urls[0]).port);
    const connections = [wire.url, ...urls.slice(1)].flatMap((url, at) => ['--connect', `r${at + 1}=${url}`]);
    const { call, log } = await serve(['--fleet', '--site', site, '--profile', patientProfile(), ...connections]);
    const robots = async () => (await call('listRobots')).robots;
    await until(async () => (await robots()).every(({ charge }) => charge > 0.9));

    const { id } = await call('startShift', { body: Buffer.from(LIST) });
    await until(async () => (await robots())[0].load && (await robots())[0].pose[0] > 2.6);
    wire.cut(true);
    await until(async () => (await robots())[0].status === 'latched');
    await expect(call('reset')).rejects.toThrow('link is still down');
    await until(async () => (await call('getShift', { params: { id } })).progress.done > 0);
    wire.cut(false);
    await until(() => call('reset').catch(() => false));
    let shift = await call('getShift', { params: { id }, query: { wait: 60 } });
    while (shift.status !== 'done') shift = await call('getShift', { params: { id }, query: { wait: 60 } });
    // If the others were done before the reset, the shift has halted.
    if (shift.outcome !== 'verified') {
      const again = await call('resumeShift', { params: { seq: shift.seq } });
      shift = await call('getShift', { params: { id: again.id }, query: { wait: 60 } });
    }
    expect(shift, shift.reason).toMatchObject({ outcome: 'verified' });
    expect((await call('audit')).findings).toEqual([]);
    expect(recordsOf(log).filter(({ type }) => type === 'latch')).toMatchObject([{ robot: 'r1', cause: 'link' }]);
    sim.child.kill('SIGINT');
    expectDelivered(JSON.parse((await sim.done).stdout).truth);
  });

  it('lose and repeat nothing if the bridge is killed while they all drive', async () => {
    const [site, log, list] = [writeYaml('site.yaml', SITE), scratchDir(), join(scratchDir(), 'list.csv')];
    writeFileSync(list, LIST);
    const args = ['run', '--fleet', '--site', site, '--orders', list, '--log', log, '--json'];
    const first = startCli([...args, '--pace', '10']);
    onTestFinished(() => void first.child.kill('SIGKILL'));
    const driving = () =>
      new Set(recordsOf(log).flatMap(({ type, robot, to }) => (type === 'grant' && to > 2 ? [robot] : [])));
    await until(() =>
      Promise.resolve()
        .then(driving)
        .then(
          ({ size }) => size === 3,
          () => false,
        ),
    );
    first.child.kill('SIGKILL');
    await first.done;
    const { tasks, truth } = JSON.parse((await runCli(args)).stdout);
    expect(tasks).toMatchObject([1, 2, 3].map((at) => ({ carton: `C-${at}`, outcome: 'verified' })));
    expect(new Set(tasks.map(({ robot }) => robot)).size).toBe(3);
    expect(Object.keys(truth.robots)).toEqual(['r1', 'r2', 'r3']);
    expectDelivered(truth);
    const records = recordsOf(log);
    expect(records.filter(({ type, terms }) => type === 'permit' && terms.action.type === 'pick')).toHaveLength(3);
    expect(records.filter(({ type, outcome }) => type === 'result' && outcome === 'unknown')).toHaveLength(3);
    expect((await auditLog(log)).findings).toEqual([]);
  });

  it.each([
    [['--connect', 'ws://127.0.0.1:1'], 'give --connect ROBOT=URL once for each'],
    [['--connect', 'r1=ws://127.0.0.1:1'], 'r2 and r3 is not'],
    [['--connect', 'r1=ws://127.0.0.1:1', '--connect', 'r1=ws://127.0.0.1:2'], 'given twice for r1'],
    [[1, 2, 3].flatMap((at) => ['--connect', `r${at}=ws://127.0.0.1:1`]), 'the same address'],
  ])('are not dialled with %j', async (flags, message) => {
    const run = await runCli(['run', 'go to bay 1', '--fleet', '--site', writeYaml('site.yaml', SITE), ...flags]);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});
