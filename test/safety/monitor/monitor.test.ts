import { describe, expect, it } from 'vitest';
import { pushLimit, toleratedReading } from '../../../safety/monitor/envelope.ts';
import { hold, stop, strictest } from '../../../safety/monitor/moment.ts';
import { ahead, CARTON, jog, LOAD, pick, RETRACT } from '../support/scene.ts';
import { brief, driving, reaching, scanOf, watch } from '../support/watch.ts';

const cartons = [CARTON];
const whileDriving = (changes, scene) => watch(ahead(9, 1), scene)(driving(1), changes);
const whilePicking = (changes) => watch(pick(100), { cartons })(reaching(0), changes);
const blocked = { scan: scanOf([0, 0.39]) };

describe('the strictest objection', () => {
  it('wins, and the first among equals', () => {
    const slow = (scale, cause) => ({ verdict: 'slow', scale, cause });
    const rising = [undefined, slow(0.9, 'zone'), slow(0.2, 'person'), hold('reading', ''), stop('force', '')];
    for (let count = 1; count <= rising.length; count += 1) {
      const some = rising.slice(0, count);
      expect([strictest(some), strictest(some.toReversed())]).toEqual([some.at(-1), some.at(-1)]);
    }
    expect(strictest([slow(0.5, 'zone'), slow(0.5, 'person')]).cause).toBe('zone');
  });
});

describe('the monitor', () => {
  it('lets a quiet motion go, also of a robot that is only a base', () => {
    expect([whileDriving(), whilePicking()]).toEqual([undefined, undefined]);
    const state = { abilities: { arm: false, force: false }, readings: { arm: undefined, force: undefined } };
    expect(whileDriving({}, { state })).toBeUndefined();
  });

  it('stops a permit that has run out', () => {
    const at = (now) => watch(jog(0.3))(driving(0.3, 0, { leg: 0 }), { now });
    expect([48, 48.01].map(at)).toEqual([undefined, stop('expired', 'the permit has run out')]);
    expect(brief(at(Number.NaN))).toBe('stop expired');
  });

  it.each(['base', 'scan', 'people', 'arm', 'force'])('holds while the %s reading is missing or stale', (sensor) => {
    const objections = [null, { at: -0.251 }, { at: 0.051 }, { at: -0.25 }].map((change) =>
      whilePicking({ [sensor]: change }),
    );
    const [missing, stale] = ['missing', 'stale'].map((state) => hold('reading', `the ${sensor} reading is ${state}`));
    expect(objections).toEqual([missing, stale, stale, undefined]);
  });

  it('holds while a reading is not usable', () => {
    expect(whilePicking({ force: { push: Number.NaN } })).toEqual(hold('reading', 'the force reading is not usable'));
  });

  it('resumes once the way has been clear for a moment', () => {
    const check = watch();
    const ticks = [
      [0, blocked],
      [0.5, blocked],
      [0.69, {}],
      [0.75, {}],
      [0.76, {}],
    ];
    const objections = ticks.map(([now, changes]) => brief(check(driving(1), { now, ...changes })));
    expect(objections).toEqual(['hold obstacle', 'hold obstacle', 'hold obstacle', 'go', 'go']);
  });

  it('gives up on a hold that lasts, and stops at once where it must', () => {
    const check = watch();
    const [first, last, over] = [1, 9, 9.01].map((now) => check(driving(1), { now, ...blocked }));
    expect([brief(first), brief(last)]).toEqual(['hold obstacle', 'hold obstacle']);
    expect(over).toEqual(stop('obstacle', 'the scan shows something in the way, and stayed so for 8 s'));
    expect(brief(check(driving(1), { now: 9.02, base: { speed: 2 } }))).toBe('stop speed');
  });

  it('holds when localization jumps, and stops if that lasts', () => {
    const check = watch();
    const at = (now, y) => check(driving(1), { now, base: { pose: [0, y, 0] } });
    expect([at(0, 0), at(0.1, 1), at(0.2, 0), at(0.5, 0)].map((each) => brief(each))).toEqual([
      'go',
      'hold localization',
      'hold localization',
      'go',
    ]);
    expect([at(1, 1), at(3, 1)]).toEqual([
      hold('localization', 'localization has jumped'),
      stop('localization', 'localization has jumped for good'),
    ]);
  });

  it('does not steer by a pose that a stamp from the future has frozen', () => {
    const check = watch();
    check(driving(1), { base: { at: 99 } });
    expect(check(driving(1), { now: 1 })).toEqual(hold('localization', 'the tracked pose is out of date'));
  });
});

