import { describe, expect, it } from 'vitest';
import { armGoal, during, KINDS, startLink, startRobot } from './support/rig.ts';

const ageOf = (link, sensor = 'base') => link.read().now - link.read()[sensor].at;
const isMotion = ({ op, topic, msg }) =>
  op === 'send_action_goal' ||
  (op === 'publish' && (topic.endsWith('/goal') || msg.linear?.x > 0 || /"(begin|drive|arm|grip)"/.test(msg.data)));

async function cruising(options) {
  const rig = await startLink(options);
  await during(rig.link, 0.8, () => rig.link.drive(0.4, 0));
  return rig;
}

describe.each(KINDS)('ROS $version, guard $guard', ({ version, guard }) => {
  it('reports a cut once, stops the robot, reconnects and resends nothing', async () => {
    const { link, proxy, twin, clock } = await cruising({ version, guard });
    const { arm } = twin.read();
    proxy.cut();
    const sentBefore = proxy.sent.length;
    // The loop has not looked at the trouble yet, and drives on through the reconnect.
    await during(link, 1.2, () => link.drive(0.4, 0));
    expect(link.connected).toBe(true);
    expect(link.takeTrouble()).toEqual({ kind: 'lost', message: 'the connection closed' });
    const { robot: pose, speed } = twin.truth();
    await clock.advance(2);
    expect(speed).toBe(0);
    expect(twin.truth().robot).toEqual(pose);
    const targets = proxy.sent
      .slice(sentBefore)
      .filter(isMotion)
      .map(({ args, msg }) => (args ?? msg.goal)?.trajectory?.points.at(-1).positions);
    // Without the guard, the new connection holds the arm where it is, in case a goal has outlived the old one.
    expect(targets).toEqual(guard ? [] : [[expect.closeTo(arm.extension, 2), expect.closeTo(arm.lift, 2)]]);
    expect(link.takeTrouble()).toBeUndefined();
    expect(ageOf(link)).toBeLessThan(0.1);
    await during(link, 0.6, () => link.drive(0.2, 0));
    expect(twin.truth().speed).toBeCloseTo(0.2, 2);
  });

  it.each([['up', 'down'], ['up'], ['down']])('moves nothing with the backlog of a stall: %s %s', async (...ways) => {
    const { link, proxy, twin, clock } = await cruising({ version, guard });
    proxy.stall(...ways);
    await during(link, 1.6, () => link.drive(0.4, 0));
    expect(link.takeTrouble()?.kind).toBe('lost');
    const { robot: pose, speed } = twin.truth();
    expect(speed).toBe(0);
    proxy.thaw();
    await clock.advance(2);
    expect(twin.truth().robot).toEqual(pose);
    expect(link.connected).toBe(true);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('stops the arm after a cut, at the latest when the link returns', async () => {
    const { link, proxy, twin, clock } = await startLink({ version, guard });
    link.moveArm(armGoal({ extension: 0.5, speed: 0.1 }));
    await during(link, 0.5);
    proxy.cut();
    await clock.advance(5);
    expect(twin.read().arm.extension).toBeLessThan(guard ? 0.08 : 0.11);
  });

  it('reports topics that stall while services still answer', async () => {
    const { link, proxy, twin } = await cruising({ version, guard });
    proxy.rewrite.down = ({ op }) => op !== 'publish';
    await during(link, 0.4, () => link.drive(0.4, 0));
    expect(ageOf(link)).toBeGreaterThan(0.35);
    expect(twin.truth().speed).toBeLessThan(0.39);
    await during(link, 0.8);
    expect(link.takeTrouble()).toMatchObject({ kind: 'lost', message: expect.stringMatching(/stalled: \/odom.* old/) });
  });

  it.each([0.3, 3])('does not take a pause of %d s in the bridge between actions for a loss', async (seconds) => {
    const rig = startRobot({ version, guard });
    const { proxy, clock, twin } = rig;
    let held = null;
    const after = (wait, callback) => {
      let cancelled = false;
      const fire = () => cancelled || callback();
      const cancel = clock.after(wait, () => (held ? held.push(fire) : fire()));
      return () => {
        cancelled = true;
        cancel();
      };
    };
    const link = await rig.connect({ clock: { now: clock.now, after } });
    await during(link, 0.4, () => link.drive(0.2, 0));
    link.halt();

    // A busy thread runs no timer and reads no socket. Then its own code goes on first, timers next, sockets last.
    held = [];
    proxy.stall('down');
    await clock.advance(seconds);
    if (guard) link.moveArm(armGoal({ extension: 0.1 }));
    const timers = held;
    held = null;
    for (const fire of timers) fire();
    proxy.thaw();

    await during(link, 0.2);
    if (!guard) link.moveArm(armGoal({ extension: 0.1 }));
    await during(link, 1);
    expect(link.takeTrouble()).toBeUndefined();
    expect(twin.read().arm.extension).toBeCloseTo(0.1, 2);
    expect(proxy.sent.filter(({ op, topic }) => op === 'subscribe' && topic === '/odom')).toHaveLength(1);
  });

  it('advertises and publishes nothing in shadow mode', async () => {
    const { connect, proxy, clock } = startRobot({ version, guard });
    const link = await connect({ shadow: true });
    link.moveArm(armGoal({ extension: 0.3 }));
    link.grip({ opening: 0, force: 10 });
    await during(link, 0.4, () => link.drive(0.4, 0));
    link.halt();
    proxy.cut();
    await clock.advance(1.5);
    expect(ageOf(link)).toBeLessThan(0.1);
    await link.close();
    const onlyReads = ({ op, service }) => ['subscribe', 'unsubscribe'].includes(op) || service?.startsWith('/rosapi/');
    expect(proxy.sent.filter((frame) => !onlyReads(frame))).toEqual([]);
  });
});

describe('reconnecting', () => {
  it('backs off, keeps the old readings as stale, and ends with close', async () => {
    const { connect, proxy, clock, robot } = startRobot();
    const dials = [];
    const dial = (events) => {
      if (proxy.refusing) dials.push(clock.now());
      return proxy.dial(events);
    };
    const link = await connect({ dial });
    await robot.stop();
    proxy.refusing = true;
    proxy.cut();
    await clock.advance(20);
    expect(dials.slice(1).map((time, index) => Math.round(100 * (time - dials[index])))).toEqual([
      50, 100, 200, 400, 500, 500,
    ]);
    expect(link.connected).toBe(false);
    expect(ageOf(link)).toBeGreaterThan(19);
    await link.close();
    expect(clock.timers).toEqual([]);
  });
});

describe('the lease', () => {
  it('lets braking start within 300 ms of a stall, whenever that begins', async () => {
    const { link, proxy, twin, clock } = await startLink();
    for (const phase of [0, 0.01, 0.02, 0.03]) {
      await during(link, 0.6, () => link.drive(0.3, 0));
      await clock.advance(phase);
      proxy.stall();
      await clock.advance(0.3);
      expect(twin.truth().speed).toBeLessThan(0.29);
      proxy.thaw();
      await clock.advance(1);
      expect(link.takeTrouble()).toMatchObject({ kind: 'lost', message: expect.stringContaining('expired') });
    }
  });

  it('is lost if the halt that ended a motion never arrived', async () => {
    const { link, proxy, clock } = await cruising();
    proxy.stall();
    link.halt();
    await clock.advance(0.5);
    proxy.thaw();
    await clock.advance(0.2);
    expect(link.takeTrouble()?.kind).toBe('lost');
  });

  it("is ended by anyone's stop", async () => {
    const { link, robot, twin } = await cruising();
    robot.graph.publish('/pickbridge/command', () => ({ data: '{"op":"stop"}' }));
    await during(link, 1, () => link.drive(0.4, 0));
    expect(twin.truth().speed).toBe(0);
    expect(link.takeTrouble()).toMatchObject({ kind: 'lost', message: expect.stringContaining('outside-stop') });
  });

  it('keeps a second bridge out, until the first has been idle for a while', async () => {
    const { link, connect, twin, clock } = await startLink();
    const second = await connect();
    await during(link, 0.2, () => link.drive(0.1, 0));
    second.moveArm(armGoal({ extension: 0.2 }));
    await during(link, 1.4, () => link.drive(0.1, 0));
    expect(second.takeTrouble()).toEqual({ kind: 'goal', message: "another bridge holds the guard's lease" });
    link.halt();
    await clock.advance(2.5);
    expect(twin.read().arm.extension).toBeCloseTo(0, 2);
    second.moveArm(armGoal({ extension: 0.1 }));
    await clock.advance(1);
    expect(twin.read().arm.extension).toBeCloseTo(0.1, 2);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('is lost when the guard goes silent', async () => {
    const { link, proxy, clock } = await startLink();
    proxy.rewrite.down = ({ topic }) => topic !== '/pickbridge/status';
    await clock.advance(1.2);
    expect(link.takeTrouble()).toMatchObject({ kind: 'lost', message: expect.stringContaining('guard is silent') });
  });
});

describe.each(KINDS)('a stop on ROS $version, guard $guard', (kind) => {
  it('gets through while a zero velocity is jammed in the socket of the commands', async () => {
    const { link, proxy, robot, clock } = await cruising(kind);
    proxy.sent.findLast(isMotion).connection.up.blocked = true;
    link.drive(0, 0);
    link.halt();
    await clock.advance(0.002);
    expect(robot.controllers.command().speed).toBe(0);
  });
});
