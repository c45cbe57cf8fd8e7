import { describe, expect, it } from 'vitest';
import { SeenFloor } from '../../../safety/monitor/floor.ts';
import { Repeats } from '../../../safety/monitor/repeats.ts';
import { ShownBrakes } from '../../../safety/monitor/shown-brakes.ts';
import { ArmStandstill, BaseStandstill } from '../../../safety/monitor/standstill.ts';
import { bodyShape } from '../../../safety/plan/body.ts';
import { Rig, solidsOf } from '../support/room.ts';
import { box, corners, jog, points, siteOf, tidy } from '../support/scene.ts';
import { brief, DEGREE, driving, scanOf, watch } from '../support/watch.ts';

const { NaN: BLIND } = Number;
const WALLS = [box('s', -5, -3.1, 7, -3), box('n', -5, 4, 7, 4.1), box('w', -5.1, -3, -5, 4), box('e', 7, -3, 7.1, 4)];
const room = () => new Rig({ obstacles: WALLS }, solidsOf(WALLS)).run(0.4);
const [ROBOT] = siteOf().robots;

/** Makes the beams within so many degrees of straight behind give no return. */
const silencing = (degrees) => (readings) => ({
  ...readings,
  scan: {
    ...readings.scan,
    ranges: readings.scan.ranges.map((range, beam) => (Math.abs(beam - 180) >= 180 - degrees ? Infinity : range)),
  },
});
const blindBeams = (rig) => Array.from(rig.readings.scan.ranges).filter(Number.isNaN).length;

describe('a beam without a return', () => {
  it('is blind where the map has a wall in range, until it has returns again', () => {
    const rig = room();
    rig.spoil = silencing(50);
    expect(blindBeams(rig.run(0.04))).toBe(101);
    rig.spoil = silencing(10);
    expect(blindBeams(rig.run(0.64))).toBe(21);
    rig.spoil = (readings) => readings;
    expect(blindBeams(rig.run(0.04))).toBe(0);
  });

  it('is a return again as soon as it has one, though its sector stays blind', () => {
    const rig = room();
    rig.spoil = silencing(50);
    rig.run(0.04).spoil = silencing(48);
    expect(blindBeams(rig.run(0.04))).toBe(97);
  });

  it('is blind toward a wall that only a few beams go through, as at an open door', () => {
    const rig = new Rig({ obstacles: WALLS }, [
      corners(-5, -3, -5.1, 4),
      corners(-5, -3, 7, -3.1),
      corners(-5, 4, 7, 4.1),
      corners(7, -3, 7.1, 0),
      corners(7, 1, 7.1, 4),
      corners(9, -3, 9.1, 4),
    ]);
    rig.spoil = silencing(50);
    expect(blindBeams(rig.run(0.4))).toBe(101);
  });

  it('is clear down an aisle whose end is out of range, but stays blind there if it was found so', () => {
    const walls = [box('s', -40, -1.1, 40, -1), box('n', -40, 1, 40, 1.1)];
    const rig = new Rig({ obstacles: walls }, solidsOf(walls));
    expect(blindBeams(rig.run(0.4))).toBe(0);
    rig.spoil = silencing(50);
    expect(blindBeams(rig.run(0.04))).toBe(101);
  });

  it('is blind only toward the wall, if most of its sector faces open floor', () => {
    const walls = [box('stub', -2.1, -0.5, -2, 0.5), box('e', 3, -3, 3.1, 3)];
    const rig = new Rig({ obstacles: walls }, [walls[1].polygon]).run(0.4);
    expect(blindBeams(rig)).toBeGreaterThan(20);
    expect(blindBeams(rig)).toBeLessThan(40);
  });

  it('is blind toward a rack that nothing has been seen through, and toward bounds that are walls', () => {
    const racks = [box('behind', -2, -3, -1, 3), box('ahead', 3, -3, 4, 3)];
    for (const rig of [
      new Rig({ obstacles: racks }, solidsOf(racks)),
      new Rig({ bounds: points(-3, -2, 5, 4) }, [corners(-3, -2, 5, 4)]),
    ]) {
      rig.spoil = silencing(60);
      expect(blindBeams(rig.run(0.8))).toBeGreaterThan(110);
    }
  });

  it('is clear through bounds that are a fence', () => {
    const rig = new Rig({ bounds: points(-3, -2, 5, 4) }, [corners(-30, -2, 5, 4)]);
    expect(blindBeams(rig.run(0.8))).toBe(0);
  });

  it('is clear through a wall that most beams go through', () => {
    const drawn = [
      box('mesh', -1.1, -8, -1, 8),
      box('e', 3, -3, 3.1, 3),
      box('far', -4.1, 2, -4, 9),
      box('far2', -4.1, -9, -4, -2),
    ];
    expect(blindBeams(new Rig({ obstacles: drawn }, solidsOf(drawn.slice(1))).run(0.8))).toBe(0);
  });
});

