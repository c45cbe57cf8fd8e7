// A robot without a detector of people drives along the x axis, past things that the map lacks.
import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { Boxes } from '../../../safety/monitor/boxes.ts';
import { cornersIn } from '../../../safety/monitor/corners.ts';
import { cast, Rig } from '../support/room.ts';
import { ahead, box, CARTON, corners, pick } from '../support/scene.ts';
import { brief, driving, reaching, watch } from '../support/watch.ts';

const PALLET = corners(1, 0.6, 2.2, 1.4);
const NO_FEED = { state: { abilities: { people: false } } };

const disc = ([x, y], radius) =>
  Array.from({ length: 20 }, (_, step) => [
    x + radius * Math.cos((step * Math.PI) / 10),
    y + radius * Math.sin((step * Math.PI) / 10),
  ]);
/** As the twin has a person, or as a low scanner sees one. */
const body = (at) => [disc(at, 0.25)];
const legs = ([x, y], yaw = 0) =>
  [-0.11, 0.11].map((aside) => disc([x + aside * Math.cos(yaw), y + aside * Math.sin(yaw)], 0.06));

const among = (world, parts = {}) => new Rig(parts, world, [-0.5, 0, 0]).run(2.4);
const boxesOf = (rig) => rig.readings.scan.boxes;
const scanOf = (rig) => ({ scan: { ...rig.readings.scan, at: 0 } });
const onDrive = (rig, speed = 0.3) => brief(watch(ahead(1, 1), NO_FEED)(driving(speed), scanOf(rig)));
const onPick = (rig, force = 70, people = { presence: 'anywhere' }, parts = {}) =>
  brief(
    watch(pick(), { cartons: [CARTON], policy: { people }, ...NO_FEED, ...parts })(reaching(0, force), scanOf(rig)),
  );
/** A few scans, a second apart, each from its place on the x axis. Gives the last one as `among` would, but sooner. */
function glanced(random, ...glances) {
  const boxes = new Boxes({ isInside: () => false });
  const scans = glances.map(([x, world], at) => {
    const scan = { at, ...cast(world, [x, 0, 0], { random }) };
    return { ...scan, boxes: boxes.note(scan, [x, 0, 0]) };
  });
  return { readings: { scan: scans.at(-1) } };
}
const upTo = (x, rig) => rig.drive((x - rig.pose[0]) / 0.5, { speed: 0.5 });

describe('a pallet', () => {
  it('is a person until its corner has stood for two seconds', () => {
    const rig = new Rig({}, [PALLET], [0.2, 0, 0]);
    expect([onDrive(rig.run(1.9)), onDrive(rig.run(0.4))]).toEqual([expect.stringMatching(/person/), 'go']);
    const outline = boxesOf(rig)[0].outline.map(([x, y]) => [x + 0.2, y]);
    for (const corner of PALLET)
      expect(Math.min(...outline.map(([x, y]) => Math.hypot(x - corner[0], y - corner[1])))).toBeLessThan(0.15);
  });

  it('stays one while the robot passes it closely, and sees its far side', () => {
    const rig = among([PALLET]);
    const verdicts = Array.from({ length: 140 }, () => onDrive(rig.run(0.08, { speed: 0.3 })));
    expect(verdicts.filter((verdict) => verdict !== 'go').length).toBeLessThan(3);
    expect(rig.pose[0]).toBeGreaterThan(2.8);
  });

  it('is remembered for as long as a side is in view, and for 10 s out of sight', () => {
    const rig = upTo(1.6, among([PALLET])).run(12);
    const hiddenFor = (seconds) => {
      rig.world = [PALLET, corners(0, 0.4, 3, 0.41)];
      rig.run(seconds);
      rig.world = [PALLET];
      return boxesOf(rig.run(0.04)).length;
    };
    expect([hiddenFor(9), hiddenFor(10.5)]).toEqual([1, 0]);
  });

  it('is forgotten when beams go through it, so that whoever then stands in its place is a person', () => {
    const rig = upTo(1.6, among([PALLET]));
    rig.world = legs([1.6, 0.66]);
    expect([onDrive(rig.run(0.04)), boxesOf(rig)]).toEqual(['hold person', []]);
  });

  it('does not grow by someone who comes to stand in line with its side', () => {
    const rig = upTo(0.6, among([PALLET]));
    rig.world = [corners(1, 0.6, 2.6, 1.4)];
    expect(onDrive(rig.run(3), 1)).toMatch(/person/);
  });

  it('is found by a scanner that does not see all around', () => {
    const rig = new Rig({}, [PALLET]);
    rig.spoil = (readings) => ({ ...readings, scan: { at: rig.now, ...cast(rig.world, rig.pose, { span: 3 }) } });
    expect([boxesOf(rig.run(2.4)).length, onPick(rig, 20)]).toEqual([1, 'go']);
  });

  it('is not looked for on the map, or by a robot that detects people', () => {
    expect(boxesOf(among([PALLET], { obstacles: [{ id: 'rack', polygon: PALLET }] }))).toEqual([]);
    const rig = new Rig({}, [PALLET]);
    rig.spoil = (readings) => ({ ...readings, people: { at: rig.now, positions: [] } });
    expect(boxesOf(rig.run(2.4))).toBeUndefined();
  });
});

