import { describe, expect, it } from 'vitest';
import { rackSchema } from '../../../safety/schema/site.ts';
import { atFace, bayNamed, facingYaw, fixturesOf, rackNamed, slotAt, slotsOf } from '../../../safety/space/racks.ts';
import { box, decision, gridOf, LOAD, objections, pick, probe, RETRACT, ruling, tidy } from '../support/scene.ts';
import { brief, reaching, scanOf, watch } from '../support/watch.ts';

/** Its face is at x = 0.65, 0.3 m ahead of the robot. Slot 2 lies straight ahead, and is 0.57 m wide. */
const rackOf = (changes) =>
  rackSchema.parse({
    id: 'A',
    pose: [0.95, 0, Math.PI / 2],
    size: [1.8, 0.6],
    slots: 3,
    levels: [0.1, 0.6, 1.1],
    ...changes,
  });
const cartonAt = (id, y, elevation, more) => ({ id, pose: [0.85, y, 0], elevation, ...more });
const scene = (carton = {}, { rack, cartons = [], ...more } = {}) => ({
  racks: [rackOf(rack)],
  cartons: [cartonAt('C', 0, 0.6, carton), ...cartons],
  ...more,
});
const holding = ({ load, arm = {}, rack, from, ...more } = {}) => ({
  racks: [rackOf(rack)],
  state: { load: { ...LOAD, ...load }, from, readings: { arm } },
  ...more,
});
const placeIn = (bay) => ({ type: 'place', bay });

describe('locations', () => {
  const site = { racks: [rackOf()], bays: [{ id: 'A-9-9' }], obstacles: [] };

  it('are named by rack, slot and level, and in no other way', () => {
    expect(
      slotsOf(site.racks[0])
        .map(({ id }) => id)
        .slice(2, 5),
    ).toEqual(['A-01-3', 'A-02-1', 'A-02-2']);
    const slot = bayNamed(site, 'A-03-2');
    expect(tidy([slot.pose, slot.size, slot.elevation, slot.ceiling, facingYaw(slot)], 2)).toEqual([
      [0.95, 0.6, 1.57],
      [0.57, 0.6],
      0.6,
      1.07,
      0,
    ]);
    expect(tidy(atFace(slot, [0.4, 0.3]), 2)).toEqual([0.8, 0.6, 1.57]);
    expect(bayNamed(site, 'A-9-9')).toBe(site.bays[0]);
    for (const id of ['A-3-2', 'A-04-1', 'A-00-1', 'A-01-4', 'B-01-1', undefined])
      expect(bayNamed(site, id), id).toBeUndefined();
    expect([rackNamed(site, 'A'), fixturesOf(site).length]).toEqual([site.racks[0], 1]);
  });

  it('hold a carton by its centre and its height', () => {
    const at = (x, y, elevation) => slotAt(site, { pose: [x, y, 0], elevation })?.id;
    expect([at(0.66, -0.31, 0.64), at(0.66, -0.29, 1.06), at(0.64, 0, 0.6), at(0.8, 0, 0.66)]).toEqual([
      'A-01-2',
      'A-02-3',
      undefined,
      undefined,
    ]);
  });
});