describe('a scan without any return', () => {
  const isBlank = (rig) => rig.run(0.04).readings.scan.isBlank === true;

  it('is blank where a wall or the bounds are in range, or nobody knows where the robot is', () => {
    const lost = new Rig({}, []);
    lost.spoil = ({ base: _, ...rest }) => rest;
    expect(
      [new Rig({ obstacles: WALLS }, []), new Rig({ bounds: points(-5, -5, 5, 5) }, []), lost].map(isBlank),
    ).toEqual([true, true, true]);
  });

  it('is sound on an open floor, unless more than a person has just vanished from it', () => {
    const after = (world) => isBlank(Object.assign(new Rig({}, world).run(0.2), { world: [] }));
    expect([[], [corners(2, 0, 2.4, 0.4)], [corners(2, 0, 3.2, 1)]].map(after)).toEqual([false, false, true]);
  });

  it('is not called blank if its beams have failed', () => {
    const rig = room();
    rig.spoil = (readings) => ({ ...readings, scan: { ...readings.scan, ranges: Array(360).fill(BLIND) } });
    expect(isBlank(rig)).toBe(false);
  });
});

describe('a reading that repeats itself', () => {
  /** The time that each reading is given, where they are a second apart. */
  const times = (sensor, readings, odometer = () => 0) => {
    const repeats = new Repeats(sensor);
    return readings.map((reading, at) => repeats.vet({ ...reading, at }, odometer(at)).at);
  };
  const pushes = (...values) => values.map((push) => ({ push, lift: 0 }));

  it('is as old as its first appearance, if the sensor has had noise', () => {
    expect(times('force', pushes(1, 2, 3, 4, 5, 6, 6, 6, 6, 6, 7, 7)).slice(5)).toEqual([5, 5, 5, 5, 5, 10, 10]);
  });

  it('is fresh from a sensor that has repeated itself at rest, or briefly', () => {
    expect(times('force', pushes(1, 1, 2, 3, 4, 5, 6, 7, 7, 7)).at(-1)).toBe(9);
    expect(times('force', pushes(1, 2, 3, 4, 5, 6, 6, 7, 7)).at(-1)).toBe(8);
    expect(times('force', pushes(1, 2, 3, 4, 5, 6, 7, 7), (at) => at).at(-1)).toBe(7);
  });

  it('is frozen if it is a scan and the base has moved, unless it has nothing to show', () => {
    const odometer = (at) => 0.015 * at;
    expect(times('scan', Array(4).fill(scanOf([0, 2])), odometer)).toEqual([0, 1, 0, 0]);
    expect(times('scan', Array(4).fill(scanOf()), odometer)).toEqual([0, 1, 2, 3]);
  });

  it.each([
    ['camera', (x) => ({ cartons: [{ pose: [x, 0, 0] }] })],
    ['people', (x) => ({ positions: [[x, 0]] })],
    ['arm', (x) => ({ extension: x, lift: 0, opening: 0 })],
  ])('is noticed of the %s too', (sensor, reading) => {
    expect(times(sensor, [1, 2, 3, 4, 5, 6, 6].map(reading)).at(-1)).toBe(5);
  });

  it('keeps the marks on its blind beams, and is frozen after a gap too', () => {
    const rig = room();
    rig.spoil = silencing(50);
    rig.run(0.04).spoil = (readings) => {
      last ??= silencing(50)(readings).scan;
      return { ...readings, scan: { ...last, at: readings.now } };
    };
    let last;
    expect([blindBeams(rig.run(0.2)), rig.readings.scan.isFrozen]).toEqual([101, true]);
    const { spoil } = rig;
    rig.spoil = ({ scan: _, ...rest }) => rest;
    rig.run(0.04).spoil = spoil;
    expect(rig.run(0.04).readings.scan.isFrozen).toBe(true);
  });

  it('is not taken in again, and neither is one from before the last', () => {
    const rig = room();
    const { base, scan } = rig.readings;
    rig.spoil = (readings) => ({ now: readings.now, base: { ...base, at: 0.1, speed: 1 }, scan });
    expect(rig.run(0.4).perception.tracker.tracked.speed).toBe(0);
    expect(rig.readings.scan).toBe(scan);
  });
});

