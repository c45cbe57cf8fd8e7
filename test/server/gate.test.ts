import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { loadProfile } from '../../adapters/ros/profile.ts';
import { parseEndpoint, webSocketDial } from '../../adapters/ros/wire/socket.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { serveTwin } from '../adapters/ros/support/served.ts';
import { box, hall } from '../support/bridge.ts';
import { linkOf } from '../support/executor.ts';
import { NOBODY_AROUND, serving, until } from './support.ts';

const PIT = { id: 'pit', kind: 'keepout', polygon: box(6, 0, 7, 4) };
const floor = (changes = {}) =>
  hall({
    cartons: [{ id: 'C-1', pose: [4, 0.4, 0] }],
    zones: [PIT],
    robots: [{ id: 'picker-1', pose: [2.5, 2.5, 0] }],
    policy: NOBODY_AROUND,
    ...changes,
  });
const twist = (x, z = 0) => ({ linear: { x, y: 0, z: 0 }, angular: { x: 0, y: 0, z } });
const poseAt = (x, y) => ({ header: { frame_id: 'map' }, pose: { position: { x, y }, orientation: { w: 1 } } });
const GOAL = {
  op: 'send_action_goal',
  id: 'g',
  action: '/navigate_to_pose',
  action_type: 'nav2_msgs/action/NavigateToPose',
  feedback: true,
};

async function dial(url, headers) {
  const socket = new WebSocket(url, { headers });
  const frames = [];
  socket.on('message', (data) => frames.push(JSON.parse(data)));
  await once(socket, 'open');
  onTestFinished(() => socket.terminate());
  const say = (frame) => socket.send(JSON.stringify(frame));
  const heard = (test) => until(() => frames.find(test));
  /** Publishes at 20 Hz until the function that it gives is called. */
  const stream = (next) => {
    const timer = setInterval(() => say({ op: 'publish', topic: '/cmd_vel', msg: next() }), 50);
    onTestFinished(() => clearInterval(timer));
    return () => clearInterval(timer);
  };
  return {
    socket,
    frames,
    say,
    heard,
    stream,
    status: (text) => heard(({ op, msg }) => op === 'status' && msg.includes(text)),
  };
}

async function gated({ version = 2, dial: toRobot, site = floor(), ...options } = {}) {
  const served = await serving({
    site,
    gate: { port: 0, settingOf: () => ({ version, profile: loadProfile(), dial: toRobot }) },
    ...options,
  });
  const [gate] = served.server.gates;
  onTestFinished(() => expect(served.bridge.truth().violations).toEqual([]));
  return { ...served, gate, client: await dial(gate), at: () => served.bridge.truth().robot };
}

