// A robot whose localization is good only to 0.1 m. The rig's true pose is the judge.
import { describe, expect, it } from 'vitest';
import { ASSUMED_FIT, openErrorOf, poseErrorOf } from '../../../safety/localization/doubt.ts';
import { Rig, solidsOf } from '../support/room.ts';
import { ahead, box, CARTON, corners, ruling, wallAt } from '../support/scene.ts';
import { brief, driving, watch } from '../support/watch.ts';

const robot = { poseError: 0.1 };
const ROOM = [box('s', -5, -3.1, 7, -3), box('n', -5, 4, 7, 4.1), box('w', -5.1, -3, -5, 4), box('e', 7, -3, 7.1, 4)];
const AISLE = [box('s', -14, -1.3, 60, -1.2), box('n', -14, 1, 60, 1.1)];

function rigIn(obstacles, error = [0, 0, 0]) {
  const rig = new Rig({ obstacles, robot }, solidsOf(obstacles));
  rig.error = error;
  return rig.run(0.6);
}

const trackerOf = (rig) => rig.perception.tracker;
const missOf = (rig, axes = [0, 1]) =>
  Math.hypot(...axes.map((axis) => trackerOf(rig).tracked.pose[axis] - rig.pose[axis]));
/** The wheels' own count begins at `zero` on the x axis. */
const counting = (rig, zero) => (readings) => ({
  ...readings,
  base: { ...readings.base, odometry: [rig.pose[0] - zero, 0, 0] },
});

describe('a coarse pose', () => {
  it.each([[[0.1, 0, 0]], [[-0.07, 0.07, 0.03]], [[0, -0.1, -0.04]]])('that is off by %j is refined', (error) => {
    const rig = rigIn(ROOM, error);
    expect([rig.fit.status, missOf(rig, [0, 1, 2]) < 0.01, rig.strays]).toEqual(['fits', true, []]);
    for (const axis of [0, 1, 2]) expect(rig.fit.correction[axis]).toBeCloseTo(-error[axis], 1);
    expect([poseErrorOf(robot, rig.fit), openErrorOf(rig.fit)]).toEqual([0.025, 0]);
  });

  it('keeps its whole error under a fit that was logged without a correction', () => {
    const fit = { ...ASSUMED_FIT, doubt: { axis: 0, along: 0.3, around: 0 } };
    expect([poseErrorOf(robot, fit), openErrorOf(fit)]).toEqual([0.1, 0]);
  });

  it('does not feel the steps of localization within its error', () => {
    const rig = rigIn(ROOM);
    for (const y of [0.09, -0.09, 0.05, -0.1]) {
      rig.error = [y / 2, y, y / 4];
      rig.drive(0.6, { speed: 0.5 });
      expect([rig.fit.status, trackerOf(rig).hasJumped, missOf(rig) < 0.02]).toEqual(['fits', false, true]);
    }
  });

  it('is corrected for wheels that slip, and the slip is still measured', () => {
    const rig = rigIn(ROOM).drive(2, { speed: 0.5, ground: 0.45 });
    expect(missOf(rig)).toBeLessThan(0.02);
    expect(rig.fit.motion.gap).toBeCloseTo(0.1, 1);
  });

  it('stays put while the base stands', () => {
    const rig = rigIn(ROOM, [0.05, 0, 0]);
    const { pose } = trackerOf(rig).tracked;
    expect(trackerOf(rig.run(2)).tracked.pose).toEqual(pose.map((value) => expect.closeTo(value, 9)));
  });

  it.each([0.07, 0.12, 0.2])('is not drawn off by a row of goods %d m deep that hides the only wall ahead', (depth) => {
    const rig = rigIn([...AISLE, box('end', 3, -1.2, 3.1, 1)], [0.03, 0, 0]);
    rig.world = [...rig.world, corners(3 - depth, -1.2, 3, 1)];
    expect(missOf(rig.drive(2, { speed: 0.3 }))).toBeLessThan(0.02);
  });

  it.each([
    ['beams go through the wall', -0.1, 0.1],
    ['localization rules the pose out', 0.12, 0],
  ])('follows a shove if %s', (_, shove, error) => {
    const rig = rigIn([...AISLE, box('end', 2, -1.2, 2.1, 1)]);
    rig.pose[0] += shove;
    rig.error = [error, 0, 0];
    expect(missOf(rig.drive(1.5, { speed: 0.1 }))).toBeLessThan(0.02);
  });

  it('is not drawn off by goods that stand proud of one side of an aisle', () => {
    const rig = rigIn(AISLE);
    rig.world = [...rig.world, corners(-14, 0.88, 60, 1), corners(-14, -1.2, -1, -0.5), corners(3, -1.2, 60, -0.5)];
    rig.drive(3, { speed: 0.3 });
    expect([missOf(rig, [1]) < 0.02, rig.fit.offset[1]]).toEqual([true, expect.closeTo(0.12, 1)]);
  });
});

