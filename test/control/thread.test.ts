import { Worker } from 'node:worker_threads';
import { expect, it, onTestFinished, vi } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { connectRos } from '../../src/app/connect.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { OPEN_FLOOR } from '../adapters/ros/support/rig.ts';
import { PATIENT, patientProfile, serveTwin } from '../adapters/ros/support/served.ts';
import { bridgeOn, OPERATOR } from '../support/bridge.ts';

const CREEP = { type: 'jog', speed: 0.02, turnRate: 0, duration: 60 };
const site = parseSite(OPEN_FLOOR);

const until = (check) => vi.waitUntil(check, { timeout: 120_000, interval: 20 });

/** A bridge on `sim` in real time. A busy machine may end an action early, so `creeping` tries until one moves. */
async function threaded() {
  const posts = vi.spyOn(Worker.prototype, 'postMessage');
  onTestFinished(() => posts.mockRestore());
  const { url, twin } = await serveTwin({ leaseTimeout: PATIENT.fresh });
  const connection = await connectRos({ url, site, profile: patientProfile() });
  const opened = await bridgeOn(site, connection);
  const speed = () => twin.truth().speed;
  const creeping = async () => {
    for (;;) {
      let isOver = false;
      const report = opened.propose(CREEP).finally(() => {
        isOver = true;
      });
      await until(() => isOver || speed() > 0.01);
      if (!isOver) return { report };
    }
  };
  return { ...opened, connection, speed, creeping, worker: posts.mock.contexts[0] };
}

async function findingsOf(bridge) {
  await bridge.close();
  return (await auditLog(bridge.logDir)).findings;
}

it('a ROS robot is driven and stopped from a thread, and the main thread has no link that can drive', async () => {
  const { bridge, connection, speed, creeping } = await threaded();
  expect(connection.linkDetails).toMatchObject({ rosVersion: 2, guard: true });
  expect(['drive' in connection.link, 'execute' in bridge.robot]).toEqual([false, false]);
  const { report } = await creeping();
  await bridge.emergencyStop(OPERATOR);
  expect((await report).effect).toMatchObject({ status: 'stopped', detail: 'emergency stop' });
  await until(() => speed() === 0);
  expect(await findingsOf(bridge)).toEqual([]);
});

it('a control thread that dies is a lost link: the action is unknown, and a reset waits for a new thread', async () => {
  const { bridge, speed, creeping, worker } = await threaded();
  const { report } = await creeping();
  await worker.terminate();
  expect(bridge.robot.isConnected()).toBe(false);
  expect(await report).toMatchObject({ outcome: 'unknown', reason: expect.stringContaining('control thread ended') });
  expect(bridge.latches()).toMatchObject([{ cause: 'link' }]);
  await until(() => speed() === 0 && bridge.robot.isConnected());
  await bridge.reset(OPERATOR);
  await creeping();
  expect(await findingsOf(bridge)).toEqual([]);
});

it('a control thread that dies while the robot stands latches too', async () => {
  const { bridge, worker } = await threaded();
  await worker.terminate();
  await until(() => bridge.latches().length > 0);
  expect(bridge.latches()).toMatchObject([{ cause: 'link' }]);
  await expect(bridge.reset(OPERATOR)).rejects.toThrow('still down');
});

it('what keeps the thread from connecting is an InputError', async () => {
  await expect(connectRos({ url: 'http://127.0.0.1', site })).rejects.toBeInstanceOf(InputError);
});
