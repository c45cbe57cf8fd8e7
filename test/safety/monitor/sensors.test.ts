import { describe, expect, it } from 'vitest';
import { PoseTracker } from '../../../safety/monitor/pose-tracker.ts';
import { isExplained, isUsableScan, scanPoints } from '../../../safety/monitor/scan.ts';
import { soundReading } from '../../../safety/monitor/sensors.ts';
import { spaceOf } from '../../../safety/space/space.ts';
import { box, points, siteOf, stateOf, tidy } from '../support/scene.ts';
import { scanOf } from '../support/watch.ts';

const { NaN: FAILED } = Number;

describe('a sound reading', () => {
  const seen = { pose: [0, 0, 0], size: [1, 1], elevation: 0 };

  it.each([
    [
      'base',
      { pose: [0, 0, 0], speed: 0, turnRate: 0 },
      [{ pose: [0, FAILED, 0] }, { speed: Infinity }, { at: FAILED }],
    ],
    ['arm', { extension: 0, lift: 0, opening: 0, gripForce: 0 }, [{ opening: undefined }]],
    ['force', { push: 0, lift: 0 }, [{ lift: FAILED }]],
    ['camera', { cartons: [seen] }, [{ cartons: [seen, { ...seen, elevation: FAILED }] }]],
    ['people', { positions: [[1, 1]] }, [{ positions: points(1, 1, FAILED, 1) }]],
    [
      'scan',
      scanOf(),
      [{ ranges: [] }, { angleStep: 0 }, { rangeMax: 0 }, { angleMin: FAILED }, { origin: [0, 0, FAILED] }],
    ],
  ])('of the %s is finite throughout', (sensor, values, flaws) => {
    const sound = (flaw) => soundReading({ [sensor]: { at: 0, ...values, ...flaw } }, sensor);
    expect(sound()).toEqual({ at: 0, ...values });
    expect(flaws.filter(sound)).toEqual([]);
  });
});

describe('a scan', () => {
  it('may be blind in up to nine beams of ten, but have nothing too close to measure', () => {
    const scans = [
      [0, 2, FAILED],
      [0, 3, FAILED],
      [0, 3, 0],
      [0, -Infinity],
    ].map((flaw) => scanOf(flaw));
    expect(scans.map(isUsableScan)).toEqual([true, true, true, false]);
    expect([143, 144].map((last) => isUsableScan(scanOf([-180, last - 1, FAILED])))).toEqual([true, false]);
  });

  it("gives its near returns in the robot's frame", () => {
    const scan = { ...scanOf([-90, 1], [0, 7], [10, 7.1], [20, 0], [30, FAILED]), origin: [3, 4, Math.PI / 2] };
    expect(tidy(scanPoints(scan, 2))).toEqual(points(4, 4, 3, 11));
    expect(scanPoints({ ...scan, rangeMax: 6 }, 2)).toHaveLength(1);
  });

  it('may begin at any angle', () => {
    expect(tidy(scanPoints({ ...scanOf(), angleMin: -Math.PI / 2, ranges: [1] }, 2))).toEqual([[0, -1]]);
  });

  it('is explained by map and inventory, more loosely far away, and not by earlier scans or zones', () => {
    const site = siteOf({
      obstacles: [box('rack', 10, -1, 11, 1)],
      zones: [box('z', 4, -1, 5, 1, { kind: 'keepout' })],
    });
    const space = spaceOf(site, stateOf(site, { occupied: [box('o', 2, -1, 3, 1)] }));
    const explains = (from, ...ranges) => ranges.map((range) => isExplained(space, [from, 0, 0], [range, 0]));
    expect(explains(9, 0.92, 0.91)).toEqual([true, false]);
    expect(explains(0, 9.82, 9.8, 2, 4)).toEqual([true, false, false, false]);
  });
});

describe('the pose tracker', () => {
  const reading = (at, pose, speed = 0, turnRate = 0) => ({ at, pose, speed, turnRate });
  function fed(...readings) {
    const tracker = new PoseTracker(0.5, 0.05);
    for (const each of readings) tracker.update(each);
    return tracker;
  }
  const poseOf = (...readings) => tidy(fed(...readings).tracked.pose, 4);

  it('averages its first readings, and ignores one that is not newer', () => {
    const first = reading(1, [1, 2, 3.13]);
    expect(fed(first, reading(1, [9, 9, 0]), reading(0.5, [9, 9, 0])).tracked).toEqual(first);
    expect(poseOf(first, reading(1.02, [1.02, 1.98, 3.17 - 2 * Math.PI]))).toEqual([1.01, 1.99, -3.1332]);
    expect(poseOf(first, { ...first, at: 1.02 }, reading(1.04, [1.03, 2, 3.13]))).toEqual([1.01, 2, 3.13]);
  });

  it('does not take a second reading of the same moment for a jump', () => {
    expect(fed(reading(1, [0, 0, 0]), reading(1, [9, 9, 0])).hasJumped).toBe(false);
  });

  it('forgets sooner while it moves than at rest', () => {
    const after = (speed, turnRate, seconds = 0.06) => {
      const steady = Array.from({ length: 20 }, (_, tick) =>
        reading(tick - 19, [speed * (tick - 19), 0, turnRate * (tick - 19)], speed, turnRate),
      );
      return poseOf(...steady, reading(seconds, [speed * seconds, 0.04, turnRate * seconds], speed, turnRate))[1];
    };
    expect([after(0.009, 0), after(-0.011, 0), after(0, 0.019), after(0, -0.021), after(0, 0, 5)]).toEqual([
      0.004, 0.016, 0.004, 0.016, 0.04,
    ]);
  });

  it('calls a jump what the wheels cannot explain', () => {
    const jumps = (from, to, poses) =>
      poses.map((pose) => fed(reading(1, [0, 0, 0], ...from), reading(1.5, pose, ...to)).hasJumped);
    expect(
      jumps(
        [0, 0],
        [0, 0],
        [
          [0, 0.05, 0],
          [0, 0.051, 0],
          [0, 0, 0.11],
        ],
      ),
    ).toEqual([false, true, true]);
    // 0.3 m reckoned; a tenth of that for slip, and 0.1 m for when the speed changed.
    expect(
      jumps(
        [0.4, 0],
        [0.8, 0],
        [
          [0.479, 0, 0],
          [0.481, 0, 0],
          [0.119, 0, 0],
        ],
      ),
    ).toEqual([false, true, true]);
    expect(
      jumps(
        [0, 0.4],
        [0, 0.8],
        [
          [0.114, 0, 0.3],
          [0.116, 0, 0.3],
        ],
      ),
    ).toEqual([false, true]);
  });

  it('goes by the wheels during a jump, and accepts it after two seconds', () => {
    const readings = [0, 1, 2.99, 3, 3.02].map((at) => reading(at, [at, at === 0 ? 0 : at > 3 ? 5.02 : 5, 0], 1));
    const after = (count) => {
      const { tracked, hasJumped, corrections } = fed(...readings.slice(0, count));
      return [...tidy(tracked.pose).slice(0, 2), hasJumped, corrections];
    };
    expect([3, 4, 5].map(after)).toEqual([
      [2.99, 0, true, 0],
      [3, 5, false, 1],
      [3.02, 5.01, false, 1],
    ]);
  });
});
