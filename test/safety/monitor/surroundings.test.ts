import { describe, expect, it } from 'vitest';
import { hold } from '../../../safety/monitor/moment.ts';
import { ahead, BAY, box, CARTON, jog, LOAD, pick, place, selfCheck, wallAt } from '../support/scene.ts';
import { brief, driving, reaching, scanOf, watch } from '../support/watch.ts';

const seeing = (...returns) => ({ scan: scanOf(...returns) });
/** What a fresh monitor says on its first tick. */
const onDrive = (changes, scene, demand = driving(1), digits = 2) =>
  brief(watch(ahead(9, 1), scene)(demand, changes), digits);
const onJog = (speed, turnRate, changes, scene, digits = 2) =>
  brief(watch(jog(speed, turnRate, 0.1), scene)(driving(speed, turnRate, { leg: 0 }), changes), digits);

describe('something in the scan', () => {
  // From 1 m/s the robot stops in 0.6 m, and from 0.5 m/s in 0.175 m. It keeps 0.04 m from its front edge at 0.35.
  it('slows the robot so that it can stop before it, then holds it', () => {
    const objections = [0.991, 0.98, 0.566, 0.395, 0.391].map((range) => onDrive(seeing([0, range])));
    expect(objections).toEqual([
      'go',
      'slow obstacle 0.99',
      'slow obstacle 0.5',
      'slow obstacle 0.04',
      'hold obstacle',
    ]);
  });

  it('counts for more when the scan is old or the brakes are weak', () => {
    const aged = (range, at) => onDrive({ scan: { ...scanOf([0, range]), at }, now: 1 }, {}, driving(1), 1);
    expect([aged(1.191, 0.8), aged(1.18, 0.8), aged(0.98, 1.04)]).toEqual(['go', 'slow obstacle 1', 'slow obstacle 1']);
    const weak = (range) => onDrive(seeing([0, range]), { robot: { braking: 0.5 } });
    expect([1.491, 0.691].map(weak)).toEqual(['go', 'slow obstacle 0.5']);
  });

  it('counts beside the way only within the margin, and not for a steering correction', () => {
    const beside = (y) => seeing([30, 2 * y]);
    expect([0.341, 0.339].map((y) => onDrive(beside(y), {}, driving(1, 0.9)).slice(0, 4))).toEqual(['go', 'slow']);
    const corner = seeing([20, 1.02]);
    expect([onDrive(corner), onDrive(seeing([18, 1.02]))]).toEqual(['go', 'slow obstacle 0.98']);
  });

  it('counts behind a robot that reverses, along an arc, and in the swing of a turn', () => {
    expect([onJog(-1, 0, seeing([-180, 0.566])), onJog(-1, 0, seeing([0, 0.4]))]).toEqual(['slow obstacle 0.5', 'go']);
    const left = seeing([35, 0.8]);
    expect([0.9, -0.9].map((turnRate) => onJog(1, turnRate, left).slice(0, 4))).toEqual(['slow', 'go']);
    // From 1 rad/s the robot stops within 0.35 rad, or 20°, and its corner is at 40.6°.
    expect([68, 70].map((degrees) => onJog(0, 1, seeing([degrees, 0.45])).slice(0, 4))).toEqual(['slow', 'go']);
  });

  it('that is inside the margin lets the robot leave or pass, and not creep in', () => {
    const close = seeing([0, 0.37]);
    expect([onJog(0.1, 0, close), onJog(-0.1, 0, close), onDrive(seeing([90, 0.32]))]).toEqual([
      'hold obstacle',
      'go',
      'go',
    ]);
    expect(onDrive(seeing([90, 0.32], [0, 0.566]))).toBe('slow obstacle 0.5');
  });

  it('holds a slow robot that could only crawl', () => {
    expect([0.394, 0.392].map((range) => onJog(0.1, 0, seeing([0, range])).slice(0, 4))).toEqual(['slow', 'hold']);
  });

  it('may come nearer on a way out', () => {
    const easing = (range) => onJog(-0.1, 0, seeing([-180, range]), { obstacles: [wallAt(0.4)] });
    expect([0.371, 0.354].map(easing)).toEqual(['go', 'hold obstacle']);
  });
});

