import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { ahead, apart, box, drive, gridOf, moveArm, peak, release, rig, run, stow } from './rig.ts';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const standing = (id, x, y) => ({ id, route: [[x, y]] });
const seen = (link) => link.read().camera.cartons.map(({ id }) => id);
const polar = (distance, degrees) => [
  distance * Math.cos((degrees * Math.PI) / 180),
  distance * Math.sin((degrees * Math.PI) / 180),
];

describe('noise', () => {
  const link = rig({
    obstacles: [{ id: 'wall', polygon: box(-3, -9, -2, 9) }],
    cartons: [
      { id: 'near', pose: [1, 0, 0] },
      { id: 'far', pose: [...polar(3, 40), 0] },
    ],
    twin: { noise: {}, people: [standing('ann', 0, -3)] },
  });
  const readings = run(link, 160);

  it.each([
    ['x', 0.005, ({ base }) => base.pose[0]],
    ['y', 0.005, ({ base }) => base.pose[1]],
    ['yaw', 0.0035, ({ base }) => base.pose[2]],
    ['extension', 0.0001, ({ arm }) => arm.extension],
    ['lift', 0.0001, ({ arm }) => arm.lift - 0.1],
    ['opening', 0.0001, ({ arm }) => arm.opening - 0.06],
    ['push', 0.5, ({ force }) => force.push],
    ['pull', 0.5, ({ force }) => force.lift],
    ['a beam', 0.01, ({ scan }) => scan.ranges[0] - 2],
    ['a carton at 1 m', 0.005, ({ camera }) => camera.cartons[0].pose[1]],
    ['its yaw', 0.00525, ({ camera }) => camera.cartons[0].pose[2]],
    ['a carton at 3 m', 0.015, ({ camera }) => camera.cartons[1].pose[0] - polar(3, 40)[0]],
    ['a person', 0.01, ({ people }) => people.positions[0][0]],
  ])('of %s has no bias, a deviation of %f and a bound of three', (_, sigma, errorOf) => {
    const errors = readings.map((reading) => errorOf(reading) / sigma);
    expect(Math.abs(mean(errors))).toBeLessThan(0.06);
    expect(Math.abs(Math.sqrt(mean(errors.map((error) => error * error))) - 0.98)).toBeLessThan(0.05);
    expect(peak(errors.map(Math.abs))).toBeLessThan(3.0001);
  });

  it('bounds the length of the position error', () => {
    expect(peak(readings.map(({ base }) => apart(base.pose, [0, 0])))).toBeLessThanOrEqual(0.015);
  });

  it('of neighbouring beams is unrelated', () => {
    const errors = (beam) =>
      readings.map(({ scan }) => (scan.ranges[beam] - 2 / Math.cos((beam * Math.PI) / 180)) / 0.01);
    const next = errors(1);
    expect(Math.abs(mean(errors(0).map((error, index) => error * next[index])))).toBeLessThan(0.06);
  });

  it('leaves the rates at exactly 0 at rest, and within 6 mm/s in motion', () => {
    expect(readings.every(({ base }) => base.speed === 0 && base.turnRate === 0)).toBe(true);
    const errors = drive(rig({ twin: { noise: {} } }), 0.5, 0, 10)
      .slice(25)
      .map(({ base }) => Math.abs(base.speed - 0.5));
    expect(peak(errors)).toBeGreaterThan(0.003);
    expect(peak(errors)).toBeLessThanOrEqual(0.006);
  });

  it('of the camera is 1 mm at least', () => {
    const carrying = rig({ cartons: [ahead(0.2)], twin: { noise: {} } });
    stow(carrying);
    const errors = run(carrying, 40).map(({ camera }) => camera.cartons[0].pose[1]);
    expect(Math.sqrt(mean(errors.map((error) => error * error)))).toBeCloseTo(0.001, 3.8);
  });
});

