import { describe, expect, it } from 'vitest';
import { examineRobot } from '../../../adapters/ros/doctor/doctor.ts';
import { filled } from '../../../adapters/ros/own-arm/template.ts';
import { abilitiesOf, loadProfile } from '../../../adapters/ros/profile.ts';
import { abilityRule } from '../../../safety/rules/readiness.ts';
import { afterPicking, bayDocks, cartonDocks } from '../../../src/planning/built-in/docks.ts';
import { inSlices } from '../../../src/planning/built-in/slices.ts';
import { grantOf } from '../../../src/runtime/context/grant.ts';
import { PermittedView } from '../../../src/runtime/context/view.ts';
import { OPERATOR, siteOf, stateOf } from '../../safety/support/scene.ts';
import { OWN_ARM, openPicker, PICK, SERVICES, startPicker } from './support/own-arm.ts';
import { profileWith, TINY_SITE } from './support/rig.ts';

const joint = (change) => ({ joints: { ...OWN_ARM.joints, lift_joint: { ...OWN_ARM.joints.lift_joint, ...change } } });
const goal = (template) => ({ pick: { ...OWN_ARM.pick, goal: template } });

describe('a profile with its own arm', () => {
  it.each([
    [{ evidence: {} }, /ownArm\.evidence.*own word is no evidence/],
    [{ evidence: { detections: true, barcode: '/code' } }, /evidence\.barcode.*needs load or weight/],
    [{ wrench: undefined }, /evidence\.weight.*needs ownArm\.wrench/],
    [{ ...SERVICES, stopService: undefined }, /stopService.*cannot be cancelled/],
    [{ pick: { action: '/pick' } }, /pick\.type.*needed for an action/],
    [{ pick: {} }, /pick.*either action or service/],
    [goal({ target: [{ id: '$cartn' }] }), /goal\.target.*id.*Did you mean "\$carton"/],
    [{ stow: { ...OWN_ARM.stow, goal: { x: '$x' } } }, /stow\.goal\.x/],
    [{ carry: [0.6, 0, 0.1] }, /carry.*would show no change/],
    [{ reach: { ...OWN_ARM.reach, y: [-0.5, 0.5] } }, /reach.*within area/],
    [joint({ stowed: [1, 2] }), /lift_joint\.stowed.*within range/],
    [{ joints: {} }, /joints.*needs 1 to/],
  ])('is refused for %j', (change, message) => {
    expect(() => loadProfile(profileWith('twin-own-arm', { ownArm: { ...OWN_ARM, ...change } }))).toThrow(message);
  });

  it.each([
    [{ arm: {} }, /beside ownArm/],
    [{ force: {} }, /ownArm\.wrench/],
    [{ cartons: undefined }, /needs a cartons section/],
  ])('is refused beside %j', (change, message) => {
    expect(() => loadProfile(profileWith('twin-own-arm', change))).toThrow(message);
  });

  it('fills in each value once, with its type', () => {
    const carton = { id: '$x', size: [0.4, 0.3], pose: [0.8, 0.1, 0], z: 0.5 };
    const template = { id: '$carton', at: [{ frame: '$frame', pose: '$pose' }], most: '$maxForce', plan: false };
    const pose = { position: { x: 0.8, y: 0.1, z: 0.5 }, orientation: { x: 0, y: 0, z: 0, w: 1 } };
    expect(filled(template, { skill: 'pick', carton, maxForce: 60, gripForce: 80 }, 'base')).toEqual({
      id: '$x',
      at: [{ frame: 'base', pose }],
      most: 60,
      plan: false,
    });
  });

  it('drives and does not pick while its optional detections are silent', async () => {
    const { propose, link } = await openPicker({ profile: { cartons: { topic: '/nothing', optional: true } } });
    expect(link.warnings.join()).toContain('No carton detections');
    expect((await propose(PICK)).violations[0].rule).toBe('state.ability');
    expect(await propose({ type: 'jog', speed: -0.1, turnRate: 0, duration: 0.3 })).toMatchObject({ verdict: 'allow' });
  });
});

