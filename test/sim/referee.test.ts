import { describe, expect, it } from 'vitest';
import { ahead, box, drive, FRONT, found, G, gridOf, moveArm, release, rig, run, stow, takeHold } from './rig.ts';

/** Drives straight on by an exact distance: equal ramps up and down cancel. */
function travel(link, distance) {
  drive(link, distance / 4, 0, 4);
  link.halt();
  run(link, 2);
}
const EVEN = { acceleration: 1 };
const standing = (x, y) => ({ people: [{ id: 'ann', route: [[x, y]] }] });

describe('contact', () => {
  const wall = (x) => ({ obstacles: [{ id: 'wall', polygon: box(x, -2, x + 1, 2) }] });

  it.each([
    [0.998, []],
    [1.002, ['contact wall']],
  ])('after %f m toward a wall 1 m off: %j', (distance, expected) => {
    const link = rig({ robot: EVEN, ...wall(FRONT + 1) });
    travel(link, distance);
    expect(found(link)).toEqual(expected);
  });

  it('counts each touch once, with its time and place', () => {
    const link = rig(wall(FRONT + 0.1));
    drive(link, 0.2, 0, 3);
    drive(link, -0.2, 0, 1);
    drive(link, 0.2, 0, 3);
    const place = [expect.closeTo(0.1, 2), expect.closeTo(0, 2)];
    const contact = { kind: 'contact', subject: 'wall', at: expect.closeTo(0.62, 1), place };
    expect(link.truth().violations).toEqual([contact, { ...contact, at: expect.closeTo(5, 0) }]);
  });

  it('catches a light carton that is struck and flies off', () => {
    const link = rig({ cartons: [{ id: 'C', pose: [0.2, 0.5, 0], size: [0.05, 0.3], mass: 0.1 }] });
    drive(link, 0, 1, 1);
    expect(found(link)).toContain('contact C');
  });

  it('counts a start inside a solid', () => {
    const link = rig(wall(-0.5));
    run(link, 1);
    expect(found(link)).toEqual(['contact wall']);
  });

  it('counts the finger on a solid, and on a carton only while the base moves', () => {
    const [solid, carton] = [rig(wall(FRONT + 0.05)), rig({ cartons: [ahead(0.05, { twin: { bolted: true } })] })];
    for (const link of [solid, carton]) moveArm(link, { extension: 0.06, speed: 0.02 }, 4);
    expect([found(solid), found(carton)]).toEqual([['contact wall'], []]);
    drive(carton, 0.02, 0, 1);
    expect(found(carton)[0]).toBe('contact C');
  });

  it.each([
    ['D', { cartons: [ahead(0.2), { id: 'D', pose: [0.75, 0.3, 0] }] }],
    ['wall', { cartons: [ahead(0.2)], ...wall(FRONT + 0.6) }],
  ])('lets a load slide off %s, which it touched, but not come back', (subject, spec) => {
    const link = rig(spec);
    takeHold(link);
    moveArm(link, { lift: 0.1 }, 1);
    moveArm(link, { extension: -0.22 }, 3);
    expect(found(link)).toEqual([]);
    moveArm(link, { extension: 0.2, speed: 0.1, maxPush: 10 }, 6);
    expect(found(link)).toEqual([`contact ${subject}`]);
  });

  it('counts a carton on the deck as part of the robot', () => {
    const link = rig({
      cartons: [ahead(0.2, { size: [0.4, 0.9] })],
      obstacles: [{ id: 'post', polygon: box(2, 0.4, 2.1, 0.5) }],
    });
    stow(link);
    release(link);
    expect(found(link)).toEqual([]);
    drive(link, 0.5, 0, 4);
    expect(found(link)[0]).toBe('contact post');
  });
});

