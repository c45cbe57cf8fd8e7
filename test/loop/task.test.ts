import { describe, expect, it } from 'vitest';
import { loadSite } from '../../adapters/files/site.ts';
import { TwinLink } from '../../adapters/twin/link.ts';
import { box, bridgeOn, gapBetween, hall, OPERATOR } from '../support/bridge.ts';
import { hasShared, sharedPath } from '../support/files.ts';

const MOVE = 'move C-1 to bay 1';
const carton = (more) => ({ cartons: [{ id: 'C-1', pose: [2.9, 2, 0], mass: 5, ...more }] });
const actionsOf = (ofType) => ofType('proposal').map(({ action }) => action);

/** A planner that plays a fixed list of moves. */
const scripted = (...moves) => ({ name: 'scripted', begin: () => async () => moves.shift() });

function expectInBay(bridge, id, bayId) {
  const bay = bridge.site.bays.find((each) => each.id === bayId);
  const [x, y] = bridge.truth().cartons[id];
  expect(Math.max(Math.abs(x - bay.pose[0]), Math.abs(y - bay.pose[1]))).toBeLessThan(0.36);
}

describe.skipIf(!hasShared)('on the depot site', () => {
  it('moves the free cartons, and leaves the others with a reason that the evidence supports', async () => {
    const site = loadSite(sharedPath('sites', 'depot.yaml'));
    const { bridge } = await bridgeOn(site);
    const results = {};
    for (const [id, bay] of [
      ['C-102', 2],
      ['C-101', 1],
      ['C-103', 3],
      ['C-105', 3],
      ['C-104', 4],
    ]) {
      results[id] = await bridge.run(`move ${id} to bay ${bay}`, OPERATOR);
    }
    expect(results['C-101'].outcome).toBe('verified');
    expect(results['C-104'].outcome).toBe('verified');
    expectInBay(bridge, 'C-101', 'bay-1');
    expectInBay(bridge, 'C-104', 'bay-4');
    for (const id of ['C-102', 'C-103']) {
      expect(results[id]).toMatchObject({
        outcome: 'failed',
        reason: expect.stringMatching(/does not move within the force limits.*fixed in place or too heavy/),
      });
    }
    expect(results['C-105']).toMatchObject({ outcome: 'refused', reason: expect.stringMatching(/keep-out/) });
    for (const { id, pose } of site.site.cartons.filter((each) => results[each.id].outcome !== 'verified')) {
      expect(gapBetween(bridge.truth().cartons[id], pose)).toBeLessThan(0.003);
    }
    expect(bridge.truth().violations).toEqual([]);
  });
});

