import { describe, expect, it } from 'vitest';
import { examineRobot } from '../../../adapters/ros/doctor/doctor.ts';
import { navigationSchema } from '../../../adapters/ros/navigation-profile.ts';
import { linesOf } from '../../../src/audit/report/lines.ts';
import { audit, codesOf, forge, recordsOf, set } from '../../audit/support.ts';
import { box } from '../../safety/support/scene.ts';
import { AHEAD, HALL, startNavigating } from './support/navigation.ts';
import { KINDS } from './support/rig.ts';

const gapTo = ({ twin }, [x, y]) => Math.hypot(twin.truth().robot[0] - x, twin.truth().robot[1] - y);
const BEND = {
  ...AHEAD,
  path: [
    [3, 3],
    [4.6, 4],
  ],
};

describe('a trip', () => {
  it.each([
    [{ version: 1 }, 2],
    [{ distro: 'humble' }, 1],
    [{ distro: 'kilted', navigation: { progressChecker: 'progress' } }, 1],
    [{ fault: 'sideways' }, 1],
  ])('round a bend arrives with %j', async (options, goals) => {
    const rig = startNavigating(options);
    const { outcome, effect } = await (await rig.open()).propose(BEND);
    expect(outcome).toBe('verified');
    expect(effect.limits).toBe('enforced');
    expect(effect.steered).toBeGreaterThan(2.7);
    expect(gapTo(rig, [4.6, 4])).toBeLessThan(0.03);
    // The stack asks for 0.8 m/s.
    expect(Math.max(...rig.track.map(({ speed }) => speed))).toBeCloseTo(0.6, 1);
    expect(rig.goals()).toHaveLength(goals);
    expect(rig.hasGoal()).toBe(false);
  });

  it('is steered by the follower through a gap that has no room for a corridor, and slowed in a zone', async () => {
    const obstacles = [box('left', 5, 3.7, 5.2, 6), box('right', 5, 0, 5.2, 2.3)];
    const zones = [box('slow', 2.8, 3.6, 3, 4, { kind: 'limit', maxSpeed: 0.3 })];
    const rig = startNavigating({ site: { ...HALL, obstacles, zones } });
    const { outcome, effect } = await (await rig.open()).propose({ ...AHEAD, path: [[5.5, 3]] });
    expect(outcome).toBe('verified');
    expect(effect.steered).toBeGreaterThan(1.5);
    expect(effect.steered).toBeLessThan(3);
    const beside = rig.track.filter(({ pose }) => pose[0] > 2.6 && pose[0] < 3.2);
    expect(Math.max(...beside.map(({ speed }) => speed))).toBeLessThan(0.32);
    expect(rig.twin.truth().violations).toEqual([]);
  });

  it.each([true, false])('says in its receipt how limits were kept, and the audit agrees (guard %s)', async (guard) => {
    const rig = startNavigating({ guard });
    const { bridge, propose } = await rig.open();
    expect((await propose({ ...AHEAD, path: [[3.2, 3]] })).outcome).toBe('verified');
    await bridge.close();
    const story = JSON.stringify(recordsOf(bridge.logDir).flatMap((record) => linesOf(record)));
    expect(story).toContain(guard ? 'limits enforced' : 'limits only supervised');
    expect(story).toMatch(/a corridor of 0.25 m to each side.*its own stack steered 1\.\d+ m/);
    const codesAfter = async (edit) => codesOf(await audit(forge(bridge.logDir, edit).dir));
    expect(await codesAfter(() => {})).toEqual([]);
    if (guard) {
      const widen = ({ nth }) => set(nth('permit').terms.legs[1], { corridor: 0.5 });
      expect(await codesAfter(widen)).toContain('authority.terms');
      expect(await codesAfter(({ nth }) => set(nth('effect').track[2], { 2: 3.6 }))).toContain('authority.corridor');
    } else {
      const boast = ({ nth }) => set(nth('effect'), { limits: 'enforced' });
      expect(await codesAfter(boast)).toEqual(['authority.unsupported']);
    }
  });

  it('waits without a goal while the scan is late, and then goes on', async () => {
    const rig = startNavigating({ fault: 'late-cancel' });
    rig.past(2.2, () => {
      rig.proxy.rewrite.down = ({ topic }) => topic !== '/scan';
      rig.clock.after(0.6, () => (rig.proxy.rewrite = {}));
    });
    const { outcome, effect } = await (await rig.open()).propose({ ...AHEAD, path: [[4, 3]] });
    expect(effect.holds).not.toEqual([]);
    expect(outcome).toBe('verified');
    expect(rig.goals()).toHaveLength(2);
  });
});

