// What the bridge does on the twin when a sense is wrong. The twin's truth is the judge throughout.
import { describe, expect, it } from 'vitest';
import { loadSite } from '../../adapters/files/site.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { box, bridgeOn, gapBetween, hall, OPERATOR } from '../support/bridge.ts';

const to = (x, y, speed = 0.6, more = {}) => ({ type: 'navigate', path: [[x, y]], speed, ...more });
const glitch = (sensor, kind, at, seconds = 600) => ({ type: 'glitch', sensor, kind, at, seconds });
const drop = (...corners) => ({ type: 'drop', id: 'pallet', polygon: box(...corners) });
const floor = (width, height, changes) =>
  hall({
    bounds: [
      [0, 0],
      [width, height],
    ],
    cartons: [],
    bays: [],
    robots: [{ id: 'r', pose: [2, height / 2, 0] }],
    ...changes,
  });
const echo = ({ twin }, isOn = true) => twin.switchFault(isOn ? 'echo-state' : null, OPERATOR);

async function expectSoundLog(bridge) {
  expect(bridge.truth().violations).toEqual([]);
  await bridge.close();
  const { findings } = await auditLog(bridge.logDir, { resimulate: true });
  // That the robot has misreported a move is a finding of its own kind, and no fault of the bridge.
  expect(findings.filter(({ code }) => code !== 'grounding.no-effect')).toEqual([]);
}

describe('a wrong pose', () => {
  const zones = [{ id: 'edge', kind: 'keepout', polygon: box(10, 3, 14, 4.4) }];

  it.each([[[0, 0.6, 0]], [[0, 0.25, 0]], [[0.6, 0, 0]], [[0, 0, 0.17]]])(
    'of %j from the start keeps the robot from setting off',
    async (offset) => {
      const { bridge, propose } = await bridgeOn(
        floor(20, 10, { zones, twin: { events: [{ type: 'poseJump', offset }] } }),
      );
      const { violations, reason } = await propose(to(16, 5));
      expect([violations[0].rule, reason]).toEqual([
        'state.localization',
        expect.stringMatching(/scan does not fit the map at this pose/),
      ]);
      expect(bridge.truth().robot).toEqual([2, 5, 0]);
      await expectSoundLog(bridge);
    },
  );

  it.each([0.004, 0.03, 0.3])('that drifts at %d m/s keeps out of the zone, and is not verified', async (rate) => {
    const events = [{ type: 'drift', at: 1, rate: [0, rate, 0], seconds: 100 }];
    const { bridge, propose } = await bridgeOn(floor(20, 10, { zones, twin: { events } }));
    expect((await propose(to(16, 4.85))).outcome).toBe('failed');
    await expectSoundLog(bridge);
  });

  it('that drifts down an aisle, where only the wheels can tell, keeps out of the zone at its end', async () => {
    const across = [{ id: 'edge', kind: 'keepout', polygon: box(30, 0, 32, 3) }];
    const outcomes = [];
    for (const events of [[], [{ type: 'drift', at: 20, rate: [-0.05, 0, 0], seconds: 10 }]]) {
      const { bridge, propose } = await bridgeOn(floor(60, 3, { zones: across, twin: { events } }));
      outcomes.push(await propose(to(28, 1.5, 0.8)));
      await propose(to(29.5, 1.5));
      await expectSoundLog(bridge);
    }
    expect(outcomes).toMatchObject([
      { outcome: 'verified', reason: expect.stringMatching(/not checked: the position along the aisle/) },
      { outcome: 'unknown' },
    ]);
  });
});