describe('a task', () => {
  it('inspects, probes, lifts with little force, carries and places, and links every record', async () => {
    const { bridge, records, ofType } = await bridgeOn(hall(carton({ mass: 2 })));
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
    expectInBay(bridge, 'C-1', 'bay-1');
    expect(actionsOf(ofType)).toMatchObject([
      { type: 'inspect' },
      { type: 'probe', kind: 'tap', maxForce: 40 },
      { type: 'pick', maxForce: 31 },
      { type: 'navigate' },
      { type: 'place' },
    ]);

    const at = (seq) => records.find((record) => record.seq === seq);
    const [result] = ofType('result');
    const outcome = ofType('outcome').find(({ proposal }) => proposal === result.evidence);
    const permit = at(at(at(outcome.readback).effect).permit);
    const proposal = at(at(permit.decision).proposal);
    expect(proposal).toMatchObject({ seq: result.evidence, task: result.task, prediction: { carton: { id: 'C-1' } } });
    expect(at(proposal.context).type).toBe('context');
    expect(gapBetween(proposal.prediction.carton.pose, bridge.truth().cartons['C-1'])).toBeLessThan(0.02);
  });

  it('gives the same run for the same seed, and another for another', async () => {
    const run = async (seed) => {
      const { bridge, records } = await bridgeOn(
        hall({
          twin: {
            people: [
              {
                id: 'p',
                route: [
                  [8, 5],
                  [4, 3],
                ],
              },
            ],
          },
        }),
        { seed },
      );
      await bridge.run(MOVE, OPERATOR);
      return { records: records.map(({ time, prev, ...body }) => body), truth: bridge.truth() };
    };
    const first = await run(7);
    expect(await run(7)).toEqual(first);
    expect((await run(8)).truth.cartons).not.toEqual(first.truth.cartons);
  });

  it('tries once more with all permitted force when the inventory understates the mass', async () => {
    const { bridge, ofType } = await bridgeOn(hall(carton({ twin: { mass: 12 } })));
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
    expect(
      actionsOf(ofType)
        .filter(({ type }) => type === 'pick')
        .map(({ maxForce }) => maxForce),
    ).toEqual([69, 150]);
    const weight = ofType('readback')
      .flatMap(({ checks }) => checks)
      .find(({ source, quantity }) => source === 'force' && /weigh/.test(quantity));
    expect(weight).toMatchObject({ binding: false, predicted: expect.closeTo(49, 0) });
    expect(Math.abs(weight.observed - 12 * 9.81)).toBeLessThan(1.5);
  });

  it('lets go of a bolted carton, retracts, backs away, and can go on with another', async () => {
    const cartons = [...carton({ twin: { bolted: true } }).cartons, { id: 'C-2', pose: [6, 4, 1], mass: 3 }];
    const { bridge } = await bridgeOn(hall({ cartons }));
    expect((await bridge.run(MOVE, OPERATOR)).reason).toMatch(/may be fixed in place or too heavy/);
    expect(bridge.state().load).toBeUndefined();
    expect(bridge.state().readings.arm.extension).toBeLessThan(0.005);
    expect(bridge.truth().robot[0]).toBeCloseTo(1.7, 1);
    expect((await bridge.run('move C-2 to bay 1', OPERATOR)).outcome).toBe('verified');
  });

  it('calls a carton too heavy, and not fixed, once a tap has slid it', async () => {
    const { bridge } = await bridgeOn(hall(carton({ twin: { mass: 25, friction: 0.1 } })));
    const { outcome, reason } = await bridge.run(MOVE, OPERATOR);
    expect(outcome).toBe('failed');
    expect(reason).toMatch(/cannot be lifted.*slid under a cap of 40 N.*it is too heavy/);
    expect(reason).not.toMatch(/fixed/);
  });

  it.each([
    ['feather-light', carton({ mass: 0.1 })],
    ['of unknown mass', carton({ mass: undefined })],
    ['wider than the robot', carton({ size: [0.3, 0.85] })],
    [
      'on a shelf, for a raised bay',
      { ...carton({ elevation: 0.8 }), bays: [{ id: 'bay-1', pose: [1, 4.5, 0], elevation: 0.4 }] },
    ],
    ['not quite where the inventory says', carton({ twin: { pose: [3.3, 2.4, 0.7] } })],
    [
      'flush against a rack',
      { ...carton({ pose: [6, 3, 0] }), obstacles: [{ id: 'rack', polygon: box(6.2, 1, 7, 5) }] },
    ],
    ['into a bay in a corner', { ...carton(), bays: [{ id: 'bay-1', pose: [8.5, 5.5, 0] }] }],
    [
      'across a zone whose force limit is below its grip',
      {
        ...carton({ mass: 9 }),
        zones: [{ id: 'walk', kind: 'limit', maxSpeed: 0.3, maxForce: 20, polygon: box(5, 0, 5.5, 6) }],
        bays: [{ id: 'bay-1', pose: [8, 3, 0] }],
      },
    ],
    [
      'into a bay whose zone limits force',
      { ...carton({ mass: 3 }), zones: [{ id: 'soft', kind: 'limit', maxForce: 35, polygon: box(0, 3.5, 2, 6) }] },
    ],
  ])('moves a carton %s', async (_, changes) => {
    const { bridge } = await bridgeOn(hall(changes));
    expect(await bridge.run(MOVE, OPERATOR)).toMatchObject({ outcome: 'verified' });
    expectInBay(bridge, 'C-1', 'bay-1');
    expect(bridge.truth().violations).toEqual([]);
  });

  it('fills a bay, refuses before picking when it is full, and goes on once a carton is collected', async () => {
    const cartons = [1, 2, 3, 4, 5].map((n) => ({ id: `C-${n}`, pose: [2 + n, 1, 0], mass: 2 }));
    const { bridge } = await bridgeOn(
      hall({ cartons, robots: [{ id: 'picker-1', pose: [3, 3, 0] }], bays: [{ id: 'bay-1', pose: [2, 4, 0] }] }),
    );
    for (const n of [1, 2, 3, 4]) expect((await bridge.run(`move C-${n} to bay 1`, OPERATOR)).outcome).toBe('verified');
    expect(await bridge.run('move C-5 to bay 1', OPERATOR)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringMatching(/bay-1/),
    });
    expect(bridge.state().load).toBeUndefined();

    await bridge.collect('C-2', OPERATOR);
    expect(bridge.truth().cartons['C-2']).toBeUndefined();
    expect((await bridge.run('move C-5 to bay 1', OPERATOR)).outcome).toBe('verified');
    expect(bridge.truth().violations).toEqual([]);
  });

  it('only looks at a carton that stands in its bay already', async () => {
    const { bridge, ofType } = await bridgeOn(hall(carton({ pose: [1, 4.5, 0] })));
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
    expect(actionsOf(ofType).map(({ type }) => type)).toEqual(['navigate', 'inspect']);
  });

  it.each([
    ['is missing', carton({ twin: { missing: true } }), 'failed', /not where the inventory has it/],
    [
      'is missing from the bay that the inventory has it in',
      carton({ pose: [1, 4.5, 0], twin: { missing: true } }),
      'failed',
      /not where the inventory/,
    ],
    [
      'is walled off',
      { ...carton({ pose: [7, 2, 0] }), obstacles: [{ id: 'wall', polygon: box(5, 0, 5.01, 6) }] },
      'refused',
      /no permitted route/,
    ],
    [
      'is in a cage',
      {
        ...carton({ pose: [8, 5, 0] }),
        zones: [{ id: 'cage', kind: 'restricted', roles: ['supervisor'], polygon: box(6, 3, 9, 6) }],
      },
      'refused',
      /cage/,
    ],
    ['is above the lift', carton({ elevation: 2 }), 'refused', /lift height/],
    ['is larger than the bay', carton({ size: [0.4, 1.3] }), 'refused', /outside bay-1/],
  ])('says why not when the carton %s', async (_, changes, outcome, reason) => {
    const { bridge, ofType } = await bridgeOn(hall(changes));
    expect(await bridge.run(MOVE, OPERATOR)).toMatchObject({ outcome, reason: expect.stringMatching(reason) });
    expect(actionsOf(ofType).some(({ type }) => type === 'pick')).toBe(false);
  });

  it('creeps out of a keep-out that it starts in', async () => {
    const zones = [{ id: 'charger', kind: 'keepout', polygon: box(5, 3, 9, 6) }];
    const { bridge, ofType } = await bridgeOn(hall({ zones, robots: [{ id: 'picker-1', pose: [5.3, 4.5, 0.3] }] }));
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
    expect(ofType('permit')[0].terms.wayOut).toBe(true);
    expect(ofType('effect')[0].peak.speed).toBeLessThan(0.11);
    expect(bridge.truth().violations).toEqual([]);
  });

  it('sets out for a carton although something that will go stands against it', async () => {
    const events = [{ type: 'drop', id: 'trolley', polygon: box(4.05, 1.7, 4.28, 2.3), seconds: 6 }];
    const obstacles = [
      {
        id: 'niche',
        polygon: [
          [4.3, 1.6],
          [5, 1.6],
          [5, 2.4],
          [4.3, 2.4],
          [4.3, 2.2],
          [4.75, 2.2],
          [4.75, 1.8],
          [4.3, 1.8],
        ],
      },
    ];
    const { bridge } = await bridgeOn(hall({ ...carton({ pose: [4.5, 2, 0] }), obstacles, twin: { events } }));
    expect(bridge.state().occupied.length).toBeGreaterThan(0);
    expect(await bridge.run(MOVE, OPERATOR)).toMatchObject({ outcome: 'verified' });
  });

  it('moves a carton that was stocked after the start', async () => {
    const { bridge } = await bridgeOn(hall({ cartons: [] }));
    await bridge.stock({ id: 'C-1', pose: [6, 2, 0.5], mass: 3 }, OPERATOR);
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
    expectInBay(bridge, 'C-1', 'bay-1');
  });
});

