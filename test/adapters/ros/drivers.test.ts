import { describe, expect, it } from 'vitest';
import { examineRobot } from '../../../adapters/ros/doctor/doctor.ts';
import { Beams } from '../../../adapters/ros/sense/beams.ts';
import {
  earlierStaticPublisher,
  edge,
  onBeams,
  onGuardStatus,
  onTopic,
  otherClient,
  simulatedTime,
  withParameters,
} from './support/drivers.ts';
import { during, startRobot, TINY_SITE } from './support/rig.ts';

const ageOf = (link, sensor = 'base') => link.read().now - link.read()[sensor].at;
const examine = ({ address, clock, site }) => clock.run(examineRobot({ ...address, site }));
const check = ({ checks }, wanted) => checks.find(({ code }) => code === wanted);

describe('a simulator under use_sim_time', () => {
  it.each([
    [0.98, 0.02],
    [0.98, 0.1],
    [0.7, 0.02],
    [1.1, 0.02],
  ])('keeps the link at %d times real time, with /clock every %d s', async (pace, period) => {
    const rig = startRobot({ pace });
    simulatedTime(rig, period);
    const link = await rig.connect();
    let oldest = 0;
    await during(link, 20, () => {
      oldest = Math.max(oldest, ageOf(link));
    });
    expect(link.takeTrouble()).toBeUndefined();
    expect(oldest).toBeLessThan(0.2);
    expect(link.warnings).toEqual([]);
  });

  it('asks rosapi little more than once a second if it keeps pace', async () => {
    const rig = startRobot({ pace: 0.98 });
    simulatedTime(rig);
    const link = await rig.connect();
    let calls = 0;
    rig.proxy.rewrite.up = ({ op }) => {
      if (op === 'call_service') calls++;
    };
    await during(link, 10);
    expect(calls).toBeGreaterThan(8);
    expect(calls).toBeLessThan(15);
  });

  it('shows the true age of a backlog, though /clock is as late as the readings', async () => {
    const rig = startRobot({ pace: 0.98, profile: { deadlines: { stall: 9 } } });
    simulatedTime(rig);
    const link = await rig.connect();
    rig.proxy.delay.down = 0.6;
    await rig.clock.advance(3);
    expect(ageOf(link)).toBeGreaterThan(0.59);
  });

  it('loses the link when it is paused', async () => {
    const rig = startRobot({ pace: 1 });
    simulatedTime(rig);
    const link = await rig.connect();
    for (const [topic, holder, key] of [
      ['/clock', (message) => message, 'clock'],
      ['/odom', (message) => message.header, 'stamp'],
    ]) {
      let paused;
      onTopic(rig, topic, (message) => {
        paused ??= holder(message)[key];
        holder(message)[key] = paused;
      });
    }
    await rig.clock.advance(1.2);
    expect(link.takeTrouble()?.kind).toBe('lost');
  });

  it('is not followed if the robot stamps by the time of day', async () => {
    const rig = startRobot();
    const publish = rig.robot.graph.advertise('/rosbag', '/clock', 'rosgraph_msgs/Clock');
    const link = await rig.connect();
    await during(link, 3, () => publish(() => ({ clock: { sec: Math.round(5 * rig.clock.now()), nanosec: 0 } })));
    expect(link.takeTrouble()).toBeUndefined();
    expect(ageOf(link)).toBeLessThan(0.1);
  });
});

describe('static transforms of several publishers', () => {
  it('all reach a bridge that is not the first to subscribe, and the next one too', async () => {
    const rig = startRobot();
    earlierStaticPublisher(rig);
    otherClient(rig, '/tf_static');
    await rig.clock.advance(0.5);
    await during(await rig.connect(), 1.2);
    expect(ageOf(await rig.connect({ shadow: true }), 'scan')).toBeLessThan(0.2);
  });

  it('are kept over a reconnect that brings only one of them', async () => {
    const rig = startRobot();
    earlierStaticPublisher(rig);
    const link = await rig.connect();
    otherClient(rig, '/tf_static', 'tf_static');
    rig.proxy.cut();
    await rig.clock.advance(3);
    expect(link.connected).toBe(true);
    expect(ageOf(link, 'scan')).toBeLessThan(0.2);
  });
});

