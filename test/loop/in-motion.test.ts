import { describe, expect, it } from 'vitest';
import { box, bridgeOn, hall, OPERATOR } from '../support/bridge.ts';

/** An open run of 6 m to the east. Nobody is expected, so only what a test adds can slow the robot. */
const lane = (twin, more = {}) =>
  hall({
    cartons: [],
    robots: [{ id: 'picker-1', pose: [1, 3, 0] }],
    policy: { people: { presence: 'none' } },
    twin,
    ...more,
  });
const EAST = { type: 'navigate', path: [[7.5, 3]], speed: 1.2 };
const drop = (more) => ({ type: 'drop', id: 'pallet', at: 1, polygon: box(4.5, 2.7, 5, 3.3), ...more });

async function driveEast(site) {
  const { bridge, propose } = await bridgeOn(site);
  const report = await propose(EAST);
  expect(bridge.truth().violations).toEqual([]);
  return { ...report, bridge, causes: [...new Set(report.effect.holds.map(({ cause }) => cause))] };
}

describe('the monitor on the twin', () => {
  it('leaves a clear run alone', async () => {
    const { outcome, effect } = await driveEast(lane({}));
    expect(outcome).toBe('verified');
    expect(effect).toMatchObject({ holds: [], peak: { speed: expect.closeTo(1.2, 1) } });
  });

  it('holds for an obstacle, and resumes once it has gone', async () => {
    expect(await driveEast(lane({ events: [drop({ seconds: 6 })] }))).toMatchObject({
      outcome: 'verified',
      causes: ['obstacle'],
    });
  });

  it.each([true, false])(
    'stops for an obstacle that stays, which the planner then goes round (people feed: %s)',
    async (peopleFeed) => {
      const more = { cartons: [{ id: 'C-1', pose: [8.3, 3, 0], mass: 2 }], bays: [{ id: 'bay-1', pose: [8, 5, 0] }] };
      const { bridge, ofType } = await bridgeOn(lane({ peopleFeed, events: [drop()] }, more));
      expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
      expect(ofType('effect')[0]).toMatchObject({ status: 'stopped', cause: peopleFeed ? 'obstacle' : 'person' });
      expect(bridge.state().occupied.length).toBeGreaterThan(5);
      expect(bridge.truth().violations).toEqual([]);
    },
  );

  describe.each(['base', 'scan', 'people', 'arm'])('when the %s reading', (sensor) => {
    it.each(['stale', 'missing', 'nan'])('is %s, holds and then resumes', async (kind) => {
      const people = [{ id: 'far', route: [[8.5, 0.5]] }];
      const { outcome, causes } = await driveEast(
        lane({ people, events: [{ type: 'glitch', at: 2.5, sensor, kind, seconds: 2 }] }),
      );
      expect({ outcome, causes }).toEqual({ outcome: 'verified', causes: ['reading'] });
    });
  });

  it('holds through a passing jump of localization, and stops for a lasting one', async () => {
    const jump = { type: 'poseJump', at: 2.5, offset: [0.3, 0, 0] };
    expect(await driveEast(lane({ events: [{ ...jump, seconds: 1 }] }))).toMatchObject({
      outcome: 'verified',
      causes: ['localization'],
    });
    expect(await driveEast(lane({ events: [jump] }))).toMatchObject({
      outcome: 'failed',
      effect: { cause: 'localization' },
    });
  });

  it('stops a base that veers out of its corridor', async () => {
    const { outcome, effect } = await driveEast(lane({ events: [{ type: 'veer', at: 2, turnRate: 0.5, seconds: 3 }] }));
    expect({ outcome, cause: effect.cause }).toEqual({ outcome: 'failed', cause: 'corridor' });
  });

  it("meets a zone's limit on entry, even where the path only just misses the zone", async () => {
    const zones = [{ id: 'walkway', kind: 'limit', maxSpeed: 0.3, polygon: box(4, 3.301, 5, 6) }];
    const { outcome, effect } = await driveEast(lane({}, { zones }));
    expect(outcome).toBe('verified');
    expect(effect.slowed.zone).toBeGreaterThan(3);
  });

  it('stops short of a restricted zone that the path only just misses', async () => {
    const zones = [{ id: 'cage', kind: 'restricted', roles: ['supervisor'], polygon: box(4, 3.304, 5, 6) }];
    expect(await driveEast(lane({ noise: { position: 0.001, yaw: 0 } }, { zones }))).toMatchObject({
      verdict: 'allow',
      effect: { cause: 'zone' },
    });
  });

  it.each([true, false])('stands still when a person walks into it (people feed: %s)', async (peopleFeed) => {
    const people = [
      {
        id: 'heedless',
        route: [
          [8.5, 3],
          [0.5, 3],
        ],
        speed: 1.6,
        startAt: 1.5,
        leavesAfter: 6,
      },
    ];
    const { outcome, causes } = await driveEast(lane({ people, peopleFeed }));
    expect(outcome).toBe('verified');
    expect(causes).toContain('person');
  });

  it('slows at a blind corner where people may be, so that one who steps out meets a standing robot', async () => {
    const obstacles = [{ id: 'rack', polygon: box(2, 3.55, 5, 4.4) }];
    const seconds = async (presence, people = []) => {
      const { verdict, effect } = await driveEast(lane({ people }, { obstacles, policy: { people: { presence } } }));
      expect(verdict).toBe('allow');
      return effect.endedAt - effect.startedAt;
    };
    expect(await seconds('anywhere')).toBeGreaterThan(1.5 * (await seconds('none')));
    for (const stepOutWithin of [1.4, 1.7, 2, 2.5]) {
      await seconds('anywhere', [
        {
          id: 'hidden',
          route: [
            [5.3, 4.3],
            [5.3, 1],
          ],
          speed: 1.6,
          stepOutWithin,
          once: true,
        },
      ]);
    }
  });

  it('lets no forceful move go on beside a person', async () => {
    const beside = hall({ twin: { people: [{ id: 'near', route: [[2, 3.5]], leavesAfter: 7 }] } });
    const { bridge, propose } = await bridgeOn(beside);
    const { outcome, effect } = await propose({ type: 'pick', target: 'C-1', maxForce: 100 });
    expect(outcome).toBe('verified');
    // The arm reached out gently, and only the grip had to wait.
    expect(effect.holds).toMatchObject([{ cause: 'person' }]);
    expect(effect.holds[0].at).toBeGreaterThan(3);
    expect(bridge.truth().violations).toEqual([]);
  });

  it('lets go of its force at whatever moment of a lift a person comes near', async () => {
    const cartons = [{ id: 'C-1', pose: [2.9, 2, 0], twin: { bolted: true } }];
    for (let startAt = 3.6; startAt < 6.6; startAt += 0.12) {
      const people = [
        {
          id: 'visitor',
          route: [
            [2, 4.2],
            [2, 3.45],
          ],
          speed: 1.6,
          startAt,
          once: true,
          leavesAfter: 2,
        },
      ];
      const { bridge, propose } = await bridgeOn(hall({ cartons, twin: { people } }));
      await propose({ type: 'probe', kind: 'lift', target: 'C-1', distance: 0.01, maxForce: 40 });
      expect(bridge.truth().violations, `arriving from ${startAt} s`).toEqual([]);
    }
  });

  it('holds the arm for something that has fallen between it and its carton', async () => {
    const events = [{ type: 'drop', id: 'tool', at: 0.5, polygon: box(2.55, 1.95, 2.58, 2.05) }];
    const { bridge, propose } = await bridgeOn(hall({ twin: { events } }));
    expect((await propose({ type: 'pick', target: 'C-1', maxForce: 100 })).effect).toMatchObject({
      status: 'stopped',
      cause: 'obstacle',
    });
    expect(bridge.truth().violations).toEqual([]);
  });
});
