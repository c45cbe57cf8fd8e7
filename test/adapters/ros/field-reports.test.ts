import { describe, expect, it } from 'vitest';
import { OPERATOR, openOn } from './support/bridge.ts';
import { KINDS, OPEN_FLOOR, startLink, TINY_SITE } from './support/rig.ts';

const AHEAD = { type: 'navigate', path: [[4.2, 3]], speed: 0.5 };
const isVelocity = ({ topic, msg }) => topic === '/cmd_vel' || msg?.data?.includes?.('"drive"');

async function start(options) {
  const rig = await startLink(options);
  return { ...rig, ...(await openOn(rig)) };
}

describe.each(KINDS)('outcomes on ROS $version, guard $guard', (kind) => {
  it('a socket that dies during motion: unknown, and no motion until a reset', async () => {
    const { propose, bridge, records, proxy, clock, twin } = await start(kind);
    clock.after(1.2, () => proxy.cut());
    const report = await propose(AHEAD);
    expect(report).toMatchObject({ outcome: 'unknown', effect: { status: 'unknown', cause: 'lost' } });
    expect(records.filter(({ type }) => type === 'latch')).toMatchObject([{ cause: 'link' }]);
    const { robot: pose } = twin.truth();
    expect(pose[0]).toBeLessThan(3.9);
    await clock.advance(1);
    expect(await propose(AHEAD)).toMatchObject({ outcome: 'refused' });
    expect(twin.truth().robot).toEqual(pose);
    await bridge.reset(OPERATOR);
    expect(await propose(AHEAD)).toMatchObject({ outcome: 'verified' });
  });

  it('a stall, and then its backlog: unknown, and the old commands move nothing', async () => {
    const { propose, proxy, clock, twin } = await start(kind);
    let atThaw = null;
    clock.after(1.2, () => proxy.stall());
    clock.after(3, () => {
      atThaw = twin.truth();
      proxy.thaw();
    });
    expect(await propose(AHEAD)).toMatchObject({ outcome: 'unknown' });
    await clock.advance(1);
    expect(twin.truth()).toMatchObject({ robot: atThaw.robot, violations: [] });
  });

  it('a scan that stalls while all else answers: a stop for stale state', async () => {
    const { propose, proxy, clock, twin } = await start(kind);
    clock.after(1.2, () => {
      proxy.rewrite.down = ({ topic }) => topic !== '/scan';
    });
    const { outcome, effect } = await propose(AHEAD);
    expect(outcome).not.toBe('verified');
    expect(effect).toMatchObject({ status: 'stopped', endedBy: 'monitor', detail: expect.stringContaining('scan') });
    expect(twin.truth().robot[0]).toBeLessThan(3.8);
  });
});

