import { describe, expect, it } from 'vitest';
import { Authority } from '../../../safety/authority.ts';
import { boxAround, disc, holdingsNear, holdsDisc, spaceGap } from '../../../safety/fleet/capsule.ts';
import { CentreLine } from '../../../safety/fleet/centre-line.ts';
import { firstStretch, judgeGrant, spaceIn } from '../../../safety/fleet/grant.ts';
import { isOnRobot, robotsIn } from '../../../safety/fleet/neighbours.ts';
import { reservedViolation } from '../../../safety/fleet/rules.ts';
import { ASSUMED_FIT } from '../../../safety/localization/doubt.ts';
import { withArm } from '../support/own-arm.ts';
import { Rig } from '../support/room.ts';
import {
  ahead,
  BAY,
  CARTON,
  corners,
  decision,
  go,
  jog,
  LOAD,
  objections,
  pick,
  place,
  probe,
  RETRACT,
  ruling,
  sceneOf,
  selfCheck,
  tidy,
} from '../support/scene.ts';
import { brief, driving, scanOf, watch } from '../support/watch.ts';

/** Half the diagonal of 0.7 by 0.6 m, the pose error, and 2 cm. */
const OWN = Math.hypot(0.35, 0.3) + 0.025 + 0.02;

function holding(x, y, more = {}) {
  const space = [disc([x, y], 0.5)];
  return { robot: 'r2', space, box: boxAround(space), isDriving: false, ...more };
}

const among = (others, { state, ...parts } = {}) => ({ fleet: true, state: { others, ...state }, ...parts });

describe('space in a fleet', () => {
  it.each([
    ['beside its line', ahead(4), (gap) => holding(2, OWN + 0.5 + gap)],
    ['beyond its goal', ahead(4), (gap) => holding(4 + OWN + 0.5 + gap, 0)],
    ['behind a turn on the spot', jog(0, 0.5), (gap) => holding(-OWN - 0.5 - gap, 0)],
  ])('is denied for a millimetre too little %s', (_, action, otherAt) => {
    expect(ruling(action, among([otherAt(0.001)]))).toBe('allow');
    expect(objections(action, among([otherAt(-0.001)]))).toEqual([
      ['collision.reserved', 'r2', 0.001, 0, 'the robot would reach 0.001 m into the space that r2 holds'],
    ]);
  });

  it('lets a drive wait for a robot that is passing, but not begin inside its space', () => {
    expect(ruling(ahead(4), among([holding(2, 0, { isDriving: true })]))).toBe('allow');
    expect(ruling(ahead(4), among([holding(0.9, 0, { isDriving: true })]))).toBe('collision.reserved');
  });

  it('takes only the start of a drive, and the whole of a stroke', () => {
    expect(tidy(decision(ahead(4), among([])).terms.reserved)).toEqual(tidy([disc([0, 0], OWN)]));
    const beyondTheBody = [holding(1.4, 0.3)];
    expect(ruling(jog(0, 0.5), among(beyondTheBody))).toBe('allow');
    expect(ruling(pick(), among(beyondTheBody, { cartons: [CARTON] }))).toBe('collision.reserved');
    expect(ruling(pick(), among([], { cartons: [CARTON] }))).toBe('allow');
    expect(decision(selfCheck('arm'), among([])).terms.reserved).toHaveLength(2);
    expect(decision(RETRACT, among([], { state: { load: LOAD } })).terms.reserved).toHaveLength(2);
  });

  it('takes the space of a load that is not all on the deck', () => {
    const carrying = (extension) =>
      among([holding(0, 1.2)], { state: { load: LOAD, readings: { arm: { extension } } } });
    expect(ruling(jog(0, 0.5), carrying(-0.41))).toBe('allow');
    expect(ruling(jog(0, 0.5), carrying(0))).toBe('collision.reserved');
    expect(ruling(RETRACT, carrying(0))).toBe('allow');
  });

  it("takes all that the robot's own arm may sweep", () => {
    const scene = (other) => withArm(among([other], { cartons: [CARTON], state: { readings: { arm: undefined } } }));
    const radius = Math.hypot(1, 0.2);
    expect(ruling(pick(), scene(holding(0, radius + 1)))).toBe('allow');
    expect(ruling(pick(), scene(holding(0, radius + 0.5)))).toBe('collision.reserved');
  });

  it('takes nothing for what moves nothing, or outside a fleet', () => {
    expect(decision(selfCheck('link'), among([holding(0, 0)])).terms.reserved).toBeUndefined();
    expect(decision(ahead(1)).terms.reserved).toBeUndefined();
  });

  it('is denied if the state does not say what the others hold', () => {
    expect(decision(ahead(1), { fleet: true }).verdict).toBe('deny');
  });

  it('counts a gap that is no number as none', () => {
    const [own, broken] = [[disc([0, 0], 1)], { ...holding(0, 0), space: [disc([0, 0], Number.NaN)] }];
    expect(holdingsNear(own, [broken, holding(9, 9)])).toEqual([broken]);
    expect(reservedViolation(own, broken).value).toBe('');
  });
});