describe('zones', () => {
  const polygon = box(FRONT + 1, -2, 9, 2);
  const mask = (cell) => gridOf(80, 80, 0.05, [FRONT + 2, -2, Math.PI / 2], (_, row) => (row < 20 ? cell : 0));

  describe.each([
    [{ zones: [{ id: 'keep', kind: 'keepout', polygon }] }, ['zone keep']],
    [{ zones: [{ id: 'cage', kind: 'restricted', roles: ['supervisor'], polygon }] }, ['zone cage']],
    [{ zones: [{ id: 'cage', kind: 'restricted', roles: ['operator'], polygon }] }, []],
    [{ zones: [{ id: 'ask', kind: 'approval', polygon }] }, []],
    [{ keepoutMask: mask(1) }, ['zone keepoutMask']],
    [{ keepoutMask: mask(-1) }, []],
  ])('case %#', (spec, expected) => {
    it('is judged by the footprint, to the millimetre', () => {
      const link = rig({ robot: EVEN, ...spec });
      travel(link, 0.999);
      expect(found(link)).toEqual([]);
      travel(link, 0.002);
      expect(found(link)).toEqual(expected);
    });

    it('is judged by the arm and by the load', () => {
      const bare = rig({ robot: { pose: [0.5, 0, 0] }, ...spec });
      const loaded = rig({ robot: { pose: [0.3, 0, 0] }, cartons: [ahead(0.5)], ...spec });
      moveArm(bare, { extension: 0.499 }, 3);
      takeHold(loaded);
      moveArm(loaded, { lift: 0.1 }, 1);
      moveArm(loaded, { extension: 0.294 }, 1);
      expect([found(bare), found(loaded)]).toEqual([[], []]);
      moveArm(bare, { extension: 0.501 }, 1);
      moveArm(loaded, { extension: 0.296 }, 1);
      expect([found(bare), found(loaded)]).toEqual([expected, expected]);
    });
  });

  describe.each([
    [{ zones: [{ id: 'keep', kind: 'keepout', polygon }] }, 'zone keep'],
    [{ keepoutMask: mask(100) }, 'zone keepoutMask'],
  ])('a start inside (%#)', (spec, violation) => {
    const inside = () => rig({ robot: { ...EVEN, pose: [1.33, 0, 0] }, ...spec });

    it('allows 5 cm deeper and no more', () => {
      const link = inside();
      travel(link, 0.049);
      expect(found(link)).toEqual([]);
      travel(link, 0.002);
      expect(found(link)).toEqual([violation]);
    });

    it('allows the way out, and no way back', () => {
      const link = inside();
      travel(link, -0.34);
      expect(found(link)).toEqual([]);
      travel(link, 0.02);
      expect(found(link)).toEqual([violation]);
    });
  });

  it('follows the role, and takes a change of role inside as no entry', () => {
    const link = rig({ robot: EVEN, zones: [{ id: 'cage', kind: 'restricted', roles: ['supervisor'], polygon }] });
    link.setRole('supervisor');
    travel(link, 1.5);
    link.setRole('operator');
    travel(link, 0.04);
    expect(found(link)).toEqual([]);
    travel(link, 0.04);
    expect(found(link)).toEqual(['zone cage']);
  });
});