describe('floor where the scanner is blind', () => {
  const shape = bodyShape(ROBOT, undefined, 0);
  const REAR = [
    [-180, -130, BLIND],
    [130, 179, BLIND],
  ];
  const onJog = (speed, turnRate, scan, views = [], now = 0) => {
    const floor = new SeenFloor();
    for (const [at, pose, view] of views) floor.note({ ...view, at }, pose, shape);
    return brief(
      watch(jog(speed, turnRate, 60), { floor, bounds: undefined })(driving(speed, turnRate, { leg: 0 }), {
        now,
        scan,
      }),
    );
  };

  it('is not entered, however slowly, and does not hold up a drive elsewhere', () => {
    expect([-0.6, -0.02, 0.6].map((speed) => onJog(speed, 0, scanOf(...REAR)))).toEqual([
      'hold unseen',
      'hold unseen',
      'go',
    ]);
  });

  it('lies outside a narrow field of view too', () => {
    const forward = { angleMin: -90 * DEGREE, ranges: Array(180).fill(Infinity) };
    expect([onJog(0.5, 0, forward), onJog(-0.1, 0, forward), onJog(0, 1, forward)]).toEqual([
      'go',
      'hold unseen',
      'hold unseen',
    ]);
  });

  it('is entered if it was just seen clear, at a creep if that was a while ago, and then no more', () => {
    const reversing = (now) => onJog(-0.5, 0, scanOf(...REAR), [[0, [0, 0, 0], scanOf([-180, 179, 5])]], now);
    expect([2, 2.1, 60, 60.1].map(reversing)).toEqual(['go', 'slow unseen 0.2', 'slow unseen 0.2', 'hold unseen']);
  });

  it('is not driven into forwards from memory, where something could have come to hide', () => {
    const ahead = (from, to) => onJog(1, 0, scanOf([from, to, BLIND]), [[0, [0, 0, 0], scanOf([-180, 179, 5])]], 0.1);
    expect([ahead(-50, 45), ahead(-10, 10), ahead(35, 45)]).toEqual([
      'hold unseen',
      expect.stringMatching(/^slow unseen/),
      'go',
    ]);
  });

  it('is driven into forwards from memory where the scanner never looks, as nothing has failed there', () => {
    const aside = { ...scanOf(), angleMin: 1.3, ranges: Array(210).fill(Infinity) };
    expect(onJog(0.3, 0, aside, [[0, [0, 0, 0], scanOf([-180, 179, 5])]], 0.1)).toBe('go');
  });

  it('is not vouched for by a beam that gave no return then, and is blind now', () => {
    expect(onJog(-0.5, 0, scanOf(...REAR), [[0, [0, 0, 0], scanOf()]], 1)).toBe('hold unseen');
  });

  it('is not entered if something stood there when it was last seen, or stood before it', () => {
    const seen = (range) => [
      [0, [0, 0, 0], scanOf([-180, 179, 5])],
      [0.5, [0.2, 0, 0], scanOf([-180, -150, range], [150, 179, range])],
    ];
    expect(onJog(-0.5, 0, scanOf(...REAR), seen(0.62), 1)).toBe('hold unseen');
    expect(onJog(-0.5, 0, scanOf(...REAR), [[0, [-2, 0, 0], scanOf([-40, 40, 0.5])]], 1)).toBe('hold unseen');
  });

  it('counts as seen where the robot has stood, and is slowed for where that ends', () => {
    const stood = (x) => [[0, [x, 0, 0], scanOf(...REAR)]];
    expect(onJog(0, 1, scanOf(...REAR), stood(-0.2))).toBe('go');
    expect(onJog(-1, 0, scanOf(...REAR), stood(-0.2))).toMatch(/^slow unseen/);
  });

  it('is not that of a few failed beams, nor that before the gaps which a shadow filter leaves', () => {
    const edges = [
      [-60, -21, 6],
      [-20, -11, BLIND],
      [-10, 10, 3],
      [11, 20, BLIND],
      [21, 60, 6],
    ];
    const verdicts = [[[0, 2, BLIND]], [[0, 9, BLIND]], edges, edges.slice(2)].map((returns) =>
      onJog(1, 0, scanOf(...returns)),
    );
    expect(verdicts).toEqual(['go', 'hold unseen', 'go', 'hold unseen']);
    const forward = { angleMin: -90 * DEGREE, ranges: [BLIND, ...Array(179).fill(Infinity)] };
    expect(onJog(1, 0, forward)).toBe('go');
  });

  it('is remembered from so many places, and forgotten when localization jumps', () => {
    const floor = new SeenFloor();
    for (let at = 0; at <= 200; at += 1) floor.note({ ...scanOf(), rangeMax: 0.5, at }, [2 * at, 0, 0], shape);
    expect([0, 2].map((x) => floor.clearAt([x, 0.4], 0))).toEqual([-Infinity, 1]);
    floor.forget();
    expect(floor.clearAt([2, 0.4], 0)).toBe(-Infinity);
  });
});

