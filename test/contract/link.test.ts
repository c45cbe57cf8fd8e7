import { describe, expect, it } from 'vitest';
import { TICK } from '../../adapters/ports/link.ts';
import { abilitiesSchema } from '../../safety/schema/abilities.ts';
import { GRIPPER } from '../../safety/schema/readings.ts';
import { armGoal, BOLTED, during, OPEN_FLOOR, TINY_SITE } from '../adapters/ros/support/rig.ts';
import { LINKS } from './links.ts';

describe.each(LINKS)('the RobotLink contract: $name', ({ open, keepsCaps }) => {
  it('gives a fresh reading of every sensor, in the frames of the port', async () => {
    const walker = { people: [{ id: 'ann', route: [[5, 4.5]] }] };
    const { link } = await open({ ...TINY_SITE, twin: walker });
    await link.tick();
    const { now, ...readings } = link.read();
    expect(abilitiesSchema.parse(link.abilities)).toMatchObject({ arm: true, force: true, camera: true, people: true });
    expect(Object.keys(readings).sort()).toEqual(['arm', 'base', 'camera', 'force', 'people', 'scan']);
    for (const { at } of Object.values(readings)) {
      expect(at).toBeLessThanOrEqual(now);
      expect(now - at).toBeLessThan(0.15);
    }
    const near = (...values) => values.map((value) => expect.closeTo(value, 1));
    expect(readings.base.pose).toEqual(near(3, 3, 0));
    expect(readings.people.positions).toEqual([near(2, 1.5)]);
    expect(readings.camera.cartons).toEqual([
      { id: 'C-104', pose: near(0.85, 0, 0), elevation: expect.closeTo(0, 3), size: near(0.4, 0.3), color: 'red' },
    ]);
    const { origin, angleMin, angleStep, ranges } = readings.scan;
    expect(angleStep).toBeGreaterThan(0);
    expect(origin[0] + ranges[Math.round((-origin[2] - angleMin) / angleStep)]).toBeCloseTo(0.65, 1);
  });

  it('ticks at 25 Hz', async () => {
    const { link } = await open(OPEN_FLOOR);
    const start = link.read().now;
    await during(link, 1);
    expect(link.read().now - start).toBeCloseTo(25 * TICK, 6);
  });

  it('drives forward, backward and to the left as told', async () => {
    const { link, twin } = await open(OPEN_FLOOR);
    await during(link, 1.2, () => link.drive(0.4, 0));
    expect(link.read().base.speed).toBeCloseTo(0.4, 1);
    expect(link.read().base.pose[0]).toBeGreaterThan(3.25);
    await during(link, 1.2, () => link.drive(-0.2, 0.5));
    expect(twin.truth()).toMatchObject({ speed: expect.closeTo(-0.2, 2), turnRate: expect.closeTo(0.5, 2) });
    expect(link.read().base.turnRate).toBeCloseTo(0.5, 1);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('brakes within two ticks of a halt, and drives again afterwards', async () => {
    const { link, twin } = await open(OPEN_FLOOR);
    await during(link, 1, () => link.drive(0.5, 0));
    link.halt();
    await during(link, 2 * TICK);
    expect(twin.truth().speed).toBeLessThan(0.47);
    await during(link, 0.6);
    expect(twin.truth().speed).toBe(0);
    await during(link, 0.6, () => link.drive(0.2, 0));
    expect(twin.truth().speed).toBeCloseTo(0.2, 2);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('never repeats a velocity', async () => {
    const { link, twin } = await open(OPEN_FLOOR);
    await during(link, 1, () => link.drive(0.3, 0));
    await during(link, 0.8);
    expect(twin.truth().speed).toBe(0);
  });

  it('moves both arm joints no faster than the speed', async () => {
    const { link } = await open(OPEN_FLOOR);
    link.moveArm(armGoal({ extension: 0.2, lift: 0.1, speed: 0.1 }));
    await during(link, 1);
    expect(link.read().arm.extension).toBeLessThan(0.102);
    await during(link, 1.6);
    expect(link.read().arm).toMatchObject({ extension: expect.closeTo(0.2, 2), lift: expect.closeTo(0.1, 2) });
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('replaces an arm goal by the next', async () => {
    const { link } = await open(OPEN_FLOOR);
    link.moveArm(armGoal({ extension: 0.5 }));
    await during(link, 0.6);
    link.moveArm(armGoal({ extension: 0.05 }));
    await during(link, 3);
    expect(link.read().arm.extension).toBeCloseTo(0.05, 2);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('halts the arm where it is, and takes a goal sent right after a halt', async () => {
    const { link } = await open(OPEN_FLOOR);
    link.moveArm(armGoal({ extension: 0.5 }));
    await during(link, 0.6);
    const { extension } = link.read().arm;
    link.halt();
    await during(link, 1);
    expect(link.read().arm.extension - extension).toBeLessThan(0.02);
    link.moveArm(armGoal({ extension: 0.5 }));
    await during(link, 0.2);
    link.halt();
    link.moveArm(armGoal({ extension: 0.02 }));
    await during(link, 1.4);
    expect(link.read().arm.extension).toBeCloseTo(0.02, 2);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('never starts a goal that a halt overtook', async () => {
    const { link } = await open(OPEN_FLOOR);
    link.moveArm(armGoal({ extension: 0.5 }));
    link.halt();
    await during(link, 3);
    expect(link.read().arm.extension).toBeLessThan(0.02);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('stops pushing at the cap, and backs off', async () => {
    const { link } = await open(BOLTED);
    link.moveArm(armGoal({ extension: 0.28 }));
    await during(link, 1.8);
    link.moveArm(armGoal({ extension: 0.35, speed: 0.01, maxPush: 20 }));
    let peak = 0;
    await during(link, 4, () => {
      peak = Math.max(peak, link.read().force.push);
    });
    expect(peak).toBeGreaterThan(17);
    if (keepsCaps) expect(peak).toBeLessThan(22);
    expect(link.read().arm.extension).toBeLessThan(0.31);
    link.takeTrouble();
    link.moveArm(armGoal({ extension: 0.1, maxPush: 20 }));
    await during(link, 1.6);
    expect(link.read().arm.extension).toBeCloseTo(0.1, 2);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('grips and lifts a carton, and keeps its hold through a halt', async () => {
    const { link } = await open(TINY_SITE);
    link.grip({ opening: GRIPPER.open, force: 60 });
    link.moveArm(armGoal({ extension: 0.29 }));
    await during(link, 1.8);
    link.moveArm(armGoal({ extension: 0.3, speed: 0.01 }));
    await during(link, 1.4);
    link.grip({ opening: GRIPPER.closed, force: 60 });
    await during(link, 1.2);
    link.moveArm(armGoal({ extension: 0.3, lift: 0.1 }));
    await during(link, 1);
    link.halt();
    await during(link, 3);
    const { arm, force } = link.read();
    expect(arm).toMatchObject({ opening: expect.closeTo(GRIPPER.wall, 2), gripForce: expect.closeTo(60, -1) });
    expect(force.lift).toBeCloseTo(5 * 9.81, -1);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('halts at a command that is not a number, and says so once', async () => {
    const { link, twin } = await open(OPEN_FLOOR);
    await during(link, 0.4, () => link.drive(0.3, 0));
    await during(link, 0.6, () => link.drive(Number.NaN, 0));
    expect(twin.truth().speed).toBe(0);
    expect(link.takeTrouble()?.kind).toBe('goal');
    expect(link.takeTrouble()).toBeUndefined();
  });

  it('stops the robot when it is closed, and takes a halt after that', async () => {
    const { link, twin, idle } = await open(OPEN_FLOOR);
    await during(link, 1, () => link.drive(0.5, 0));
    await link.close();
    link.halt();
    await idle(3 * TICK);
    expect(twin.truth().speed).toBeLessThan(0.45);
  });
});