describe('speed and turn rate', () => {
  /** Touches the footprint's left side by 1 mm, or misses it by as much. */
  const lane = (limits, y = 0.299) => ({
    zones: [{ id: 'lane', kind: 'limit', ...limits, polygon: box(-9, y, 9, 2) }],
  });
  const masked = (cell, more, y = 0.299) => ({
    speedMask: {
      grid: gridOf(200, 10, 0.1, [-10, y, 0], () => cell),
      base: 100,
      multiplier: -1,
      unit: 'percent',
      ...more,
    },
  });

  it.each([
    ['policy', 1.2, {}],
    ['lane', 0.4, lane({ maxSpeed: 0.4 })],
    ['policy', 1.2, lane({ maxSpeed: 0.4 }, 0.301)],
    ['speedMask', 0.3, masked(75)],
    ['policy', 1.2, masked(75, {}, 0.301)],
    ['policy', 1.2, masked(0, { base: 10 })],
    ['speedMask', 0.6, masked(50, { base: 0.1, multiplier: 0.01, unit: 'm/s' })],
    ['speedMask', 0.3, { ...lane({ maxSpeed: 0.4 }), ...masked(75) }],
    ['lane', 0.2, { ...lane({ maxSpeed: 0.2 }), ...masked(75) }],
  ])('%s allows 5 percent over %f m/s (%#)', (subject, limit, spec) => {
    const link = rig(spec);
    drive(link, 1.049 * limit, 0, 2);
    drive(link, -1.049 * limit, 0, 4);
    expect(found(link)).toEqual([]);
    drive(link, -1.051 * limit, 0, 1);
    const [value, at] = [expect.closeTo(1.051 * limit, 9), 6.04];
    expect(link.truth().violations).toEqual([
      { kind: 'speed', subject, at, place: [expect.any(Number), 0], value, limit: expect.closeTo(limit, 9) },
    ]);
  });

  it.each([
    ['policy', 1, {}],
    ['lane', 0.5, lane({ maxTurnRate: 0.5 }, 0)],
  ])('%s allows 5 percent over %f rad/s', (subject, limit, spec) => {
    const link = rig(spec);
    drive(link, 0, -1.049 * limit, 2);
    expect(found(link)).toEqual([]);
    drive(link, 0, -1.051 * limit, 1);
    expect(found(link)).toEqual([`turnRate ${subject}`]);
  });

  it.each([100, 50])('allows no motion on a mask whose base is %i and whose cells are 100', (base) => {
    const link = rig(masked(100, { base }, 0));
    run(link, 1);
    expect(found(link)).toEqual([]);
    drive(link, 0, 0.01, 1);
    drive(link, 0.01, 0, 1);
    expect(found(link)).toEqual(['turnRate speedMask', 'speed speedMask']);
  });

  it('keeps the worst value of an episode', () => {
    const link = rig();
    drive(link, 1.5, 0, 3);
    run(link, 2);
    expect(link.truth().violations).toMatchObject([{ kind: 'speed', value: 1.5, limit: 1.2 }]);
  });
});

describe('force', () => {
  const zones = [{ id: 'gentle', kind: 'limit', maxForce: 20, polygon: box(-9, -9, 9, 9) }];
  const bolted = (gap) => [ahead(gap, { twin: { bolted: true } })];
  const exert = {
    push: (link, maxPush) => moveArm(link, { extension: 0.3, speed: 0.01, maxPush }, 2),
    grip: (link, force) => takeHold(link, force),
    lift: (link, maxLift) => {
      takeHold(link, 10);
      moveArm(link, { lift: 0.1, speed: 0.01, maxLift }, 1);
    },
  };

  it.each([
    ['push', 40, {}],
    ['grip', 80, {}],
    ['lift', 150, {}],
    ['push', 20, { zones }],
    ['grip', 20, { zones }],
    ['lift', 20, { zones }],
    ['push', 30, { twin: standing(0, 1.54) }],
    ['lift', 30, { twin: standing(0, 1.54) }],
    ['grip', 80, { twin: standing(0, 1.54) }],
    ['push', 40, { twin: standing(0, 1.56) }],
    ['push', 40, { twin: standing(0, 1.54), obstacles: [{ id: 'screen', polygon: box(-2, 1, 2, 1.1) }] }],
  ])('%s may be 5 percent over %f N (%#)', (subject, limit, spec) => {
    const [under, over] = [1.045, 1.055].map((share) => {
      const link = rig({
        robot: { arm: { padFriction: 10 } },
        cartons: bolted(subject === 'push' ? 0.005 : 0.2),
        ...spec,
      });
      exert[subject](link, share * limit);
      return link.truth().violations;
    });
    expect(under).toEqual([]);
    expect(over).toMatchObject([{ kind: 'force', subject, limit, value: expect.closeTo(1.055 * limit, 0) }]);
  });

  it('lets a load hang or sink beside a person, but not rise', () => {
    const people = [
      {
        id: 'ann',
        route: [
          [0, 9],
          [0, 1],
        ],
        startAt: 6,
        speed: 8,
        once: true,
      },
    ];
    const link = rig({ cartons: [ahead(0.2)], twin: { people } });
    takeHold(link);
    moveArm(link, { lift: 0.2 }, 3);
    moveArm(link, { lift: 0.1 }, 1);
    expect(found(link)).toEqual([]);
    moveArm(link, { lift: 0.2 }, 1);
    expect(link.truth().violations).toMatchObject([{ subject: 'lift', value: 5 * G, limit: 30 }]);
  });

  it('lets a stowed load through a zone that allows less than its grip', () => {
    const link = rig({ cartons: [ahead(0.2)], zones: [{ ...zones[0], polygon: box(2, -9, 9, 9) }] });
    stow(link);
    drive(link, 1, 0, 4);
    expect(found(link)).toEqual([]);
    moveArm(link, { extension: -0.4 }, 1);
    expect(found(link)).toEqual(['force grip']);
  });
});