describe('a base without a permit', () => {
  it('that is found moving by a new run has a second to show that it brakes', () => {
    const strays = (speedAt) => {
      const base = new BaseStandstill(0.5);
      const readings = Array.from({ length: 40 }, (_, tick) => ({
        at: tick / 25,
        speed: speedAt(tick / 25),
        turnRate: 0,
      }));
      return readings.filter((reading) => base.noteWheels(reading)).map(({ at }) => at);
    };
    expect(strays((at) => Math.max(0, 1.2 - at))).toEqual([]);
    expect(strays(() => 0.5)[0]).toBeCloseTo(1, 0);
  });

  it('is reported once its wheels have gone 3 cm', () => {
    const rig = room();
    expect([rig.run(0.28, { speed: 0.1 }).strays.length, rig.run(0.04, { speed: 0.1 }).strays]).toEqual([
      0,
      ['the wheels turn, at 0.1 m/s'],
    ]);
  });

  it('may take its time to stop, as long as it slows', () => {
    const rig = room().drive(0.2, { speed: 0.5 });
    rig.perception.base.release();
    rig.perception.base.expect();
    for (let speed = 0.5; speed > 0; speed -= 0.05) rig.run(0.4, { speed });
    expect(rig.run(2).strays).toEqual([]);
  });

  it('is reported if it goes on after it was told to stop', () => {
    const rig = room().drive(0.2, { speed: 0.5 });
    expect(rig.run(1.04, { speed: 0.5 }).strays).toEqual(['the base goes on at 0.5 m/s, though it was told to stop']);
  });

  it('is not watched while it has one', () => {
    const rig = room();
    rig.perception.base.expect();
    expect(rig.drive(1, { speed: 1 }).strays).toEqual([]);
  });

  it('is not reported for a correction of localization, which leaves the scan as it was', () => {
    const rig = room();
    rig.error = [0.4, 0, 0];
    rig.run(3);
    rig.error = [0, 0, 0];
    expect(rig.run(3).strays).toEqual([]);
  });

  it('is reported if it is carried off, whether or not localization follows', () => {
    for (const error of [
      [0, 0, 0],
      [-0.5, -0.4, 0],
    ]) {
      const rig = Object.assign(room(), { pose: [0.5, 0.4, 0], error });
      expect(rig.run(3).strays).toEqual(['the scan shows that the robot was moved while its wheels stood']);
    }
  });
});

