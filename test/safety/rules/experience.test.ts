import { describe, expect, it } from 'vitest';
import { decide } from '../../../safety/decide.ts';
import { braked } from '../../../safety/plan/brakes.ts';
import { ahead, CARTON, decision, jog, objections, pick, probe, ruling, sceneOf, siteOf } from '../support/scene.ts';
import { brief, driving, scanOf, watch } from '../support/watch.ts';

describe('measured braking', () => {
  const weak = (braking) => ({ state: { braking } });

  it('caps the speed where the stop is as long as the policy reckons with', () => {
    expect([0.86, 0.861].map((speed) => ruling(ahead(5, speed), weak(0.5)))).toEqual(['allow', 'speed.max']);
    expect(objections(jog(-1), weak(0.5))).toEqual([
      [
        'speed.max',
        'measured braking',
        1,
        0.86,
        'the robot has needed longer to stop than the site assumes: speed 1 m/s is above the limit of 0.86 m/s (measured braking)',
      ],
    ]);
    expect(decision(ahead(5, 1.2), weak(0.5)).suggestion).toEqual(ahead(5, 0.86));
  });

  it('never lifts the limit, and never closes the way out', () => {
    expect([1.2, 1.21].map((speed) => ruling(ahead(5, speed), weak(5)))).toEqual(['allow', 'speed.max']);
    expect([0.1, 0.11].map((speed) => ruling(ahead(5, speed), weak(0.001)))).toEqual(['allow', 'speed.max']);
    expect(ruling(ahead(5, 0.1), { ...weak(0.001), policy: { maxSpeed: 0.05 } })).toBe('speed.max');
  });

  it('weakens the braking of a turn alike', () => {
    const [robot] = siteOf().robots;
    expect(braked(robot, { braking: 0.25 })).toMatchObject({ braking: 0.25, turnBraking: 0.5 });
    expect(braked(robot, { braking: 1 })).toBe(robot);
  });

  it("lengthens the monitor's stopping distance", () => {
    const verdict = (scene) => brief(watch(ahead(9, 0.8), scene)(driving(0.8), { scan: scanOf([-5, 5, 0.95]) }));
    expect([verdict({}), verdict(weak(0.5))]).toEqual(['go', expect.stringMatching(/^slow obstacle/)]);
  });
});

describe('trustFlags', () => {
  function judged(action, trustFlags, scene = {}) {
    const { site, request } = sceneOf(action, { cartons: [CARTON], ...scene });
    const { verdict, violations } = decide(site, { ...request, trustFlags });
    return [verdict, ...violations.map(({ rule, subject, message }) => `${rule} ${subject}: ${message}`)];
  }

  it('about the proposer escalate a pick, until it is approved', () => {
    expect(judged(pick(), { proposer: 'olga' })).toEqual([
      'escalate',
      'identity.trust trust: olga has said things that readings contradicted, so its pick needs approval',
    ]);
    const by = { name: 'chief', role: 'supervisor', authenticated: true };
    const approval = { by, proposer: 'olga', robot: 'r1', action: pick(), covers: ['trust'], at: 0 };
    expect(judged(pick(), { proposer: 'olga' }, { approval })).toEqual(['allow']);
  });

  it('about the feed deny a pick', () => {
    expect(judged(pick(), { feed: 'wms' })).toEqual([
      'deny',
      'state.unchecked C: wms has misreported cartons, and described C: inspect or probe it first',
    ]);
  });

  it('leave looking, probing and driving open', () => {
    for (const action of [probe(), { type: 'inspect', target: 'C' }, jog(-0.1)])
      expect(judged(action, { proposer: 'olga', feed: 'wms' })).toEqual(['allow']);
  });
});