describe.each([KINDS[0], KINDS[3]])('outcomes on ROS $version, guard $guard', (kind) => {
  it('a command that is accepted while odometry stays put: not verified', async () => {
    const { propose, twin } = await start(kind);
    twin.drive = () => {};
    expect(await propose(AHEAD)).toMatchObject({ outcome: 'failed' });
  });

  it('state topics that only echo the command: not verified', async () => {
    const backward = { type: 'jog', speed: -0.2, turnRate: 0, duration: 1 };
    for (const action of [backward, { type: 'pick', target: 'C-104', maxForce: 100 }]) {
      const { propose, twin } = await start({ ...kind, site: TINY_SITE, fault: 'echo-state' });
      expect(await propose(action)).toMatchObject({ verdict: 'allow', outcome: expect.not.stringMatching('verified') });
      expect(twin.truth().robot).toEqual([3, 3, 0]);
    }
  });

  it('frames with a bare NaN: dropped and counted, and the action goes on', async () => {
    const { propose, proxy, link } = await start(kind);
    let frames = 0;
    proxy.rewrite.down = (message) =>
      message.topic !== '/odom' || ++frames % 10 > 0 || JSON.stringify(message).replace(/"x":[^,]+/, '"x":NaN');
    expect(await propose(AHEAD)).toMatchObject({ outcome: 'verified' });
    expect(link.dropped.malformed).toBeGreaterThan(5);
  });

  it('a base that moves but misses its goal: failed, with the motion recorded', async () => {
    const { propose, twin } = await start(kind);
    const drive = twin.drive.bind(twin);
    twin.drive = (speed, turnRate) => drive(twin.truth().robot[0] > 3.8 ? 0 : speed, turnRate);
    const { outcome, effect } = await propose(AHEAD);
    expect(outcome).toBe('failed');
    expect(effect.peak.speed).toBeGreaterThan(0.4);
    expect(effect.track.length).toBeGreaterThan(1);
  });

  it('localization that jumps into a keep-out zone: a stop, and no way out from a pose that the scan contradicts', async () => {
    const polygon = [
      [2, 3.8],
      [7, 3.8],
      [7, 6],
      [2, 6],
    ];
    const site = { ...OPEN_FLOOR, bays: [], zones: [{ id: 'pit', kind: 'keepout', polygon }] };
    const { propose, bridge, proxy, clock } = await start({ ...kind, site });
    clock.after(1.2, () => {
      proxy.rewrite.down = ({ topic, msg }) => {
        if (topic !== '/odom') return;
        const { position, orientation } = msg.pose.pose;
        // The new estimate is the old one turned to face north, with its nose over the zone's edge.
        const yaw = 2 * Math.atan2(orientation.z, orientation.w) + Math.PI / 2;
        Object.assign(position, { x: 7 - position.y, y: position.x + 0.1 });
        Object.assign(orientation, { z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) });
      };
    });
    expect((await propose(AHEAD)).effect).toMatchObject({ status: 'stopped', endedBy: 'monitor' });
    await clock.advance(2);
    await bridge.look();
    for (const speed of [-0.4, 0.08, -0.08]) {
      const { violations } = bridge.check({ type: 'jog', speed, turnRate: 0, duration: 0.5 }, OPERATOR);
      expect(violations.map(({ rule }) => rule)).toEqual(['state.localization']);
    }
  });

  it('an emergency stop is on the wire before anything is awaited', async () => {
    const { propose, bridge, proxy, clock } = await start(kind);
    let sentAtOnce = [];
    clock.after(1.2, () => {
      const before = proxy.sent.length;
      void bridge.emergencyStop(OPERATOR);
      sentAtOnce = proxy.sent.slice(before);
    });
    await propose(AHEAD);
    // The command socket and the stop socket and, without the guard, that of the arm's action, for its hold.
    expect(new Set(sentAtOnce.map(({ connection }) => connection)).size).toBe(kind.guard ? 2 : 3);
    expect(proxy.sent.filter(isVelocity).at(-1).msg.linear?.x ?? 0).toBe(0);
  });
});

describe('what a robot lacks', () => {
  it('a goal without an answer fails the action, and says so', async () => {
    const { propose, proxy } = await start({ guard: false, profile: { deadlines: { goal: 0.3 } }, version: 1 });
    proxy.rewrite.up = ({ topic }) => !topic?.endsWith('/goal');
    const { outcome, reason } = await propose({ type: 'selfCheck', subject: 'arm' });
    expect(outcome).toBe('failed');
    expect(reason).toContain('gave no answer');
  });

  it('a base without an arm navigates, and refuses to manipulate with the reason', async () => {
    const { propose } = await start({ guard: false, site: TINY_SITE, profile: 'generic-base' });
    const { outcome, reason } = await propose({ type: 'pick', target: 'C-104', maxForce: 100 });
    expect(outcome).toBe('refused');
    expect(reason).toContain('a base without an arm');
    expect(await propose({ type: 'jog', speed: -0.1, turnRate: 0, duration: 0.5 })).toMatchObject({ verdict: 'allow' });
  });

  it('a robot without a force reading is refused force actions', async () => {
    const { propose } = await start({ site: TINY_SITE, profile: { force: undefined } });
    const report = await propose({ type: 'probe', target: 'C-104', distance: 0.002, maxForce: 30 });
    expect(report).toMatchObject({ outcome: 'refused', reason: expect.stringContaining('force') });
  });

  it('a robot without detections never has a move verified', async () => {
    const { bridge } = await start({ site: TINY_SITE, profile: { cartons: undefined } });
    expect((await bridge.run('move C-104 to bay 4', OPERATOR)).outcome).not.toBe('verified');
  });
});