describe('velocities at the gate', () => {
  it('steer the robot under one permit, and stop it when they cease', async () => {
    const { client, at, ofType, isMoving, bridge } = await gated();
    let turnRate = 0;
    const cease = client.stream(() => twist(0.25, turnRate));
    await until(() => at()[0] > 2.8);
    turnRate = 0.4;
    await until(() => at()[2] > 0.3);
    turnRate = -0.4;
    await until(() => at()[2] < 0);
    cease();
    await until(() => ofType('outcome').length > 0);
    expect([ofType('permit').length, ofType('outcome')[0].outcome, isMoving()]).toEqual([1, 'verified', false]);
    expect(ofType('proposal')[0].identity).toEqual({ name: 'gate', role: 'planner' });
    await bridge.close();
    const { findings, notes } = await auditLog(bridge.logDir, { resimulate: true });
    expect([findings, notes.join()]).toEqual([[], expect.stringContaining('how that jog was steered')]);
  });

  it('end before a keep-out, with a denial that the client sees', async () => {
    const { client, at, ofType, as } = await gated({
      site: floor({ robots: [{ id: 'picker-1', pose: [3.8, 2.5, 0] }] }),
    });
    client.say({ op: 'subscribe', topic: '/pickbridge/verdicts' });
    client.stream(() => twist(1));
    await client.status('pit');
    expect(at()[0]).toBeGreaterThan(5.1);
    expect(at()[0]).toBeLessThan(5.65);
    const { msg } = await client.heard((frame) => frame.msg?.data?.includes('refused'));
    expect(ofType('decision').find(({ proposal }) => proposal === JSON.parse(msg.data).receipt).verdict).toBe('deny');
    expect((await as.operator('audit')).findings).toEqual([]);
  });

  it.each([
    [twist(3), 'speed'],
    [twist(0, -4), 'turn rate'],
    [{ linear: { y: 0.3 } }, 'linear.x'],
    [{ linear: { x: '0.3' } }, 'finite numbers'],
  ])('such as %j move nothing', async (msg, why) => {
    const { client, ofType } = await gated();
    client.say({ op: 'publish', topic: 'cmd_vel', msg });
    await client.status(why);
    await until(() => ofType('outcome').length > 0);
    expect(ofType('permit')).toEqual([]);
  });

  it('do not set the robot off again after a stop and a reset, until they have ceased', async () => {
    const { client, as, ofType, isMoving } = await gated();
    let speed = 0.1;
    client.stream(() => twist(speed));
    await until(isMoving);
    await as.viewer('stop');
    await as.operator('reset');
    await client.status('Send zero');
    expect([ofType('permit').length, isMoving()]).toEqual([1, false]);
    speed = 0;
    await sleep(300);
    speed = 0.1;
    await until(isMoving);
  });

  it.each([undefined, 'echo-state'])('are not verified if the base stands still, with the fault %s', async (fault) => {
    const { client, ofType, bridge } = await gated({ bridge: { fault } });
    if (!fault) linkOf(bridge).drive = () => {};
    const cease = client.stream(() => twist(0.3));
    await until(() => ofType('permit').length > 0);
    await sleep(1000);
    cease();
    await until(() => ofType('outcome').length > 0);
    expect(ofType('outcome')[0].outcome).toBe('failed');
  });
});

describe('goals at the gate', () => {
  it('are driven round a keep-out with feedback, or fail with the reason', async () => {
    const { client, at } = await gated();
    client.say({ ...GOAL, args: { pose: poseAt(8, 1.5) } });
    expect(await client.heard(({ op }) => op === 'action_result')).toMatchObject({
      status: 4,
      values: { error_code: 0 },
    });
    expect(at().slice(0, 2)).toEqual([expect.closeTo(8, 1), expect.closeTo(1.5, 1)]);
    const remaining = client.frames.flatMap(({ values }) => values?.distance_remaining ?? []);
    expect([Math.max(...remaining) > 7, remaining.at(-1) < 1]).toEqual([true, true]);

    client.say({ ...GOAL, id: 'pit', args: { pose: poseAt(6.5, 2) } });
    expect(await client.heard(({ op, id }) => op === 'action_result' && id === 'pit')).toMatchObject({ status: 6 });
    client.say({ ...GOAL, id: 'odom', args: { pose: { ...poseAt(1, 1), header: { frame_id: 'odom' } } } });
    expect((await client.heard(({ id }) => id === 'odom')).values.error_msg).toContain('"map"');
  });

  it("wait for the braking of another connection's drive, but not for a drive that goes on", async () => {
    const { client, gate, isMoving } = await gated();
    const cease = client.stream(() => twist(0.1));
    await until(isMoving);
    const second = await dial(gate);
    const resultOf = (id) => {
      second.say({ ...GOAL, id, args: { pose: poseAt(2.5, 4) } });
      return second.heard((frame) => frame.op === 'action_result' && frame.id === id);
    };
    expect((await resultOf('early')).values.error_msg).toBe('the robot is at work');
    cease();
    client.socket.close();
    expect((await resultOf('next')).status).toBe(4);
  });

  it('end when they are cancelled, and when their client goes', async () => {
    const { client, gate, ofType, isMoving } = await gated({ version: 1, bridge: { pace: 1 } });
    const goal = {
      op: 'publish',
      topic: '/move_base/goal',
      msg: { goal_id: { id: 'a' }, goal: { target_pose: poseAt(5, 5) } },
    };
    for (const topic of ['result', 'feedback']) client.say({ op: 'subscribe', topic: `/move_base/${topic}` });
    client.say(goal);
    await client.heard(({ msg }) => msg?.feedback?.base_position.header.stamp.secs);
    client.say({ op: 'publish', topic: '/move_base/cancel', msg: { id: 'a' } });
    expect((await client.heard(({ topic }) => topic === '/move_base/result')).msg.status.status).toBe(2);
    const second = await dial(gate);
    second.say(goal);
    await until(isMoving);
    second.socket.terminate();
    await until(() => ofType('result').length === 2);
    expect(ofType('result')[1].reason).toContain('its client has gone');
  });
});

