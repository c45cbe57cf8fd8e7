import { describe, expect, it } from 'vitest';
import { hold } from '../../../safety/monitor/moment.ts';
import { ahead, BAY, box, CARTON, jog, LOAD, pick, place, wallAt } from '../support/scene.ts';
import { brief, DEGREE, driving, reaching, scanOf, watch } from '../support/watch.ts';

const person = (x, y = 0, more = {}) => ({ people: { positions: [[x, y]], ...more } });
const onDrive = (changes, scene, demand = driving(1)) => brief(watch(ahead(1, 1), scene)(demand, changes));
const NO_FEED = { abilities: { people: false } };

describe('a person', () => {
  // At 1 m/s: 1.6 × (0.1 + 1) + 0.1 + 0.5 = 2.36 m. To that come the front edge, a radius, the margin and 0.1 m of slack.
  it('slows the robot from the separation distance on, and holds it before it would edge up', () => {
    const objections = [3.261, 3.233, 2.035, 1.272, 1.271].map((x) => onDrive(person(x)));
    expect(objections).toEqual(['go', 'slow person 0.99', 'slow person 0.5', 'slow person 0.12', 'hold person']);
    expect(watch()(driving(1), person(1))).toEqual(hold('person', 'a person is near'));
  });

  it('lets a robot crawl on past or away', () => {
    const objections = [person(-1.2), person(0, 1.15), person(-1.09)].map((each) => onDrive(each));
    expect(objections).toEqual(['slow person 0.08', 'slow person 0.08', 'hold person']);
    expect(onDrive(person(-1.2), {}, driving(-1))).toBe('hold person');
  });

  it('counts for more when the detection is old', () => {
    // 0.2 s more to react, for both.
    expect([3.781, 3.75].map((x) => onDrive({ now: 1, ...person(x, 0, { at: 0.8 }) }))).toEqual([
      'go',
      'slow person 0.99',
    ]);
    expect(onDrive(person(3.233, 0, { at: 0.04 }))).toBe('slow person 0.99');
  });

  it('counts against the corners in a turn', () => {
    // 1.6 × (0.1 + 0.5) + 0.461 × (0.1 + 0.25) = 1.121 m.
    const turning = (x) => brief(watch(jog(0, -1))(driving(0, -1, { leg: 0 }), person(x)));
    expect([2.022, 2.01].map(turning)).toEqual(['go', 'slow person 0.99']);
  });

  it('who is nearest decides, also where the map has a wall', () => {
    const crowd = {
      people: {
        positions: [
          [3, 0],
          [2.035, 0],
          [9, 0],
        ],
      },
    };
    expect(onDrive(crowd, { obstacles: [wallAt(2.035)] })).toBe('slow person 0.5');
  });

  it('is not made of a wall by a pose that the scan has found a little off', () => {
    const scene = { obstacles: [wallAt(1.5)], state: { abilities: { people: false } } };
    const causeAt = (range, offset) =>
      watch(ahead(0.5, 1), scene)(driving(1), { people: null, scan: scanOf([-3, 3, range]), fit: { offset } })?.cause;
    expect(causeAt(1.38, [0, 0, 0])).toBe('person');
    expect(causeAt(1.38, [0.1, 0, 0])).not.toBe('person');
    expect(causeAt(1.25, [0.1, 0, 0])).toBe('person');
  });

  it('is, without a feed, any return that map and inventory do not explain', () => {
    const seen = (range, more, at = 0) => onDrive({ scan: { ...scanOf([0, range]), at } }, { state: NO_FEED, ...more });
    expect([seen(3.011), seen(2.983), seen(1.785), seen(3.5, {}, -0.2)]).toEqual([
      'go',
      'slow person 0.99',
      'slow person 0.5',
      'slow person 0.99',
    ]);
    expect(seen(1.785, { obstacles: [wallAt(1.8)] })).toBe('go');
    expect(seen(1.785, { state: { ...NO_FEED, occupied: [wallAt(1.8)] } })).toBe('slow person 0.5');
  });
});

