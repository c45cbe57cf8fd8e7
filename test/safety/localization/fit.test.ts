import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { soundPose } from '../../../safety/localization/doubt.ts';
import { remedyFor } from '../../../safety/localization/survey.ts';
import { cast, Rig, solidsOf } from '../support/room.ts';
import { box, corners, gridOf, points, siteOf, tidy } from '../support/scene.ts';

const WALLS = [box('s', -5, -3.1, 7, -3), box('n', -5, 4, 7, 4.1), box('w', -5.1, -3, -5, 4), box('e', 7, -3, 7.1, 4)];
/** Its corners run clockwise, and the walls' the other way. */
const RACK = { id: 'rack', polygon: points(1, 1.5, 1, 2.5, 5, 2.5, 5, 1.5) };
const ROOM = [...WALLS, RACK];
const AISLE = [box('s', -14, -1.3, 60, -1.2), box('n', -14, 1, 60, 1.1)];
const hall = (...more) => new Rig({ obstacles: ROOM }, [...solidsOf(ROOM), ...more]);

function settled(rig, error = [0, 0, 0]) {
  rig.error = error;
  return rig.run(0.4).fit;
}

/** The polygons as a map of 5 cm cells, 16 m square about the origin. */
function mapOf(polygons, isIn = (x, y) => polygons.some(([a, , c]) => x > a[0] && x < c[0] && y > a[1] && y < c[1])) {
  const centre = (index) => -8 + 0.05 * (index + 0.5);
  const row = (y) => Array.from({ length: 320 }, (_, column) => (isIn(centre(column), y) ? 100 : 0));
  return gridOf(
    Array.from({ length: 320 }, (_, index) => row(-centre(index))),
    0.05,
    [-8, -8, 0],
  );
}

describe('a pose in a mapped room', () => {
  it('is unknown before the first scan, fits after it, and is unknown again a second after the last', () => {
    const rig = hall();
    expect(rig.fit.status).toBe('unknown');
    expect(settled(rig)).toMatchObject({ status: 'fits', pinned: 2, doubt: { along: 0, around: 0 } });
    expect(tidy(rig.fit.offset, 2)).toEqual([0, 0, 0]);
    rig.spoil = ({ scan: _, ...rest }) => rest;
    expect([rig.run(0.5).fit.status, rig.run(0.6).fit.status]).toEqual(['fits', 'unknown']);
  });

  it.each([[[0.04, 0, 0]], [[-0.03, 0.06, 0]], [[0, 0, 0.02]]])(
    'still fits when it is off by %j, which is measured',
    (error) => {
      const { status, offset } = settled(hall(), error);
      expect(status).toBe('fits');
      for (const axis of [0, 1, 2]) expect(offset[axis]).toBeCloseTo(-error[axis], 2);
    },
  );

  it.each([
    [[0.25, 0, 0]],
    [[0, -0.6, 0]],
    [[0.7, 0.7, 0.1]],
    [[0, 0, 0.175]],
    [[0, 0, Math.PI]],
    [[-2.5, 0, 0]],
    [[-3.9, 2.7, 2]],
  ])('is contradicted when it is off by %j, on polygons and on a map', (error) => {
    for (const rig of [hall(), new Rig({ map: mapOf(solidsOf(ROOM)) }, solidsOf(ROOM))]) {
      const fit = settled(rig, error);
      expect(fit.status).toBe('contradicted');
      expect(fit.reason).toMatch(/^the scan does not fit the map at this pose/);
      expect(soundPose({ base: rig.readings.base, fit })).toBeUndefined();
    }
  });

  it('is contradicted on the map of another building, where no pose fits', () => {
    const rig = new Rig({ obstacles: [box('cell', -1.2, -1.1, 1.3, -1), box('lid', -1.2, 1, 1.3, 1.1)] }, [
      points(-3, -2, 2, -4, 4, 3, -1, 2.6),
    ]);
    expect(settled(rig).reason).toMatch(/its beams go through what is mapped/);
  });

  it('is not contradicted by one scan alone', () => {
    const rig = hall().run(0.4);
    rig.spoil = (readings) => ({ ...readings, scan: { ...readings.scan, origin: [0, 0, 0.3] } });
    rig.perception.localizer.hurry();
    expect(rig.run(0.04).fit.status).toBe('fits');
    expect(rig.perception.localizer.isUndecided).toBe(true);
    expect(rig.run(0.04).fit.status).toBe('contradicted');
  });

  it('stays contradicted while the scan shows nothing or too little, and until it fits again', () => {
    const rig = hall();
    settled(rig, [0.6, 0, 0]);
    const world = rig.world;
    for (const less of [[], solidsOf(WALLS.slice(0, 2))]) {
      rig.world = less;
      expect(rig.run(2).fit.status).toBe('contradicted');
    }
    Object.assign(rig, { world, error: [0, 0, 0] });
    expect([rig.run(1.9).fit.status, rig.run(0.5).fit.status]).toEqual(['contradicted', 'fits']);
  });

  it('is contradicted before a drift has taken it 0.15 m off', () => {
    const rig = hall().run(0.4);
    while (rig.fit.status === 'fits') rig.drive(0.04, { speed: 0.3, drift: [0, 0.05, 0] });
    expect(rig.error[1]).toBeLessThan(0.15);
  });

  it('is put in question by a jump that lasts, and a scan cannot be placed without a pose near it in time', () => {
    const rig = hall().run(0.4);
    rig.error = [0.5, 0, 0];
    expect(rig.run(2.4).fit.status).toBe('contradicted');
    expect(rig.perception.localizer.baseAt(rig.now + 0.4)).toBeUndefined();
  });

  it('is taken at the time of a scan that is late', () => {
    const rig = hall().run(0.4);
    const scans = [];
    rig.spoil = ({ scan, ...rest }) => {
      scans.push({ ...cast(rig.world, [rig.pose[0] - 0.02, 0, 0]), at: scan.at - 0.02 });
      return { ...rest, scan: scans.at(-5) };
    };
    rig.perception.base.release();
    expect(tidy(rig.run(2, { speed: 1 }).fit.offset, 2)).toEqual([0, 0, 0]);
  });
});