it.each(['fetch', 'stretch', 'tiago'])('%s is permitted a pick and a place, and is marked as untried', async (name) => {
  const profile = loadProfile(name);
  expect(profile.notes.join()).toContain('not been tried on hardware');
  const site = siteOf({ cartons: [{ id: 'C', pose: [3, 0, 0] }], bays: [{ id: 'B', pose: [0, 3, 0] }] });
  const state = stateOf(site, { abilities: abilitiesOf(profile, false) });
  const situation = { site, robot: site.robots[0], state, identity: OPERATOR };
  const [dock] = (await inSlices(cartonDocks(situation, site.cartons[0]))).docks;
  const loaded = afterPicking(situation, site.cartons[0], dock.pose);
  expect((await inSlices(bayDocks(loaded, site.bays[0], loaded.load))).docks).not.toEqual([]);
});

it('a planner is not shown a withheld barcode, and may plan a pick without seeing the detections', () => {
  const policy = { context: [{ roles: ['planner'], cartons: 'none', cameras: [] }] };
  const site = siteOf({ policy, cartons: [{ id: 'VAULT-7', pose: [3, 0, 0] }] });
  const view = new PermittedView(grantOf(site, ['planner']), new Map([['VAULT-7', site.cartons[0]]]), false, site);
  const abilities = abilitiesOf(loadProfile('twin-own-arm'), false);
  const shown = view.state(stateOf(site, { abilities, readings: { ownArm: { barcode: 'VAULT-7' } } }));
  expect(JSON.stringify(shown)).not.toContain('VAULT-7');
  expect(abilityRule({ state: shown, action: PICK })).toEqual([]);
});

it('a rack is solid to an own arm, whose area has no heights', async () => {
  const racks = [{ id: 'A', pose: [4, 3, Math.PI / 2], size: [0.8, 0.6], slots: 1, levels: [0.1] }];
  const { propose } = await openPicker({
    site: { ...TINY_SITE, racks, cartons: [{ id: 'C-104', location: 'A-01-1' }] },
  });
  expect((await propose(PICK)).violations).toMatchObject([{ rule: expect.stringMatching(/^collision/), subject: 'A' }]);
});

describe('doctor', () => {
  async function examine(options) {
    const { clock, address, site } = startPicker(options);
    const { checks, limits } = await clock.run(examineRobot({ ...address, site }));
    const faults = checks.filter(({ status }) => status === 'fault').map(({ code }) => code);
    return { faults, unkept: limits.filter(({ by }) => by === 'nobody').map(({ limit }) => limit) };
  }

  it('passes a sound arm, and says which limits nobody keeps', async () => {
    expect(await examine()).toEqual({ faults: [], unkept: ['grip force'] });
    expect(await examine({ arm: { ...SERVICES, wrench: undefined, evidence: { detections: true } } })).toEqual({
      faults: [],
      unkept: ["the arm's stop on a lost link", 'push and lift force', 'grip force'],
    });
  });

  it.each([
    ['guard.cancel', { arm: { pick: { ...OWN_ARM.pick, action: '/grab' } } }],
    ['action.missing', { guard: false, arm: { pick: { ...OWN_ARM.pick, action: '/grab' } } }],
    ['action.type', { version: 1, arm: { pick: { ...OWN_ARM.pick, type: 'my_msgs/Pick' } } }],
    ['service.missing', { arm: { ...SERVICES, stopService: '/halt' } }],
    ['arm.out', { arm: joint({ stowed: [1, 1.1] }) }],
    ['arm.loaded', { arm: { evidence: { weight: 1e-9 } } }],
  ])('finds %s', async (code, options) => {
    expect((await examine(options)).faults).toEqual([code]);
  });
});