describe('without a feed, someone who stands half behind a post', () => {
  const post = box('post', 1, 0.01, 1.1, 0.6);
  const scene = { state: NO_FEED, obstacles: [post], policy: { people: { presence: 'none' } } };
  /** A disc of 0.25 m at (2, y), as beams one degree apart meet it, with what the post gives between 1° and 30°. */
  function scaleFor(y, shadow = (angle) => 1 / Math.cos(angle), obstacles = [post]) {
    const beams = Array.from({ length: 61 }, (_, index) => {
      const angle = (index - 30) * DEGREE;
      const [along, aside] = [2 * Math.cos(angle) + y * Math.sin(angle), 2 * Math.sin(angle) - y * Math.cos(angle)];
      const range = Math.abs(aside) < 0.25 ? along - Math.sqrt(0.0625 - aside ** 2) : Infinity;
      return [index - 30, angle > 0 && shadow ? shadow(angle) : range];
    });
    return watch(ahead(0.2, 1), { ...scene, obstacles })(driving(1), { scan: scanOf(...beams) }).scale;
  }

  it.each([0.24, 0.2, 0.1, 0, -0.2])('at %d m to the side slows the robot as much as in plain view', (y) => {
    expect(scaleFor(y)).toBeLessThan(scaleFor(y, null) + 0.01);
    expect(scaleFor(y)).toBeGreaterThan(scaleFor(y, null) - 0.06);
  });

  it("counts alike at the end of a scanner's field", () => {
    // The field ends 30° to the left, on the flank of someone 2 m away.
    const whole = scanOf([29, 30, 2]);
    const scale = (scan) => watch(ahead(0.2, 1), { ...scene, obstacles: [] })(driving(1), { scan }).scale;
    expect(scale({ ...whole, ranges: whole.ranges.slice(0, 211) })).toBeLessThan(scale(whole) - 0.05);
  });

  it('is not supposed where the map leaves no room for the rest of them', () => {
    const wall = box('wall', 1.9, 0.3, 2.1, 0.6);
    expect(scaleFor(0.24, undefined, [post, wall])).toBeGreaterThan(scaleFor(0.24) + 0.05);
  });
});

describe('a person near the arm', () => {
  const picking = (force, changes, scene) =>
    watch(pick(), { cartons: [CARTON], ...scene })(reaching(0, force), changes);

  it('holds it within the separation distance', () => {
    // At 0.25 m/s with brakes of 0.5 m/s²: 1.6 × (0.1 + 0.5) + 0.025 + 0.0625 = 1.0475 m.
    const objections = [1.898, 1.897].map((y) => picking(30, person(0, y), { robot: { braking: 0.5 } }));
    expect(objections).toEqual([undefined, hold('person', 'a person is near the arm')]);
  });

  it('holds a strong stroke from farther away', () => {
    const at = (force, y, age = 0) => brief(picking(force, person(0, y, { at: -age })));
    expect([at(31, 1.651), at(31, 1.649), at(30, 1.649)]).toEqual(['go', 'hold person', 'go']);
    expect([at(31, 1.811, 0.1), at(31, 1.809, 0.1)]).toEqual(['go', 'hold person']);
  });

  it('counts from the carton that is probed, too', () => {
    const probe = { type: 'probe', kind: 'lift', target: CARTON.id, distance: 0.01, maxForce: 40 };
    const farSide = CARTON.pose[0] + 0.2;
    const at = (gap) => brief(watch(probe, { cartons: [CARTON] })(reaching(0, 40), person(farSide + 0.25 + gap)));
    expect([at(1.101), at(1.099)]).toEqual(['go', 'hold person']);
  });

  it('is not the load that is being set down', () => {
    const placing = (range) =>
      brief(
        watch(place(), { bays: [BAY], state: { ...NO_FEED, load: LOAD } })(reaching(-0.41), {
          scan: scanOf([0, range]),
        }),
      );
    expect([0.731, 0.729].map(placing)).toEqual(['go', 'hold person']);
    expect(brief(watch({ type: 'retract' }, { state: NO_FEED })(reaching(0), { scan: scanOf([0, 0.8]) }))).toBe(
      'hold person',
    );
  });
});

