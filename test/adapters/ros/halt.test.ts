import { describe, expect, it } from 'vitest';
import { OPERATOR, openOn } from './support/bridge.ts';
import { armGoal, BOLTED, during, KINDS, startLink, startRobot, TINY_SITE } from './support/rig.ts';

const UNCONFIRMED = { kind: 'lost', message: expect.stringMatching(/halt is not confirmed/) };
const trajectoryOf = ({ args, msg }) => (args ?? msg?.goal)?.trajectory;
const isCancel = ({ op, topic, service }) => op === 'cancel_action_goal' || /cancel/.test(topic ?? service ?? '');
const isResult = ({ op, topic }) => op === 'action_result' || topic?.endsWith('/result');
const goalsIn = (proxy) => proxy.sent.flatMap((message) => trajectoryOf(message) ?? []);
const push = (twin) => twin.read().force.push;
const extension = (twin) => twin.read().arm.extension;

/** The force sensor reads next to nothing until `reveal`, as before something that gives. */
function hideForce(proxy) {
  proxy.rewrite.down = ({ topic, msg }) => {
    if (topic === '/wrist_force') msg.wrench.force.x = 1;
  };
  return () => delete proxy.rewrite.down;
}

async function stands({ twin, clock }) {
  const before = extension(twin);
  await clock.advance(1);
  return Math.abs(extension(twin) - before) < 0.001 && Math.abs(push(twin)) < 2;
}

