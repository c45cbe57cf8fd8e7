import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { ahead, apart, box, drive, FRONT, found, moveArm, peak, rig, takeHold } from './rig.ts';

describe('rough handling', () => {
  const obstacles = [{ id: 'wall', polygon: box(4, -9, 4.01, 9) }];

  it.each([
    ['locked', 0.6, () => {}],
    ['locked', 0.03, () => {}],
    ['driven', 0.6, (link) => link.moveArm({ extension: 0.6, lift: 0.1, speed: 0.25, maxPush: 40, maxLift: 1 })],
  ])('does not put a %s finger, %f m out, through a 1 cm wall', (_, extension, eachTick) => {
    const link = rig({ obstacles });
    moveArm(link, { extension }, 3);
    const tips = Array.from({ length: 125 }, () => {
      eachTick(link);
      const { base, arm } = drive(link, 1.5, 0, 0.04)[0];
      return base.pose[0] + (FRONT + arm.extension) * Math.cos(base.pose[2]);
    });
    expect(peak(tips)).toBeLessThan(4.005);
    expect(peak(tips.slice(-20).map((tip) => Math.abs(tip - 4)))).toBeLessThan(0.001);
    expect(found(link)).toContain('contact wall');
  });

  it('does not put a load through a 1 cm wall', () => {
    const link = rig({ obstacles, cartons: [ahead(0.2)] });
    takeHold(link);
    moveArm(link, { lift: 0.1 }, 1);
    drive(link, 1.5, 0, 6);
    expect(link.truth().cartons.C[0]).toBeLessThan(3.86);
  });

  it.each([1, 2, 3, 4, 5, 6])(
    'keeps everything finite, inside and without jumps under random commands (%i)',
    (seed) => {
      const random = seedrandom(`abuse ${seed}`);
      const between = (low, high) => low + (high - low) * random();
      const cartons = [0, 1, 2, 3, 4, 5].map((index) => ({
        id: `C-${index}`,
        pose: [1.3 * Math.cos(index), 1.3 * Math.sin(index), between(-3, 3)],
        twin: { mass: between(0.5, 20), bolted: index === 5 },
      }));
      const link = rig({
        cartons,
        bounds: [
          [-2, -2],
          [2, 2],
        ],
      });
      let last = link.truth();
      for (let move = 0; move < 20; move++) {
        const [speed, turnRate] = move % 4 === 3 ? [0, 0] : [between(-1, 1.5), between(-1.5, 1.5)];
        link.moveArm({
          extension: between(-0.6, 0.9),
          lift: Math.max(0, between(-0.2, 0.1)),
          speed: 0.25,
          maxPush: between(3, 200),
          maxLift: 300,
        });
        for (let tick = 0; tick < 40; tick++) {
          if (tick % 12 === 0) link.grip({ opening: random() < 0.5 ? 0 : 0.06, force: 120 });
          drive(link, speed, turnRate, 0.04);
          const now = link.truth();
          const poses = [now.robot, ...Object.values(now.cartons)];
          const before = [last.robot, ...Object.values(last.cartons)];
          expect(peak(poses.map(([x, y]) => Math.max(Math.abs(x), Math.abs(y))))).toBeLessThan(1.9);
          expect(peak(poses.map((pose, index) => apart(pose, before[index])))).toBeLessThan(0.15);
          last = now;
        }
      }
      expect(last.cartons['C-5']).toEqual(cartons[5].pose);
      expect(last.violations.some(({ kind }) => kind === 'contact')).toBe(true);
    },
  );
});