describe("something in the arm's way", () => {
  const onStroke = (action, scene, goal, changes) => brief(watch(action, scene)(reaching(goal), changes));
  const picking = (...rest) => onStroke(pick(), { cartons: [CARTON] }, ...rest);

  it('holds the arm if two returns lie just ahead of the finger', () => {
    const found = watch(selfCheck('arm'))(reaching(0.05), seeing([0, 1, 0.37]));
    expect(found).toEqual(hold('obstacle', "the scan shows something in the arm's way"));
    const scans = [
      [0, 1, 0.4349],
      [0, 1, 0.436],
      [0, 0.4],
      [2, 3, 0.4],
      [3, 4, 0.4],
      [0, 1, 0.304],
    ];
    expect(scans.map((each) => picking(0.3, seeing(each)))).toEqual([
      'hold obstacle',
      'go',
      'go',
      'hold obstacle',
      'go',
      'go',
    ]);
  });

  it('does not hold an arm that is nearly there, or on its way back', () => {
    expect([0.03, 0.031, -0.4].map((goal) => picking(goal, seeing([0, 1, 0.355])))).toEqual([
      'go',
      'hold obstacle',
      'go',
    ]);
  });

  it('counts no farther than the goal', () => {
    const at = (range) => picking(0.15, { arm: { extension: 0.1 }, ...seeing([0, 1, range]) });
    expect([0.484, 0.486].map(at)).toEqual(['hold obstacle', 'go']);
  });

  it('is not the target itself', () => {
    const near = (range) => picking(0.32, { arm: { extension: 0.2 }, ...seeing([0, 1, range]) });
    expect([0.611, 0.609].map(near)).toEqual(['go', 'hold obstacle']);
  });

  it('counts ahead of a load, and is not the load itself', () => {
    const placing = (...each) =>
      onStroke(place(), { bays: [BAY], state: { load: LOAD } }, 0.45, { arm: { extension: 0.1 }, ...seeing(each) });
    const objections = [
      [0, 1, 0.889],
      [0, 1, 0.934],
      [0, 1, 0.936],
      [7, 8, 0.92],
      [8, 9, 0.92],
    ].map((each) => placing(...each));
    expect(objections).toEqual(['go', 'hold obstacle', 'go', 'hold obstacle', 'go']);
  });
});