describe('the arm in a rack', () => {
  it("goes to the shelf's height, between the cartons above and below", () => {
    const others = { cartons: [cartonAt('below', 0, 0.1), cartonAt('above', 0, 1.1), cartonAt('beside', 0.6, 0.6)] };
    const { verdict, terms } = decision(pick(), scene({ elevation: 0.63 }, others));
    expect([verdict, terms.stroke.height]).toEqual(['allow', 0.6]);
    expect(tidy(terms.stroke.slot)).toMatchObject({
      id: 'A-02-2',
      fingerEntry: 0.28,
      entry: -0.12,
      lowest: 0.6,
      highest: 0.77,
    });
  });

  it('does not enter between two shelves, from behind, or for a carton outside it', () => {
    expect(ruling(pick(), scene({ elevation: 0.8 }))).toBe('collision.obstacle');
    expect(objections(pick(), scene({}, { rack: { pose: [0.95, 0, -Math.PI / 2] } }))[0][4]).toContain(
      'the back of A-02-2',
    );
    const thin = { rack: { pose: [0.55, 0, Math.PI / 2], size: [1.8, 0.1] } };
    expect(objections(pick(), scene({ elevation: 0.6 }, thin))[0][4]).toContain('touch rack A');
  });

  it('keeps the load off the uprights, and off a neighbour on its own shelf', () => {
    const turned = (yaw) => scene({ pose: [0.85, 0.1, 0] }, { state: { from: [0, 0.1 - 0.85 * Math.tan(yaw), yaw] } });
    expect([ruling(pick(), turned(0.1)), ruling(pick(), turned(-0.25))]).toEqual(['allow', 'collision.obstacle']);
    const small = (elevation) => ({ cartons: [{ id: 'D', pose: [0.68, 0.13, 0], size: [0.04, 0.04], elevation }] });
    expect(
      [0.6, 0.1].map((elevation) => ruling(pick(), scene({ pose: [0.95, 0, 0], size: [0.3, 0.3] }, small(elevation)))),
    ).toEqual(['collision.carton', 'allow']);
  });

  it('leaves room under the shelf above for the carton, its rise and the clearance', () => {
    expect([0.41, 0.411].map((height) => ruling(pick(), scene({ height })))).toEqual(['allow', 'collision.shelf']);
    expect(ruling(pick(), scene({ height: 1.2, elevation: 1.1 }))).toBe('allow');
    expect(ruling(pick(), scene({ height: 0.4, elevation: 1.1 }, { rack: { height: 1.5 } }))).toBe('collision.shelf');
    const tall = scene({ height: 0.449 });
    expect([probe(), probe(20, { kind: 'lift' })].map((action) => ruling(action, tall))).toEqual([
      'allow',
      'collision.shelf',
    ]);
    // On its way to the deck, a load from the floor rises to the deck's height.
    const low = (height) => scene({ height, elevation: 0 }, { rack: { levels: [0, 0.45] } });
    expect([0.3, 0.31].map((height) => ruling(pick(), low(height)))).toEqual(['allow', 'collision.shelf']);
  });

  it('lowers no load that still reaches into the rack, or past a carton that sticks out below', () => {
    const long = (x) =>
      scene({ size: [0.55, 0.3], pose: [0.925, 0, 0] }, { robot: { arm: { deck: 0.3 } }, state: { from: [x, 0, 0] } });
    expect([ruling(pick(), long(0)), objections(pick(), long(0.04))[0][4]]).toEqual([
      'allow',
      expect.stringContaining('on its way up or down'),
    ]);
    expect(
      ruling(pick(), { ...long(0), cartons: [...long(0).cartons, { id: 'D', pose: [0.8, 0, 0], elevation: 0.1 }] }),
    ).toBe('collision.carton');
  });

  it('takes the cells of the map at a rack for the rack, and those before it for an obstacle', () => {
    const mapWith = (isBlocked) => {
      const rows = Array.from({ length: 80 }, (_, row) =>
        Array.from({ length: 80 }, (_, column) => (isBlocked(column / 20 - 1.975, 1.975 - row / 20) ? 100 : 0)),
      );
      return scene({}, { map: gridOf(rows, 0.05, [-2, -2, 0]) });
    };
    expect(
      ruling(
        pick(),
        mapWith((x, y) => x > 0.6 && x < 1.3 && Math.abs(y) < 1.5),
      ),
    ).toBe('allow');
    expect(
      ruling(
        pick(),
        mapWith((x, y) => x > 0.5 && x < 1.3 && Math.abs(y) < 0.9),
      ),
    ).toBe('collision.map');
    expect(
      ruling(
        pick(),
        mapWith((x, y) => x > 0.5 && x < 0.6 && y > 0.1 && y < 0.2),
      ),
    ).toBe('collision.map');
  });

  it('keeps out of zones and obstacles within it, and out of it when the pose is in doubt', () => {
    expect(ruling(pick(), scene({}, { zones: [box('Z', 0.6, -1, 1.3, 1, { kind: 'keepout' })] }))).toBe('zone.keepout');
    expect(ruling(pick(), scene({}, { obstacles: [box('post', 0.5, 0.1, 0.55, 0.15)] }))).toBe('collision.obstacle');
    const doubting = (along) =>
      scene({}, { state: { readings: { fit: { doubt: { axis: Math.PI / 2, along, around: 0 } } } } });
    expect([0.1, 0.3].map((along) => ruling(pick(), doubting(along)).split(' ')[0])).toEqual([
      'allow',
      'collision.obstacle',
    ]);
  });
});