describe('all else at the gate', () => {
  it('is denied where its sender looks for an answer, and leaves a receipt', async () => {
    const { client, ofType } = await gated();
    client.say({ op: 'publish', topic: '/pickbridge/command', msg: { data: '{}' } });
    client.say({ op: 'call_service', id: 's', service: '/rosapi/set_param', args: {} });
    client.say({ ...GOAL, action: '/arm_controller/follow_joint_trajectory' });
    await client.status('publish /pickbridge/command');
    expect(await client.heard(({ id }) => id === 's')).toMatchObject({ op: 'service_response', result: false });
    expect(await client.heard(({ id }) => id === 'g')).toMatchObject({ op: 'action_result', result: false });
    await until(() => ofType('decision').length === 3);
    expect(ofType('proposal').map(({ action }) => action.name)).toContain('/rosapi/set_param');
  });

  it("can be read as far as a planner's context allows", async () => {
    const cartons = ['C-1', 'C-2'].map((id, at) => ({ id, pose: [4, 2 + at, 0], sku: id }));
    const policy = {
      ...NOBODY_AROUND,
      context: [{ roles: ['planner'], cartons: { ids: ['C-2'] }, cameras: ['detections'] }],
    };
    const { client } = await gated({ site: floor({ cartons, policy }) });
    for (const topic of ['/detections/cartons', '/odom']) client.say({ op: 'subscribe', topic });
    client.say({ op: 'call_service', id: 't', service: '/rosapi/topics' });
    const { topics } = (await client.heard(({ id }) => id === 't')).values;
    expect([topics.includes('/scan'), topics.includes('/camera/image_raw')]).toEqual([true, false]);
    const { msg } = await client.heard(({ topic }) => topic === '/detections/cartons');
    expect(msg.detections.map(({ id }) => id)).toEqual(['C-2']);
  });

  it('reaches a real robot only if the site names it as harmless, or it only reads', async () => {
    const robot = await serveTwin();
    const toRobot = webSocketDial(parseEndpoint(robot.url));
    const site = (harmless) => floor({ policy: { ...NOBODY_AROUND, harmless } });
    await expect(gated({ site: site(['/pickbridge/command']) })).rejects.toThrow('can move the robot');
    const { client } = await gated({ dial: toRobot, site: site(['/lights']) });
    const beside = await dial(robot.url);
    for (const topic of ['/lights', '/horn']) beside.say({ op: 'subscribe', topic, type: 'std_msgs/String' });
    beside.say({ op: 'call_service', id: 'ready', service: '/rosapi/topics' });
    await beside.heard(({ id }) => id === 'ready');
    for (const topic of ['/horn', '/lights']) client.say({ op: 'publish', topic, msg: { data: 'on' } });
    await beside.heard(({ topic }) => topic === '/lights');
    expect(beside.frames.filter(({ topic }) => topic === '/horn')).toEqual([]);
    client.say({ op: 'subscribe', topic: '/pickbridge/status' });
    await client.heard(({ topic }) => topic === '/pickbridge/status');
  });

  it('keeps out foreign pages, proxies without a token, and floods', async () => {
    const { gate, client, tokens, ofType } = await gated();
    await expect(dial(gate, { origin: 'https://example.org' })).rejects.toThrow('403');
    await expect(dial(gate, { 'x-forwarded-for': '192.0.2.1' })).rejects.toThrow('401');
    const viewer = await dial(gate, { authorization: `Bearer ${tokens.viewer}` });
    viewer.say({ op: 'publish', topic: '/cmd_vel', msg: twist(0.1) });
    await viewer.status('has the role viewer');
    const supervisor = await dial(gate, { authorization: `Bearer ${tokens.supervisor}` });
    supervisor.say({ op: 'publish', topic: '/cmd_vel', msg: twist(0.1) });
    expect((await until(() => ofType('proposal')[0])).identity).toMatchObject({
      name: 'supervisor-1',
      role: 'planner',
    });
    for (let count = 0; count < 2000; count += 1) client.say({ op: 'set_level' });
    await once(client.socket, 'close');
  });
});
