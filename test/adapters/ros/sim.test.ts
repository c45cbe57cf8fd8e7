import { once } from 'node:events';
import { decode } from 'cbor2';
import { describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { MAX_BACKLOG } from '../../../adapters/ros/sim/client.ts';
import { OPEN_FLOOR, startRobot } from './support/rig.ts';
import { serveTwin } from './support/served.ts';

const HALL = {
  ...OPEN_FLOOR,
  bounds: [
    [0, 0],
    [200, 6],
  ],
};

/** A third party that speaks the protocol by hand. */
function join({ robot }, backlog = () => 0) {
  const frames = [];
  const state = { closed: false };
  const socket = {
    send: (frame) => frames.push(typeof frame === 'string' ? JSON.parse(frame) : decode(frame)),
    backlog,
    close: async () => Object.assign(state, { closed: true }),
  };
  const server = robot.accept(socket);
  const send = (message) => server.frame(typeof message === 'string' ? message : JSON.stringify(message));
  const on = (topic) => frames.filter((frame) => frame.topic === topic).map(({ msg }) => msg);
  const call = (service, args) => {
    send({ op: 'call_service', id: 'c', service, args });
    return frames.at(-1);
  };
  return { frames, state, send, on, call, leave: () => server.closed() };
}

describe.each([1, 2])('sim as ROS %d', (version) => {
  it('is driven by a plain Twist, which expires and which others can watch', async () => {
    const rig = startRobot({ version });
    const [driver, watcher] = [join(rig), join(rig)];
    for (const topic of ['/cmd_vel', 'odom']) watcher.send({ op: 'subscribe', topic });
    driver.send({ op: 'advertise', topic: '/cmd_vel', type: 'geometry_msgs/Twist' });
    driver.send({ op: 'publish', topic: '/cmd_vel', msg: { linear: { x: 0.3 } } });
    await rig.clock.advance(0.45);
    expect(watcher.on('/cmd_vel')).toEqual([{ linear: { x: 0.3, y: 0, z: 0 }, angular: { x: 0, y: 0, z: 0 } }]);
    const { header, twist } = watcher.on('odom').at(-1);
    expect(twist.twist.linear.x).toBeCloseTo(0.3, 1);
    expect(header.frame_id).toBe('map');
    expect(Object.keys(header.stamp)).toEqual(version === 1 ? ['secs', 'nsecs'] : ['sec', 'nanosec']);
    await rig.clock.advance(0.6);
    expect(rig.twin.truth().speed).toBe(0);
  });

  it('lists its topics with their types', () => {
    const { values } = join(startRobot({ version })).call('rosapi/topics');
    expect(values.topics).toEqual(expect.arrayContaining(['/cmd_vel', '/odom', '/scan', '/joint_states']));
    expect(values.types[values.topics.indexOf('/odom')]).toBe(`nav_msgs/${version === 1 ? '' : 'msg/'}Odometry`);
  });
});

describe('sim on the wire', () => {
  it("shows the guard's velocities on /cmd_vel", async () => {
    const rig = startRobot();
    const watcher = join(rig);
    watcher.send({ op: 'subscribe', topic: '/cmd_vel', type: 'geometry_msgs/msg/Twist' });
    const link = await rig.connect();
    link.drive(0.2, 0);
    await rig.clock.advance(0.4);
    expect([...new Set(watcher.on('/cmd_vel').map(({ linear }) => linear.x))]).toEqual([0.2, 0]);
  });

  it('answers bad requests with silence, and does not move', async () => {
    const rig = startRobot({ version: 1 });
    const client = join(rig);
    const publish = (msg) => ({ op: 'publish', topic: '/cmd_vel', msg });
    client.send({ op: 'advertise', topic: '/deep', type: 'std_msgs/String' });
    for (const request of [
      '{"op":"publish","topic":"/cmd_vel","msg":{"linear":{"x":NaN}}}',
      `{"op":"publish","topic":"/deep","msg":{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}}`,
      'null',
      { op: 'dance' },
      publish({ linear: { x: '0.3' } }),
      publish({ linear: { x: 0.3, w: 1 } }),
      publish({ header: {}, twist: { linear: { x: 0.3 } } }),
      { op: 'subscribe', topic: '/odom', type: 'std_msgs/String' },
      { op: 'subscribe', topic: '/odom', type: 'nav_msgs/msg/Odometry' },
      { op: 'subscribe', topic: '/odom', compression: 'cbor' },
      { op: 'subscribe', topic: '/nothing' },
      {
        op: 'send_action_goal',
        id: 'g',
        action: '/gripper_controller/gripper_cmd',
        action_type: 'control_msgs/GripperCommand',
      },
    ]) {
      client.send(request);
    }
    await rig.clock.advance(0.3);
    expect(client.frames).toEqual([]);
    expect(rig.twin.truth().robot).toEqual([3, 3, 0]);
    expect(client.call('/nothing')).toMatchObject({ id: 'c', result: false });
  });

  it('writes a beam without a return as null in JSON, and keeps it in CBOR', async () => {
    const rig = startRobot({ site: HALL });
    const [json, cbor] = [join(rig), join(rig)];
    json.send({ op: 'subscribe', topic: '/scan' });
    cbor.send({ op: 'subscribe', topic: '/scan', compression: 'cbor' });
    await rig.clock.advance(0.1);
    const { ranges } = cbor.on('/scan')[0];
    expect(ranges).toBeInstanceOf(Float32Array);
    expect(json.on('/scan')[0].ranges[ranges.indexOf(Number.POSITIVE_INFINITY)]).toBeNull();
  });

  it('passes a bare NaN on, as null', () => {
    const client = join(startRobot());
    client.send({ op: 'subscribe', topic: '/cmd_vel' });
    client.send('{"op":"publish","id":"\\"NaN","topic":"/cmd_vel","msg":{"linear":{"x":NaN,"y":-Infinity}}}');
    expect(client.on('/cmd_vel')).toMatchObject([{ linear: { x: null, y: null, z: 0 } }]);
  });

  it('throttles, latches, and ends a stream with its last subscription', async () => {
    const rig = startRobot();
    await rig.clock.advance(0.1);
    const client = join(rig);
    client.send({ op: 'subscribe', topic: '/tf_static' });
    for (const id of ['a', 'b']) client.send({ op: 'subscribe', id, topic: '/odom', throttle_rate: 190 });
    client.send({ op: 'unsubscribe', id: 'a', topic: '/odom' });
    await rig.clock.advance(1);
    client.send({ op: 'unsubscribe', id: 'b', topic: '/odom' });
    await rig.clock.advance(0.5);
    expect([client.on('/tf_static').length, client.on('/odom').length]).toEqual([1, 5]);
  });

  it('forgets the topics of a client that left', () => {
    const rig = startRobot();
    const client = join(rig);
    const before = [...rig.robot.graph.topics.keys()];
    client.send({ op: 'advertise', topic: '/mine', type: 'std_msgs/String' });
    client.send({ op: 'subscribe', topic: '/odom' });
    client.leave();
    expect([...rig.robot.graph.topics.keys()]).toEqual(before);
  });

  it('sends nothing more to a client that does not read, and cuts it off if it keeps asking', async () => {
    const rig = startRobot();
    const client = join(rig, () => 5 * MAX_BACKLOG);
    client.send({ op: 'subscribe', topic: '/camera/image_raw' });
    await rig.clock.advance(0.2);
    client.call('/rosapi/topics');
    expect(client).toMatchObject({ frames: [], state: { closed: true } });
  });

  it('lets a goal outlive its client', async () => {
    const rig = startRobot();
    const client = join(rig);
    const points = [{ positions: [0.1, 0.1], time_from_start: { sec: 1, nanosec: 0 } }];
    client.send({
      op: 'send_action_goal',
      id: 'g',
      action: '/arm_controller/follow_joint_trajectory',
      action_type: 'control_msgs/action/FollowJointTrajectory',
      args: { trajectory: { joint_names: ['lift_joint', 'extension_joint'], points } },
    });
    client.leave();
    await rig.clock.advance(1.5);
    expect(rig.twin.read().arm.extension).toBeCloseTo(0.1, 2);
  });

  it('takes programs and its own origin, and refuses web pages', async () => {
    const { url } = await serveTwin();
    const { host, port } = new URL(url);
    const opens = async (options) => {
      const client = new WebSocket(url, options);
      const opened = await once(client, 'open').then(
        () => true,
        () => false,
      );
      client.terminate();
      return opened;
    };
    expect(await opens({})).toBe(true);
    expect(await opens({ origin: `http://${host}` })).toBe(true);
    for (const origin of ['https://shop.example', 'null', 'http://127.0.0.1:1'])
      expect(await opens({ origin })).toBe(false);
    const rebound = `shop.example:${port}`;
    expect(await opens({ origin: `http://${rebound}`, headers: { host: rebound } })).toBe(false);
  });
});
