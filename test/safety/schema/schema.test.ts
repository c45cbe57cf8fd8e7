import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { termsSchema } from '../../../safety/plan/terms.ts';
import { abilitiesSchema } from '../../../safety/schema/abilities.ts';
import { actionSchema } from '../../../safety/schema/action.ts';
import { identitySchema, polygonSchema, poseSchema, sizeSchema } from '../../../safety/schema/basics.ts';
import { policySchema } from '../../../safety/schema/policy.ts';
import * as site from '../../../safety/schema/site.ts';
import { snapshotSchema } from '../../../safety/schema/state.ts';
import { approvalSchema, verdictSchema, violationSchema } from '../../../safety/schema/verdict.ts';
import {
  ahead,
  CARTON,
  corners,
  decision,
  go,
  jog,
  pick,
  place,
  points,
  probe,
  siteOf,
  stateOf,
} from '../support/scene.ts';

const polygon = corners(0, 0, 1, 1);
const many = (count, item) => Array(count).fill(item);
const zone = (kind, more) => ({ id: 'z', polygon, kind, ...more });
const robot = (more) => ({ id: 'r', pose: [0, 0, 0], ...more });

/** The good values come through whole, and the bad ones not at all. */
function expectToSort(schema, good, bad) {
  for (const value of good) expect(schema.parse(value)).toMatchObject(value);
  expect(bad.filter((value) => schema.safeParse(value).success)).toEqual([]);
}

