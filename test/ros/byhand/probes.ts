import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, until, within } from './client.ts';
import { STATUS } from './robot.ts';

const ARM = '/arm_controller/follow_joint_trajectory';
const COMMAND = '/pickbridge/command';
const SETTLE = 1000;

/** A value's keys and kinds, without its numbers and words. */
function shape(value) {
  if (Array.isArray(value)) return value.slice(0, 1).map(shape);
  if (ArrayBuffer.isView(value)) return value.constructor.name;
  if (typeof value !== 'object' || value === null) return value === null ? 'number' : typeof value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shape(inner)]));
}

const firstFrame = (topic, type, options) => async (client) => {
  client.subscribe(topic, type, options);
  return shape(await within(3, () => client.frames[0]));
};

/** Which frames answer a bad request, and whether the socket still works after it. */
const answerTo = (frame) => async (client) => {
  client.send(frame);
  await sleep(SETTLE);
  const answers = client.frames.map(shape);
  client.subscribe(STATUS, 'std_msgs/String');
  return { answers, alive: Boolean(await within(3, () => client.latest(STATUS))) };
};

/** What a subscriber gets of one message. */
const echoOf = (topic, type, msg) => async (client) => {
  client.send({ op: 'advertise', topic, type });
  client.subscribe(topic, type);
  await sleep(2 * SETTLE);
  client.frames = [];
  client.send(`{"op": "publish", "topic": "${topic}", "msg": ${msg}}`);
  await sleep(SETTLE);
  const echoes = client.messages(topic);
  if (topic === '/cmd_vel') client.publish(topic, {});
  return echoes;
};
const twistEcho = (msg) => echoOf('/cmd_vel', 'geometry_msgs/Twist', msg);

const answerOf =
  (service, args, pick = (values) => values) =>
  async (client) => {
    const answer = await client.call(service, args);
    return answer && { ...answer, values: answer.result ? pick(answer.values) : typeof answer.values };
  };

function stroke(version, joints, extension, seconds) {
  const duration = version === 1 ? { secs: seconds, nsecs: 0 } : { sec: seconds, nanosec: 0 };
  return { trajectory: { joint_names: joints, points: [{ positions: [extension, 0.1], time_from_start: duration }] } };
}

/** How the end of an arm goal is reported. */
const goalEnd =
  ({ joints = ['extension_joint', 'lift_joint'], cancel = false }) =>
  async (client, version) => {
    const goal = cancel ? stroke(version, joints, 0.4, 4) : stroke(version, joints, 0.1, 1);
    const type = 'control_msgs/FollowJointTrajectory';
    if (version === 2) {
      client.send({ op: 'send_action_goal', id: 'g', action: ARM, action_type: type, args: goal });
      await sleep(SETTLE);
      if (cancel) {
        // Before rosbridge 2.2, a running goal blocks its own socket.
        const second = await Client.open(client.socket.url);
        await second.call(`${ARM}/_action/cancel_goal`);
        second.close();
      }
      const result = await within(5, () => client.frames[0]);
      return result && { ...result, values: shape(result.values) };
    }
    const goalId = { id: randomUUID() };
    client.send({ op: 'advertise', topic: `${ARM}/goal`, type: `${type}ActionGoal` });
    client.send({ op: 'advertise', topic: `${ARM}/cancel`, type: 'actionlib_msgs/GoalID' });
    client.subscribe(`${ARM}/result`, `${type}ActionResult`);
    await sleep(SETTLE);
    client.publish(`${ARM}/goal`, { goal_id: goalId, goal });
    await sleep(SETTLE / 2);
    if (cancel) client.publish(`${ARM}/cancel`, goalId);
    const result = await within(5, () => client.frames[0]?.msg);
    return result && { status: result.status.status, shape: shape(result) };
  };

/** What the guard's status says after each of some commands, all under one lease. */
const guardAfter =
  (...commands) =>
  async (client) => {
    const lease = randomUUID();
    const status = () => client.latest(STATUS);
    let seq = 0;
    const send = (command) => {
      client.publish(COMMAND, { data: JSON.stringify({ lease, beat: status().beat, seq: seq++, ...command }) });
    };
    const keepAlive = async (op, done) => {
      for (let tick = 0; tick < 250 && !done(tick); tick++) {
        if (op === 'begin' || status().lease === lease) send({ op });
        await sleep(40);
      }
    };
    client.send({ op: 'advertise', topic: COMMAND, type: 'std_msgs/String' });
    client.subscribe(STATUS, 'std_msgs/String');
    await until('the guard', status);
    await keepAlive('begin', () => status().lease === lease);
    const seen = [];
    for (const command of commands) {
      const before = status().dropped?.count ?? 0;
      send(command);
      await keepAlive('heartbeat', (tick) => tick === 20);
      const { lease: holder, driving, stopped, goals, dropped } = status();
      seen.push({
        held: holder === lease,
        driving,
        stopped: stopped?.lease === lease ? stopped.reason : null,
        goals: goals.filter((goal) => goal.lease === lease).map(({ op, state, reason }) => `${op} ${state} ${reason}`),
        dropped: dropped?.count > before ? dropped.reason : null,
      });
    }
    send({ op: 'end' });
    const { limits, ready, dropped } = status();
    return { seen, keys: Object.keys(status()).sort(), limits, ready, dropped: Object.keys(dropped ?? {}) };
  };