describe('what is on no map', () => {
  it('does not trip the fit, though it hides whole walls', () => {
    const random = seedrandom.alea('pallets');
    for (let round = 0; round < 20; round += 1) {
      const depth = 0.3 + random();
      const pallets = [-4.5, -3.2, -1.9, -0.6, 0.7, 2, 3.3].map((x) => corners(x, -3, x + 1.2, -3 + depth));
      const strewn = [0, 1, 2]
        .map(() => [-4 + 2.5 * random(), 4 * random() - 1])
        .map(([x, y]) => corners(x, y, x + 0.8, y + 0.8));
      const { status, offset } = settled(hall(...pallets, ...strewn));
      expect([status, Math.hypot(offset[0], offset[1]) < 0.015]).toEqual(['fits', true]);
    }
  });

  it('does not hide a wrong pose', () => {
    expect(settled(hall(corners(-4, -3, 2, -2)), [0, 0.5, 0]).status).toBe('contradicted');
  });
});

describe('racks that are drawn whole and stand on legs', () => {
  const racks = [box('a', -9, 1, 9, 2.1), box('b', -9, -2.1, 9, -1)];
  const legs = [-9, -6.3, -3.6, -0.9, 1.8, 4.5, 7.2].flatMap((x) =>
    [1, 2, -1.1, -2.1].map((y) => corners(x, y, x + 0.1, y + 0.1)),
  );
  const goods = [-3.4, -0.7, 2].flatMap((x) => [corners(x, 1.25, x + 2.3, 2), corners(x, -2, x + 2.3, -1.25)]);

  it.each([
    ['empty, in a hall', [...legs, corners(-10, -6, 10, 6)]],
    ['empty, with nothing in range behind them', legs],
    ['with goods set back from the face', [...legs, ...goods]],
  ])('trip neither the fit nor the beams: %s', (_, world) => {
    const rig = new Rig({ obstacles: racks }, world).run(0.4);
    for (let metre = 0; metre < 4; metre += 1) {
      expect(rig.drive(1, { speed: 1 }).fit.status).toBe('fits');
      expect(Array.from(rig.readings.scan.ranges).filter(Number.isNaN)).toEqual([]);
    }
  });
});

