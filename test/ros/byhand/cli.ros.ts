import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { runCli, startCli } from '../../support/cli.ts';
import { until } from './client.ts';
import { Relay } from './relay.ts';
import { SITE, TestRobot, url } from './robot.ts';

const BAY = { left: 2, bottom: 4.3, right: 3, top: 5.3 };

let robot: TestRobot;
let relay: Relay;
let log: string;
let running: ReturnType<typeof startCli>;

beforeAll(async () => {
  robot = await TestRobot.open();
});
afterAll(() => robot?.close());

beforeEach(async () => {
  await robot.reset();
  relay = await Relay.open(url);
  log = mkdtempSync(join(process.env.PICKBRIDGE_HOME, 'log-'));
});
afterEach(() => {
  running?.child.kill('SIGKILL');
  relay.close();
});

const robotOptions = () => ['--connect', relay.url, '--profile', 'generic-picker', '--site', SITE, '--json'];

function startMove(carton) {
  running = startCli(['run', `move ${carton} to bay 4`, '--log', log, ...robotOptions()]);
}

async function finish() {
  const { code, stdout, stderr } = await running.done;
  expect(stdout, stderr).not.toBe('');
  return { code, stderr, task: JSON.parse(stdout).tasks[0], truth: await robot.freshTruth() };
}

/** Does `fault` while the robot is under way, and gives the truth once it stands. */
async function brakeAfter(name, fault) {
  startMove('C-104');
  await until('the robot to be under way', () => robot.truth.velocity[0] > 0.4 || running.child.exitCode !== null, 60);
  expect(running.child.exitCode, running.output.stderr).toBeNull();
  const faultAt = Date.now() / 1000;
  fault();
  await sleep(2500);
  const stopped = await robot.freshTruth();
  console.log(`ROS ${robot.version}, run, ${name}: ${Math.round((stopped.brakedAt - faultAt) * 1000)} ms`);
  expect(stopped.brakedAt).toBeGreaterThan(faultAt);
  expect(stopped.brakedAt).toBeLessThan(faultAt + 0.3);
  expect(stopped.velocity[0]).toBeCloseTo(0, 3);
  return stopped;
}

test('doctor finds the guard and no fault, and moves nothing', async () => {
  const { code, stdout } = await runCli(['doctor', ...robotOptions()]);
  const report = JSON.parse(stdout);
  expect(report.checks.filter(({ status }) => status === 'fault')).toEqual([]);
  expect([code, report.rosVersion, (await robot.freshTruth()).drivenAt]).toEqual([0, robot.version, 0]);
});

test('a carton is moved and verified, and the log passes its audit', async () => {
  const start = performance.now();
  startMove('C-104');
  const { code, stderr, task, truth } = await finish();
  expect([code, task.outcome, truth.collisions], stderr).toEqual([0, 'verified', []]);
  const [[left, bottom, underside], [right, top]] = truth.cartons['C-104'];
  const margin = Math.min(left - BAY.left, bottom - BAY.bottom, BAY.right - right, BAY.top - top);
  const seconds = (performance.now() - start) / 1000;
  console.log(
    `ROS ${robot.version}, moved in ${seconds.toFixed(0)} s, ${(margin * 1000).toFixed(0)} mm inside the bay`,
  );
  expect([margin > 0, underside, truth.gripForce]).toEqual([true, expect.closeTo(0, 2), 0]);
  const audit = await runCli(['audit', log, '--json']);
  expect(JSON.parse(audit.stdout)).toMatchObject({ ok: true, findings: [] });
});

test('a bolted carton is not verified, and the arm comes back', async () => {
  startMove('C-102');
  const { code, stderr, task, truth } = await finish();
  console.log(`ROS ${robot.version}, bolted: ${task.outcome} (${task.reason}), peak ${truth.peakPush.toFixed(1)} N`);
  expect(['failed', 'refused', 'abstained'], stderr).toContain(task.outcome);
  expect([code, truth.extension, truth.collisions], stderr).toEqual([1, expect.closeTo(0, 2), []]);
});

test.each([
  ['a cut', () => relay.cut()],
  ['a stall', () => relay.stall()],
  ['a frozen bridge', () => running.child.kill('SIGSTOP')],
])('after %s the robot brakes and stays put, and the task is unknown', async (name, fault) => {
  const stopped = await brakeAfter(name, fault);
  relay.thaw();
  running.child.kill('SIGCONT');
  const { code, stderr, task, truth } = await finish();
  expect([code, task.outcome, truth.drivenAt], stderr).toEqual([1, 'unknown', stopped.drivenAt]);
});

test('the robot brakes when the bridge is killed', async () => {
  await brakeAfter('a killed bridge', () => running.child.kill('SIGKILL'));
});