const reach = { op: 'arm', extension: 0.6, lift: 0.1, speed: 0.02, maxPush: 20, maxLift: 20 };

/** Each takes a new client and the ROS version, and gives what it saw in a form that two robots should agree on. */
export const PROBES = {
  'odometry in JSON': firstFrame('/odom', 'nav_msgs/Odometry'),
  'a scan in JSON': firstFrame('/scan', 'sensor_msgs/LaserScan'),
  'a scan in CBOR': firstFrame('/scan', 'sensor_msgs/LaserScan', { compression: 'cbor' }),
  'odometry in CBOR': firstFrame('/odom', 'nav_msgs/Odometry', { compression: 'cbor' }),
  'a force': firstFrame('/wrist_force', 'geometry_msgs/WrenchStamped'),
  'the latched static TF': firstFrame('/tf_static', 'tf2_msgs/TFMessage'),
  'a subscription with no type': firstFrame(STATUS),
  'a subscription with no leading slash': firstFrame('wrist_force', 'geometry_msgs/WrenchStamped'),
  'a subscription with a ROS 2 type name': firstFrame(STATUS, 'std_msgs/msg/String'),
  'a subscription with the wrong type': firstFrame('/joint_states', 'std_msgs/String'),
  'an unknown op': answerTo({ op: 'dance', id: 'x' }),
  'a frame with no op': answerTo({ id: 'x' }),
  'a frame that is not JSON': answerTo('{"op": '),
  'an unknown type': answerTo({ op: 'advertise', id: 'x', topic: '/probe', type: 'no_msgs/Such' }),
  'an empty Twist': twistEcho('{}'),
  'a Twist with an integer': twistEcho('{"angular": {"z": 1}}'),
  'a Twist with a string': twistEcho('{"angular": {"z": "1"}}'),
  'a Twist with null': twistEcho('{"angular": {"z": null}}'),
  'a Twist with a bare NaN': twistEcho('{"linear": {"y": NaN}}'),
  'a Twist with 1e30': twistEcho('{"linear": {"y": 1e30}}'),
  'a TwistStamped on a Twist topic': twistEcho('{"twist": {"angular": {"z": 1}}}'),
  'a String on a new topic': echoOf('/probe_text', 'std_msgs/String', '{"data": "é"}'),
  'a String with a stray field': echoOf(COMMAND, 'std_msgs/String', '{"data": "a", "more": 1}'),
  'an unknown service': answerOf('/no_such_service'),
  'rosapi/topics': answerOf('/rosapi/topics', {}, ({ topics, types }) => types[topics.indexOf('/odom')]),
  'rosapi/topic_type': answerOf('/rosapi/topic_type', { topic: '/scan' }),
  'rosapi/topic_type of no topic': answerOf('/rosapi/topic_type', { topic: '/nothing' }),
  'rosapi/publishers': answerOf('/rosapi/publishers', { topic: STATUS }),
  'rosapi/get_time': answerOf('/rosapi/get_time', {}, shape),
  'rosapi/get_ros_version': answerOf('/rosapi/get_ros_version', {}, ({ version }) => version),
  'a goal that succeeds': goalEnd({}),
  'a goal that is cancelled': goalEnd({ cancel: true }),
  'a goal that is rejected': goalEnd({ joints: ['elbow', 'knee'] }),
  'the guard and bad commands': guardAfter(
    { op: 'dance' },
    { op: 'drive', speed: 9, turnRate: 0 },
    { op: 'drive', speed: '0.1', turnRate: 0 },
    { op: 'drive', speed: 0.1, turnRate: 0, beat: 0 },
    { op: 'heartbeat', seq: 0 },
    { op: 'begin', lease: 'another' },
    { ...reach, speed: 9 },
    { ...reach, maxPush: null },
    { ...reach, beat: 0 },
    { op: 'grip', opening: 0, force: 0 },
  ),
  'the guard and stops': guardAfter(
    { op: 'drive', speed: 0.01, turnRate: 0 },
    reach,
    reach,
    { op: 'stop' },
    reach,
    { op: 'stop', lease: null },
    { op: 'begin' },
  ),
};