describe.each([1, 2])('an ill stack on ROS %d', (version) => {
  it.each([
    ['wander', 'corridor', /steered out of its corridor/],
    ['recovery-spin', 'recovery', version === 1 ? /rotate_recovery/ : /turned the robot away/],
    ['back-up', 'recovery', /backing up/],
    ['no-answer', 'stack', /deadlines\.goal/],
    ['false-success', 'stack', /reported success .* short/],
  ])('%s ends in a stop inside the corridor', async (fault, cause, detail) => {
    const rig = startNavigating({ version, fault });
    const { outcome, effect } = await (await rig.open()).propose();
    expect(outcome).toBe('failed');
    expect(effect).toMatchObject({ cause, detail: expect.stringMatching(detail), limits: 'enforced' });
    await rig.clock.advance(0.3);
    expect(rig.widest()).toBeLessThan(0.25);
    expect(rig.twin.truth().speed).toBe(0);
    expect(rig.hasGoal()).toBe(false);
  });

  it('moves nothing after a stop, though it cancels late', async () => {
    const rig = startNavigating({ version, fault: 'late-cancel' });
    const { bridge, propose } = await rig.open();
    rig.past(2.2, () => void bridge.emergencyStop({ name: 'vic', role: 'viewer' }));
    expect((await propose()).effect.endedBy).toBe('request');
    const { robot: pose } = rig.twin.truth();
    expect(pose[0]).toBeLessThan(2.5);
    expect(rig.hasGoal()).toBe(true);
    await rig.clock.advance(2);
    expect(rig.twin.truth().robot).toEqual(pose);
  });
});

it('calls limits supervised, and stops, if the base hears the stack too', async () => {
  const rig = startNavigating();
  const { propose } = await rig.open();
  const { publish } = rig.stack;
  rig.stack.publish = (x, z) => {
    publish(x, z);
    rig.robot.controllers.command = () => ({ speed: x, turnRate: z });
  };
  const { outcome, effect } = await propose({ ...AHEAD, speed: 0.8 });
  expect(outcome).toBe('failed');
  expect(effect).toMatchObject({ cause: 'bypass', limits: 'supervised' });
  expect(rig.hasGoal()).toBe(false);
});

describe.each(KINDS)('a link fault on ROS $version, guard $guard', (kind) => {
  it.each([
    ['cut', (proxy) => proxy.cut()],
    ['stall', (proxy) => proxy.stall()],
    ['stall toward the robot', (proxy) => proxy.stall('up')],
    ['stall toward the bridge', (proxy) => proxy.stall('down')],
  ])('%s: the robot stops, the goal ends, and nothing moves when the link returns', async (_, fail) => {
    const rig = startNavigating(kind);
    const { proxy, clock, twin, track } = rig;
    const { link, propose } = await rig.open();
    let atFault;
    let beforeReturn;
    rig.past(2.1, () => {
      atFault = track.at(-1);
      proxy.refusing = true;
      fail(proxy);
      clock.after(2, () => {
        beforeReturn = { ...twin.truth(), hasGoal: rig.hasGoal() };
        proxy.refusing = false;
        proxy.thaw();
      });
    });
    const { outcome } = await propose();
    await clock.advance(Math.max(0, atFault.at + 4.5 - clock.now()));
    expect(outcome).toBe('unknown');
    const slowed = track.find(({ at, speed }) => at > atFault.at && speed < atFault.speed - 0.01);
    expect(atFault.speed).toBeGreaterThan(0.5);
    // Without the guard, it is the base's own timeout.
    expect(slowed.at - atFault.at).toBeLessThan(kind.guard ? 0.33 : 0.65);
    expect(beforeReturn).toMatchObject({ speed: 0, ...(kind.guard && { hasGoal: false }) });
    expect(twin.truth().robot).toEqual(beforeReturn.robot);
    expect(link.connected).toBe(true);
    expect(rig.hasGoal()).toBe(false);
    expect(rig.goals()).toHaveLength(1);
  });
});

describe('wiring', () => {
  const faultsOf = async ({ address, clock }) =>
    (await clock.run(examineRobot(address))).checks.filter(({ status }) => status === 'fault').map(({ code }) => code);

  it('passes doctor when it is right', async () => {
    expect(await faultsOf(startNavigating())).toEqual([]);
  });

  it.each([
    ['navigation.bypass', /straight to the base/, { navigation: { velocity: '/cmd_vel' } }],
    ['navigation.silent', /nothing publishes/, { velocity: '/cmd_vel_nav' }],
    ['navigation.type', /navigation.stamped to true/, { distro: 'kilted', navigation: { distro: 'jazzy' } }],
    ['navigation.version', /runs ROS 1/, { version: 1, navigation: { stack: 'nav2', distro: 'jazzy' } }],
    ['navigation.guard', /cancel-actions/, { navigation: { action: '/other' } }],
    ['navigation.bypass', /also publishes on .cmd_vel/, { alsoDrives: true }],
  ])('%s is named by doctor, and refuses the connection with %s', async (code, message, { alsoDrives, ...options }) => {
    const rig = startNavigating(options);
    if (alsoDrives) rig.robot.graph.advertise('/controller_server', '/cmd_vel', 'geometry_msgs/Twist');
    expect(await faultsOf(rig)).toContain(code);
    await expect(rig.connect()).rejects.toThrow(message);
  });

  it.each([
    [{ stack: 'nav2' }, 'distro'],
    [{ stack: 'nav2', distro: 'humble', progressChecker: 'p' }, 'progressChecker'],
    [{ stack: 'move_base', controller: 'dwa' }, 'controller'],
    [{ stack: 'move_base', corridor: 0 }, 'corridor'],
  ])('refuses the section %j at %s', (section, key) => {
    expect(navigationSchema.safeParse(section).error.issues.map(({ path }) => path)).toEqual([[key]]);
  });
});