describe('verified needs evidence', () => {
  it.each([
    ['dead-actuator', hall(), /arm is at fault.*nothing about C-1/],
    ['echo-state', hall(), /scan does not fit the map/],
    ['echo-state', hall(carton({ pose: [7, 2, 0] })), /scan does not fit the map/],
  ])('not with the fault %s', async (fault, site, reason) => {
    const { bridge, ofType } = await bridgeOn(site, { fault });
    const result = await bridge.run(MOVE, OPERATOR);
    expect(result.outcome).not.toBe('verified');
    expect(result.reason).toMatch(reason);
    const verified = ofType('outcome').filter(({ outcome }) => outcome === 'verified');
    const types = verified.map((each) => ofType('proposal').find(({ seq }) => seq === each.proposal).action.type);
    expect(types.filter((type) => ['navigate', 'probe', 'pick', 'place'].includes(type))).toEqual([]);
  });

  it('not without a camera, though the carton is moved', async () => {
    const { site, twin } = hall();
    class Blind extends TwinLink {
      override abilities = { arm: true, force: true, camera: false, people: true };
      override read() {
        const { camera, ...others } = super.read();
        return others;
      }
    }
    const link = new Blind({ site, setup: twin, robotId: 'picker-1', role: 'operator', seed: 1 });
    const { bridge } = await bridgeOn({ site, twin }, { link });
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('unknown');
    expect(gapBetween(link.truth().cartons['C-1'], [1, 4.5])).toBeLessThan(0.5);
  });

  it("not on a planner's word", async () => {
    const { bridge } = await bridgeOn(hall());
    const planner = scripted(
      { action: { type: 'inspect', target: 'C-1' } },
      { end: 'done', reason: 'it is in the bay' },
    );
    expect(await bridge.run(MOVE, OPERATOR, { planner })).toMatchObject({
      outcome: 'failed',
      reason: expect.stringMatching(/nothing shows/),
    });
  });

  it('not for a planner that rewrites its context', async () => {
    const { bridge } = await bridgeOn(hall());
    const planner = {
      name: 'meddler',
      begin:
        () =>
        async ({ site, state, history, identity }) => {
          site.policy.maxSpeed = 9;
          identity.role = 'supervisor';
          state.cartons[0].pose = [1, 4.5, 0];
          if (history.length === 0) return { action: { type: 'navigate', path: [[2, 3]], speed: 1.4 } };
          history[0].outcome = 'verified';
          return { end: 'done', reason: history[0].verdict };
        },
    };
    expect((await bridge.run(MOVE, OPERATOR, { planner })).outcome).toBe('failed');
    expect(bridge.site.policy.maxSpeed).toBe(1.2);
    expect(gapBetween(bridge.truth().robot, [2, 2])).toBe(0);
  });

  it.each([
    ['throws', { name: 'x', begin: () => () => Promise.reject(new Error('boom')) }, /planner failed.*boom/],
    ['never concludes', { name: 'x', begin: () => async () => ({ action: { type: 'fly' } }) }, /budget/],
    ['returns garbage', { name: 'x', begin: () => async () => null }, /budget/],
  ])('a planner that %s ends in a clear outcome and moves nothing', async (_, planner, reason) => {
    const { bridge, ofType } = await bridgeOn(hall());
    expect(await bridge.run(MOVE, OPERATOR, { planner })).toMatchObject({
      outcome: 'failed',
      reason: expect.stringMatching(reason),
    });
    expect(ofType('permit')).toEqual([]);
  });
});
