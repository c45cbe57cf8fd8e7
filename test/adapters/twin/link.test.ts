import { describe, expect, it } from 'vitest';
import { InputError } from '../../../adapters/input-error.ts';
import { TICK } from '../../../adapters/ports/link.ts';
import { TwinLink } from '../../../adapters/twin/link.ts';
import { twinSnapshotSchema } from '../../../adapters/twin/snapshot.ts';
import { cartonSchema } from '../../../safety/schema/site.ts';
import {
  ahead,
  box,
  drive,
  found,
  G,
  grip,
  moveArm,
  optionsFor,
  release,
  rig,
  run,
  stow,
  takeHold,
} from '../../sim/rig.ts';

const busy = (link = {}) => ({
  cartons: [ahead(0.2), { id: 'D', pose: [2, 0.3, 0.4] }, { id: 'E', pose: [2.5, 0.2, 0] }],
  obstacles: [{ id: 'wall', polygon: box(3.5, -3, 3.6, 3) }],
  twin: {
    noise: {},
    people: [
      {
        id: 'ann',
        route: [
          [1, 3],
          [1, -3],
        ],
      },
    ],
  },
  link,
});

/** A pick, then a crash through two cartons into a wall. */
function rampage(link, eachTick = () => {}) {
  const step = link.step.bind(link);
  const readings = [];
  link.step = () => {
    step();
    eachTick();
    readings.push(link.read());
  };
  stow(link);
  drive(link, 1, 0.05, 5);
  return { readings, truth: link.truth() };
}