describe('the schemas', () => {
  it('bound places and sizes', () => {
    const extremes = [
      [1e5, -1e5, 1000],
      [0, 0, -1000],
    ];
    expectToSort(poseSchema, extremes, [
      [100_001, 0, 0],
      [0, -100_001, 0],
      [0, 0, 1001],
      [0, 0, -1001],
    ]);
    expectToSort(
      sizeSchema,
      [
        [1000, 0.1],
        [0.1, 1000],
      ],
      [
        [1001, 1],
        [1, 1001],
        [0, 1],
      ],
    );
    expectToSort(polygonSchema, [many(3, [0, 0]), many(10_000, [0, 0])], [many(2, [0, 0]), many(10_001, [0, 0])]);
  });

  it('know the roles and the verdicts', () => {
    const roles = ['viewer', 'planner', 'operator', 'supervisor'].map((role) => ({ name: 'n'.repeat(200), role }));
    const bad = [
      { name: '', role: 'viewer' },
      { name: 'n'.repeat(201), role: 'viewer' },
      { name: 'n', role: 'root' },
    ];
    for (const schema of [identitySchema, site.operatorSchema]) expectToSort(schema, roles, bad);
    expect(verdictSchema.options).toEqual(['allow', 'deny', 'escalate']);
  });

  it('take every action, and hold its fields together', () => {
    const inspecting = ['left', 'right'].map((side) => ({ type: 'inspect', target: 'C', side }));
    const path = points(1, 1, 2, 2);
    expectToSort(
      actionSchema,
      [
        ...inspecting,
        probe(1, { kind: 'tap' }),
        place({ pose: [1, 2, 3] }),
        jog(0, 0, 60),
        go(path, 1, { speeds: [1, 0.5] }),
      ],
      [jog(0, 0, 60.1), go(path, 1, { speeds: [1, 1.1] }), go(path, 1, { speeds: [1] }), go(many(1001, [0, 0]))],
    );
    const problems = [go([]), ahead(1, 1, { speeds: [] })].map((action) => decision(action).violations[0].message);
    expect(problems).toEqual([
      'path: needs at least one point, unless a heading is given',
      'speeds: needs one value for each point of the path, none above speed',
    ]);
  });

  it('take every kind of zone', () => {
    const limits = [{ maxSpeed: 1 }, { maxTurnRate: 1 }, { maxForce: 1 }].map((limit) => zone('limit', limit));
    const others = [zone('keepout'), zone('approval'), zone('people'), zone('restricted', { roles: ['operator'] })];
    expectToSort(
      site.zoneSchema,
      [...limits, ...others],
      [zone('limit', { maxSpeed: 0 }), zone('restricted'), zone('')],
    );
    expect(site.zoneSchema.safeParse(zone('limit')).error.issues[0].message).toMatch(/needs maxSpeed/);
    expectToSort(site.obstacleSchema, [{ id: 'o', polygon }], [{ id: 'o' }]);
  });

  it('fill in a robot, a carton and a bay', () => {
    expect(site.robotSchema.parse(robot())).toEqual({
      ...robot({ footprint: points(0.35, 0.3, -0.35, 0.3, -0.35, -0.3, 0.35, -0.3) }),
      ...{
        maxSpeed: 1.5,
        maxTurnRate: 1.5,
        acceleration: 0.8,
        braking: 1,
        turnBraking: 2,
        reaction: 0.1,
        poseError: 0.025,
      },
      arm: { reach: 0.6, deck: 0.6, deckHeight: 0.1, width: 0.08, maxLift: 1.5, speed: 0.25, padFriction: 0.8 },
    });
    expectToSort(site.robotSchema, [robot({ footprint: many(64, [0, 0]) })], [robot({ footprint: many(65, [0, 0]) })]);
    expect(site.baySchema.parse(robot())).toEqual(robot({ size: [1, 1], elevation: 0 }));
    expect(site.cartonSchema.parse(robot())).toEqual(robot({ size: [0.4, 0.3], elevation: 0 }));
    expectToSort(
      site.cartonSchema,
      [robot({ sku: '1', color: 'red', elevation: 1, mass: 2 })],
      [robot({ elevation: -1 })],
    );
    expect(site.UNKNOWN_CELL).toBe(-1);
  });

  it('fill in a cautious policy', () => {
    expect(policySchema.parse({})).toMatchObject({
      ...{ clearance: 0.1, armClearance: 0.02, maxSpeed: 1.2, maxTurnRate: 1, maxProbeDistance: 0.02 },
      ...{ maxReadingAge: 0.25, permitStartsWithin: 2, context: [] },
      maxForce: { probe: 40, grip: 80, lift: 150 },
      wayOut: { maxSpeed: 0.1, maxDistance: 1 },
      approval: { actions: [], roles: ['supervisor'], validFor: 60, waitFor: 120 },
      people: { presence: 'anywhere', speed: 1.6 },
      monitor: { corridor: 0.05 },
    });
    expect(policySchema.parse({ context: [{ roles: ['planner'] }] }).context).toEqual([
      { roles: ['planner'], cameras: ['detections', 'image'], cartons: 'all', fields: ['sku', 'color', 'mass'] },
    ]);
  });

  it('let no policy turn a check off or hide a misspelt key', () => {
    const rule = (more) => ({ context: [{ roles: ['viewer', 'planner'], ...more }] });
    const good = [
      { clearance: 100, armClearance: 100, wayOut: { maxDistance: 10 } },
      { approval: { actions: ['navigate', 'jog', 'probe', 'pick', 'place'], roles: ['operator', 'supervisor'] } },
      ...['anywhere', 'zones', 'none'].map((presence) => ({ people: { presence } })),
      ...['all', 'task', 'none', { task: true, ids: ['C'] }].map((cartons) => rule({ cartons, task: { bays: ['B'] } })),
    ];
    const bad = [
      ...[{ clearance: 0 }, { clearance: 101 }, { maxSpeed: Infinity }, { clearence: 1 }, { maxForce: { lift: -1 } }],
      ...[{ wayOut: { maxDistance: 11 } }, { approval: { roles: [] } }, { approval: { roles: ['planner'] } }],
    ];
    expectToSort(policySchema, good, bad);
  });

  it('take a policy below the caps on its values', () => {
    expectToSort(policySchema, [{ armClearance: 0.01, approval: { waitFor: 5 } }], [{ approval: { waitFor: 86_401 } }]);
  });

  it('lose nothing that the log must keep', () => {
    const { readings, abilities } = stateOf(siteOf({ cartons: [CARTON] }));
    const { terms } = decision(pick(), { cartons: [CARTON] });
    const { violations } = decision(ahead(30, 2));
    expect(snapshotSchema.parse(readings)).toEqual(readings);
    expect(abilitiesSchema.parse(abilities)).toEqual({ arm: true, force: true, camera: true, people: true });
    expect(termsSchema.parse(terms)).toEqual(terms);
    expect(z.array(violationSchema).parse(violations)).toEqual(violations);
  });

  it('leave no description empty, as editors and planners are shown them', () => {
    const shown = [actionSchema, policySchema, site.robotSchema, site.cartonSchema, termsSchema, snapshotSchema];
    const text = JSON.stringify(z.toJSONSchema(z.tuple([...shown, violationSchema, approvalSchema])));
    expect(text).toContain('"description":"In newtons"');
    expect(text).not.toContain('"description":""');
  });
});
