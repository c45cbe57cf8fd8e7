import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { randomShift } from './random-shift.ts';
import { ann, audit, codesOf, inSeconds, recordsOf, session, standIn, TINY, tiny, viewer } from './support.ts';

const SHIFTS = Number(process.env.PICKBRIDGE_TEST_SHIFTS ?? 3);

const ofType = (dir, type) => recordsOf(dir).filter((record) => record.type === type);
const notesOf = ({ notes }) => notes.join('\n');

/** No finding but those expected, and the twin reproduces every receipt. */
async function expectClean(dir, expected = []) {
  const result = await audit(dir, { resimulate: true });
  expect(result.findings.filter(({ code }) => !expected.includes(code))).toEqual([]);
  expect(result.resimulated).toMatchObject({
    effects: ofType(dir, 'effect').length,
    observations: ofType(dir, 'observation').length,
  });
  return result;
}

describe('the system working is no finding:', () => {
  test('denials of every sort, and a run in shadow mode', async () => {
    const dir = await session(async (_, propose) => {
      for (const action of ['tooFast', 'place', 'dance', null, { type: 'jog', speed: Number.NaN }])
        await propose(action);
      await propose('pick', viewer);
    });
    await session((_, propose) => propose('back'), { log: dir, shadow: true });
    expect(ofType(dir, 'outcome').map(({ outcome }) => outcome)).toEqual(Array(7).fill('refused'));
    await expectClean(dir);
  });

  test.each(['dead-actuator', 'echo-state'])(
    'a task that fails under the fault %s, though its probes ground nothing',
    async (fault) => {
      const dir = await session((bridge) => bridge.run('move C-1 to bay 1', ann), { fault });
      expect(ofType(dir, 'result')[0].outcome).not.toBe('verified');
      await expectClean(dir, ['grounding.no-effect']);
    },
  );

  test('a robot that veers off its permit and is stopped by the monitor, which is a note', async () => {
    const site = tiny({ twin: { events: [{ type: 'veer', turnRate: 3, seconds: 60 }] }, policy: { maxTurnRate: 0.1 } });
    const dir = await session((_, propose) => propose({ type: 'jog', speed: -0.3, turnRate: 0, duration: 2 }), {
      site,
    });
    expect(ofType(dir, 'effect')).toMatchObject([{ endedBy: 'monitor', cause: 'speed' }]);
    expect(notesOf(await expectClean(dir))).toMatch(/turn rate on leg 0 reached .* The monitor ended the action/);
  });

  test('an emergency stop in a drive, then a restart and a reset with the carton still on the deck', async () => {
    const dir = await session(async (bridge, propose) => {
      await propose('pick');
      inSeconds(bridge, 3, () => bridge.emergencyStop(viewer));
      await propose('toBay');
    });
    await session(
      async (bridge, propose) => {
        await propose('back');
        await bridge.reset(ann);
        await propose('back');
      },
      { log: dir },
    );
    expect(ofType(dir, 'outcome').map(({ outcome }) => outcome)).toEqual(['verified', 'failed', 'refused', 'verified']);
    expect(notesOf(await expectClean(dir))).toMatch(/C-1 is on the robot's deck/);
  });

  test('a paced twin whose clock runs on while it is idle', async () => {
    const site = tiny({
      twin: {
        people: [
          {
            id: 'walker',
            route: [
              [4, 4],
              [4, 1],
            ],
          },
        ],
      },
    });
    const dir = await session(
      async (bridge, propose) => {
        const idle = async () => {
          const until = bridge.truth().seconds + 0.5;
          while (bridge.truth().seconds < until) await sleep(2);
        };
        await idle();
        bridge.twin.happen({ type: 'bolt', at: 0, carton: 'C-1', bolted: true }, ann);
        await idle();
        await bridge.stock({ id: 'C-2', pose: [3, 3, 0] }, ann, { mass: 9 });
        await idle();
        setTimeout(() => bridge.stop(), 15);
        await propose('back');
      },
      { site, pace: 50 },
    );
    await expectClean(dir);
  });

  test('an edited site file and a carton that the inventory lacks, which are notes', async () => {
    const dir = await session(() => {});
    await session(() => {}, { log: dir, site: tiny({ cartons: [{ id: 'C-3', pose: [4, 4, 0] }] }) });
    expect(notesOf(await expectClean(dir))).toMatch(/adds cartons: C-3.*drops cartons: C-1/s);
    const stranger = await session(() => {}, { link: standIn(), site: tiny({ cartons: [] }) });
    expect(await audit(stranger)).toMatchObject({
      ok: true,
      notes: expect.arrayContaining([expect.stringMatching(/camera found C-1/)]),
    });
  });

  test.each(Array.from({ length: SHIFTS }, (_, seed) => seed))('a shift of mishaps from seed %i', async (seed) => {
    const result = await audit(await randomShift(seed), { resimulate: true });
    // Chance may well end a shift with a carton astray, or probe with a dead arm.
    expect(result.findings.filter(({ code }) => !['custody.lost', 'grounding.no-effect'].includes(code))).toEqual([]);
  });
});

describe('on a connected robot', () => {
  test('a jump of localization, and another place after a restart, are notes', async () => {
    const link = standIn();
    const dir = await session(
      async (bridge, propose) => {
        link.apply({ type: 'poseJump', at: 0, offset: [0, 0.5, 0] });
        await bridge.look();
        await propose('back');
      },
      { link },
    );
    const elsewhere = tiny({ robots: [{ ...TINY.robots[0], pose: [3, 4, 0] }] });
    await session(() => {}, { log: dir, link: standIn(elsewhere) });
    const result = await audit(dir);
    expect(result.findings).toEqual([]);
    expect(notesOf(result).match(/pose shifted/g)).toHaveLength(2);
  });

  test.each([
    [false, ['authority.motion']],
    [true, []],
  ])('with shadow mode %s, another controller that drives it gives %j', async (shadow, codes) => {
    const link = standIn();
    const dir = await session(
      async (bridge) => {
        const tick = link.tick.bind(link);
        link.tick = () => {
          link.drive(-0.15, 0);
          return tick();
        };
        await bridge.look();
      },
      { link, shadow },
    );
    expect(codesOf(await audit(dir))).toEqual(codes);
  });

  test('a lost link is no finding', async () => {
    const link = standIn();
    const dir = await session(
      async (bridge, propose) => {
        const troubles = [];
        link.takeTrouble = () => troubles.pop();
        inSeconds(bridge, 0.5, () => troubles.push({ kind: 'lost', message: 'cut' }));
        await propose('back');
        await bridge.reset(ann);
        await propose('back');
      },
      { link },
    );
    expect(ofType(dir, 'outcome').map(({ outcome }) => outcome)).toEqual(['unknown', 'verified']);
    expect((await audit(dir)).findings).toEqual([]);
  });

  test('a carton lost from the gripper is a finding across restarts, until it is reconciled', async () => {
    const link = standIn();
    const dir = await session(
      async (bridge, propose) => {
        await propose('pick');
        inSeconds(bridge, 0.5, () => link.remove('C-1'));
        await propose('back');
      },
      { link },
    );
    const lost = [{ code: 'custody.lost', seq: ofType(dir, 'readback').at(-1).observation }];
    expect((await audit(dir)).findings).toMatchObject(lost);
    await session(() => {}, { log: dir, link });
    expect((await audit(dir)).findings).toMatchObject(lost);
    await session((bridge) => bridge.reconcile({ carton: 'C-1', note: 'crushed' }, ann), { log: dir, link });
    expect((await audit(dir)).findings).toEqual([]);
  });
});