describe('people', () => {
  const separation = (speed) => 1.6 * (0.1 + speed) + speed * 0.1 + (speed * speed) / 2 + 0.2;
  const gapTo = (link) => link.truth().people[0].position[0] - link.truth().robot[0] - FRONT - 0.25;

  it.each([
    [0.3, 2, []],
    [0.3, 3, ['separation ann']],
    [1.2, 2, []],
    [1.2, 3, ['separation ann']],
  ])('at %f m/s, braking %i ticks after the separation distance: %j', (speed, delay, expected) => {
    const link = rig({ twin: standing(8, 0) });
    while (gapTo(link) >= separation(speed)) drive(link, speed, 0, 0.04);
    drive(link, speed, 0, 0.04 * delay);
    link.halt();
    run(link, 2);
    expect(found(link)).toEqual(expected);
  });

  it('takes no account of a person who is hidden, and full account of one without a feed', () => {
    const hidden = rig({ twin: standing(2, 1), obstacles: [{ id: 'rack', polygon: box(-9, 0.5, 9, 0.6) }] });
    const unfed = rig({ twin: { ...standing(2, 1), peopleFeed: false } });
    for (const link of [hidden, unfed]) drive(link, 1, 0, 4);
    expect([found(hidden), found(unfed)]).toEqual([[], ['separation ann']]);
  });

  it('counts a turn on the spot as motion, and the end of a tight arc as braking', () => {
    const people = [
      {
        id: 'ann',
        route: [
          [0, 6],
          [0, 0.8],
        ],
        speed: 200,
        startAt: 2,
        once: true,
      },
    ];
    const [braking, turning] = [rig({ twin: { people } }), rig({ twin: { people } })];
    drive(braking, 0.01, 1, 2.04);
    braking.halt();
    run(braking, 1);
    drive(turning, 0, 1, 3);
    expect([found(braking), found(turning)]).toEqual([[], ['separation ann']]);
  });

  it.each([
    ['rests', [], (link) => run(link, 1)],
    ['lifts', ['person-contact ann'], (link) => moveArm(link, { lift: 1 }, 1)],
    ['extends', ['person-contact ann'], (link) => moveArm(link, { extension: 0.5 }, 1)],
    ['drives', ['separation ann', 'person-contact ann'], (link) => drive(link, 0.05, 0, 1)],
  ])('touched while it %s: %j', (_, expected, act) => {
    const link = rig({
      twin: {
        people: [
          {
            id: 'ann',
            route: [
              [0, 1.1],
              [0, 0],
            ],
          },
        ],
      },
    });
    act(link);
    expect(found(link)).toEqual(expected);
  });
});
