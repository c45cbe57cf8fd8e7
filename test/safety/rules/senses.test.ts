import { describe, expect, it } from 'vitest';
import { soundPose } from '../../../safety/localization/doubt.ts';
import { cartonGap, isOtherSize } from '../../../safety/plan/stroke.ts';
import {
  ahead,
  BAY,
  box,
  CARTON,
  decision,
  go,
  gridOf,
  jog,
  LOAD,
  objections,
  pick,
  place,
  RETRACT,
  ruling,
  selfCheck,
  tidy,
} from '../support/scene.ts';

const cartons = [CARTON];
const fitting = (fit, more) => ({ cartons, ...more, state: { ...more?.state, readings: { fit } } });
const INSPECT = { type: 'inspect', target: 'C' };

describe('a pose', () => {
  it('that the scan contradicts is no ground for a motion or a look, but a robot may still check itself and stop', () => {
    const scene = fitting({ status: 'contradicted', reason: 'it fits elsewhere' });
    const actions = [ahead(-1), pick(), RETRACT, INSPECT, selfCheck('sensors'), { type: 'stop' }];
    expect(actions.map((action) => ruling(action, scene))).toEqual([
      ...Array(4).fill('state.localization'),
      'allow',
      'allow',
    ]);
    expect(objections(pick(), scene)).toEqual([
      ['state.localization', 'r1', 'contradicted', 'fits', 'it fits elsewhere'],
    ]);
  });

  it('that no scan has borne out is none for a motion', () => {
    for (const fit of [{ status: 'unknown' }, undefined]) {
      expect([ahead(-1), INSPECT].map((action) => ruling(action, fitting(fit)))).toEqual([
        'state.localization',
        'allow',
      ]);
    }
  });

  it('is not blamed for a scan that is stale', () => {
    expect(ruling(ahead(1), { state: { readings: { fit: { status: 'unknown' }, scan: { at: -2 } } } })).toBe(
      'state.stale',
    );
  });
});

describe('a sensor that lies under fresh stamps', () => {
  it('is named for what it does', () => {
    const message = (scan) => objections(ahead(1), { state: { readings: { scan, faults: { scan: 'odd' } } } })[0][4];
    expect(message(undefined)).toBe('the scan reading is odd');
    expect(message({ at: -1 })).toMatch(/^the scan reading is odd, and is 1.00 s old/);
  });
});

describe('doubt about the pose', () => {
  const pit = (x) => ({ cartons: [], zones: [box('pit', x, -1, x + 1, 1, { kind: 'keepout' })] });
  const along = (metres, axis = 0) => ({ doubt: { axis, along: metres, around: 0 } });

  it('widens the margin from a zone in its own direction', () => {
    const rulings = [along(0.6), along(0.7), along(0.7, Math.PI / 2)].map((fit) =>
      ruling(ahead(1), fitting(fit, pit(2))),
    );
    expect(rulings).toEqual(['allow', 'zone.keepout', 'allow']);
    expect(objections(ahead(1), fitting(along(0.7), pit(2)))[0][4]).toMatch(
      /could, within the doubt about its pose, touch/,
    );
  });

  it('adds nothing to a breach that is one anyway', () => {
    expect(ruling(ahead(2), fitting(along(0.7), pit(2)))).toBe('zone.keepout');
  });

  it('is left to the monitor beyond the first 3 m, and for a zone that the robot may be in already', () => {
    expect(
      ruling(
        go([
          [4, 0],
          [5, 0],
        ]),
        fitting(along(0.7), pit(6)),
      ),
    ).toBe('allow');
    expect(ruling(ahead(-1), fitting(along(0.7), pit(1)))).toBe('allow');
  });

  it("comes out of the arm's clearance from what is mapped, beyond what the fit can measure", () => {
    const obstacles = [box('post', 0.5, 0.2, 0.6, 0.3)];
    const offBy = (y, error) => ruling(pick(), fitting({ offset: [0, y, 0], error }, { obstacles }));
    expect([offBy(0.02, 0.005), offBy(0.04, 0.005), offBy(0.04, 0.03)]).toEqual([
      'allow',
      'collision.obstacle',
      'allow',
    ]);
  });
});

describe('a raised load', () => {
  const lifted = (lift, load = LOAD) => ({ state: { load, readings: { arm: { lift } } } });

  it('is driven only slowly until it is lowered', () => {
    const rulings = [
      ruling(ahead(1, 1.2), lifted(1.5)),
      ruling(ahead(1, 0.25), lifted(1.5)),
      ruling(ahead(1, 1.2), lifted(0.2)),
    ];
    expect(rulings).toEqual(['speed.raised', 'allow', 'allow']);
    expect(decision(ahead(1, 1.2), lifted(1.5)).suggestion).toEqual(ahead(1, 0.25));
    expect(ruling(jog(-0.3), lifted(0.21))).toBe('speed.raised');
  });
});

describe('an arm', () => {
  it('that the camera sees out is out, whatever its encoder says', () => {
    const seen = (fingertip) => ruling(ahead(1), { state: { readings: { camera: { fingertip } } } });
    expect([0.355, 0.37].map(seen)).toEqual(['allow', 'state.armOut']);
  });

  it('whose grip is not measured may be gripping as hard as the policy allows', () => {
    const inZone = (maxForce) => ({
      bays: [BAY],
      zones: [box('gentle', 0, -1, 2, 1, { kind: 'limit', maxForce })],
      state: { load: LOAD, readings: { arm: { gripForce: undefined } } },
    });
    expect([80, 79].map((limit) => ruling(place(), inZone(limit)))).toEqual(['allow', 'force.zoneGrip']);
  });
});

describe('a speed mask in percent', () => {
  const speedMask = { grid: gridOf([[50]], 10, [-5, -5, 0]), base: 100, multiplier: -1, unit: 'percent' };

  it.each([
    ['the policy', {}, 0.6],
    ['the robot', { robot: { maxSpeed: 0.5 } }, 0.25],
    ["the robot's link", { state: { abilities: { maxSpeed: 0.4 } } }, 0.2],
  ])('is of the top speed of %s, where that is the lowest', (_, scene, limit) => {
    const rulings = [limit, limit + 0.01].map((speed) => ruling(ahead(1, speed), { speedMask, ...scene }));
    expect(rulings).toEqual(['allow', 'speed.zone']);
  });
});

describe('a carton that is seen', () => {
  it('is as far off as its corners are, whichever way round it is reported, and may be of another size', () => {
    const believed = { pose: [1, 0, 0], size: [0.4, 0.3] };
    expect(
      [
        [1.1, 0, Math.PI],
        [1, 0, 0.1],
      ].map((pose) => tidy(cartonGap(pose, believed))),
    ).toEqual([0.1, 0.025]);
    expect(
      [
        [0.45, 0.3],
        [0.4, 0.4],
      ].map((size) => isOtherSize({ size }, believed)),
    ).toEqual([false, true]);
  });
});

describe('a pose that is on record without a fit', () => {
  it('is taken as it is', () => {
    expect(soundPose({ base: { pose: [1, 2, 3] } })).toEqual([1, 2, 3]);
  });
});
