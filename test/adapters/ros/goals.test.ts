import { describe, expect, it } from 'vitest';
import { armGoal, BOLTED, during, startLink, startRobot } from './support/rig.ts';

const ARM = '/arm_controller/follow_joint_trajectory';
const isGoal = ({ op, topic }) => op === 'send_action_goal' || (op === 'publish' && topic.endsWith('/goal'));
const isResult = ({ op, topic }) => op === 'action_result' || topic?.endsWith('/result');
const fault = (pattern) => ({ kind: 'goal', message: expect.stringMatching(pattern) });

async function afterGoal(version, rewrite) {
  const rig = await startLink({ version, guard: false });
  rig.proxy.rewrite.down = (message) => (isResult(message) ? rewrite(message) : true);
  rig.link.moveArm(armGoal({ extension: 0.02, lift: 0.1 }));
  await during(rig.link, 0.4);
  return rig.link.takeTrouble();
}

describe.each([1, 2])('goals without the guard on ROS %d', (version) => {
  const setStatus = (message, status) => Object.assign(version === 1 ? message.msg.status : message, { status });

  it('says so when a goal gets no answer, and takes the next', async () => {
    const { link, proxy } = await startLink({ version, guard: false });
    proxy.blockBehindRequests();
    proxy.rewrite.up = (message, connection) => {
      if (!isGoal(message)) return true;
      connection.up.blocked = version === 2;
      return false;
    };
    link.moveArm(armGoal({ extension: 0.02, lift: 0.1 }));
    await during(link, 2.4);
    expect(link.takeTrouble()).toEqual(fault(/follow_joint_trajectory gave no answer/));
    proxy.rewrite = {};
    link.moveArm(armGoal({ extension: 0.1 }));
    // The hold that followed the silence got no answer either, and the goal waits until that is given up.
    await during(link, 1.4);
    expect(link.read().arm.extension).toBeCloseTo(0.1, 2);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('says so when a result has no status', async () => {
    const strip = (message) => delete (version === 1 ? message.msg : message).status;
    expect(await afterGoal(version, strip)).toEqual(fault(/no status/));
  });

  it('reads status 4 by its dialect', async () => {
    const outcome = await afterGoal(version, (message) => setStatus(message, 4));
    expect(outcome).toEqual(version === 1 ? fault(/aborted/) : undefined);
  });

  it('reports a cancel by somebody else', async () => {
    expect(await afterGoal(version, (message) => setStatus(message, version === 1 ? 2 : 5))).toEqual(fault(/cancel/));
  });

  it('reports an error code, though the status is success', async () => {
    const fail = (message) =>
      Object.assign(message.values ?? message.msg.result, { error_code: -5, error_string: 'off' });
    expect(await afterGoal(version, fail)).toEqual(fault(/error -5: off/));
  });

  it('cancels a push when its force reading goes stale', async () => {
    const { link, twin } = await startLink({ version, guard: false, site: BOLTED });
    link.moveArm(armGoal({ extension: 0.35, speed: 0.1 }));
    await during(link, 0.2);
    twin.apply({ type: 'glitch', at: 0, sensor: 'force', kind: 'stale', seconds: 5 });
    await during(link, 1.2);
    expect(link.takeTrouble()).toEqual(fault(/force reading is stale/));
    expect(link.read().arm.extension).toBeLessThan(0.06);
  });

  it('gains no listener, timer or socket over many goals', async () => {
    const { link, proxy, clock } = await startLink({ version, guard: false });
    const size = () => ({
      listeners: [...link.session.connection.channels].flatMap(({ ros }) =>
        ros.eventNames().flatMap((name) => (name.startsWith('call:') ? [] : ros.listeners(name))),
      ).length,
      sockets: proxy.connections.size,
    });
    // A second subscription to the static transforms is given back soon after connecting.
    await during(link, 4);
    const before = size();
    for (let goal = 0; goal < 60; goal++) {
      link.moveArm(armGoal({ extension: goal % 2 ? 0.003 : 0 }));
      if (goal % 3 === 0) link.halt();
      await during(link, 0.12);
    }
    expect(size()).toEqual(before);
    expect(clock.timers.length).toBeLessThan(50);
    expect(link.takeTrouble()).toBeUndefined();
  });
});

describe('ROS 2 without the guard', () => {
  it('reads the status from inside values, as older servers send it', async () => {
    const nest = (status) => (message) =>
      Object.assign(message, { status: undefined, values: { status, result: message.values } });
    expect(await afterGoal(2, nest(4))).toBeUndefined();
    expect(await afterGoal(2, nest(6))).toEqual(fault(/aborted/));
  });

  it('passes on why rosbridge refused a goal', async () => {
    const refuse = (message) => Object.assign(message, { result: false, status: 0, values: 'no such field' });
    expect(await afterGoal(2, refuse)).toEqual(fault(/did not take the goal \(no such field\)/));
  });

  it('stops, replaces and grips while a running goal blocks its socket', async () => {
    const { link, proxy } = await startLink({ guard: false });
    proxy.blockBehindRequests();
    link.moveArm(armGoal({ extension: 0.5 }));
    await during(link, 0.4);
    link.moveArm(armGoal({ extension: -0.5 }));
    link.grip({ opening: 0.03, force: 20 });
    await during(link, 1);
    const { extension, opening } = link.read().arm;
    link.halt();
    await during(link, 3);
    expect(extension).toBeLessThan(0);
    expect(opening).toBeCloseTo(0.03, 2);
    expect(link.read().arm.extension).toBeGreaterThan(extension - 0.02);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('cancels again when the cancel overtook its goal', async () => {
    const { link, proxy } = await startLink({ guard: false });
    proxy.blockBehindRequests();
    link.moveArm(armGoal({ extension: 0.5 }));
    const { up } = proxy.sent.findLast(isGoal).connection;
    up.blocked = true;
    link.halt();
    await during(link, 0.2);
    up.blocked = false;
    up.flush();
    await during(link, 2);
    expect(link.read().arm.extension).toBeLessThan(0.03);
  });

  it('shares a goal among telescoping joints, and maps the gripper', async () => {
    const arm = {
      extension: { joints: ['extension_joint', 'second'], offset: -0.1 },
      gripper: { scale: 2, offset: 0.01 },
    };
    const { connect, proxy, twin } = startRobot({ guard: false, profile: { arm } });
    proxy.rewrite.down = ({ topic, msg }) => {
      if (topic !== '/joint_states') return;
      msg.name.push('second');
      msg.position.push(0.25);
    };
    const link = await connect();
    expect(link.read().arm.extension).toBeCloseTo(0.15, 2);
    expect(link.read().arm.opening).toBeCloseTo(2 * twin.read().arm.opening + 0.01, 2);
    link.moveArm(armGoal({ extension: 0.3, lift: 0.05, speed: 0.1 }));
    link.grip({ opening: 0.05, force: 20 });
    const [{ action, args }, grip] = proxy.sent.filter(isGoal);
    expect(action).toBe(ARM);
    expect(args.trajectory.joint_names).toEqual(['extension_joint', 'second', 'lift_joint']);
    const { positions, time_from_start: time } = args.trajectory.points.at(-1);
    expect(positions).toEqual([0.2, 0.2, 0.05]);
    expect(time.sec + time.nanosec / 1e9).toBeCloseTo(1.5, 1);
    expect(grip.args.command).toEqual({ position: 0.02, max_effort: 20 });
  });
});

describe('a service that takes 6 s', () => {
  it.each([
    [2, fault(/stop service \/stop_the_robot gave no answer in time/)],
    [8, undefined],
  ])('is judged by a deadline of %d s, and delays no stop', async (service, expected) => {
    const profile = { base: { stopService: '/stop_the_robot' }, deadlines: { service } };
    const { link, proxy, robot, clock } = await startLink({ guard: false, profile });
    robot.graph.services.set('/stop_the_robot', () => ({ success: true }));
    proxy.onDelivery = (message, { connection }) => {
      if (message?.op !== 'call_service') return;
      for (const pipe of [connection.up, connection.down]) {
        pipe.blocked = true;
        clock.after(6, () => Object.assign(pipe, { blocked: false }).flush());
      }
    };
    for (let stop = 0; stop < (expected ? 2 : 1); stop++) {
      await during(link, 1.2, () => link.drive(0.3, 0));
      expect(robot.controllers.command().speed).toBe(0.3);
      link.halt();
      await clock.advance(0.002);
      expect(robot.controllers.command().speed).toBe(0);
    }
    await clock.advance(8.5);
    expect(link.takeTrouble()).toEqual(expected);
    expect(link.read().now - link.read().base.at).toBeLessThan(0.1);
  });
});

describe('goals through the guard', () => {
  it('says why the guard refused one', async () => {
    const { link } = await startLink();
    link.moveArm(armGoal({ extension: 3 }));
    await during(link, 0.2);
    expect(link.takeTrouble()).toEqual(fault(/refused by the guard \(invalid\)/));
  });

  it('says so when one is lost on its way, and does not send it again', async () => {
    const { link, proxy } = await startLink();
    proxy.rewrite.up = ({ msg }) => !msg?.data.includes('"arm"');
    link.moveArm(armGoal({ extension: 0.2 }));
    await during(link, 0.4);
    expect(link.takeTrouble()).toEqual(fault(/never reached the guard/));
    expect(proxy.sent.filter(({ msg }) => msg?.data.includes('"arm"'))).toHaveLength(1);
  });

  it("moves a cap by the profile's tare, since the guard compares raw forces", async () => {
    const { link, proxy } = await startLink({ profile: { force: { push: { tare: -4 }, lift: { tare: 12 } } } });
    expect(link.read().force).toMatchObject({ push: expect.closeTo(4, -0.6), lift: expect.closeTo(-12, -0.6) });
    for (const extension of [0.2, -0.2]) {
      link.moveArm(armGoal({ extension, maxPush: 30, maxLift: 100 }));
      await during(link, 0.12);
    }
    const goals = proxy.sent.filter(({ msg }) => msg?.data.includes('"arm"')).map(({ msg }) => JSON.parse(msg.data));
    expect(goals).toMatchObject([
      { maxPush: 26, maxLift: 112 },
      { maxPush: 34, maxLift: 112 },
    ]);
  });

  it('never sends a grip without a limit', async () => {
    const { link, proxy } = await startLink();
    link.grip({ opening: 0, force: 0 });
    await during(link, 0.2);
    expect(link.takeTrouble()).toEqual(fault(/out of range/));
    expect(proxy.sent.filter(({ msg }) => msg?.data.includes('"grip"'))).toEqual([]);
  });
});

describe('velocities without the guard', () => {
  it.each([1, 2])("stamps them with the robot's own time in the dialect of ROS %d", async (version) => {
    const profile = { base: { command: '/stamped_vel', stamped: true } };
    const { link, proxy } = await startLink({ version, guard: false, profile });
    link.drive(0.2, 0.1);
    const { msg } = proxy.sent.findLast(({ topic }) => topic === '/stamped_vel');
    expect(msg.twist).toMatchObject({ linear: { x: 0.2 }, angular: { z: 0.1 } });
    expect(msg.header.stamp[version === 1 ? 'secs' : 'sec']).toBe(1_600_000_000);
  });

  it('keeps a twist_mux lock open while it is idle', async () => {
    const { proxy, clock } = await startLink({ guard: false });
    proxy.sent.length = 0;
    await clock.advance(1);
    const beats = proxy.sent.filter(({ topic }) => topic === '/pickbridge/heartbeat');
    expect(beats.map(({ msg }) => msg)).toEqual(new Array(25).fill({ data: false }));
  });
});