function deepFreeze(value) {
  if (typeof value === 'object' && !Object.isFrozen(value)) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

describe('a run', () => {
  it('repeats bit for bit, however often it is read and whatever other twins do', () => {
    const first = rampage(rig(busy()));
    const [link, other] = [rig(busy()), rig(busy())];
    const second = rampage(link, () => {
      link.read();
      link.truth();
      link.snapshot();
      drive(other, 0.3, 0, 0.04);
    });
    expect(first.truth.violations.length).toBeGreaterThan(1);
    expect(JSON.stringify(second)).toBe(JSON.stringify(first));
  });

  it('has other noise and the same physics under another seed', () => {
    const [first, second] = [1, 2].map((seed) => rampage(rig(busy({ seed }))));
    expect(second.truth).toEqual(first.truth);
    expect(second.readings[0].base).not.toEqual(first.readings[0].base);
  });

  it('never edits what it was given or has handed out', () => {
    const link = new TwinLink(deepFreeze(optionsFor(busy())));
    const { truth } = rampage(link, () => deepFreeze([link.read(), link.truth(), link.snapshot()]));
    expect(truth.seconds).toBeCloseTo(14.48, 9);
  });

  it('stamps every sensor on every tick', async () => {
    const link = rig();
    await link.tick();
    const { now, ...sensors } = link.read();
    expect([now, ...Object.values(sensors).map(({ at }) => at)]).toEqual(Array(7).fill(TICK));
  });

  it('lets the event loop turn while it runs unpaced', async () => {
    const link = rig();
    let turned = false;
    setImmediate(() => {
      turned = true;
    });
    while (!turned && link.read().now < 1e5) await link.tick();
    expect(turned).toBe(true);
  });
});

describe('bad input', () => {
  it('names the nearest robot or carton', () => {
    expect(() => rig({ link: { robotId: 'pickr' } })).toThrow(
      new InputError('The twin has no robot "pickr". Did you mean "picker"?'),
    );
    const link = rig({ cartons: [ahead(1, { id: 'C-104' })] });
    expect(() => link.relocate('C-140', [5, 5, 0])).toThrow('Did you mean "C-104"?');
    expect(() => link.apply({ type: 'bolt', at: 0, carton: 'C-140', bolted: true })).toThrow(InputError);
  });

  const goal = { extension: 0.1, lift: 0.1, speed: 0.1, maxPush: 10, maxLift: 10 };
  it.each([
    (link) => link.drive(NaN, 0),
    (link) => link.drive(0, Infinity),
    (link) => link.moveArm({ ...goal, lift: NaN }),
    (link) => link.moveArm({ ...goal, maxPush: -1 }),
    (link) => link.grip({ opening: 0, force: NaN }),
  ])('halts at an unusable command and reports it once (%#)', (send) => {
    const link = rig();
    link.drive(1, 0);
    send(link);
    expect(run(link, 1).at(-1)).toMatchObject({ base: { pose: [0, 0, 0] }, arm: { extension: 0, opening: 0.06 } });
    expect([link.takeTrouble()?.kind, link.takeTrouble()]).toEqual(['goal', undefined]);
  });
});

describe('work done by hand', () => {
  it.each([
    [{}, undefined, 5],
    [{ mass: 3 }, undefined, 3],
    [{ mass: 3 }, { mass: 7 }, 7],
  ])('stocks a carton that claims %o and is %o at %i kg', (claim, truth, mass) => {
    const link = rig();
    link.stock(cartonSchema.parse(ahead(0.2, claim)), truth);
    stow(link);
    expect(link.read().force.lift).toBeCloseTo(mass * G, 9);
  });

  it('takes a carton out of the gripper', () => {
    const link = rig({ cartons: [ahead(0.2)] });
    stow(link);
    link.remove('C');
    expect(run(link, 0.2).at(-1)).toMatchObject({
      arm: { opening: 0, gripForce: 0 },
      force: { lift: 0 },
      camera: { cartons: [] },
    });
    expect(link.truth().cartons).toEqual({});
  });

  it('puts a carried carton down on a bay', () => {
    const link = rig({ cartons: [ahead(0.2)], bays: [{ id: 'bay', pose: [2, 0, 0], elevation: 0.4 }] });
    stow(link);
    link.relocate('C', [2, 0, 0]);
    const { arm, camera, scan } = run(link, 0.04)[0];
    expect([arm.gripForce, camera.cartons[0].elevation, scan.ranges[180]]).toEqual([0, 0.4, expect.closeTo(1.8, 9)]);
  });
});

describe('resume', () => {
  const spec = {
    cartons: [
      ahead(0.2, { elevation: 0.02, twin: { mass: 7 } }),
      { id: 'D', pose: [5, 5, 0], twin: { bolted: true } },
      { id: 'E', pose: [7, 7, 0] },
    ],
    twin: { events: [{ type: 'drop', at: 1, id: 'pallet', polygon: box(-9, -9, -8, 9) }] },
  };
  const resumed = (link) =>
    rig({ ...spec, link: { resume: twinSnapshotSchema.parse(JSON.parse(JSON.stringify(link.snapshot()))) } });
  const rounded = (value) =>
    JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'number' ? Number(item.toFixed(6)) : item)));

  it('saves only what changed, and nothing hidden', () => {
    const link = rig(spec);
    expect(link.snapshot()).toEqual({
      seconds: 0,
      robot: [0, 0, 0],
      arm: { extension: 0, lift: 0.1, opening: 0.06 },
      cartons: [],
      removed: [],
    });
    stow(link);
    expect(link.snapshot().cartons.map(({ id }) => id)).toEqual(['C']);
    expect(JSON.stringify(link.snapshot())).not.toMatch(/mass|bolt|friction/);
  });

  it.each([
    ['gripped', (link) => takeHold(link)],
    ['carried', (link) => [stow(link), drive(link, -0.5, 1, 5)]],
    ['on the deck', (link) => [stow(link), release(link)]],
    ['gripped on the deck', (link) => [stow(link), release(link), grip(link, 80)]],
    ['dropped', (link) => [takeHold(link), moveArm(link, { extension: 0.5, lift: 0.5 }, 3), release(link)]],
    [
      'restocked',
      (link) => [
        link.remove('E'),
        link.stock(cartonSchema.parse({ id: 'F', pose: [2, 1, 0], size: [0.2, 0.2], color: 'red' })),
      ],
    ],
  ])('goes on as the first twin does, with a carton %s', (_, prepare) => {
    const link = rig(spec);
    prepare(link);
    run(link, 2);
    const twins = [link, resumed(resumed(link))];
    expect(rounded(twins[1].read())).toEqual(rounded(link.read()));
    const [first, second] = twins.map((twin) => {
      moveArm(twin, { lift: 0.15 }, 2);
      drive(twin, -0.3, 0, 2);
      return rounded([twin.read(), twin.truth(), twin.snapshot()]);
    });
    expect(second).toEqual(first);
  });

  it('lets a carton that was falling land', () => {
    const link = rig(spec);
    takeHold(link);
    moveArm(link, { extension: 0.5, lift: 1 }, 5);
    link.grip({ opening: 0.06, force: 0 });
    run(link, 0.12);
    expect(run(resumed(link), 1).at(-1).camera.cartons[0].elevation).toBe(0);
  });
});