describe('refining hides no wrong pose:', () => {
  it.each([[[0.2, 0, 0]], [[0, -0.6, 0]], [[0, 0, 0.17]]])('one of %j stays contradicted, and unmoved', (error) => {
    const rig = rigIn(ROOM, error).run(1);
    expect([rig.fit.status, rig.fit.correction]).toEqual(['contradicted', [0, 0, 0].map(() => expect.closeTo(0, 9))]);
  });

  it('localization that drifts away is a jump, and then contradicted until it is back', () => {
    const rig = rigIn(ROOM).run(2.2, { drift: [0, 0.1, 0] });
    expect([trackerOf(rig).hasJumped, missOf(rig) < 0.01]).toEqual([true, true]);
    expect([rig.run(2.4).fit.status, trackerOf(rig).corrections]).toEqual(['contradicted', 1]);
    rig.error = [0, 0, 0];
    expect([rig.run(1.9).fit.status, rig.run(0.6).fit.status]).toEqual(['contradicted', 'fits']);
  });

  it('the scan takes the pose no farther from localization than a jump', () => {
    const rig = rigIn(ROOM).drive(5, { speed: 0.5, ground: 0.45 });
    expect(Math.hypot(...rig.fit.correction)).toBeLessThanOrEqual(0.2);
    expect(rig.fit.offset[0]).toBeCloseTo(-missOf(rig), 1);
    expect(rig.drive(3, { speed: 0.5, ground: 0.45 }).fit.status).toBe('contradicted');
  });

  it.each([
    ['follows', 0, 'fits'],
    ['does not follow', -0.195, 'contradicted'],
  ])('a robot is shoved by less than a jump, and localization %s', (_, error, status) => {
    const rig = rigIn(ROOM);
    rig.pose[1] += 0.195;
    rig.error = [0, error, 0];
    expect([rig.run(1.2).fit.status, rig.run(2).fit.status, rig.strays.length > 0]).toEqual([
      'contradicted',
      status,
      true,
    ]);
  });
});

describe('where the scan leaves a direction open', () => {
  it.each([
    ['along an aisle', AISLE, 'along'],
    ['with nothing mapped', [], 'around'],
  ])('%s, the doubt covers the true error', (_, obstacles, direction) => {
    const rig = rigIn(obstacles, [0.1, 0, 0]);
    for (const x of [-0.1, 0.05, -0.08]) {
      rig.error = [x, 0, 0];
      rig.drive(1, { speed: 0.8 });
      expect(rig.fit.doubt[direction]).toBeGreaterThanOrEqual(Math.max(0.1, missOf(rig)));
      expect(openErrorOf(rig.fit)).toBeLessThan(0.4);
    }
  });

  it('localization holds back wheels that count too much', () => {
    const rig = rigIn(AISLE).drive(10, { speed: 1, ground: 0.97, drift: [-0.03, 0, 0] });
    expect([trackerOf(rig).corrections, trackerOf(rig).hasJumped, missOf(rig) < 0.17]).toEqual([0, false, true]);
  });
});

describe("the wheels' own count", () => {
  it('carries the pose where the velocity is wrong, across a gap in the readings, and past a restart', () => {
    const rig = rigIn([]);
    const slow = (readings) => ({ ...readings, base: { ...readings.base, speed: 0.3 } });
    rig.spoil = counting(rig, 5);
    rig.run(0.04).spoil = (readings) => slow(counting(rig, 5)(readings));
    expect(missOf(rig.drive(1, { speed: 0.5 }))).toBeLessThan(0.001);
    rig.spoil = ({ now }) => ({ now });
    rig.drive(0.6, { speed: 0.5 }).spoil = counting(rig, 5);
    expect(missOf(rig.run(0.04))).toBeLessThan(0.001);
    rig.spoil = counting(rig, rig.pose[0]);
    expect([missOf(rig.run(0.2)) < 0.001, trackerOf(rig).hasJumped]).toEqual([true, false]);
  });

  it('is made up for by localization across a gap, and an old reading is ignored', () => {
    const rig = rigIn([]);
    rig.spoil = ({ now }) => ({ now });
    rig.drive(0.6, { speed: 0.5 }).spoil = (readings) => readings;
    rig.run(0.04);
    trackerOf(rig).update({ at: 0, pose: [9, 9, 0], speed: 0, turnRate: 0 });
    expect([missOf(rig) < 0.001, trackerOf(rig).hasJumped]).toEqual([true, false]);
  });
});

describe('margins', () => {
  const refined = (changes) => ({ ...ASSUMED_FIT, correction: [0.05, 0, 0], pinned: 2, ...changes });
  const open = refined({ pinned: 1, doubt: { axis: 0, along: 0.2, around: 0 } });

  it('follow the error that was measured, for zones and for solids', () => {
    const nearing = (parts, fit) => brief(watch(ahead(0.01, 1), { robot, ...parts })(driving(0.2), { fit }));
    const [zone, wall] = [{ zones: [{ ...wallAt(0.48), kind: 'keepout' }] }, { obstacles: [wallAt(0.48)] }];
    const fits = [refined(), refined({ error: 0.125 }), open];
    expect(fits.map((fit) => nearing(zone, fit))).toEqual(['go', 'hold zone', 'hold zone']);
    expect(fits.map((fit) => nearing(wall, fit))).toEqual(['go', 'hold obstacle', 'hold obstacle']);
  });

  it('keep a move from solids wherever the robot may be, but for a carton that the camera has just seen', () => {
    const to = (parts, fit, inView = []) =>
      ruling(ahead(0.19), { robot, ...parts, state: { readings: { fit, camera: { inView } } } });
    const [wall, carton] = [{ obstacles: [wallAt(0.65)] }, { cartons: [CARTON] }];
    expect([to(wall, refined()), to(carton, open, ['C'])]).toEqual(['allow', 'allow']);
    expect([to(wall, open), to(carton, open)]).toEqual([
      expect.stringMatching(/^collision/),
      expect.stringMatching(/^collision/),
    ]);
  });
});