describe('the envelope of a drive', () => {
  it('is a corridor around the permitted motion', () => {
    const at = (pose, share) => watch()(driving(1, 0, { share }), { base: { pose } });
    const inside = [at([4.5, 0.05, 0], 0.5), at([4.5, 0, 0.108], 0.5), at([9.04, 0, 0], 2)];
    expect(inside).toEqual([undefined, undefined, undefined]);
    expect(at([4.5, -0.051, 0], 0.5)).toEqual(stop('corridor', 'the outline is 0.051 m off the permitted motion'));
    const outside = [at([4.5, 0, 0.109], 0.5), at([9.9, 0, 0], 1.1), at([-0.9, 0, 0], -0.1)];
    expect(outside.map((each) => brief(each))).toEqual(Array(3).fill('stop corridor'));
  });

  it('holds speed, turn rate and the stowed arm, with room for noise', () => {
    expect(toleratedReading(100, 'force')).toBe(105.5);
    expect(whileDriving({ base: { speed: 1.05, turnRate: -1.079 }, arm: { extension: 0.01 } })).toBeUndefined();
    expect(
      [{ base: { speed: -1.051 } }, { base: { turnRate: 1.081 } }, { arm: { extension: 0.011 } }].map((each) =>
        whileDriving(each),
      ),
    ).toEqual([
      stop('speed', "speed 1.051 passed the permit's 1"),
      stop('speed', "turn rate 1.081 passed the permit's 1"),
      stop('corridor', "the arm's extension 0.011 passed the permit's 0.005"),
    ]);
  });

  it('has the load where it rides', () => {
    expect(whileDriving({ base: { pose: [0, 0, 0.1] } }, { state: { load: LOAD } })).toBeUndefined();
  });

  it('includes the load, and keeping hold of it', () => {
    const state = { load: { ...LOAD, size: [0.4, 2] } };
    expect(whileDriving({}, { state })).toBeUndefined();
    expect(brief(whileDriving({ base: { pose: [0, 0, 0.048] } }, { state }))).toBe('stop corridor');
    expect(whileDriving({ arm: { opening: 0 } }, { state })).toEqual(stop('load', 'the gripper has lost L'));
  });
});

describe('the envelope of a stroke', () => {
  it.each([
    ['base', 'speed', 0.02, 0.021, 'speed', "speed 0.021 passed the permit's 0"],
    ['base', 'pose', [0.02, 0, 0], [0.021, 0, 0], 'corridor', 'the outline is 0.021 m off the permitted motion'],
    ['arm', 'extension', 0.334, 0.335, 'corridor', "the arm's extension 0.335 passed the permit's 0.32"],
    ['force', 'push', 33.3, 33.5, 'force', "push force 33.5 passed the permit's 30"],
    ['force', 'lift', 105.5, 105.6, 'force', "lift force 105.6 passed the permit's 100"],
    ['arm', 'gripForce', 82.9, 83, 'force', "grip force 83 passed the permit's 78.13"],
  ])('holds the %s %s', (sensor, key, within, beyond, cause, detail) => {
    const objections = [within, beyond].map((value) => whilePicking({ [sensor]: { [key]: value } }));
    expect(objections).toEqual([undefined, stop(cause, detail)]);
  });

  it('takes no offence at a load over the deck, or at what already hung in the gripper', () => {
    const readings = { force: { lift: 200 }, arm: { gripForce: 100 } };
    const check = watch(RETRACT, { state: { load: LOAD, readings } });
    expect(check(reaching(-0.41))).toBeUndefined();
    expect(brief(check(reaching(-0.41), { force: { lift: 209 } }))).toBe('stop force');
  });

  it('lets an arm that was left pressing retract, but neither press harder nor pull as hard', () => {
    const state = { readings: { force: { push: 42 } } };
    const verdicts = [42, 46, -42].map((push) => brief(watch(RETRACT, { state })(reaching(0), { force: { push } })));
    expect(verdicts).toEqual(['go', 'stop force', 'stop force']);
    expect(brief(watch(pick(100), { cartons, state })(reaching(0), { force: { push: 42 } }))).toBe('stop force');
  });

  it('has no push limit above 0 without a stroke', () => {
    expect(pushLimit({ action: { type: 'stop' } }, 42)).toBe(0);
  });

  it('needs no force reading to retract', () => {
    const state = { abilities: { force: false }, readings: { force: undefined } };
    expect(watch(RETRACT, { state })(reaching(0))).toBeUndefined();
  });

  it("spends the arm's clearance on yaw at the stroke's full reach, before the arm is there", () => {
    // The load's far corner is 1.08 m from the centre at that reach.
    const turned = (yaw) => brief(whilePicking({ base: { pose: [0, 0, yaw] } }));
    expect([0.018, 0.019].map(turned)).toEqual(['go', 'stop corridor']);
  });

  it('goes on without a grip force, which it cannot hold against anything', () => {
    const state = { readings: { arm: { gripForce: undefined } } };
    expect(watch(pick(100), { cartons, state })(reaching(0))).toBeUndefined();
  });
});

describe('the pose', () => {
  it('ends the action once the scan contradicts it, and holds it until a scan has borne it out', () => {
    expect(whileDriving({ fit: { status: 'contradicted', reason: 'it is off' } })).toEqual(
      stop('localization', 'it is off'),
    );
    expect(brief(whileDriving({ fit: { status: 'unknown' } }))).toBe('hold localization');
  });
});

describe('a sensor that lies under fresh stamps', () => {
  it('is named for what it does', () => {
    const details = [{ isBlank: true }, { isFrozen: true, at: -1 }].map((scan) => whileDriving({ scan }).detail);
    expect(details).toEqual([
      expect.stringMatching(/^the scan reading is blank/),
      expect.stringMatching(/^the scan reading is frozen/),
    ]);
  });
});

describe('a load that rises during a drive', () => {
  it('ends the action above the speed for raised loads', () => {
    const raised = (speed) => brief(whileDriving({ base: { speed }, arm: { lift: 1 } }, { state: { load: LOAD } }));
    expect([0.27, 0.28].map(raised)).toEqual(['go', 'stop speed']);
  });
});

describe('brakes that have not been shown', () => {
  it('slow the robot to the speed that they allow', () => {
    expect([1, 0.4].map((topSpeed) => brief(whileDriving({}, { topSpeed })))).toEqual(['go', 'slow braking 0.4']);
  });
});
