import { describe, expect, it } from 'vitest';
import { ahead, apart, box, drive, FRONT, found, gridOf, moveArm, peak, rig, run } from './rig.ts';

const FORK = [
  [0.5, 0.4],
  [-0.4, 0.4],
  [-0.4, -0.4],
  [0.5, -0.4],
  [0.5, -0.25],
  [0, -0.25],
  [0, 0.25],
  [0.5, 0.25],
];

describe('the drive', () => {
  it('speeds up at its acceleration, to its top speed', () => {
    const link = rig();
    expect(drive(link, 9, 0, 1).at(-1).base.speed).toBeCloseTo(0.8, 9);
    expect(drive(link, 9, 0, 2).at(-1).base.speed).toBe(1.5);
  });

  it.each([0.3, 1.2, -1])('brakes from %f m/s in v²/2b, less the half step of the integrator', (speed) => {
    const link = rig();
    drive(link, speed, 0, 2);
    const from = link.truth().robot;
    link.halt();
    run(link, 2);
    expect(apart(link.truth().robot, from)).toBeCloseTo((speed * speed) / 2 - Math.abs(speed) * 0.005, 6);
    expect(link.read().base.speed).toBe(0);
  });

  it('brakes as the hidden truth says, whatever the spec claims', () => {
    const link = rig({ robot: { braking: 1 }, twin: { braking: 0.4 } });
    drive(link, 1, 0, 2);
    const from = link.truth().robot;
    link.halt();
    run(link, 3);
    expect(apart(link.truth().robot, from)).toBeCloseTo(1 / (2 * 0.4) - 0.005, 6);
  });

  it('stops a turn in ω²/2α', () => {
    const link = rig();
    drive(link, 0, 1, 1);
    const from = link.truth().robot[2];
    link.halt();
    run(link, 1);
    expect(link.truth().robot).toEqual([0, 0, expect.closeTo(from + 0.25 - 0.005, 6)]);
  });

  it('brakes to rest before it reverses', () => {
    const link = rig();
    drive(link, 1, 0, 2);
    expect(drive(link, -1, 0, 1.4).at(-1).base.speed).toBeCloseTo(-0.32, 6);
  });

  it.each([
    [1, 0.5],
    [0.2, 1],
    [3, 1.5],
  ])('stays on the arc of %f m/s and %f rad/s from start to stop', (speed, turnRate) => {
    const link = rig();
    const poses = [...drive(link, speed, turnRate, 3), ...run(link, 2)].map(({ base }) => base.pose);
    const radius = speed / turnRate;
    expect(peak(poses.map((pose) => Math.abs(apart(pose, [0, radius]) - radius)))).toBeLessThan(1e-4);
  });

  it('drops a command after 0.2 s', () => {
    const link = rig();
    link.drive(1, 0);
    const speeds = run(link, 1).map(({ base }) => base.speed);
    expect(peak(speeds)).toBeCloseTo(0.16, 9);
    expect(speeds.at(-1)).toBe(0);
  });

  it('holds the parked base against any push of the arm', () => {
    const link = rig({ cartons: [ahead(0.05, { twin: { bolted: true } })] });
    const { force } = moveArm(link, { extension: 0.3, maxPush: 500 }, 2).at(-1);
    expect(force.push).toBeCloseTo(500, 2);
    expect(link.truth().robot).toEqual([0, 0, 0]);
  });
});

describe('solids', () => {
  const wall = { id: 'wall', polygon: box(4, -3, 4.01, 3) };
  const map = gridOf(100, 100, 0.1, [5, -5, Math.PI / 2], (_, row) => (row === 9 ? -1 : 0));

  it.each([
    ['wall', { obstacles: [wall] }],
    ['wall', { obstacles: [{ ...wall, polygon: wall.polygon.toReversed() }] }],
    ['wall', { twin: { events: [{ type: 'drop', at: 1, ...wall }] } }],
    ['post', { obstacles: [{ id: 'post', polygon: box(4, -0.01, 4.02, 0.01) }] }],
    [
      'bounds',
      {
        bounds: [
          [-1, -1],
          [4, 1],
        ],
      },
    ],
    ['map', { map }],
    ['map', { map: gridOf(50, 20, 0.1, [-1, -1, 0], () => 0) }],
    ['second', { others: [{ id: 'second', pose: [4.35, 0, 0] }] }],
    ['C', { cartons: [{ id: 'C', pose: [4.2, 0, 0], twin: { bolted: true } }] }],
  ])('%s shows in the scan and stops the robot at full speed', (subject, spec) => {
    const link = rig({ ...spec, policy: { maxSpeed: 2 } });
    expect(run(link, 1.2).at(-1).scan.ranges[180]).toBeCloseTo(4, 6);
    const furthest = peak(drive(link, 1.5, 0, 5).map(({ base }) => base.pose[0]));
    expect(Math.abs(furthest - (4 - FRONT))).toBeLessThan(0.001);
    expect(found(link)).toEqual([`contact ${subject}`]);
    drive(link, -0.5, 0, 2);
    expect(link.truth().robot[0]).toBeLessThan(3);
  });

  it('lets a post into the notch of a concave footprint', () => {
    const post = { id: 'post', polygon: box(2, 0.1, 2.05, 0.15) };
    const link = rig({ robot: { footprint: FORK }, obstacles: [post] });
    while (link.truth().robot[0] < 1.9) drive(link, 0.3, 0, 0.04);
    expect(found(link)).toEqual([]);
    drive(link, 0.3, 0, 0.6);
    expect(link.truth().robot[0]).toBeCloseTo(2, 1);
    expect(found(link)).toEqual(['contact post']);
  });

  it('lets the robot into the bay of a concave obstacle', () => {
    const dock = { id: 'dock', polygon: FORK.map(([x, y]) => [3 - 3 * x, 3 * y]) };
    const link = rig({ obstacles: [dock] });
    drive(link, 1, 0, 5);
    expect(link.truth().robot[0]).toBeCloseTo(3 - FRONT, 2);
  });

  it('keeps its closed forms while it passes a wall within a step of touching', () => {
    const [free, close] = [rig(), rig({ obstacles: [{ id: 'wall', polygon: box(-1, 0.302, 9, 1) }] })];
    for (const link of [free, close]) {
      drive(link, 1, 0, 2);
      run(link, 2);
    }
    expect(apart(close.truth().robot, free.truth().robot)).toBeLessThan(1e-9);
    expect(found(close)).toEqual([]);
  });

  it('takes a drop away when its time is up, and holds one back while the robot is under it', () => {
    const link = rig();
    link.apply({ type: 'drop', at: 0, id: 'pallet', polygon: box(2, -1, 3, 1), seconds: 1 });
    link.apply({ type: 'drop', at: 0, id: 'crate', polygon: box(-0.5, -0.2, -0.2, 0.2) });
    expect(run(link, 0.96).at(-1).scan.ranges[180]).toBeCloseTo(2, 9);
    const { ranges } = run(link, 0.04).at(-1).scan;
    expect([ranges[0], ranges[180]]).toEqual([Infinity, Infinity]);
    const { scan, base } = drive(link, 0.5, 0, 2).at(-1);
    expect(scan.ranges[0]).toBeCloseTo(base.pose[0] + 0.2, 9);
    expect(found(link)).toEqual([]);
  });
});