describe('bounds', () => {
  const bounds = points(-3, -2, 5, 4);
  const within = (...room) => new Rig({ bounds }, [corners(...room)]);

  it('are walls once the scan has shown them to be', () => {
    expect(settled(within(-3, -2, 5, 4))).toMatchObject({ status: 'fits', pinned: 2 });
  });

  it.each([[[0, 0.6, 0]], [[-2, 1, 0]], [[0, 0, 0.5]], [[0, 0, Math.PI]]])(
    'that are walls contradict a pose that is off by %j',
    (error) => {
      expect(settled(within(-3, -2, 5, 4), error).status).toBe('contradicted');
    },
  );

  it.each([
    ['just inside the walls', [-3.3, -2.3, 5.3, 4.3]],
    ['a metre inside them', [-4, -3, 6, 5]],
    ['across one end of the room', [-3, -2, 5.6, 4]],
    ['in the corner of a hall', [-3.5, -2.5, 40, 40]],
    ['across a long room, whose other end is out of range', [-40, -2, 7.5, 4]],
  ])('may be only a fence: %s', (_, room) => {
    const { status, offset } = settled(within(...room));
    expect([status, tidy(offset, 2)]).toEqual(['fits', [0, 0, 0]]);
  });
});

describe('a long aisle', () => {
  const aisle = () => new Rig({ obstacles: AISLE }, solidsOf(AISLE)).run(0.4);

  it('pins one direction, and the doubt along the other grows with the distance up to a metre', () => {
    const rig = aisle();
    const { pinned, doubt } = rig.drive(10, { speed: 1 }).run(0.6).fit;
    expect([pinned, tidy(doubt.along, 1), tidy(Math.sin(doubt.axis), 2), doubt.around]).toEqual([1, 0.2, 0, 0]);
    const far = rig.drive(12, { speed: 3.5 }).run(0.6).fit;
    expect(far.doubt.along - far.disputed).toBeCloseTo(1, 2);
  });

  it('adds to the doubt what localization moves and the wheels do not', () => {
    const { status, doubt, disputed } = aisle()
      .drive(5, { speed: 1, drift: [0.06, 0, 0] })
      .run(1).fit;
    expect([status, tidy(disputed, 1), tidy(doubt.along, 1)]).toEqual(['fits', 0.3, 0.4]);
  });

  it('cannot bear out a motion along it', () => {
    expect(aisle().drive(2, { speed: 1, ground: 0 }).fit.motion).toMatchObject({ seen: 0 });
  });

  it('contradicts a pose that is off across it, by at least that much', () => {
    const rig = new Rig({ obstacles: AISLE }, solidsOf(AISLE));
    expect(settled(rig, [1, 0.4, 0]).reason).toMatch(/does at least 0.40 m/);
  });

  it('is no more pinned for running slantwise across the cells of a map', () => {
    const slant = (gap) => points(-20, -20 + gap, 20, 20 + gap, 20, 20.2 + gap, -20, -19.8 + gap);
    const map = mapOf([], (x, y) => (y - x > 1.5 && y - x < 1.7) || (y - x > -1.7 && y - x < -1.5));
    const { pinned, doubt } = new Rig({ map }, [slant(1.5), slant(-1.7)], [0, 0, Math.PI / 4]).run(0.4).fit;
    expect([pinned, tidy(Math.abs(Math.tan(doubt.axis)), 1)]).toEqual([1, 1]);
  });

  it('loses its doubt where the end comes into view, and doubts all directions where the walls end', () => {
    const short = [
      box('s', -14, -1.3, 2, -1.2),
      box('n', -14, 1, 2, 1.1),
      box('end', 30, -3, 30.1, 3),
      box('side', 27, 3, 30, 3.1),
    ];
    const rig = new Rig({ obstacles: short }, solidsOf(short)).run(0.4);
    expect(rig.drive(8, { speed: 2 }).fit).toMatchObject({ pinned: 0, doubt: { around: expect.closeTo(0.1, 0) } });
    expect(rig.fit.doubt.around).toBeGreaterThan(0);
    expect(rig.drive(6, { speed: 2 }).fit).toMatchObject({ pinned: 2, doubt: { along: 0, around: 0 } });
  });
});