describe('a zone', () => {
  const zoneFrom = (x, kind, more) => ({ zones: [box('z', x, -1, 5, 1, { kind, ...more })] });
  /** The permit is for a short move that the zone does not bind. The robot's own motion is what counts. */
  const nearing = (scene, demand = driving(1), changes = {}) => watch(ahead(0.001, 1), scene)(demand, changes);

  it('has its speed limit met on entry', () => {
    // With 0.035 m for the pose error: from 0.8 m/s, 0.08 m to react and 0.24 m to brake to 0.4 m/s.
    const objections = [0.91, 0.9, 0.706, 0.39].map((x) => brief(nearing(zoneFrom(x, 'limit', { maxSpeed: 0.4 }))));
    expect(objections).toEqual(['go', 'slow zone 0.99', 'slow zone 0.8', 'slow zone 0.4']);
    expect(nearing(zoneFrom(0.39, 'limit', { maxSpeed: 0.4 })).detail).toBe('the limit of z');
    const old = nearing(zoneFrom(1, 'limit', { maxSpeed: 0.4 }), driving(1), { now: 1, base: { at: 0.8 } });
    expect(brief(old, 1)).toBe('slow zone 0.9');
  });

  it('holds its limits inside', () => {
    const inside = (...twist) =>
      brief(watch(ahead(0.1, 0.4), zoneFrom(-5, 'limit', { maxSpeed: 0.4, maxTurnRate: 0.2 }))(driving(...twist)));
    expect([inside(0.4, 0.1), inside(-0.8, 0), inside(0, -0.8)]).toEqual(['go', 'slow zone 0.5', 'slow zone 0.25']);
    expect([inside(0, 0.2), inside(0.4, 0.2)]).toEqual(['go', 'slow zone 0.5']);
  });

  it('that is barred stops the robot before it', () => {
    for (const [kind, more] of [['keepout'], ['approval'], ['restricted', { roles: [] }]]) {
      expect([0.986, 0.561].map((x) => brief(nearing(zoneFrom(x, kind, more))))).toEqual(['go', 'slow zone 0.5']);
    }
    expect(nearing(zoneFrom(0.36, 'approval'))).toEqual(hold('zone', 'z is too near'));
    expect(nearing(zoneFrom(0.36, 'approval'), driving(-1))).toBeUndefined();
    const within = watch(ahead(-9, 1), {
      zones: [box('z', -9, 2, 9, 9, { kind: 'keepout' })],
      policy: { monitor: { corridor: 9 } },
    });
    expect(brief(within(driving(-1), { base: { pose: [0, 5, 0] } }))).toBe('hold zone');
  });

  it('that is open, approved or solid is none of its business', () => {
    const action = ahead(1, 1);
    const by = { name: 'chief', role: 'supervisor', authenticated: true };
    const approval = { by, proposer: 'olga', robot: 'r1', action, covers: ['z'], at: 0 };
    const scenes = [
      zoneFrom(0.5, 'people'),
      zoneFrom(0.5, 'restricted', { roles: ['operator'] }),
      { ...zoneFrom(0.5, 'approval'), approval },
    ];
    for (const scene of scenes) expect(watch(action, scene)(driving(1))).toBeUndefined();
    expect(nearing({ obstacles: [wallAt(0.5)] })).toBeUndefined();
  });

  it('may be left on a way out, which opens no other', () => {
    const zones = [box('z', -0.4, -9, 9, 9, { kind: 'keepout' })];
    expect(onJog(-0.1, 0, {}, { zones })).toBe('go');
    const behind = box('behind', -9, -9, -0.39, 9, { kind: 'approval' });
    expect(onJog(-0.1, 0, {}, { zones: [...zones, behind] }).slice(0, 9)).toBe('slow zone');
  });

  it('within its limits asks nothing, even of a slow robot', () => {
    expect(watch(ahead(0.1, 0.4), zoneFrom(-5, 'limit', { maxSpeed: 0.4 }))(driving(0.001))).toBeUndefined();
  });
});

describe('a zone, where the scan leaves the pose in doubt', () => {
  const keepout = (x) => ({ zones: [box('pit', x, -1, x + 1, 1, { kind: 'keepout' })] });
  const creeping = (speed, fit, scene) =>
    brief(watch(jog(speed, 0, 0.1), scene)(driving(speed, 0, { leg: 0 }), { fit }));
  const doubt = (along, around = 0, axis = 0) => ({ doubt: { axis, along, around } });

  it('is kept from the pose that the scan gives, too', () => {
    const verdicts = [0, 0.13, -0.13].map((x) => creeping(0.1, { offset: [x, 0, 0] }, keepout(0.5)));
    expect(verdicts).toEqual(['go', 'hold zone', 'go']);
  });

  it('is kept farther off along the direction that is not pinned, and not across it', () => {
    const verdicts = [doubt(0.5), doubt(0.63), doubt(0.63, 0, Math.PI / 2), doubt(0, 0.63)];
    expect(verdicts.map((fit) => creeping(0.1, fit, keepout(1)))).toEqual(['go', 'hold zone', 'go', 'hold zone']);
  });

  it('can be left by a robot that may be in it already, and not be entered further', () => {
    expect([0.1, -0.1].map((speed) => creeping(speed, doubt(0.9), keepout(1)))).toEqual(['hold zone', 'go']);
  });

  it('slows the robot where it may be inside a limit', () => {
    const zones = [box('slow', 1, -1, 2, 1, { kind: 'limit', maxSpeed: 0.2 })];
    expect([0, 0.9].map((along) => creeping(0.4, doubt(along), { zones }))).toEqual(['go', 'slow zone 0.5']);
  });
});

describe('something unexplained that is taken for a person', () => {
  const state = { abilities: { people: false }, readings: { people: undefined } };

  it('holds a turn toward it while there is still room to turn away', () => {
    const turning = (rate, range) => onJog(0, rate, seeing([55, range]), { state });
    expect([turning(1, 0.96), turning(-1, 0.96), turning(1, 1.1)]).toEqual([
      'hold person',
      expect.stringMatching(/^slow person/),
      expect.stringMatching(/^slow person/),
    ]);
  });
});
