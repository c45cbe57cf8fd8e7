import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { loadSite } from '../../../adapters/files/site.ts';
import { readRecords } from '../../../src/log/reader.ts';
import { groundingView } from '../../../src/state/grounding/view.ts';
import { isLong } from '../../../src/state/stopping.ts';
import { World } from '../../../src/state/world.ts';
import { runCli, startCli } from '../../support/cli.ts';
import { until } from './client.ts';
import { Relay } from './relay.ts';
import { SITE, TestRobot, url } from './robot.ts';

const BAY = { left: 2, bottom: 4.3, right: 3, top: 5.3 };
const { site } = loadSite(SITE);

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

async function recorded(wanted?) {
  const records = [];
  for await (const record of readRecords(log)) if (!wanted || record.type === wanted) records.push(record);
  return records;
}

/** Gives what the picker has learned, from a log that must show nothing wrong with the robot or with the chain. */
async function learnedCleanly() {
  const audit = JSON.parse((await runCli(['audit', log, '--json'])).stdout);
  expect(audit).toMatchObject({ ok: true, findings: [], checked: expect.arrayContaining(['grounding']) });
  const [first, ...rest] = await recorded();
  const world = new World(first, () => site);
  for (const record of rest) world.apply(record);
  const learned = groundingView(world.grounding);
  const { telemetry, braking } = learned.experience;
  const peaks = telemetry.metrics.map(({ metric, peak, unit }) => `${metric} ${peak} ${unit}`);
  console.log(`ROS ${robot.version}, peaks: ${peaks.join(', ')}; ${braking.stops} stops measured`);
  expect(telemetry.metrics.map(({ metric }) => metric)).toEqual(expect.arrayContaining(['latency', 'slip', 'effort']));
  // An anomaly that a self-check has answered is no longer listed, but it was a surprise.
  expect([telemetry.anomalies, learned.surprises.filter(({ kind }) => kind === 'telemetry')]).toEqual([[], []]);
  expect([await longStops(), braking.isReduced]).toEqual([[], false]);
  return learned;
}

async function longStops() {
  return (await recorded('effect')).flatMap(({ stop }) => (stop && isLong(stop, site.robots[0]) ? [stop] : []));
}

/** Does `fault` while the robot is under way, and gives the truth once it stands. */
async function brakeAfter(name, fault, speed = 0.4) {
  startMove('C-104');
  await until(
    'the robot to be under way',
    () => robot.truth.velocity[0] > speed || running.child.exitCode !== null,
    60,
  );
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

test('a probe raises the belief in a free carton, which is moved and verified, and the log passes its audit', async () => {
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

  const [{ carton, reading, before, after, effect }] = await recorded('belief');
  console.log(`ROS ${robot.version}, a ${reading?.probe} of the free carton: ${before.movable} to ${after.movable}`);
  expect([carton, reading], stderr).toMatchObject([
    'C-104',
    { probe: expect.stringMatching(/^(tap|lift)$/), result: 'moved' },
  ]);
  expect(after.movable).toBeGreaterThan(before.movable);
  const receipt = (await recorded('effect')).find(({ seq }) => seq === effect);
  expect(receipt).toMatchObject({ reached: 'C-104', touch: { carton: 'C-104' } });
  await learnedCleanly();
});

test('a bolted carton is left in place and remembered, and a second order makes no pick', async () => {
  const memory = expect.objectContaining({ subject: 'carton C-102', claim: 'fixed' });
  const order = async () => {
    startMove('C-102');
    const { code, stderr, task, truth } = await finish();
    console.log(`ROS ${robot.version}, bolted: ${task.outcome} (${task.reason}), peak ${truth.peakPush.toFixed(1)} N`);
    expect([code, truth.extension, truth.collisions], stderr).toEqual([1, expect.closeTo(0, 2), []]);
    expect(task.reason, stderr).toMatch(/does not move.*bolted \d+%, heavy \d+%/);
    expect((await learnedCleanly()).memories, stderr).toContainEqual(memory);
    const intent = (await recorded('intent')).at(-1);
    const proposals = (await recorded('proposal')).filter(({ seq }) => seq > intent.seq);
    return { outcome: task.outcome, actions: proposals.map(({ action }) => action.type) };
  };
  expect(await order()).toEqual({ outcome: 'failed', actions: expect.arrayContaining(['probe', 'pick']) });
  expect(await order()).toEqual({ outcome: 'abstained', actions: expect.not.arrayContaining(['pick']) });
});

test('an arm that is stopped while it presses comes back in the next order', async () => {
  startMove('C-102');
  await until('the tap to press', () => robot.truth.peakPush > 36 || running.child.exitCode !== null, 90);
  running.child.kill('SIGINT');
  expect((await finish()).truth.extension).toBeGreaterThan(0.3);
  startMove('C-102');
  const { stderr, task, truth } = await finish();
  const retract = (await recorded('effect')).find(({ touch, peak }) => !touch && peak.push > 34);
  expect([retract?.status, truth.extension], stderr).toEqual(['completed', expect.closeTo(0, 2)]);
  expect(task.reason).toMatch(/does not move/);
  await learnedCleanly();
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
  // The guard's delay is no fault of the brakes.
  expect(await longStops()).toEqual([]);
});

test('the robot brakes when the bridge is killed', async () => {
  await brakeAfter('a killed bridge', () => running.child.kill('SIGKILL'));
});

// An undisturbed drive slows down gently, and so measures no stop.
test.each([0.4, 1.1])('a halt from over %s m/s is measured, and is not taken for weak brakes', async (speed) => {
  await brakeAfter('Ctrl-C', () => running.child.kill('SIGINT'), speed);
  const { stderr } = await finish();
  const { stop } = (await recorded('effect')).at(-1);
  console.log(`ROS ${robot.version}, a halt from ${stop?.speed} m/s: ${stop?.distance} m`);
  expect(stop?.speed, stderr).toBeGreaterThan(speed - 0.1);
  expect(await longStops()).toEqual([]);
});