describe('where nothing is mapped', () => {
  const unmapped = (world = solidsOf(ROOM)) => new Rig({ map: gridOf([[0]], 100, [-50, -50, 0]) }, world).run(0.4);

  it('successive scans bear out a true motion, and the pose gathers no doubt', () => {
    const { status, pinned, motion, doubt } = unmapped().drive(4, { speed: 1 }).run(0.6).fit;
    expect([status, pinned, tidy(motion.seen, 1), tidy(doubt.around, 1)]).toEqual(['fits', 0, 4, 0]);
    expect(motion.gap).toBeLessThan(0.03);
  });

  it('they contradict one that is only claimed, until localization has corrected itself', () => {
    const rig = unmapped().drive(1, { speed: 0.6, ground: 0 });
    expect(rig.run(3).fit.reason).toMatch(/successive scans do not bear out the motion: they put the robot 0.6\d m/);
    rig.error = [0, 0, 0];
    expect(rig.run(2.5).fit).toMatchObject({ status: 'fits', disputed: 0 });
  });

  it('they measure a slip that is too slight to contradict the pose, from the start of an action', () => {
    const rig = unmapped().drive(1, { speed: 0.5, ground: 0.45 }).run(0.6);
    rig.perception.localizer.beginAction();
    expect(rig.drive(4, { speed: 0.5, ground: 0.45 }).run(0.6).fit.motion.gap).toBeCloseTo(0.2, 1);
  });

  it("a person's walk does not pass for the robot's, with a feed or without", () => {
    for (const hasFeed of [false, true]) {
      const rig = unmapped([]);
      for (let x = 1; x < 3; x += 0.05) {
        rig.world = [points(x, 0, x + 0.2, -0.2, x + 0.4, 0, x + 0.2, 0.2)];
        rig.spoil = (readings) => ({
          ...readings,
          ...(hasFeed && { people: { at: readings.now, positions: [[x + 0.2, 0]] } }),
        });
        expect(rig.run(0.04).fit.status).toBe('fits');
      }
    }
  });

  it('nothing is made of a gap in odometry', () => {
    const rig = unmapped();
    rig.spoil = ({ base: _, ...rest }) => rest;
    rig.drive(1, { speed: 0.02 });
    rig.spoil = (readings) => readings;
    expect(rig.run(0.6).fit).toMatchObject({ status: 'fits', disputed: expect.closeTo(0, 2) });
  });
});

describe('the remedy for a pose that does not fit', () => {
  const remedy = (parts, pose, claimed) => {
    const site = siteOf({ bounds: undefined, ...parts });
    return remedyFor(site, site.robots[0], cast(solidsOf(ROOM), pose), claimed);
  };

  it('is the offset and the turn, however large', () => {
    expect(tidy(remedy({ obstacles: ROOM }, [0, 0, 0], [-3, 2, 2]), 2)).toEqual({
      offset: [3, -2, -2],
      isMapYaw: false,
    });
  });

  it('is the yaw of the map, if turning that about its origin does it', () => {
    const map = { ...mapOf(solidsOf(ROOM)), origin: [-8, -8, 0.7] };
    const { offset, isMapYaw } = remedy({ map }, [0, 0, 0], [0, 0, 0]);
    expect([tidy(offset[2], 2), isMapYaw]).toEqual([0.7, true]);
  });

  it('is none if it fits', () => {
    expect(remedy({ obstacles: ROOM }, [0, 0, 0], [0, 0, 0])).toBeUndefined();
  });
});