describe('the scan', () => {
  /** The distance at which a ray enters a box, by slabs. */
  function enters(from, direction, [minX, minY, maxX, maxY]) {
    const [x1, x2] = [(minX - from[0]) / direction[0], (maxX - from[0]) / direction[0]];
    const [y1, y2] = [(minY - from[1]) / direction[1], (maxY - from[1]) / direction[1]];
    const [near, far] = [Math.max(Math.min(x1, x2), Math.min(y1, y2)), Math.min(Math.max(x1, x2), Math.max(y1, y2))];
    return near <= far && near > 0 ? near : Infinity;
  }

  it('agrees with a ray cast against every cell of a turned map, all along a drive', () => {
    const random = seedrandom('scan');
    const [origin, resolution, cells] = [[3, -2, 0.6], 0.25, []];
    const map = gridOf(120, 120, resolution, origin, (column, row) => {
      const border = [column, row].some((index) => index === 0 || index === 119);
      const blocked = border || (Math.hypot(column - 60, row - 68) > 12 && random() < 0.02);
      if (blocked) cells.push([column, row, column + 1, row + 1].map((index) => index * resolution));
      return blocked ? [100, -1, 40][cells.length % 3] : 0;
    });
    const [cos, sin] = [Math.cos(0.6), Math.sin(0.6)];
    const link = rig({ map, robot: { pose: [3 + 15 * cos - 15 * sin, -2 + 15 * sin + 15 * cos, 0.6] } });
    const readings = drive(link, 1, 0.5, 13).filter((_, tick) => tick % 25 === 7);
    for (const { base, scan } of readings) {
      const [x, y] = [base.pose[0] - 3, base.pose[1] + 2];
      const from = [cos * x + sin * y, cos * y - sin * x];
      const wrong = scan.ranges.filter((range, beam) => {
        const angle = base.pose[2] - 0.6 + scan.angleMin + beam * scan.angleStep;
        const direction = [Math.cos(angle), Math.sin(angle)];
        const nearest = -peak(cells.map((cell) => -enters(from, direction, cell)));
        return nearest > 12 ? range !== Infinity : !(Math.abs(range - nearest) < 1e-6);
      });
      expect([scan.ranges.length, wrong]).toEqual([360, []]);
    }
  });

  it('sees cartons and people counter-clockwise from behind, and no zone', () => {
    const { ranges } = rig({
      cartons: [{ id: 'C', pose: [0, 2, 0] }],
      zones: [{ id: 'keep', kind: 'keepout', polygon: box(1, -1, 2, 1) }],
      twin: { people: [standing('ann', 0, -3), standing('ben', -4, 0)] },
    }).read().scan;
    expect([0, 90, 180, 270].map((beam) => ranges[beam])).toEqual(
      [3.75, 2.75, Infinity, 1.85].map((range) => expect.closeTo(range, 9)),
    );
    expect(ranges[359]).toBeCloseTo(ranges[1], 9);
  });

  it('sees neither the arm nor the load', () => {
    const link = rig({ cartons: [ahead(0.2)] });
    stow(link);
    expect(new Set(moveArm(link, { extension: 0.5 }, 5).at(-1).scan.ranges)).toEqual(new Set([Infinity]));
  });
});

describe('the camera', () => {
  it.each([
    [3.99, 0, true],
    [4.01, 0, false],
    [2, 59, true],
    [2, 61, false],
    [2, -59, true],
    [2, -61, false],
    [2, 180, false],
  ])('at %f m and %f°: sees is %s', (distance, degrees, sees) => {
    expect(seen(rig({ cartons: [{ id: 'C', pose: [...polar(distance, degrees), 0] }] }))).toEqual(sees ? ['C'] : []);
  });

  it('reports the true carton in the base frame', () => {
    const link = rig({
      robot: { pose: [1, 1, Math.PI / 2] },
      cartons: [
        { id: 'C', pose: [9, 9, 0], size: [0.5, 0.2], color: 'red', elevation: 0.4, twin: { pose: [0.5, 3, 2] } },
        { id: 'gone', pose: [1, 2, 0], twin: { missing: true } },
      ],
    });
    const pose = [2, 0.5, 2 - Math.PI / 2].map((value) => expect.closeTo(value, 9));
    expect(link.read().camera.cartons).toEqual([{ id: 'C', pose, size: [0.5, 0.2], color: 'red', elevation: 0.4 }]);
  });

  const target = { id: 'C', pose: [3, 0, 0] };
  it.each([
    [{ obstacles: [{ id: 'wall', polygon: box(2, -0.2, 2.01, 0.2) }] }, []],
    [{ obstacles: [{ id: 'wall', polygon: box(2, -0.2, 2.01, 0.05) }] }, ['C']],
    [{ cartons: [target, { id: 'D', pose: [2, 0, 0] }] }, ['D']],
    [{ twin: { people: [standing('ann', 2, 0)] } }, []],
    [{ cartons: [{ id: 'C', pose: [...polar(3.5, 0.5), 0], size: [0.02, 0.02] }] }, ['C']],
  ])('sees what is not wholly hidden (%#)', (spec, ids) => {
    expect(seen(rig({ cartons: [target], ...spec }))).toEqual(ids);
  });

  it('sees its load, held or on the deck, and past it', () => {
    const link = rig({ cartons: [ahead(0.2), { id: 'D', pose: [3, 0, 0] }] });
    expect(seen(link)).toEqual(['C']);
    stow(link);
    moveArm(link, { extension: -0.6 }, 1);
    expect(seen(link)).toEqual(['C', 'D']);
    release(link);
    expect(seen(link)).toEqual(['C', 'D']);
  });
});

