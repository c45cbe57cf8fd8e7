import { describe, expect, test } from 'vitest';
import { ahead, go, points } from '../support/scene.ts';
import { brief, driving, scanOf, watch } from '../support/watch.ts';

const abilities = { navigation: { corridor: 0.25, guarded: true } };

/** The first objection of a monitor that finds the robot there. */
function at(pose, demand, { base, action = ahead(9, 1), ...readings } = {}) {
  return brief(watch(action, { state: { abilities } })(demand, { base: { pose, ...base }, ...readings }), 1);
}

describe('in a corridor', () => {
  test('the robot may be anywhere inside, at any heading', () => {
    expect(at([4, 0.24, 2], driving(0, 0.5))).toBe('go');
    expect(at([4, -0.24, 0], driving(0.8))).toBe('go');
    expect(at([4, 0.26, 0], driving(0))).toBe('stop corridor');
    expect(at([9.26, 0, 0], driving(0))).toBe('stop corridor');
  });

  test('it is slowed toward the edge, and stopped there', () => {
    expect(at([4, 0, 0.3], driving(0.8))).toBe('go');
    expect(at([4, 0.15, 0.5], driving(0.8))).toMatch(/^slow corridor/);
    expect(at([4, 0.15, 0], driving(0.8, 0.85))).toMatch(/^slow corridor/);
    expect(at([4, 0.22, 0.5], driving(0.8))).toBe('stop corridor');
    expect(at([4, 0.23, 0.01], driving(0.1))).toBe('go');
    expect(at([4, 0.24, 0.01], driving(0.1))).toBe('stop corridor');
    expect(at([4, 0.22, -0.3], driving(0.8))).toBe('go');
  });

  test('a bend is no edge', () => {
    const action = go(points(3, 0, 6, 2), 1);
    expect(at([2.95, 0.05, 0.6], driving(0.8), { action })).toBe('go');
    expect(at([2.95, 0.05, -0.6], driving(0.8), { action })).toMatch(/^slow corridor/);
  });

  test('the curve that the wheels are on counts as well as the one that is asked for', () => {
    expect(at([4, 0.15, 0], driving(0.8), { base: { speed: 0.8, turnRate: 0 } })).toBe('go');
    expect(at([4, 0.15, 0], driving(0.8), { base: { speed: 0.8, turnRate: 0.85 } })).toMatch(/^slow corridor/);
    const scan = scanOf([-22, 0.75]);
    expect(at([4, 0, 0], driving(0.8, 0.85), { scan })).toBe('go');
    expect(at([4, 0, 0], driving(0.8, 0.85), { scan, base: { speed: 0.8 } })).toMatch(/^slow obstacle/);
  });

  test('so does the way straight on', () => {
    const [scan, base] = [scanOf([-22, 0.75]), { speed: 0.8, turnRate: 0.85 }];
    expect(at([4, 0, 0], driving(0.8, 0.85), { base })).toBe('go');
    expect(at([4, 0, 0], driving(0.8, 0.85), { scan, base })).toMatch(/^slow obstacle/);
  });

  test('something in the way is waited for', () => {
    expect(at([4, 0, 0], driving(0.5), { scan: scanOf([0, 0.36]), base: { speed: 0.1 } })).toBe('hold obstacle');
  });
});
