import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import {
  ahead,
  apart,
  box,
  drive,
  FRONT,
  found,
  G,
  grip,
  moveArm,
  peak,
  release,
  rig,
  run,
  stow,
  takeHold,
} from './rig.ts';

const pose = (link, id = 'C') => link.truth().cartons[id];
const height = (link) => link.read().camera.cartons[0].elevation;

describe('the joints', () => {
  it('start stowed, move at the asked speed and end at the goal', () => {
    const link = rig();
    expect(link.read().arm).toEqual({ at: 0, extension: 0, lift: 0.1, opening: 0.06, gripForce: 0 });
    const readings = moveArm(link, { extension: 0.3, lift: 0.5, speed: 0.1 }, 5).map(({ arm }) => arm);
    expect(readings[50].extension - readings[25].extension).toBeCloseTo(0.1, 9);
    expect(readings[50].lift - readings[25].lift).toBeCloseTo(0.1, 9);
    expect(peak(readings.map(({ extension }) => extension))).toBeCloseTo(0.3, 5);
    expect(readings.at(-1).lift).toBeCloseTo(0.5, 5);
  });

  it('keep to their range and top speed', () => {
    const link = rig();
    expect(moveArm(link, { extension: 9, lift: 9, speed: 9 }, 1).at(-1).arm.extension).toBeLessThan(0.25);
    expect(run(link, 7).at(-1).arm).toMatchObject({ extension: expect.closeTo(0.6, 5), lift: expect.closeTo(1.5, 5) });
    const { arm } = moveArm(link, { extension: -9, lift: -9 }, 7).at(-1);
    expect(arm).toMatchObject({ extension: expect.closeTo(-0.6, 5), lift: expect.closeTo(0, 5) });
  });

  it('press at the cap until halted', () => {
    const link = rig({ obstacles: [{ id: 'wall', polygon: box(FRONT + 0.2, -1, FRONT + 0.21, 1) }] });
    const { arm, force } = moveArm(link, { extension: 0.5, maxPush: 25 }, 4).at(-1);
    expect(arm.extension).toBeCloseTo(0.2, 3);
    expect(force.push).toBeCloseTo(25, 3);
    link.halt();
    expect(run(link, 0.04)[0]).toMatchObject({ force: { push: 0 }, arm: { extension: arm.extension } });
  });

  it('go on when what stalled them gives way', () => {
    const link = rig({ cartons: [ahead(0.01, { twin: { bolted: true } })] });
    moveArm(link, { extension: 0.03, speed: 0.01 }, 3);
    link.apply({ type: 'bolt', at: 0, carton: 'C', bolted: false });
    expect(run(link, 3).at(-1).arm.extension).toBeCloseTo(0.03, 5);
  });
});

describe('floor friction', () => {
  it.each([
    [1, 0.4],
    [5, 0.4],
    [14, 0.25],
    [40, 0.9],
  ])('lets %f kg at μ = %f break away at μmg', (mass, friction) => {
    const breakaway = friction * mass * G;
    const push = (maxPush) => {
      const link = rig({ cartons: [ahead(0.002, { twin: { mass, friction } })] });
      moveArm(link, { extension: 0.005, speed: 0.002, maxPush: 0.5 }, 2);
      const from = pose(link);
      const readings = moveArm(link, { extension: 0.05, speed: 0.01, maxPush }, 2);
      return { moved: apart(pose(link), from), force: readings.at(-1).force.push };
    };
    expect(push(0.98 * breakaway)).toEqual({ moved: expect.closeTo(0, 4), force: expect.closeTo(0.98 * breakaway, 1) });
    const over = push(1.02 * breakaway);
    expect(over.moved).toBeGreaterThan(0.015);
    expect(over.force).toBeCloseTo(breakaway, 1);
  });

  it.each([0, 0.7, Math.PI / 4])('stops a carton in v²/2μg, less half a step, at heading %f', (yaw) => {
    const start = [0.57 * Math.cos(yaw), 0.57 * Math.sin(yaw), yaw];
    const link = rig({ robot: { pose: [0, 0, yaw] }, cartons: [{ id: 'C', pose: start, twin: { friction: 0.05 } }] });
    moveArm(link, { extension: 0.6 }, 1.2);
    const from = pose(link);
    link.halt();
    run(link, 2);
    expect(apart(pose(link), from)).toBeCloseTo((0.25 * 0.25) / (2 * 0.05 * G) - 0.25 * 0.005, 4);
  });

  it('passes a push on through a row of cartons, and wedges one against a rack', () => {
    const row = rig({ cartons: [ahead(0.01, { mass: 2 }), ahead(0.41, { id: 'D', mass: 3 })] });
    expect(moveArm(row, { extension: 0.05, speed: 0.01 }, 3).at(-1).force.push).toBeCloseTo(0.4 * 5 * G, 1);
    const wedged = rig({ cartons: [ahead(0.01)], obstacles: [{ id: 'rack', polygon: box(FRONT + 0.41, -1, 2, 1) }] });
    expect(moveArm(wedged, { extension: 0.05, speed: 0.01 }, 3).at(-1).force.push).toBeCloseTo(40, 1);
    expect(apart(pose(wedged), ahead(0.01).pose)).toBeLessThan(0.0005);
    expect([...found(row), ...found(wedged)]).toEqual([]);
  });
});

