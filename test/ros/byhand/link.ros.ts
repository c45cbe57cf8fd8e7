import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { loadSite } from '../../../adapters/files/site.ts';
import { connectRos, type RosLink } from '../../../adapters/ros/connect.ts';
import { until } from './client.ts';
import { Relay } from './relay.ts';
import { SITE, TestRobot, url } from './robot.ts';

const ROUNDS = Number(process.env.ROS_FAULT_ROUNDS ?? 5);
const REACH = { extension: 0.5, lift: 0.1, speed: 0.05, maxPush: 20, maxLift: 20 };

let robot: TestRobot;
let relay: Relay;
let link: RosLink;

const connect = (profile) => connectRos({ url: relay.url, profile, robot: loadSite(SITE).site.robots[0] });

beforeAll(async () => {
  robot = await TestRobot.open();
});
afterAll(() => robot?.close());

beforeEach(async () => {
  await robot.reset();
  relay = await Relay.open(url);
  link = await connect('generic-picker');
});
afterEach(async () => {
  await link?.close();
  relay.close();
});

async function during(seconds, eachTick = () => {}) {
  for (const end = performance.now() + seconds * 1000; performance.now() < end; await link.tick()) eachTick();
}

test.each(['cut', 'stall'])('the robot brakes within 300 ms of a %s, and stays stopped', async (fault) => {
  const delays = [];
  for (let round = 0; round < ROUNDS; round++) {
    await robot.reset();
    link.moveArm(REACH);
    await during(1, () => link.drive(0.5, 0));
    const before = robot.truth;
    expect(link.takeTrouble()).toBeUndefined();
    expect([before.velocity[0] > 0.4, before.armMoving, before.brakedAt]).toEqual([true, true, 0]);

    // The link goes on being told to drive, so that a stall builds a backlog. The offset varies the fault's phase.
    const driving = during(1.6, () => link.drive(0.5, 0));
    await sleep(100 + ((round * 7) % 40));
    const faultAt = Date.now() / 1000;
    relay[fault]();
    await driving;
    const stopped = await robot.freshTruth();
    expect([stopped.brakedAt > faultAt, stopped.armMoving]).toEqual([true, false]);
    expect(link.takeTrouble()?.kind).toBe('lost');
    delays.push(Math.round((stopped.brakedAt - faultAt) * 1000));

    relay.thaw();
    await until('the link to return', () => link.connected);
    await during(0.5);
    const after = await robot.freshTruth();
    expect(after.drivenAt).toBeLessThan(stopped.brakedAt);
    expect([...after.pose, after.extension]).toEqual(
      [...stopped.pose, stopped.extension].map((value) => expect.closeTo(value, 4)),
    );
  }
  delays.sort((a, b) => a - b);
  console.log(
    `ROS ${robot.version}, ${ROUNDS} × ${fault}: median ${delays[ROUNDS >> 1]} ms, worst ${delays.at(-1)} ms`,
  );
  expect(delays.at(-1)).toBeLessThan(300);
});

test('a pause of 100 ms in the bridge does not stop the robot', async () => {
  for (let pause = 0; pause < 10; pause++) {
    await during(0.3, () => link.drive(0.2, 0));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  }
  await during(0.3, () => link.drive(0.2, 0));
  expect([link.takeTrouble(), robot.truth.brakedAt]).toEqual([undefined, 0]);
  expect(robot.truth.velocity[0]).toBeCloseTo(0.2, 2);
});

test('the arm halts at its cap against a bolted carton, and backs off', async () => {
  // The fingertip starts 20 mm from the carton.
  await robot.reset([4.68, 3.2, 0]);
  for (const maxPush of [3, 30]) {
    link.moveArm({ ...REACH, speed: 0.01, maxPush });
    await during(3.5);
    const { peakPush, extension, armMoving } = await robot.freshTruth();
    console.log(`ROS ${robot.version}, a cap of ${maxPush} N at 10 mm/s: peak ${peakPush.toFixed(1)} N`);
    expect([extension, armMoving]).toEqual([expect.closeTo(0.02, 2), false]);
    expect(peakPush).toBeGreaterThan(maxPush - 1);
    // What 50 ms of travel adds. The motor alone would press with 400 N.
    expect(peakPush).toBeLessThan(maxPush + 20);
  }
  link.moveArm({ ...REACH, extension: 0, maxPush: 3 });
  await during(1.5);
  expect((await robot.freshTruth()).extension).toBeCloseTo(0, 3);
  expect(link.takeTrouble()).toBeUndefined();
});

test('without the guard, the link commands the controllers itself', async () => {
  await link.close();
  link = await connect('twin-no-guard');
  await during(1, () => link.drive(0.3, 0));
  expect(robot.truth.velocity[0]).toBeCloseTo(0.3, 2);
  link.halt();
  link.grip({ opening: 0.03, force: 20 });
  link.moveArm({ ...REACH, extension: 0.1, speed: 0.2 });
  await during(2);
  expect(link.read().arm).toMatchObject({ extension: expect.closeTo(0.1, 3), opening: expect.closeTo(0.03, 3) });
  link.moveArm(REACH);
  await during(1);
  link.halt();
  // Long enough for a halt that is not confirmed to become a trouble.
  await during(3);
  const { velocity, armMoving, extension } = await robot.freshTruth();
  expect([velocity[0], armMoving, extension]).toEqual([expect.closeTo(0, 3), false, expect.closeTo(0.15, 1)]);
  expect(link.takeTrouble()).toBeUndefined();
});