describe('a blind corner', () => {
  const passing = (scan, { people, ...scene } = {}, demand = driving(1)) =>
    brief(
      watch(ahead(0.01, 1), { policy: { people: { presence: 'anywhere', ...people } }, ...scene })(demand, { scan }),
    );
  /** A screen 1.5 m away. A person can hide just behind its edge, 0.80 m from the outline. */
  const screen = () => scanOf([20, 60, 1.5]);
  const SLOWED = 'slow blindCorner 0.34';

  it('slows the robot for a person who could stand behind it, on either side', () => {
    expect([scanOf(), screen(), scanOf([-60, -20, 1.5])].map((scan) => passing(scan))).toEqual(['go', SLOWED, SLOWED]);
    const { detail } = watch(ahead(1, 1), { policy: { people: {} } })(driving(1), { scan: screen() });
    expect(detail).toBe('a person could step out from behind a corner');
  });

  it('counts up to the separation distance, and for more in an old scan', () => {
    const [near, far] = [3.03, 3.08].map((range) => scanOf([20, 60, range]));
    expect([passing(near), passing(far)]).toEqual(['slow blindCorner 0.99', 'go']);
    expect(passing({ ...screen(), at: -0.1 })).toBe('slow blindCorner 0.25');
  });

  it('that is nearest decides', () => {
    expect(passing(scanOf([-120, -80, 2], [20, 60, 1.5], [100, 140, 1.6]))).toBe(SLOWED);
  });

  it('never slows the robot below a creep', () => {
    const close = scanOf([60, 120, 0.45]);
    expect([1, 0.5, 0.1].map((speed) => passing(close, {}, driving(speed)))).toEqual([
      'slow blindCorner 0.1',
      'slow blindCorner 0.2',
      'go',
    ]);
  });

  it('must be deep enough to step out of', () => {
    const before = (range, ...sector) => passing(scanOf([-180, 179, range], [...sector, 1.5]));
    expect([before(2, 20, 60), before(2.01, 20, 60), before(2, -60, -20), before(2.01, -60, -20)]).toEqual([
      'go',
      SLOWED,
      'go',
      SLOWED,
    ]);
    expect(passing({ ...screen(), rangeMax: 2 })).toBe('go');
  });

  it('must be wide enough to hide in', () => {
    expect(passing(scanOf([20, 21, 1.5]))).toBe('go');
    // 13° hold a person from 2.21 m on.
    expect([passing(scanOf([20, 31, 1.5])), passing(scanOf([-31, -20, 1.5]))]).toEqual(
      Array(2).fill('slow blindCorner 0.61'),
    );
  });

  it('goes on behind a nearer thing or a stepped one, and across failed beams', () => {
    expect(passing(scanOf([20, 21, 1.5], [22, 23, 1.9], [24, 60, 2.3]))).toBe(SLOWED);
    expect(passing(scanOf([20, 60, 1.5], [19, Number.NaN], [30, 0]))).toBe(SLOWED);
  });

  it('is seen across the seam of a full scan, and not at the ends of a partial one', () => {
    const behind = scanOf([-180, -140, 1.5]);
    const partial = { angleMin: -90 * DEGREE, ranges: Array(180).fill(Infinity).fill(1.5, 0, 40) };
    expect([passing(behind), passing(partial)]).toEqual([SLOWED, 'slow blindCorner 0.35']);
  });

  it('hides nobody where the map is solid', () => {
    const upTo = (x) => ({ obstacles: [box('rack', 0.6, 0.5, x, 9)] });
    expect([passing(screen(), upTo(9)), passing(screen(), upTo(2))]).toEqual(['go', 'slow blindCorner 0.74']);
  });

  it('counts only where people may be', () => {
    const zones = (kind) => [box('z', 1, 0.9, 2, 1, { kind })];
    const where = (presence, kind) => passing(screen(), { people: { presence }, zones: zones(kind) });
    expect([where('zones', 'people'), where('zones', 'approval'), where('none', 'people')]).toEqual([
      SLOWED,
      'go',
      'go',
    ]);
  });

  it('is found whichever way the seam of the scan lies', () => {
    // Its other edge is too far away to count.
    const stepped = [
      [-180, -140, 1.5],
      [-139, -130, 1.9],
      [-129, -120, 2.3],
      [-119, -110, 2.7],
      [-109, -100, 3.1],
      [-99, -60, 3.5],
    ];
    expect(passing(scanOf(...stepped))).toBe('slow blindCorner 0.38');
    expect(passing({ ...scanOf(...stepped), ranges: scanOf(...stepped).ranges.slice(0, 300) })).toBe('go');
  });

  it('is not hidden by a failed beam at its edge, nor made by one', () => {
    expect(passing(scanOf([20, 60, 1.5], [19, Number.NaN], [61, Number.NaN]))).toBe(SLOWED);
    expect(passing(scanOf([-180, 179, 1.5], [20, 0]))).toBe('go');
  });

  it('ends where the scan sees past it, and not behind a nearer thing', () => {
    expect(passing(scanOf([-180, 179, 2.4], [20, 21, 1.5]))).toBe('go');
    expect(passing(scanOf([20, 21, 1.5], [22, 1.2], [23, 60, 1.75]))).toBe(SLOWED);
  });
});