describe('a load and a rack', () => {
  it('is set down just behind the face of an empty location that it fits', () => {
    expect(tidy(decision(placeIn('A-02-3'), holding()).terms.stroke)).toMatchObject({ contact: 0.33, height: 1.1 });
    expect(ruling(placeIn('A-02-2'), holding({ cartons: [cartonAt('C', 0, 0.6)] }))).toBe('collision.carton');
    expect(ruling(placeIn('A-02-1'), holding({ cartons: [cartonAt('C', 0, 0.6)] }))).toBe('allow');
    expect(ruling(placeIn('A-02-2'), holding({ load: { height: 0.42 } }))).toBe('collision.shelf');
    expect(ruling(placeIn('A-03-2'), holding())).toBe('state.reach');
    expect(ruling(placeIn('A-02-2'), holding({ load: { size: [0.4, 0.54] } }))).toContain('collision.obstacle');
    expect(ruling(placeIn('A-02-4'), holding())).toBe('state.unknownBay');
  });

  it('goes into no bay through a rack', () => {
    expect(ruling(placeIn('B'), holding({ bays: [{ id: 'B', pose: [1, 0, 0] }] }))).toBe('collision.obstacle');
  });

  it('changes level only once it is out', () => {
    const inside = (lift) => holding({ arm: { extension: 0.1, lift } });
    expect([0.64, 1.14].map((lift) => ruling(placeIn('A-02-2'), inside(lift)))).toEqual([
      'allow',
      'collision.shelf collision.obstacle',
    ]);
    expect([0.64, 0.76, 0.56, 0].map((lift) => ruling(RETRACT, inside(lift)).split(' ')[0])).toEqual([
      'allow',
      'collision.shelf',
      'collision.shelf',
      'collision.shelf',
    ]);
    expect(decision(RETRACT, holding()).terms.stroke.slot).toBeUndefined();
  });

  it('is put back on its own shelf by an arm that was stopped as it gripped', () => {
    const cartons = [cartonAt('below', 0, 0.1), cartonAt('C', 0, 0.6)];
    const { terms } = decision(RETRACT, {
      racks: [rackOf()],
      cartons,
      state: { readings: { arm: { extension: 0.3, lift: 0.62 } } },
    });
    expect([terms.stroke.target.id, terms.stroke.height]).toEqual(['C', 0.6]);
  });
});

describe('the monitor at a rack', () => {
  const seen = (arm, more) => brief(watch(pick(), scene())(reaching(0.3), { arm, ...more }));

  it('stops an arm that enters at another height', () => {
    expect([0.1, 0.58, 0.6, 0.77, 0.79].map((lift) => seen({ extension: 0.29, lift }))).toEqual([
      'stop corridor',
      'stop corridor',
      'go',
      'go',
      'stop corridor',
    ]);
    expect(seen({ extension: 0.27, lift: 0.1 })).toBe('go');
    expect([-0.1, -0.13].map((extension) => seen({ extension, lift: 0.1, opening: 0.01 }))).toEqual([
      'stop corridor',
      'go',
    ]);
  });

  it("takes the scan's returns at the face for the rack, and those before it for something in the way", () => {
    const placing = watch(placeIn('A-02-2'), holding());
    const at = (range) =>
      brief(placing(reaching(0.33), { arm: { extension: -0.15, lift: 0.64 }, scan: scanOf([-5, 5, range]) }));
    expect(at(0.65)).toBe('go');
    const early = brief(placing(reaching(0.33), { arm: { extension: -0.3, lift: 0.64 }, scan: scanOf([-5, 5, 0.52]) }));
    expect(early).toBe('hold obstacle');
  });
});
