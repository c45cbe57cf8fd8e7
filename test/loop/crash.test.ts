import { setImmediate } from 'node:timers/promises';
import seedrandom from 'seedrandom';
import { describe, expect, test, vi } from 'vitest';
import { openBridge } from '../../src/app/open.ts';
import { assertRecovered, killAndResume } from '../audit/kills.ts';
import { ACTIONS, ann, audit, inSeconds, logOptions, recordsOf, session, tiny } from '../audit/support.ts';
import * as log from '../log/support.ts';
import { linkOf } from '../support/executor.ts';
import { scratchDir } from '../support/files.ts';

const SEGMENT = '000000000000.jsonl';
const EVERY_BYTE = process.env.PICKBRIDGE_TEST_CUTS === 'all';

/** A planner that takes these steps and says that it is done. */
const scripted = (...names) => ({
  name: 'scripted',
  begin:
    () =>
    async ({ history }) =>
      history.length < names.length ? { action: ACTIONS[names[history.length]] } : { end: 'done', reason: '' },
});

/** The files of a log, with the checkpoint that was on disk while all but the first record were being written. */
async function logToCut(work) {
  let checkpoint: Buffer;
  const dir = await session(
    async (bridge, propose) => {
      checkpoint = log.snapshot(bridge.logDir).get('checkpoint');
      await work(bridge, propose);
    },
    { logOptions: { ...logOptions, checkpointEveryMs: 1e9 } },
  );
  const files = log.snapshot(dir).set('checkpoint', checkpoint);
  const bytes = files.get(SEGMENT);
  const lineEnds = [...bytes.keys()].filter((at) => bytes[at] === 0x0a).map((at) => at + 1);
  const cutAt = (size, into?) => {
    const left = new Map(files).set(SEGMENT, bytes.subarray(0, size));
    if (size < lineEnds[0]) left.delete('checkpoint');
    return log.restore(left, into);
  };
  return { bytes, lineEnds, cutAt };
}

async function expectRecovered(dir, kept, options = {}) {
  expect(log.storedBytes(dir).subarray(0, kept.length).equals(kept)).toBe(true);
  assertRecovered(recordsOf(dir));
  expect((await audit(dir, options)).findings).toEqual([]);
}

describe('a restart after a cut', () => {
  test('at any byte keeps every whole record, closes what was open, and moves nothing', {
    timeout: 3_600_000,
  }, async () => {
    const { bytes, lineEnds, cutAt } = await logToCut((bridge) =>
      bridge.run('move C-1 to bay 1', ann, { planner: scripted('back') }),
    );
    const dir = scratchDir();
    // Within a line, only the bytes that are set aside differ. So the quick run takes each line's edges, and a sample.
    const isTried = (size) => EVERY_BYTE || size % 499 === 0 || lineEnds.some((end) => Math.abs(end - size) <= 1);
    const site = tiny();
    for (let size = 1; size <= bytes.length; size++) {
      if (!isTried(size)) continue;
      const whole = lineEnds.findLastIndex((end) => end <= size);
      await session(() => {}, { log: cutAt(size, dir), site });
      await expectRecovered(dir, bytes.subarray(0, lineEnds[whole] ?? 0));
      const added = recordsOf(dir).slice(whole + 1);
      expect(added.slice(0, 2).map(({ type }) => type)).toEqual(['run', 'recovery']);
      expect(added[1].torn?.bytes ?? 0).toBe(size - (lineEnds[whole] ?? 0));
      expect(added.filter(({ type }) => type === 'permit')).toEqual([]);
    }
  });

  test('after any record of a pick and a place believes what is true of the carton', async () => {
    const { bytes, lineEnds, cutAt } = await logToCut((bridge) =>
      bridge.run('move C-1 to bay 1', ann, { planner: scripted('pick', 'toBay', 'place') }),
    );
    const places = new Set();
    for (const end of lineEnds) {
      const dir = await session(
        (bridge) => {
          const { load, cartons } = bridge.state();
          const { robot, cartons: truth } = bridge.truth();
          const believed = load ? robot : cartons[0].pose;
          expect(Math.hypot(believed[0] - truth['C-1'][0], believed[1] - truth['C-1'][1])).toBeLessThan(
            load ? 0.35 : 0.03,
          );
          places.add(load ? 'deck' : believed[1] > 3 ? 'bay' : 'shelf');
        },
        { log: cutAt(end) },
      );
      await expectRecovered(dir, bytes.subarray(0, end));
    }
    expect([...places]).toEqual(['shelf', 'deck', 'bay']);
  });
});

/** A disk whose writes or syncs can be made to fail or hang. */
function switchedDisk() {
  const hooks = { append: async () => {}, sync: async () => {} };
  const open = async (...args) => {
    const file = await log.quickDisk.open(...args);
    return { ...file, append: (bytes) => hooks.append().then(() => file.append(bytes)), sync: () => hooks.sync() };
  };
  return { hooks, disk: { ...log.quickDisk, open } };
}