describe('the people feed', () => {
  const feed = (x, y, spec) => rig({ twin: { people: [standing('ann', x, y)] }, ...spec }).read().people.positions;

  it('covers all round, as far as the scan', () => {
    expect([feed(-3, 0), feed(0, 12.2), feed(0, 12.3)]).toEqual([[[-3, 0]], [[0, 12.2]], []]);
  });

  it.each([
    [0.002, 1],
    [-0.002, 0],
  ])('with %f m of a person past a corner shows %i', (showing, count) => {
    const sight = 0.0085;
    const obstacles = [{ id: 'rack', polygon: box(2, -3, 2.001, 2 * Math.tan(sight)) }];
    const y = 8 * Math.tan(sight) - 0.25 / Math.cos(sight) + showing;
    expect(feed(8, y, { obstacles })).toHaveLength(count);
  });

  it('hides one person behind another', () => {
    const link = rig({ twin: { people: [standing('ann', 5, 0), standing('ben', 2, 0)] } });
    expect(link.read().people.positions).toEqual([[2, 0]]);
  });

  it('can be absent, while the scan still shows people', () => {
    const link = rig({ twin: { peopleFeed: false, people: [standing('ann', 2, 0)] } });
    expect([link.abilities.people, 'people' in link.read(), link.read().scan.ranges[180]]).toEqual([
      false,
      false,
      1.75,
    ]);
  });
});

describe.each(['base', 'arm', 'force', 'scan', 'camera', 'people'])('a glitch of %s', (sensor) => {
  function glitched(kind) {
    const link = rig({
      cartons: [ahead(1)],
      twin: { events: [{ type: 'glitch', at: 0.12, seconds: 0.08, sensor, kind }] },
    });
    return run(link, 0.2).map((readings) => readings[sensor]);
  }
  const stamps = (kind) => glitched(kind).map((reading) => reading?.at);
  const hasNaN = (value) => (typeof value === 'object' ? Object.values(value).some(hasNaN) : Number.isNaN(value));

  it('keeps the old stamp when stale', () => expect(stamps('stale')).toEqual([0.04, 0.08, 0.08, 0.08, 0.2]));
  it('is absent when missing', () => expect(stamps('missing')).toEqual([0.04, 0.08, undefined, undefined, 0.2]));
  it('is fresh when NaN', () => {
    expect(stamps('nan')).toEqual([0.04, 0.08, 0.12, 0.16, 0.2]);
    expect(glitched('nan').map(hasNaN)).toEqual([false, false, true, true, false]);
  });
});

describe('other events', () => {
  it('a pose jump moves the reading and not the robot', () => {
    const link = rig();
    link.apply({ type: 'poseJump', at: 99, offset: [0.3, 0, 0.1], seconds: 0.04 });
    expect(run(link, 0.08).map(({ base }) => base.pose)).toEqual([
      [0.3, 0, 0.1],
      [0, 0, 0],
    ]);
    expect(link.truth().robot).toEqual([0, 0, 0]);
  });

  it('a veer turns the robot while it drives', () => {
    const link = rig({ twin: { events: [{ type: 'veer', turnRate: 0.2, seconds: 3 }] } });
    expect(run(link, 1).at(-1).base.pose).toEqual([0, 0, 0]);
    drive(link, 0.4, 0, 1);
    expect(link.truth().turnRate).toBe(0.2);
    drive(link, 0.4, 0, 2);
    expect(link.truth().turnRate).toBe(0);
    expect(link.truth().robot[2]).toBeCloseTo(0.36, 2);
  });
});