describe('a claim', () => {
  const claims = (claim) => [holding(9, 9, claim)];

  it.each([pick(), probe()])('keeps another robot from a $type of the carton', (action) => {
    expect(ruling(action, among(claims({ carton: 'C' }), { cartons: [CARTON] }))).toBe('state.claimed');
    expect(ruling(action, among(claims({ carton: 'D', location: 'C' }), { cartons: [CARTON] }))).toBe('allow');
  });

  it('keeps another robot from filling the location', () => {
    const scene = (claim) => among(claims(claim), { bays: [BAY], state: { load: LOAD } });
    expect(ruling(place(), scene({ location: 'B' }))).toBe('state.claimed');
    expect(ruling(place(), scene({ carton: 'B' }))).toBe('allow');
  });
});

describe('a grant', () => {
  const { site, request } = sceneOf(ahead(6), among([]));
  const { terms } = new Authority(site).authorize(request).permit;
  const at = (x, y = 0) => ({ ...request.state.readings, base: { ...request.state.readings.base, pose: [x, y, 0] } });
  const grant = ({ state, ...changes } = {}) =>
    judgeGrant(site, { terms, now: 0, to: 2, radius: 0.6, state: { ...request.state, ...state }, ...changes });

  it('gives what is asked for, up to the end of the line', () => {
    expect(grant()).toEqual({ from: 0, to: 2, radius: 0.6 });
    expect(grant({ to: 99 }).to).toBe(6);
    expect(tidy(spaceIn(terms, grant()).at(-1))).toEqual({ from: [0, 0], to: [2, 0], radius: 0.6 });
    expect(firstStretch({})).toEqual({ from: 0, to: 0, radius: 0 });
  });

  it('frees what lies behind the measured pose, and takes back nothing ahead', () => {
    const before = { from: 0, to: 3, radius: 0.7 };
    expect(grant({ before, to: 1, radius: 0, state: { readings: at(1.5) } })).toEqual({
      from: 1.5,
      to: 3,
      radius: 0.7,
    });
  });

  it('ends a millimetre before the space of another, whether that drives or not', () => {
    const others = [holding(4, 0, { isDriving: true })];
    expect(grant({ to: 2.899, state: { others } }).to).toBe(2.899);
    expect(grant({ to: 2.901, state: { others } })).toMatch(/0.001 m into the space that r2 holds/);
  });

  const contradicted = { ...at(0), fit: { ...ASSUMED_FIT, status: 'contradicted', reason: 'no' } };
  it.each([
    ['for another robot', { state: { robot: 'r2' } }, /no drive of this robot/],
    ['for an unknown robot', { terms: { ...terms, robot: 'r9' } }, /no drive of this robot/],
    ['outside a fleet', { terms: { ...terms, reserved: undefined } }, /no drive of this robot/],
    ['without legs', { terms: { ...terms, legs: [] } }, /no drive of this robot/],
    ['without the others', { state: { others: undefined } }, /no drive of this robot/],
    ['under a latch', { state: { latch: 'stop' } }, /latched/],
    ['too late', { now: terms.finishBy + 0.01 }, /run out/],
    ['at no time', { now: Number.NaN }, /run out/],
    ['on an old pose', { now: 2 }, /no fresh pose/],
    ['on a contradicted pose', { state: { readings: contradicted } }, /no fresh pose/],
    ['that the robot has strayed from', { state: { readings: at(1, 0.2) } }, /would not hold/],
    ['that the robot has overrun', { state: { readings: at(2.2) } }, /would not hold/],
    ['without end', { radius: Infinity }, /would not hold/],
    ['that is no number', { to: Number.NaN }, /would not hold/],
  ])('is not given %s', (_, changes, why) => {
    expect(grant(changes)).toMatch(why);
  });

  it('holds the robot wherever it may really be', () => {
    const doubting = (along) => ({ ...at(0), fit: { ...ASSUMED_FIT, doubt: { ...ASSUMED_FIT.doubt, along } } });
    expect(grant({ state: { readings: doubting(0.11) } }).to).toBe(2);
    expect(grant({ state: { readings: doubting(0.12) } })).toMatch(/would not hold/);
  });
});

describe('the centre line', () => {
  it('stays within 5 mm of an arc, and is as wide as its corridor', () => {
    const line = new CentreLine(
      [0, 0, 0],
      [{ motion: { from: [0, 0, 0], distance: 2 * Math.PI, turn: Math.PI }, corridor: 0.3 }],
    );
    for (let angle = 0; angle < Math.PI; angle += 0.01) {
      const onArc = [2 * Math.sin(angle), 2 - 2 * Math.cos(angle)];
      expect(holdsDisc(line.part(0, line.length, 0), onArc, 0.295)).toBe(true);
    }
    expect(spaceGap(line.part(0, line.length, 0), [disc([0, 2], 0)])).toBeCloseTo(1.7, 2);
  });

  it('takes the earlier of two passes for progress', () => {
    const { legs } = decision(
      go([
        [3, 0],
        [0, 0],
      ]),
      among([]),
    ).terms;
    const line = new CentreLine([0, 0, 0], legs);
    expect(line.progress([1, 0, 0], 0, 6, 0.1)).toBeCloseTo(1);
    expect(line.progress([1, 0, 0], 3, 6, 0.1)).toBeCloseTo(5);
  });
});