async function bridgeOnSwitchedDisk() {
  const { hooks, disk } = switchedDisk();
  const bridge = await openBridge({ site: tiny(), log: scratchDir(), logOptions: { ...logOptions, disk } });
  const link = linkOf(bridge);
  const [drive, moveArm, halt] = ['drive', 'moveArm', 'halt'].map((method) => vi.spyOn(link, method));
  const hang = () => {
    const waiting = [];
    hooks.sync = () => new Promise((resolve) => waiting.push(resolve));
    const release = () => {
      hooks.sync = async () => {};
      for (const resolve of waiting) resolve();
    };
    return { reached: () => vi.waitUntil(() => waiting.length > 0, { timeout: 60_000 }), release };
  };
  return { bridge, hooks, hang, halt, commands: () => drive.mock.calls.length + moveArm.mock.calls.length };
}

const fail = (code) => () => Promise.reject(Object.assign(new Error(code), { code }));

describe('a disk', () => {
  test.each([
    ['append', 'ENOSPC'],
    ['sync', 'EIO'],
  ])('whose %s fails with %s allows no more motion, even once it works again', async (operation, code) => {
    const { bridge, hooks, commands } = await bridgeOnSwitchedDisk();
    hooks[operation] = fail(code);
    expect(await bridge.propose({ action: ACTIONS.back }, ann)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringContaining(code),
    });
    hooks[operation] = async () => {};
    expect(await bridge.propose({ action: ACTIONS.pick }, ann)).toMatchObject({ outcome: 'refused' });
    expect(await bridge.run('move C-1 to bay 1', ann)).toMatchObject({ outcome: 'refused' });
    expect(commands()).toBe(0);
    await expect(bridge.close()).rejects.toThrow(code);

    await session(async (_, propose) => expect((await propose('back')).outcome).toBe('verified'), {
      log: bridge.logDir,
    });
    await expectRecovered(bridge.logDir, Buffer.alloc(0), { resimulate: true });
  });

  test('that fails in a drive does not delay an emergency stop', async () => {
    const { bridge, hooks, halt } = await bridgeOnSwitchedDisk();
    let stopping: Promise<unknown>;
    let haltsAtOnce = 0;
    inSeconds(bridge, 3, () => {
      hooks.append = fail('ENOSPC');
      halt.mockClear();
      stopping = bridge.emergencyStop(ann).catch((error) => error.message);
      haltsAtOnce = halt.mock.calls.length;
    });
    const { effect } = await bridge.propose({ action: ACTIONS.toBay }, ann);
    expect(haltsAtOnce).toBeGreaterThan(0);
    expect(effect).toMatchObject({ status: 'stopped', endedBy: 'request' });
    expect(await stopping).toMatch(/ENOSPC/);
    await expect(bridge.close()).rejects.toThrow(/ENOSPC/);
  });

  test('that hangs in a drive does not keep the robot from coming to rest', async () => {
    const { bridge, hang } = await bridgeOnSwitchedDisk();
    const effects = [];
    bridge.listen((record) => record.type === 'effect' && effects.push(record));
    let disk: ReturnType<typeof hang>;
    let stopping: Promise<void>;
    let stoppedAt: number;
    inSeconds(bridge, 5, () => {
      disk = hang();
      stoppedAt = bridge.truth().seconds;
      expect(bridge.truth().speed).toBeGreaterThan(0.1);
      stopping = bridge.emergencyStop(ann);
    });
    const step = bridge.propose({ action: ACTIONS.toBay }, ann);
    await vi.waitUntil(() => effects.length > 0, { timeout: 60_000 });
    await disk.reached();
    expect(effects[0].interruptedAt).toBeCloseTo(stoppedAt + 0.04);
    expect(bridge.truth()).toMatchObject({ speed: 0, turnRate: 0 });
    disk.release();
    await Promise.all([step, stopping]);
    await bridge.close();
    await expectRecovered(bridge.logDir, Buffer.alloc(0), { resimulate: true });
  });

  test('that hangs before a permit is durable holds the motion back, and a stop then cancels it', async () => {
    const { bridge, hang, halt, commands } = await bridgeOnSwitchedDisk();
    const disk = hang();
    const step = bridge.propose({ action: ACTIONS.back }, ann);
    await disk.reached();
    await setImmediate();
    bridge.stop();
    expect(halt).toHaveBeenCalled();
    disk.release();
    expect(await step).toMatchObject({ verdict: 'allow', outcome: 'refused' });
    expect(commands()).toBe(0);
    await bridge.close();
    await expectRecovered(bridge.logDir, Buffer.alloc(0), { resimulate: true });
  });

  test('that fails at the end keeps a task from being reported as verified', async () => {
    const { bridge, hooks } = await bridgeOnSwitchedDisk();
    bridge.listen(({ type }) => type === 'result' && Object.assign(hooks, { append: fail('ENOSPC') }));
    const result = await bridge.run('move C-1 to bay 1', ann, { planner: scripted('pick', 'toBay', 'place') });
    expect(result).toMatchObject({ outcome: 'unknown', reason: expect.stringMatching(/could not be logged/) });
    await expect(bridge.close()).rejects.toThrow(/ENOSPC/);
  });
});

test('kill -9 of run loses no synced record and repeats no action', { timeout: 600_000 }, async () => {
  const { records } = await killAndResume(process.env.PICKBRIDGE_TEST_CLI, scratchDir(), 3, seedrandom('kills'));
  expect(records.filter(({ type }) => type === 'recovery').length).toBeGreaterThan(0);
});
