import { describe, expect, it } from 'vitest';
import { examineRobot } from '../../../adapters/ros/doctor/doctor.ts';
import { KINDS, startRobot } from './support/rig.ts';

const examine = ({ address, clock }, options = {}) => clock.run(examineRobot({ ...address, ...options }));
const codes = ({ checks }, wanted) => checks.filter(({ status }) => status === wanted).map(({ code }) => code);

describe('doctor', () => {
  it.each(KINDS)('finds no fault on ROS $version, guard $guard, and sends nothing that could move', async (kind) => {
    const rig = startRobot(kind);
    const report = await examine(rig, { site: rig.site, robot: rig.site.robots[0] });
    expect(report).toMatchObject({ ok: true, rosVersion: kind.version, latency: expect.closeTo(0.002, 4) });
    expect(report.clockOffset).toBeCloseTo(1_600_000_002 - Date.now() / 1000, -2);
    expect(report.topics[0]).toMatchObject({ topic: '/odom', rate: expect.closeTo(25, 0) });
    expect(codes(report, 'warning')).toEqual(['clock.offset', ...(kind.guard ? [] : ['guard.off'])]);
    expect(report.limits.find(({ limit }) => limit.includes('lost link')).by).toBe(kind.guard ? 'robot' : 'nobody');
    expect(rig.proxy.sent.filter(({ op }) => !['subscribe', 'unsubscribe', 'call_service'].includes(op))).toEqual([]);
  });

  const slowScan = ({ proxy }) => {
    let scans = 0;
    proxy.rewrite.down = ({ topic }) => topic !== '/scan' || scans++ % 10 === 0;
  };

  it.each([
    ['topic.missing', { profile: { scan: { topic: '/base_scan' } } }],
    ['topic.type', { profile: { force: { topic: '/cmd_vel' }, deadlines: { connect: 0.5 } } }],
    ['topic.frame', { profile: { frames: { map: 'world' } } }],
    ['topic.joints', { profile: { arm: { gripper: { joints: ['finger'] } } } }],
    ['topic.stale', {}, slowScan],
    ['guard.missing', { guard: false, profile: 'twin' }],
    ['command.unheard', { guard: false, profile: { base: { command: '/cmd_vel_nav' } } }],
    ['command.type', { guard: false, profile: { base: { stamped: true } } }],
    ['action.missing', { guard: false, profile: { arm: { gripperAction: '/gripper' } } }],
    ['service.missing', { guard: false, profile: { base: { stopService: '/halt' } } }],
  ])('finds %s, with a remedy', async (code, options, prepare = () => {}) => {
    const rig = startRobot(options);
    prepare(rig);
    const report = await examine(rig);
    expect(report.ok).toBe(false);
    expect(report.checks.filter(({ status }) => status === 'fault')).toMatchObject([
      { code, remedy: expect.stringMatching(/\w/) },
    ]);
  });

  it('finds a robot that is outside the site', async () => {
    const rig = startRobot();
    const bounds = [
      [10, 10],
      [20, 20],
    ];
    expect(codes(await examine(rig, { site: { ...rig.site, bounds } }), 'fault')).toEqual(['frames.site']);
  });

  it('warns of another publisher, and of a slow network', async () => {
    const rig = startRobot();
    rig.robot.graph.advertise('/teleop', '/cmd_vel', 'geometry_msgs/Twist');
    rig.proxy.delay = { up: 0.045, down: 0.045 };
    const report = await examine(rig);
    expect(codes(report, 'warning')).toEqual(expect.arrayContaining(['latency', 'command.publishers']));
    expect(report.checks.find(({ code }) => code === 'command.publishers').message).toMatch(/^\/teleop can also/);
  });

  it('says what it could not check without rosapi', async () => {
    const rig = startRobot();
    rig.robot.graph.services.clear();
    const report = await examine(rig);
    expect(report.ok).toBe(true);
    expect(codes(report, 'warning')).toEqual(['clock.unknown', 'rosapi', 'move.unchecked']);
  });
});