describe('one bad entry', () => {
  const broken = edge(2, 'camera', 'tag_7');
  broken.transform.rotation.w = 0;

  it('of a transform message leaves the others, and doctor names it', async () => {
    const rig = startRobot();
    onTopic(rig, '/tf_static', ({ transforms }) => void transforms.unshift(broken));
    expect(ageOf(await rig.connect({ shadow: true }), 'scan')).toBeLessThan(0.2);
    const report = await examine(rig);
    expect(report.ok).toBe(true);
    expect(check(report, 'topic.skipped').message).toMatch(/^\/tf_static: .*"tag_7": transform\.rotation/);
  });

  it.each([
    ['no size', ({ bbox }) => Object.assign(bbox.size, { x: 0, y: 0, z: 0 })],
    ['no place', ({ bbox }) => Object.assign(bbox.center.position, { x: null })],
    ['no orientation', ({ bbox }) => Object.assign(bbox.center.orientation, { z: 0, w: 0 })],
  ])('of a detection message, with %s, leaves the others', async (_, spoil) => {
    const rig = startRobot({ site: TINY_SITE });
    onTopic(rig, '/detections/cartons', ({ detections }) => {
      detections.unshift({ ...structuredClone(detections[0]), id: 'C-9', results: [] });
      spoil(detections[0]);
    });
    const link = await rig.connect();
    expect(link.read().camera.cartons.map(({ id }) => id)).toEqual(['C-104']);
  });

  it('of a people message is never taken for nobody', async () => {
    const rig = startRobot();
    const link = await rig.connect();
    const nowhere = { bbox: { center: { position: { x: null, y: 0, z: 0 } } } };
    onTopic(rig, '/detections/people', ({ detections }) => void detections.push(nowhere));
    await during(link, 0.6);
    expect(ageOf(link, 'people')).toBeGreaterThan(0.5);
  });
});

it.each([
  ['7', 'C-104', 'C-104'],
  ['track_7', 'C-104', 'C-104'],
  ['6f1c0a52-3b7e-4d19-9a40-52c1e07b88d3', 'TOTE-1', 'TOTE-1'],
  ['7', 'red tote', 'red tote'],
  ['C-104', 'carton', 'C-104'],
  ['C-104', '0', 'C-104'],
  ['104', '0', '104'],
  ['TOTE-1', 'tote', 'TOTE-1'],
  ['7', 'carton', '7'],
])('a detection with the id %s and the class %s is %s', async (id, label, name) => {
  const rig = startRobot({ site: TINY_SITE });
  onTopic(rig, '/detections/cartons', ({ detections: [detection] }) => {
    Object.assign(detection, { id, results: [{ hypothesis: { class_id: label, score: 1 } }] });
  });
  const link = await rig.connect({ cartonIds: ['red tote', '104'] });
  expect(link.read().camera.cartons.map((carton) => carton.id)).toEqual([name]);
});

describe('a range of 0', () => {
  const [NO_RETURN, BLIND] = [Number.POSITIVE_INFINITY, Number.NaN];
  const read = (ranges, profile) => {
    const scan = { angle_min: 0, angle_increment: 0.05, range_min: 0.1, range_max: 10, ranges };
    return [...new Beams({ self: [], ...profile }).read(scan)];
  };

  it.each([
    ['is no return', [5, 0, 0, 5], {}, [5, NO_RETURN, NO_RETURN, 5]],
    ['is blind in one stray beam', [5, 0, 5], {}, [5, BLIND, 5]],
    ['is blind beside something that is nearly too close', [5, 0, 0, 0.12], {}, [5, BLIND, BLIND, 0.12]],
    ['is blind if the scanner also writes infinity', [5, 0, 0, NO_RETURN], {}, [5, BLIND, BLIND, NO_RETURN]],
    ['is blind if that infinity comes as null', [5, 0, 0, null], {}, [5, BLIND, BLIND, BLIND]],
    ['is blind if the profile says so', [5, 0, 0, 5], { zero: 'blind' }, [5, BLIND, BLIND, 5]],
    ['is no return if the profile says so', [0, 0, 11], { zero: 'noReturn' }, [NO_RETURN, NO_RETURN, NO_RETURN]],
  ])('%s', (_, ranges, profile, expected) => {
    expect(read(ranges, profile)).toEqual(expected);
  });

  it('is blind where the map has a wall in range', async () => {
    const rig = startRobot();
    onBeams(rig, (range, degrees) => (Math.abs(degrees) < 30 ? 0 : range));
    const report = await examine(rig);
    expect([check(report, 'scan.blind').status, check(report, 'move').status]).toEqual(['warning', 'fault']);
  });

  it('is blind in a sector of the robot itself, like all but a farther return', () => {
    const self = [{ from: 0.04, to: 0.26, within: 0.3 }];
    expect(read([0.2, 0, 0, 0.05, 0.2, 4, 0.2], { self })).toEqual([0.2, BLIND, BLIND, BLIND, BLIND, 4, 0.2]);
  });
});