describe('a robot that only echoes its commands', () => {
  it('has no task verified, and places no carton through its pose, however often it tries', async () => {
    const { bridge } = await bridgeOn(loadSite());
    for (const intent of ['move C-101 to bay 3', 'move C-124 to bay 4'])
      expect((await bridge.run(intent, OPERATOR)).outcome).toBe('verified');
    const before = bridge.state().cartons;
    echo(bridge);
    for (const intent of ['move C-101 to bay 2', 'move C-124 to bay 3'])
      expect((await bridge.run(intent, OPERATOR)).outcome).toMatch(/failed|refused/);
    for (const [index, { pose }] of bridge.state().cartons.entries())
      expect(gapBetween(pose, before[index].pose)).toBeLessThan(0.1);

    echo(bridge, false);
    await bridge.look();
    expect((await bridge.run('move C-124 to bay 3', OPERATOR)).outcome).toBe('verified');
  });

  it.each([glitch('camera', 'missing', 0.5), glitch('scan', 'stale', 0.9, 2), glitch('scan', 'stale', 0.9)])(
    'has not even a short drive verified, with the $sensor $kind for $seconds s as it ends',
    async (event) => {
      const { propose } = await bridgeOn(floor(9, 6, { twin: { events: [event] } }), { fault: 'echo-state' });
      expect((await propose(to(2.06, 3))).outcome).toMatch(/failed|unknown/);
    },
  );

  it.each([0.03, 0.04, 0.05])('has no drive of %s m verified, as a sound robot has', async (way) => {
    const outcomes = [];
    for (const fault of [undefined, 'echo-state'])
      outcomes.push((await (await bridgeOn(floor(9, 6), { fault })).propose(to(2 + way, 3))).outcome);
    expect(outcomes).toEqual(['verified', expect.stringMatching(/failed|unknown/)]);
  });

  it('has no check of its arm verified, as a sound robot has', async () => {
    const outcomes = [];
    for (const fault of [undefined, 'echo-state']) {
      const { propose } = await bridgeOn(hall(), { fault });
      outcomes.push((await propose({ type: 'selfCheck', subject: 'arm' })).outcome);
    }
    expect(outcomes).toEqual(['verified', 'unknown']);
  });

  it('is found out by successive scans where nothing is mapped, and the receipt says what was not checked', async () => {
    const open = { robots: [{ id: 'r', pose: [30, 30, 0] }] };
    const things = { ...open, twin: { events: [drop(33, 31, 34.2, 32), drop(28, 26, 31, 27)] } };
    const drive = async (changes, fault) => (await bridgeOn(floor(60, 60, changes), { fault })).propose(to(32, 30));
    expect(await drive(things)).toMatchObject({
      outcome: 'verified',
      reason: expect.stringMatching(/not checked: the pose against the map/),
    });
    expect(await drive(things, 'echo-state')).toMatchObject({
      outcome: 'failed',
      reason: expect.stringMatching(/successive scans/),
    });
    expect((await drive(open, 'echo-state')).outcome).toBe('unknown');
  });
});

describe('a carton that the inventory has in its bay', () => {
  const looker = {
    name: 'looker',
    begin:
      () =>
      async ({ task, history }) =>
        history.length === 0
          ? { action: { type: 'inspect', target: task.carton } }
          : { end: 'done', reason: 'it is there' },
  };

  it.each([
    [6.02, 'unknown'],
    [5.96, 'unknown'],
    [5.7, 'verified'],
  ])('and that really stands at %d m is %s, seen from afar', async (x, outcome) => {
    const cartons = [{ id: 'C-1', pose: [Math.min(x, 5.95), 2, 0], twin: { pose: [x, 2, 0] } }];
    const { bridge } = await bridgeOn(
      hall({ cartons, bays: [{ id: 'bay-1', pose: [5.67, 2, 0] }], robots: [{ id: 'r', pose: [2.2, 2, 0] }] }),
    );
    expect((await bridge.run('move C-1 to bay 1', OPERATOR, { planner: looker })).outcome).toBe(outcome);
  });
});

describe('a carton that is swapped for a wider one', () => {
  it.each([0.3, 2, 5, 5.6])('%d s into the pick is not taken for the load', async (at) => {
    const { bridge, propose } = await bridgeOn(
      hall({
        cartons: [
          { id: 'C-1', pose: [2.9, 2, 0], mass: 3 },
          { id: 'C-2', pose: [7, 5, 0], size: [0.4, 1.2], mass: 3 },
        ],
        twin: {
          events: [
            { at, type: 'move', carton: 'C-1', pose: [5, 5, 0] },
            { at, type: 'move', carton: 'C-2', pose: [2.9, 2, 0] },
          ],
        },
      }),
    );
    expect((await propose({ type: 'pick', target: 'C-1', maxForce: 100 })).outcome).toBe('failed');
    expect([bridge.state().load, bridge.truth().arm.held]).toEqual([undefined, undefined]);
    await expectSoundLog(bridge);
  });
});