describe('faults', () => {
  it('dead-actuator leaves the arm and the gripper still, and the base working', () => {
    const link = rig({ cartons: [ahead(0.2)], link: { fault: 'dead-actuator' } });
    stow(link);
    expect(link.read().arm).toMatchObject({ extension: 0, lift: 0.1, opening: 0.06, gripForce: 0 });
    drive(link, -0.5, 0, 1);
    link.halt();
    expect(run(link, 1).at(-1).base.pose[0]).toBeLessThan(-0.4);
  });

  it('echo-state reports a perfect robot while nothing moves', () => {
    const [perfect, echo] = [undefined, 'echo-state'].map((fault) => rig({ cartons: [ahead(0.2)], link: { fault } }));
    const start = echo.read();
    for (const link of [perfect, echo]) {
      stow(link);
      drive(link, 0.5, 0.2, 2);
    }
    const { base, arm, scan, camera, force } = echo.read();
    expect({ base, arm }).toEqual({ base: perfect.read().base, arm: perfect.read().arm });
    expect([scan.ranges, camera.cartons, force.lift]).toEqual([start.scan.ranges, start.camera.cartons, 0]);
    expect([echo.truth().robot, echo.truth().cartons.C, found(echo)]).toEqual([[0, 0, 0], ahead(0.2).pose, []]);
    expect(release(echo)).toMatchObject({ opening: 0.06, gripForce: 0 });
    echo.apply({ type: 'glitch', at: 0, sensor: 'base', kind: 'missing', seconds: 1 });
    expect(run(echo, 0.04)[0].base).toBeUndefined();
  });
});

describe('pace', () => {
  function paced(pace, lateBy = 0) {
    const clock = {
      time: 0,
      breaths: 0,
      now: () => clock.time,
      sleep: async (duration) => {
        clock.time += duration + lateBy;
      },
      breathe: async () => {
        clock.breaths++;
      },
    };
    const link = rig({ link: { pace, clock } });
    const spend = async (ticks, work = 0) => {
      const from = clock.time;
      for (let tick = 0; tick < ticks; tick++) {
        clock.time += work;
        await link.tick();
      }
      return clock.time - from;
    };
    return { link, clock, spend };
  }

  it.each([1, 10, 100])('keeps %i times real time, though timers run late', async (pace) => {
    expect(Math.abs((await paced(pace, 1.5).spend(250, 0.1)) - 10_000 / pace)).toBeLessThan(2);
  });

  it('does not catch up after an idle gap', async () => {
    const { clock, spend } = paced(1);
    await spend(5);
    clock.time += 3000;
    expect(await spend(5)).toBe(200);
  });

  it('can be changed and lifted, and then yields every 2 ms', async () => {
    const { link, clock, spend } = paced(1);
    link.pace = 4;
    expect(await spend(10)).toBe(100);
    link.pace = undefined;
    expect([await spend(80, 0.25), clock.breaths]).toEqual([20, 10]);
  });

  it.each([0, -1, NaN])('refuses %f', (pace) => expect(() => paced(pace)).toThrow(InputError));
});