it('a twist_mux lock is not taken for a stop', async () => {
  const rig = startRobot({ guard: false });
  rig.robot.graph.subscribe('/twist_mux', '/pickbridge/heartbeat', 'std_msgs/Bool', Object, () => {});
  const report = await examine(rig);
  expect(check(report, 'command.heartbeat')).toMatchObject({
    status: 'warning',
    message: expect.stringMatching(/no stop/),
  });
  expect(report.limits.find(({ limit }) => limit === 'stop on a lost link')).toMatchObject({
    by: 'nobody',
    note: expect.not.stringMatching(/lock/),
  });
  expect((await rig.connect()).warnings.join()).not.toMatch(/lock\b/);
});

describe('a gripper that takes only ParallelGripperCommand', () => {
  const ACTION = '/gripper_controller/gripper_cmd';
  function parallel(options, parameters = { '/gripper_controller:max_effort_interface': 'gripper_joint/set_effort' }) {
    const rig = startRobot(options);
    withParameters(rig, { '/gripper_controller:max_velocity': 0.1, ...parameters });
    const { actions } = rig.robot.graph;
    const { start } = actions.get(ACTION);
    actions.set(ACTION, {
      type: 'control_msgs/ParallelGripperCommand',
      start: ({ command: { name, position, effort } }, handle) =>
        name[0] === 'gripper_joint' && start({ command: { position: position[0], max_effort: effort[0] } }, handle),
    });
    return rig;
  }

  it('is found and driven without the guard', async () => {
    const rig = parallel({ guard: false });
    const link = await rig.connect();
    link.grip({ opening: 0.03, force: 20 });
    await during(link, 1.5);
    expect(link.takeTrouble()).toBeUndefined();
    expect(link.read().arm.opening).toBeCloseTo(0.03, 2);
  });

  it('is a fault if the profile names the other type', async () => {
    const report = await examine(parallel({ guard: false, profile: { arm: { gripperType: 'GripperCommand' } } }));
    expect([report.ok, check(report, 'gripper.type').remedy]).toEqual([false, expect.stringMatching(/gripperType/)]);
  });

  it("is a fault that names the guard's option", async () => {
    const rig = parallel();
    onGuardStatus(rig, ({ ready }) => Object.assign(ready, { gripper: false }));
    expect(check(await examine(rig), 'gripper.type').remedy).toMatch(/--parallel-gripper gripper_joint$/);
  });

  it('caps no force without an interface for it', async () => {
    const { limits } = await examine(parallel({ guard: false }, {}));
    expect(limits.find(({ limit }) => limit === 'grip force').by).toBe('nobody');
  });
});

it.each([
  [{ pushAxis: '-x' }, "--push-axis is -x, but the profile's force.push is x"],
  [{ lift: ['torso'] }, "--lift-joint is torso, but the profile's arm.lift is lift_joint"],
])('a guard with %j disagrees with the profile, which is a fault', async (options, words) => {
  const rig = startRobot();
  onGuardStatus(rig, ({ setup }) => Object.assign(setup, options));
  expect(check(await examine(rig), 'guard.setup')).toMatchObject({
    status: 'fault',
    message: expect.stringContaining(words),
  });
});