describe('a tap of 2 mm', () => {
  /** Approaches until the encoder stalls, taps, and gives the encoder's advance. It reads noisy sensors alone. */
  function tap(link) {
    const mean = (readings) => readings.reduce((sum, { arm }) => sum + arm.extension, 0) / readings.length;
    link.moveArm({ extension: 0.5, lift: 0.1, speed: 0.01, maxPush: 3, maxLift: 1 });
    let [before, now] = [-1, mean(run(link, 0.2))];
    while (now - before > 0.0005) [before, now] = [now, mean(run(link, 0.2))];
    link.moveArm({ extension: now + 0.002, lift: 0.1, speed: 0.01, maxPush: 40, maxLift: 1 });
    run(link, 0.4);
    return mean(run(link, 0.2)) - now;
  }

  it('tells a free carton from a bolted one at any angle', () => {
    const random = seedrandom('taps');
    const between = (low, high) => low + (high - low) * random();
    for (let trial = 0; trial < 300; trial++) {
      const [bolted, heading, twist, aside] = [trial % 2 === 0, between(-3, 3), between(-3, 3), between(-0.05, 0.05)];
      const size = [between(0.25, 0.6), between(0.2, 0.4)];
      const away = FRONT + 0.01 + (size[0] * Math.abs(Math.cos(twist)) + size[1] * Math.abs(Math.sin(twist))) / 2;
      const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
      const start = [20 + away * cos - aside * sin, 9 + away * sin + aside * cos, heading + twist];
      const link = rig({
        robot: { pose: [20, 9, heading] },
        cartons: [{ id: 'C', pose: start, size, twin: { bolted, mass: between(2, 9) } }],
        twin: { noise: {} },
        link: { seed: trial },
      });
      const advance = tap(link);
      const moved = apart(pose(link), start);
      expect(Math.abs(advance - (bolted ? 0 : 0.002)), `trial ${trial}`).toBeLessThan(0.0004);
      expect(bolted ? moved === 0 : moved < 0.003, `trial ${trial}`).toBe(true);
      expect(found(link), `trial ${trial}`).toEqual([]);
    }
  });
});