describe('an arm without a permit', () => {
  const reports = (watcher, extensions, from = 0) =>
    extensions.map((extension, tick) => watcher.note({ at: from + tick / 25, extension, lift: 0 })).filter(Boolean);

  it('is reported once it has moved 3 cm, and not for one jump of its reading', () => {
    expect(reports(new ArmStandstill(), [0, 0.01, 0.02, 0.03, 0.04])).toEqual(['the arm moves']);
    expect(reports(new ArmStandstill(), [0, 0.3, 0.3, 0.3, 0.3])).toEqual([]);
  });

  it('may move under one, and for a second after it', () => {
    const watcher = new ArmStandstill();
    const stroke = [0, 0.02, 0.04, 0.06, 0.08];
    watcher.release();
    expect(reports(watcher, stroke)).toEqual([]);
    watcher.expect(1);
    watcher.expect(1.5);
    expect([reports(watcher, stroke, 1.5), reports(watcher, [0.1, 0.12, 0.14], 2)]).toEqual([[], ['the arm moves']]);
  });

  it('is watched with the other senses', () => {
    const rig = room();
    rig.spoil = (readings) => ({
      ...readings,
      arm: { at: readings.now, extension: readings.now / 4, lift: 0, opening: 0 },
    });
    expect(rig.run(0.24).strays).toEqual(['the arm moves']);
  });
});

describe('brakes', () => {
  const stop = (speed, deceleration, lag = 0) => ({
    speed,
    deceleration,
    distance: speed * lag + (speed * speed) / (2 * deceleration),
  });
  const after = (...stops) => {
    const brakes = new ShownBrakes(ROBOT, 1.2);
    for (const each of stops) brakes.note(each);
    return brakes;
  };
  const figures = ({ robot, topSpeed }) => tidy([robot.braking, robot.turnBraking, robot.reaction, topSpeed], 2);

  it('count as poor until they are shown, and the top speed keeps the stopping distance of the site', () => {
    expect(figures(after())).toEqual([0.2, 1, 0.1, 0.56]);
  });

  it('count as the site has them once a stop confirms that, up to four times its speed', () => {
    expect(figures(after(stop(0.35, 0.96)))).toEqual([1, 2, 0.1, 1.4]);
    expect(figures(after(stop(0.35, 3)))).toEqual([1, 2, 0.1, 1.4]);
  });

  it('count for less than they have shown, if that is less, and late commands count as reaction', () => {
    expect(figures(after(stop(0.4, 0.4)))).toEqual([0.38, 0.76, 0.1, 0.76]);
    expect(figures(after(stop(0.4, 1, 0.2)))).toEqual([1, 2, 0.25, 1.07]);
  });

  it('are not shown by a stop that had a head start, which can only lengthen the reaction', () => {
    const early = (...values) => ({ ...stop(...values), hasHeadStart: true });
    expect(figures(after(early(0.4, 1)))).toEqual(figures(after()));
    const reactions = [0, 0.3].map((delay) => figures(after(stop(0.4, 1, 0.2), early(0.4, 1, delay)))[2]);
    expect(reactions).toEqual([0.25, 0.35]);
  });

  it('go by the latest stop, unless that was much slower', () => {
    expect([0.3, 0.27].map((speed) => after(stop(0.4, 1), stop(speed, 0.4)).robot.braking)).toEqual([0.38, 1]);
  });

  it('are never counted on for more than the log has on record', () => {
    const [shown, unshown] = [after(stop(0.4, 1)), after()];
    for (const brakes of [shown, unshown]) brakes.recall(0.1);
    expect([shown, unshown].map((brakes) => figures(brakes).slice(0, 2))).toEqual([
      [0.1, 0.2],
      [0.1, 0.2],
    ]);
  });

  it('need showing again only on the way to a speed that no stop vouches for', () => {
    const brakes = after(stop(0.1, 1));
    expect([brakes.needsShowing(0.35, 1), brakes.needsShowing(0.25, 1), brakes.needsShowing(0.35, 0.4)]).toEqual([
      true,
      false,
      false,
    ]);
  });
});