describe.each([1, 2])('a halt without the guard on ROS %d', (version) => {
  async function moving(options) {
    const rig = await startLink({ version, guard: false, ...options });
    if (version === 2) rig.proxy.blockBehindRequests();
    rig.link.moveArm(armGoal({ extension: 0.55, speed: 0.1 }));
    await during(rig.link, 0.4);
    return rig;
  }

  /** ROS 1 has aborted the goal by then, and ROS 2 has called it a success. */
  async function blocked() {
    const rig = await startLink({ version, guard: false, site: BOLTED });
    const reveal = hideForce(rig.proxy);
    rig.link.moveArm(armGoal({ extension: 0.35 }));
    await during(rig.link, 3);
    return { ...rig, reveal };
  }

  if (version === 1) {
    it('follows an abort, after which the controller would push on', async () => {
      const rig = await blocked();
      expect(rig.link.takeTrouble()).toMatchObject({ kind: 'goal', message: expect.stringMatching(/aborted/) });
      expect(await stands(rig)).toBe(true);
    });
  } else {
    it.each(['halt', 'cap', 'stale force', 'close', 'cut'])('ends a false success at a %s', async (cause) => {
      const rig = await blocked();
      expect(push(rig.twin)).toBeGreaterThan(400);
      if (cause === 'halt') rig.link.halt();
      else if (cause === 'cap') rig.reveal();
      else if (cause === 'close') await rig.link.close();
      else if (cause === 'cut') rig.proxy.cut();
      else rig.proxy.rewrite.down = ({ topic }) => topic !== '/wrist_force';
      await rig.clock.advance(cause === 'cut' ? 1 : 0.4);
      expect(await stands(rig)).toBe(true);
    });

    it('ends a false success with no joint readings', async () => {
      const rig = await blocked();
      rig.twin.apply({ type: 'glitch', at: 0, sensor: 'arm', kind: 'stale', seconds: 1 });
      await rig.clock.advance(0.6);
      expect(push(rig.twin)).toBeLessThan(2);
      await rig.clock.advance(3);
      expect(rig.link.takeTrouble()).toBeUndefined();
    });
  }

  it('stops an arm whose controller refuses the cancel', async () => {
    const rig = await moving();
    rig.proxy.rewrite.up = (message) => !isCancel(message);
    const before = extension(rig.twin);
    rig.link.halt();
    await during(rig.link, 3);
    expect(Math.abs(extension(rig.twin) - before)).toBeLessThan(0.01);
    expect(rig.link.takeTrouble()).toBeUndefined();
  });

  it('does so too as the link closes', async () => {
    const { link, proxy, twin, clock } = await moving();
    proxy.rewrite.up = (message) => !isCancel(message);
    const before = extension(twin);
    await link.close();
    await clock.advance(3);
    expect(extension(twin)).toBeCloseTo(before, 2);
  });

  it('leaves the arm alone with a hold that comes after its end', async () => {
    const { link, proxy, twin, clock } = await moving();
    proxy.rewrite.up = (message) => !isCancel(message);
    proxy.stall('up');
    await link.close();
    await clock.advance(1);
    const before = extension(twin);
    proxy.thaw();
    await clock.advance(0.5);
    expect(extension(twin)).toBeGreaterThan(before);
  });

  it('replaces a goal whose controller refuses the cancel', async () => {
    const { link, proxy, twin } = await moving({ profile: { deadlines: { goal: 1.5 } } });
    proxy.rewrite.up = (message) => {
      if (message.op === 'call_service') message.service = '/rosapi/get_time';
      return !isCancel(message);
    };
    link.moveArm(armGoal({ extension: -0.1 }));
    await during(link, 2);
    expect([extension(twin), link.takeTrouble()]).toEqual([expect.closeTo(-0.1, 2), undefined]);
  });

  it('sends a lost hold again', async () => {
    const rig = await moving();
    let holds = 0;
    rig.proxy.rewrite.up = (message) => !isCancel(message) && (!trajectoryOf(message) || holds++ > 0);
    rig.link.halt();
    await during(rig.link, 1.8);
    expect(await stands(rig)).toBe(true);
    await during(rig.link, 2);
    expect([holds, rig.link.takeTrouble()]).toEqual([2, undefined]);
  });

  it('is a loss if the controller takes neither cancel nor hold', async () => {
    const { link, proxy } = await moving();
    proxy.rewrite.up = (message) => !isCancel(message) && !trajectoryOf(message);
    link.halt();
    await during(link, 2.4);
    expect(link.takeTrouble()).toEqual(UNCONFIRMED);
  });

  it.each(['move on', 'are silent'])('is a loss if the joints %s, whatever the controller says', async (fault) => {
    const { link, proxy, clock } = await moving();
    const start = clock.now();
    proxy.rewrite.down = ({ topic, msg }) => {
      if (topic === '/joint_states') msg.position[1] = 0.2 + 0.006 * (clock.now() - start);
      return topic !== '/joint_states' || fault === 'move on';
    };
    link.halt();
    await during(link, 2.4);
    expect(link.takeTrouble()).toEqual(UNCONFIRMED);
  });

  it.each([0.1, 0.2, 0.45, 0.7, 1.5])('does not send the arm back after a stall of %d s', async (seconds) => {
    const { link, proxy, twin, clock } = await moving();
    proxy.stall('up');
    link.halt();
    await clock.advance(seconds);
    const before = extension(twin);
    proxy.thaw();
    await clock.advance(3);
    expect(extension(twin)).toBeCloseTo(before, 2);
  });

  it('does not let a late hold end the goal after it', async () => {
    const { link, proxy, twin, clock } = await moving();
    let up = null;
    proxy.rewrite.up = (message, connection) => {
      if (trajectoryOf(message)) up ??= Object.assign(connection.up, { blocked: true });
    };
    link.halt();
    while (up === null) await clock.advance(0.01);
    link.moveArm(armGoal({ extension: -0.1 }));
    await clock.advance(0.1);
    up.blocked = false;
    up.flush();
    await during(link, 1.6);
    expect([extension(twin), link.takeTrouble()]).toEqual([expect.closeTo(-0.1, 2), undefined]);
  });

  it('sends one hold however often it is asked', async () => {
    const { link, proxy } = await startLink({ version, guard: false });
    await during(link, 3, () => link.halt());
    expect([goalsIn(proxy).length, link.takeTrouble()]).toEqual([1, undefined]);
  });

  it('is no loss for a still arm that was never commanded and has no controller', async () => {
    const { link, proxy } = await startLink({ version, guard: false });
    proxy.rewrite.down = (message) => !isResult(message);
    link.halt();
    await during(link, 5);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it("names the controller's other joints at their measured positions", async () => {
    const { connect, proxy, twin } = startRobot({
      version,
      guard: false,
      profile: { arm: { otherJoints: ['wrist'] } },
    });
    proxy.rewrite.down = ({ topic, msg }) => {
      if (topic !== '/joint_states') return;
      msg.name.push('wrist');
      msg.position.push(1.25);
    };
    proxy.rewrite.up = (message) => {
      const trajectory = trajectoryOf(message);
      for (const list of trajectory ? [trajectory.joint_names, ...trajectory.points.map((p) => p.positions)] : []) {
        list.pop();
      }
    };
    const link = await connect();
    link.moveArm(armGoal({ extension: 0.1 }));
    await during(link, 1);
    link.halt();
    await during(link, 3);
    expect([extension(twin), link.takeTrouble()]).toEqual([expect.closeTo(0.1, 2), undefined]);
    expect(goalsIn(proxy).map(({ joint_names }) => joint_names[2])).toEqual(['wrist', 'wrist']);
    expect(new Set(goalsIn(proxy).flatMap(({ points }) => points.map((p) => p.positions[2])))).toEqual(new Set([1.25]));
  });

  it('does not connect while one of those joints has no reading', async () => {
    const { connect } = startRobot({ version, guard: false, profile: { arm: { otherJoints: ['wrist'] } } });
    await expect(connect()).rejects.toThrow(/no joint "wrist"\. Correct arm\.otherJoints/);
  });
});

describe('a ROS 2 controller that does not interpolate', () => {
  it.each([
    [0.2, 0.0081],
    [0.001, 0.0021],
  ])('is sent steps that are short at %d m/s', async (speed, longest) => {
    const { link, proxy } = await startLink({ guard: false });
    link.moveArm(armGoal({ extension: 0.5, speed }));
    const way = [0, ...goalsIn(proxy)[0].points.map(({ positions }) => positions[0])];
    expect(way.at(-1)).toBe(0.5);
    expect(Math.max(...way.slice(1).map((at, index) => at - way[index]))).toBeLessThan(longest * 1.1);
  });
});

describe('a halt through the guard', () => {
  const statusIn = (proxy, change) => {
    proxy.rewrite.down = ({ topic, msg }) => {
      if (topic === '/pickbridge/status') msg.data = JSON.stringify(change(JSON.parse(msg.data)));
    };
  };

  it('stops pressing at the cap, and is reported once the joints have stood', async () => {
    const rig = await startLink({ site: BOLTED });
    const seen = new Set();
    statusIn(rig.proxy, (status) => {
      if (status.goals.length > 0) seen.add(`${status.arm} ${status.goals[0].state}`);
      return status;
    });
    rig.link.moveArm(armGoal({ extension: 0.35 }));
    await during(rig.link, 2.4);
    expect([...seen]).toEqual(['commanded active', 'halting active', 'idle capped']);
    expect(await stands(rig)).toBe(true);
  });

  it('does not cut off a long stroke that lags behind its success', async () => {
    const { link, twin } = await startLink();
    link.moveArm(armGoal({ extension: 0.55, speed: 0.25 }));
    await during(link, 6);
    expect(extension(twin)).toBeCloseTo(0.55, 3);
  });

  it('is a loss for as long as the guard cannot confirm it', async () => {
    const { link, twin, clock } = await startLink();
    link.moveArm(armGoal({ extension: 0.5 }));
    await during(link, 0.4);
    twin.apply({ type: 'glitch', at: 0, sensor: 'arm', kind: 'stale', seconds: 4 });
    link.halt();
    await clock.advance(3.5);
    expect([link.takeTrouble(), link.connected]).toEqual([UNCONFIRMED, false]);
    await clock.advance(3);
    expect([link.takeTrouble(), link.connected]).toEqual([undefined, true]);
  });

  it('keeps a bridge from connecting while it is unconfirmed, unless that bridge has no arm', async () => {
    const [picker, base] = [startRobot(), startRobot({ profile: { arm: undefined } })];
    for (const { proxy } of [picker, base]) statusIn(proxy, (status) => ({ ...status, arm: 'unconfirmed' }));
    await expect(picker.connect()).rejects.toThrow(/halt is not confirmed/);
    expect((await base.connect()).connected).toBe(true);
  });

  it('still works with a guard that confirms nothing', async () => {
    const { connect, proxy, twin } = startRobot();
    statusIn(proxy, ({ arm: _arm, controller: _controller, ...status }) => status);
    const link = await connect();
    link.moveArm(armGoal({ extension: 0.1 }));
    await during(link, 1);
    link.halt();
    await during(link, 3);
    expect([extension(twin), link.takeTrouble()]).toEqual([expect.closeTo(0.1, 2), undefined]);
  });
});

describe.each(KINDS)('the skills with holds between their moves, on ROS $version, guard $guard', (kind) => {
  const TAP = { type: 'probe', target: 'C-104', distance: 0.002, maxForce: 30 };

  it('move a carton', async () => {
    const rig = await startLink({ ...kind, site: TINY_SITE });
    const { bridge } = await openOn(rig);
    expect(await bridge.run('move C-104 to bay 4', OPERATOR)).toMatchObject({ outcome: 'verified' });
    await rig.clock.advance(3);
    expect([rig.twin.truth().violations, rig.link.takeTrouble()]).toEqual([[], undefined]);
  });

  it('tap a free carton by 2 mm', async () => {
    const { propose } = await openOn(await startLink({ ...kind, site: TINY_SITE }));
    expect((await propose(TAP)).effect.touch.moved).toBeCloseTo(0.002, 3);
  });

  it('leave no force on a bolted carton', async () => {
    const rig = await startLink({ ...kind, site: BOLTED });
    const { outcome, effect } = await (await openOn(rig)).propose(TAP);
    if (kind.guard)
      expect(effect.touch).toMatchObject({ moved: expect.closeTo(0, 3), force: expect.closeTo(30, -0.6) });
    else expect([outcome, effect.peak.push > 30]).toEqual(['failed', true]);
    await rig.clock.advance(0.5);
    expect(await stands(rig)).toBe(true);
  });
});