describe('the gripper', () => {
  it.each([
    [0.014, 0, true],
    [0.016, 0, false],
    [0.005, 0.029, true],
    [0.005, 0.031, false],
  ])('%f m short of a carton and %f m above it: holds is %s', (gap, lift, holds) => {
    const link = rig({ cartons: [ahead(0.2)] });
    moveArm(link, { extension: 0.2 - gap, lift }, 2);
    expect(grip(link, 60)).toMatchObject(holds ? { opening: 0.02, gripForce: 60 } : { opening: 0, gripForce: 0 });
  });

  it('catches nothing with pads that are already shut', () => {
    const link = rig({ cartons: [ahead(0.2)] });
    grip(link, 60);
    expect(takeHold(link).gripForce).toBe(0);
  });

  const weight = 8 * G;
  function tryLift({ maxLift = 150, force = 80, twin = {} }) {
    const link = rig({ cartons: [ahead(0.2, { mass: 8, twin })] });
    takeHold(link, force);
    const { arm, force: read } = moveArm(link, { lift: 0.1, speed: 0.02, maxLift }, 1).at(-1);
    return { link, lift: arm.lift, pull: read.lift, height: height(link) };
  }

  it.each([{ maxLift: 1.01 * weight }, { force: (1.01 * weight) / 1.6 }])(
    'lifts with a hundredth to spare: %o',
    (limits) => {
      const { lift, pull, height } = tryLift(limits);
      expect(lift).toBeGreaterThan(0.019);
      expect(height).toBeCloseTo(lift, 5);
      expect(pull).toBeCloseTo(weight, 9);
    },
  );

  it.each([{ maxLift: 0.99 * weight }, { maxLift: 120, twin: { bolted: true } }])('stalls at the cap: %o', (limits) => {
    const { link, ...result } = tryLift(limits);
    expect(result).toEqual({ lift: expect.closeTo(0, 5), height: 0, pull: limits.maxLift });
    link.halt();
    expect(run(link, 0.04)[0]).toMatchObject({ force: { lift: 0 }, arm: { gripForce: 80 } });
  });

  it.each([{ force: (0.99 * weight) / 1.6 }, { force: 80, twin: { bolted: true } }])('slips off: %o', (limits) => {
    const { link, ...result } = tryLift(limits);
    expect(result).toEqual({ lift: expect.closeTo(0.02, 3), height: 0, pull: expect.closeTo(1.6 * limits.force, 9) });
    expect(run(link, 0.4).at(-1).arm.gripForce).toBe(limits.force);
    expect(run(link, 0.4).at(-1)).toMatchObject({ arm: { opening: 0, gripForce: 0 }, force: { lift: 0 } });
  });

  it('takes off floor friction what it pulls up', () => {
    const link = rig({ cartons: [ahead(0.2, { mass: 8 })] });
    takeHold(link);
    const { force } = moveArm(link, { extension: 0.1, lift: 0.1, speed: 0.02, maxLift: 50 }, 1).at(-1);
    expect(force.push).toBeCloseTo(-0.4 * (weight - 50), 1);
  });

  it('caps a pull, and slips in the plane when the hold is the lesser', () => {
    const link = rig({ cartons: [ahead(0.2, { twin: { bolted: true } })] });
    takeHold(link, 20);
    const capped = moveArm(link, { extension: 0, speed: 0.02, maxPush: 31 }, 1).at(-1);
    expect(capped).toMatchObject({
      arm: { extension: expect.closeTo(0.195, 4) },
      force: { push: expect.closeTo(-31, 2) },
    });
    expect(moveArm(link, { extension: 0, speed: 0.02, maxPush: 33 }, 1).at(-1).force.push).toBeCloseTo(-32, 2);
    expect(run(link, 1).at(-1).arm).toMatchObject({ opening: 0, gripForce: 0 });
    expect(pose(link)).toEqual(ahead(0.2).pose);
  });

  it('holds a hanging load whatever the cap, and drops it when the grip weakens', () => {
    const link = rig({ cartons: [ahead(0.2, { mass: 8 })] });
    takeHold(link);
    moveArm(link, { lift: 0.3 }, 2);
    const { arm, force } = moveArm(link, { lift: 0.5, maxLift: 10 }, 1).at(-1);
    expect([arm.lift, force.lift]).toEqual([expect.closeTo(0.3, 5), weight]);
    expect(moveArm(link, { lift: 0.2, maxLift: 10 }, 1).at(-1).arm.lift).toBeCloseTo(0.2, 5);
    grip(link, 40);
    expect(run(link, 1).at(-1).arm.gripForce).toBe(0);
    expect(height(link)).toBe(0);
  });
});