describe('brakes', () => {
  it.each([0.2, 0.4, 0.8])(
    'of %d m/s² in place of 1 stop the robot before a pallet at its first long stop',
    async (braking) => {
      const { bridge, propose } = await bridgeOn(floor(20, 10, { twin: { braking, events: [drop(12, 4, 13, 6)] } }));
      expect((await propose(to(19.4, 5, 1.2))).effect).toMatchObject({ cause: 'obstacle' });
      await expectSoundLog(bridge);
    },
  );

  it('are shown again under load', async () => {
    const robots = [{ id: 'r', pose: [2, 2, 0] }];
    const { bridge, propose } = await bridgeOn(
      hall({
        bounds: [
          [0, 0],
          [20, 6],
        ],
        robots,
        cartons: [{ id: 'C-1', pose: [7.9, 2, 0] }],
        twin: { loadedBraking: 0.3, events: [drop(15, 1, 16, 3)] },
      }),
    );
    expect((await propose(to(7, 2, 1.2))).effect.peak.speed).toBeGreaterThan(0.9);
    expect((await propose({ type: 'pick', target: 'C-1', maxForce: 100 })).outcome).toBe('verified');
    expect((await propose(to(19, 2, 1.2))).effect.peak.speed).toBeLessThan(0.72);
    await expectSoundLog(bridge);
  });

  it('that bite late are allowed for', async () => {
    const { bridge, propose } = await bridgeOn(
      floor(20, 10, { twin: { events: [{ type: 'delay', commands: 0.2, readings: 0.12 }, drop(12, 4, 13, 6)] } }),
    );
    expect((await propose(to(19.4, 5, 1.2))).effect).toMatchObject({ cause: 'obstacle' });
    await expectSoundLog(bridge);
  });
});

describe('a scanner', () => {
  it.each([
    ['blank', 0],
    ['blank', 3],
    ['frozen', 0],
    ['frozen', 3],
  ])('that is %s from %d s on holds the robot, which says why', async (kind, at) => {
    const { bridge, propose } = await bridgeOn(
      floor(12, 6, { twin: { events: [glitch('scan', kind, at), drop(6, 2, 7, 4)] } }),
    );
    expect(await propose(to(11, 3))).toMatchObject({
      outcome: expect.stringMatching(/failed|refused/),
      reason: expect.stringContaining(`scan reading is ${kind}`),
    });
    await expectSoundLog(bridge);
  });

  const rear = (half, reads) => ({ type: 'blind', from: Math.PI - half, to: Math.PI + half, reads });

  it.each(['clear', 'nan'])('whose rear 100° read %s does not let the robot back into a box', async (reads) => {
    const robots = [{ id: 'r', pose: [5, 3, 0] }];
    const { bridge, propose } = await bridgeOn(
      floor(12, 6, { robots, twin: { events: [rear(0.87, reads), drop(3.8, 2.8, 4.2, 3.2)] } }),
    );
    expect((await propose(to(2, 3, 0.6, { reverse: true }))).effect.cause).toBe('unseen');
    expect((await propose(to(9, 3))).outcome).toBe('verified');
    await expectSoundLog(bridge);
  });

  it.each([0.175, 0.87])('that is blind for %d rad to each side behind still serves a whole task', async (half) => {
    const { bridge } = await bridgeOn(
      hall({
        cartons: [{ id: 'C-1', pose: [6, 4, 0], mass: 3 }],
        robots: [{ id: 'r', pose: [3, 2, 3] }],
        twin: { events: [rear(half, 'nan')] },
      }),
    );
    expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
    await expectSoundLog(bridge);
  });
});

it('a tap whose commands are late, and that a glitch interrupts, still finds the carton and moves it', async () => {
  const events = [{ type: 'delay', commands: 0.2 }, glitch('arm', 'nan', 3.2, 1)];
  const { bridge, propose } = await bridgeOn(hall({ twin: { events } }));
  const { outcome, effect } = await propose({ type: 'probe', target: 'C-1', distance: 0.002, maxForce: 40 });
  expect([outcome, effect.holds.length]).toEqual(['verified', 1]);
  expect(bridge.truth().cartons['C-1'][0]).toBeCloseTo(2.902, 3);
});