describe('no box is made of', () => {
  it.each([
    ['one flat side', corners(1, -0.6, 1.8, 0.6)],
    ['something as small as a person', corners(1, 0.6, 1.5, 1.1)],
    ['something short on both sides', corners(1, 0.6, 1.65, 1.25)],
    ['a blunt corner', [...corners(1, 0.6, 2.2, 1.4).slice(0, 3), [0.7, 1.4]]],
  ])('%s', (_, polygon) => {
    expect(boxesOf(among([polygon]))).toEqual([]);
  });

  it.each([0.06, -0.06, 1])('a cart that is pushed at %d m/s', (speed) => {
    const rig = new Rig({}, []);
    for (let tick = 0; tick < 200; tick += 1) {
      const x = 3 + ((speed * tick) / 25) * (Math.abs(speed) < 1 ? 1 : -0.3);
      rig.world = [corners(x, 1.2, x + 1.2, 2)];
      expect(boxesOf(rig.run(0.04))).toEqual([]);
    }
  });

  it('people who stand still, shoulder to shoulder in two rows at a right angle', () => {
    const random = seedrandom.alea('crowds');
    for (let round = 0; round < 60; round += 1) {
      const [x, y, step] = [0.5 + 3 * random(), 0.7 + 2 * random(), 0.42 + 0.12 * random()];
      const places = [0, 1, 2].flatMap((index) => [
        [x + index * step, y],
        [x, y + index * step],
      ]);
      const crowd = places.flatMap((at) => (round % 3 ? body(at) : legs(at, round)));
      expect(cornersIn(cast(crowd, [0, 0, 0], { random })), `round ${round}`).toEqual([]);
    }
  });
});

describe('the arm beside a pallet', () => {
  const BESIDE = corners(0.6, 0.5, 1.8, 1.3);
  const beside = (...more) => upTo(0, among([BESIDE, ...more]));

  it('waits if someone could stand unseen behind it, within the distance that its force calls for', () => {
    const rig = beside();
    expect([onPick(rig), onPick(rig, 0, { presence: 'anywhere', margin: 0.01 })]).toEqual(['hold blindCorner', 'go']);
  });

  it.each([2 * Math.PI, 6])('waits too if that place lies at the first beams of a scan of %d rad', (span) => {
    const boxes = new Boxes({ isInside: () => false });
    const scans = [-0.8, -0.75, -0.7, -0.65, -0.6, 0].map((y, at) => {
      const scan = { at, ...cast([corners(-1.3, -0.3, -0.5, 0.9)], [0, y, 0], { span }) };
      return { ...scan, boxes: boxes.note(scan, [0, y, 0]) };
    });
    expect(onPick({ readings: { scan: scans.at(-1) } })).toBe('hold blindCorner');
  });

  it('works if the site has no room for them there', () => {
    const rig = beside();
    const walls = { obstacles: [box('north', -3, 1.45, 5, 3), box('east', 1.95, 0.5, 5, 3)] };
    const verdicts = [
      onPick(rig, 70, undefined, walls),
      ...['none', 'zones'].map((presence) => onPick(rig, 70, { presence })),
    ];
    expect(verdicts).toEqual(['go', 'go', 'go']);
  });
});

it('nobody who stands still before, beside, behind or among pallets is less safe than without them', () => {
  const random = seedrandom.alea('bystanders');
  const gapTo = ([[left, bottom], , [right, top]], [x, y]) =>
    Math.hypot(Math.max(left - x, 0, x - right), Math.max(bottom - y, 0, y - top));
  const tried = { boxes: 0, arm: 0, drive: 0 };
  for (let round = 0; round < 120; round += 1) {
    const [x, y] = [-0.2 + 1.2 * random(), 0.45 + 0.5 * random()];
    const pallets = [corners(x, y, x + 1.2, y + 0.8), ...(round % 2 ? [corners(x + 1.75, y, x + 2.95, y + 0.8)] : [])];
    let at;
    do at = [x - 0.4 + 2 * random(), y - 0.4 + 1.6 * random()];
    while (pallets.some((pallet) => gapTo(pallet, at) < 0.25) || at[1] < 0.56);
    const person = round % 3 ? body(at) : legs(at, 3 * random());
    // They are there from the start, or have come since the pallet was found.
    const world = [...pallets, ...person];
    const before = [-1.5, -1, -0.5].map((from) => [from, round % 4 ? world : pallets]);
    const rig = glanced(random, ...before, [0, world]);
    tried.boxes += Number(boxesOf(rig).length > 0);

    const gap =
      Math.min(gapTo(corners(-0.35, -0.3, 0.35, 0.3), at), gapTo(corners(0.65, -0.15, 1.05, 0.15), at)) - 0.25;
    if (gap <= (round % 3 ? 1 : 0.85)) {
      tried.arm += 1;
      expect(onPick(rig), `round ${round}`).toMatch(/^hold/);
    }
    const [seen, without] = [world, pallets].map((things) => cast(things, [0, 0, 0]));
    const ranges = seen.ranges.map((range, beam) =>
      range < without.ranges[beam] ? rig.readings.scan.ranges[beam] : Infinity,
    );
    const scaleWith = (scan) =>
      watch(ahead(1, 1), { policy: { people: {} }, ...NO_FEED })(driving(1), { scan: { ...scan, at: 0 } })?.scale ?? 1;
    const alone = watch(ahead(1, 1), NO_FEED)(driving(1), { scan: { ...seen, ranges } })?.scale ?? 1;
    tried.drive += Number(alone < 1);
    expect(scaleWith(rig.readings.scan), `round ${round}`).toBeLessThanOrEqual(alone + 1e-9);
  }
  expect(Math.min(...Object.values(tried))).toBeGreaterThan(30);
});