describe('carrying', () => {
  it('takes a carton from a shelf to a raised bay without a jump or a violation', () => {
    const link = rig({
      cartons: [ahead(0.2, { elevation: 0.5 })],
      bays: [{ id: 'bay', pose: [-1.75, 0, 0], elevation: 0.3 }],
    });
    let last = [...pose(link), 0.5];
    const step = link.step.bind(link);
    link.step = () => {
      step();
      const now = [...pose(link), height(link)];
      expect(apart(now, last) + Math.abs(now[3] - last[3])).toBeLessThan(0.021);
      last = now;
    };
    takeHold(link, 80, 0.5);
    moveArm(link, { lift: 0.52 }, 1);
    moveArm(link, { extension: -0.5 }, 4);
    expect(moveArm(link, { lift: 0.1 }, 3).at(-1).force.lift).toBeCloseTo(5 * G, 9);
    drive(link, -0.5, 0, 4);
    drive(link, 0, 0, 1);
    drive(link, -0.25, 0, 2);
    run(link, 1);
    moveArm(link, { lift: 0.35 }, 2);
    moveArm(link, { extension: 0.3 }, 4);
    expect(moveArm(link, { lift: 0.3 }, 1).at(-1).force.lift).toBe(0);
    release(link);
    moveArm(link, { extension: 0 }, 2);
    expect(pose(link)).toEqual([expect.closeTo(link.truth().robot[0] + FRONT + 0.505, 4), 0, 0]);
    expect(height(link)).toBeCloseTo(0.3, 5);
    expect(found(link)).toEqual([]);
  });

  it('lets a released carton fall in √(2h/g)', () => {
    const link = rig({ cartons: [ahead(0.2)] });
    takeHold(link);
    moveArm(link, { lift: 0.8 }, 4);
    link.grip({ opening: 0.06, force: 0 });
    const landed = run(link, 1).findIndex(({ camera }) => camera.cartons[0].elevation === 0) + 1;
    expect(Math.abs(landed * 0.04 - Math.sqrt(1.6 / G))).toBeLessThan(0.04);
  });

  it.each([
    [0.4, false],
    [0.05, true],
  ])('leaves a carton of μ = %f on the deck: slides is %s', (friction, slides) => {
    const link = rig({ cartons: [ahead(0.2, { twin: { friction } })] });
    stow(link);
    release(link);
    const before = link.read().camera.cartons[0];
    expect(before.elevation).toBeCloseTo(0.1, 5);
    drive(link, -0.3, 0.3, 2);
    expect(apart(link.read().camera.cartons[0].pose, before.pose) > 0.01).toBe(slides);
    expect(link.read().camera.cartons[0].elevation).toBeCloseTo(0.1, 5);
  });

  it('grips a carton on the deck again', () => {
    const link = rig({ cartons: [ahead(0.2)] });
    stow(link);
    release(link);
    expect(grip(link, 80).gripForce).toBe(80);
    expect(link.read().force.lift).toBe(0);
    expect(moveArm(link, { lift: 0.15 }, 1).at(-1).force.lift).toBeCloseTo(5 * G, 9);
    expect(height(link)).toBeCloseTo(0.15, 5);
  });

  it('is stopped by a load that meets a wall', () => {
    const link = rig({ cartons: [ahead(0.2)], obstacles: [{ id: 'wall', polygon: box(1.2, -1, 1.21, 1) }] });
    takeHold(link);
    moveArm(link, { lift: 0.1 }, 1);
    drive(link, 0.1, 0, 5);
    expect(pose(link)[0]).toBeCloseTo(1, 2);
    // The pads slip until their 128 N, less the 64 N of the wheels, have stopped 80 kg.
    // The moment of impact is known only to a step, which is 1 mm here.
    const slip = (0.1 * 0.1) / (2 * 0.8) - 0.1 * 0.005;
    expect(Math.abs(link.truth().robot[0] - 0.25 - slip)).toBeLessThan(0.001);
    expect(link.read().force.push).toBeCloseTo(64, 1);
    expect(found(link)).toContain('contact wall');
  });
});