describe('the monitor in a fleet', () => {
  const upTo = (x, radius = 0.6) => [{ from: [0, 0], to: [x, 0], radius }];
  const verdict = (speed, reserved) => brief(watch(ahead(9, 1), { ...among([]), reserved })(driving(speed)));

  it('slows the robot so that it would stand within its space', () => {
    expect(verdict(1, upTo(3))).toBe('go');
    expect(verdict(1, upTo(0.3))).toBe('slow reserved 0.8');
    expect(verdict(1, undefined)).toMatch(/^(hold|slow) reserved/);
  });

  it('holds a robot that its space does not hold', () => {
    expect(verdict(0.1, upTo(3, 0.48))).toBe('hold reserved');
  });
});

describe('another robot in the scan', () => {
  const other = {
    at: 0,
    pose: [2, 0, 0],
    speed: 0,
    turnRate: 0,
    outline: [corners(-0.35, -0.3, 0.35, 0.3)],
    error: 0.025,
  };
  const seen = (changes, at = 0) => {
    const scan = { ...scanOf(), at };
    return { ...scan, robots: robotsIn(scan, [0, 0, 0], 0.025, [{ ...other, ...changes }]) };
  };

  it('explains returns within the errors of both poses, and never within more than 15 cm', () => {
    expect([1.56, 1.54, 0.5].map((x) => isOnRobot(seen(), [x, 0]))).toEqual([true, false, false]);
    expect([1.51, 1.49].map((x) => isOnRobot(seen({ error: 1 }), [x, 0]))).toEqual([true, false]);
    expect(isOnRobot(scanOf(), [2, 0])).toBe(false);
  });

  it('is where its speed has taken it, until its word is too old or it is out of range', () => {
    expect(isOnRobot(seen({ speed: 1 }, 0.5), [2.8, 0])).toBe(true);
    expect(isOnRobot(seen({ speed: 1 }, 0.5), [1.7, 0])).toBe(false);
    expect(seen({}, 0.7).robots).toEqual([]);
    expect(seen({ pose: [11, 0, 0] }).robots).toEqual([]);
  });

  it('is no person to the monitor, but someone who stands beside it is', () => {
    const verdict = (robots, ...returns) => {
      const check = watch(ahead(0.3, 0.3), {
        policy: { people: { presence: 'anywhere' } },
        state: { abilities: { people: false } },
      });
      return check(driving(0.3), { people: null, scan: { ...scanOf(...returns), robots } })?.cause;
    };
    const { robots } = seen({ pose: [0, 1.1, 0] });
    expect(verdict(undefined, [80, 100, 0.8])).toBe('person');
    expect(verdict(robots, [80, 100, 0.8])).not.toBe('person');
    expect(verdict(robots, [80, 100, 0.8], [40, 55, 0.8])).toBe('person');
  });

  it('hides a person behind it but none inside it, if the scan shows it where it says it is', () => {
    const beside = (pose, error = 0.025) => {
      const { robots } = seen({ pose, error });
      const check = watch(ahead(9, 1.2), { policy: { people: {} } });
      return check(driving(1.2), { scan: { ...scanOf([76, 104, 1.3]), robots } }).scale;
    };
    // The separation distance at a speed, as a gap from the outline.
    const gapAt = (scale) => (1.2 * scale) ** 2 / 2 + 1.7 * 1.2 * scale + 0.16;
    const untold = beside([5, 5, 0]);
    const told = beside([0, 1.6, 0]);
    // Its back is 1.9 m off, and the outline reaches 0.3 m.
    expect(gapAt(told)).toBeGreaterThan(gapAt(untold) + 0.4);
    expect(gapAt(told)).toBeLessThan(1.6);
    expect([beside([0, 1.85, 0]), beside([0, 1.6, 0], 0.5)]).toEqual([untold, untold]);
  });

  it('is passed on with each scan, as is the battery', () => {
    const room = corners(-4, -3, 5, 3);
    const rig = new Rig({ bounds: [room[0], room[2]] }, [room, corners(1.65, -0.3, 2.35, 0.3)]);
    rig.spoil = (readings) => {
      rig.perception.neighbours = [{ ...other, at: readings.now }];
      return { ...readings, battery: { at: 0, charge: 0.5, isCharging: false } };
    };
    expect(rig.run(1).fit.status).toBe('fits');
    expect(isOnRobot(rig.readings.scan, [1.65, 0])).toBe(true);
    expect(rig.readings.battery.charge).toBe(0.5);
  });
});
