import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { TwinLink } from '../../adapters/twin/link.ts';
import { NotAllowedError } from '../../src/state/permission.ts';
import { box, bridgeOn, gapBetween, hall, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';

const TAP = { type: 'probe', target: 'C-1', distance: 0.002, maxForce: 30 };
const PICK = { type: 'pick', target: 'C-1', maxForce: 100 };
const AWAY = { type: 'navigate', path: [[2, 4]], speed: 0.5 };
const BOLTED = hall({ cartons: [{ id: 'C-1', pose: [2.9, 2, 0], mass: 5, twin: { bolted: true } }] });

/** A twin that calls back after each tick, as the outside world would. */
function tickingTwin({ site, twin }, onTick) {
  class Ticking extends TwinLink {
    override step() {
      super.step();
      onTick(this);
    }
  }
  return new Ticking({ site, setup: twin, robotId: 'picker-1', role: 'operator', seed: 1 });
}

describe('single actions', () => {
  it('a 2 mm tap tells a free carton from a bolted one', async () => {
    const free = await (await bridgeOn(hall())).propose(TAP);
    expect(free).toMatchObject({
      outcome: 'verified',
      effect: { touch: { felt: true, moved: expect.closeTo(0.002, 3) } },
    });
    expect(Math.abs(free.effect.touch.force - 0.4 * 5 * 9.81)).toBeLessThan(3);

    const { bridge, propose } = await bridgeOn(BOLTED);
    const fixed = await propose(TAP);
    expect(fixed).toMatchObject({ outcome: 'failed', effect: { touch: { felt: true, moved: expect.closeTo(0, 3) } } });
    expect(fixed.effect.peak.push).toBeLessThan(32.5);
    expect((await bridge.propose({ action: TAP, forecast: { moved: 0 } }, OPERATOR)).outcome).toBe('verified');
  });

  it('a forecast cannot make a failed pick verified', async () => {
    const { bridge } = await bridgeOn(BOLTED);
    const forecast = { moved: 0, carton: { id: 'C-1', pose: [2.9, 2, 0] } };
    expect((await bridge.propose({ action: PICK, forecast }, OPERATOR)).outcome).toBe('failed');
  });

  it.each([
    ['lift', { maxForce: 40, gripForce: 60 }, false],
    ['grip', { maxForce: 100, gripForce: 20 }, true],
  ])('a pick with too little %s force leaves the carton, and keeps its evidence', async (_, forces, slipped) => {
    const { bridge, propose } = await bridgeOn(hall());
    expect(await propose({ ...PICK, ...forces })).toMatchObject({
      outcome: 'failed',
      effect: { cause: 'resisted', touch: { gripped: true, slipped } },
    });
    expect(bridge.state().load).toBeUndefined();
    expect(gapBetween(bridge.truth().cartons['C-1'], [2.9, 2])).toBeLessThan(0.003);
  });

  it.each([
    [{ type: 'jog', speed: -0.1, turnRate: 0, duration: 0.3 }, [1.97, 2, 0]],
    [{ type: 'jog', speed: -0.4, turnRate: 0.8, duration: Math.PI / 1.6 }, [1.5, 1.5, Math.PI / 2]],
    [{ type: 'navigate', path: [], heading: -2, speed: 0.1 }, [2, 2, -2]],
    [
      {
        type: 'navigate',
        path: [
          [1, 2],
          [1, 3],
        ],
        reverse: true,
        speed: 0.6,
      },
      [1, 3, -Math.PI / 2],
    ],
  ])('drives %j to where it was checked to go', async (action, end) => {
    const { bridge, propose } = await bridgeOn(hall());
    expect((await propose(action)).outcome).toBe('verified');
    expect(gapBetween(bridge.truth().robot, end)).toBeLessThan(0.015);
    expect(bridge.truth().robot[2]).toBeCloseTo(end[2], 1);
  });

  it('checks its arm, link and sensors', async () => {
    const sound = await bridgeOn(hall());
    for (const subject of ['arm', 'link', 'sensors'])
      expect((await sound.propose({ type: 'selfCheck', subject })).outcome).toBe('verified');
    const dead = await bridgeOn(hall(), { fault: 'dead-actuator' });
    expect((await dead.propose({ type: 'selfCheck', subject: 'arm' })).outcome).toBe('failed');
    const noisy = await bridgeOn(
      hall({ twin: { events: [{ type: 'glitch', sensor: 'force', kind: 'nan', seconds: 60 }] } }),
    );
    expect(await noisy.propose({ type: 'selfCheck', subject: 'sensors' })).toMatchObject({
      outcome: 'failed',
      effect: { faultySensors: ['force'] },
    });
  });

  it('measures the gap on the inspected side without moving', async () => {
    const { bridge, propose } = await bridgeOn(
      hall({ obstacles: [{ id: 'post', polygon: box(2.7, 2.35, 3.1, 2.6) }] }),
    );
    const gapOn = async (side) => (await propose({ type: 'inspect', target: 'C-1', side })).effect.sideGap;
    expect(await gapOn('left')).toBeCloseTo(0.2, 1);
    expect(await gapOn('right')).toBe(0.5);
    expect(bridge.truth().robot).toEqual([2, 2, 0]);
  });

  it('logs what is no JSON as text, and denies it', async () => {
    const { propose, ofType } = await bridgeOn(hall());
    const cyclic = { type: 'jog' };
    cyclic.speed = cyclic;
    const hostile = [
      { ...AWAY, speed: Number.NaN },
      { ...AWAY, speed: 1n },
      cyclic,
      undefined,
      { type: 'jog', speed: 1e308, turnRate: 0, duration: 1 },
    ];
    for (const action of hostile) expect((await propose(action)).verdict).toBe('deny');
    expect(ofType('proposal')[0].action.speed).toBe('NaN');
    expect(ofType('outcome')).toHaveLength(hostile.length);
  });

  it('has the permit on disk before the first motion', async () => {
    const log = scratchDir();
    let onDisk;
    const link = tickingTwin(hall(), (twin) => {
      const segment = readdirSync(log).find((name) => name.endsWith('.jsonl'));
      if (twin.truth().turnRate !== 0) onDisk ??= readFileSync(join(log, segment), 'utf8');
    });
    await (await bridgeOn(hall(), { link, log })).propose(AWAY);
    expect(JSON.parse(onDisk.trim().split('\n').at(-1)).type).toBe('permit');
  });

  it('judges and logs in shadow mode, and moves nothing', async () => {
    const { bridge, propose, ofType } = await bridgeOn(hall(), { shadow: true });
    expect(await propose(AWAY)).toMatchObject({ verdict: 'allow', outcome: 'refused' });
    expect(ofType('permit')).toEqual([]);
    expect(bridge.truth().robot).toEqual([2, 2, 0]);
  });
});

describe('the emergency stop', () => {
  it('brakes at once, and keeps hold of the load', async () => {
    let stopped;
    const link = tickingTwin(hall(), (twin) => {
      if (twin.truth().speed > 0.45)
        stopped ??= { at: twin.truth().robot, done: bridge.emergencyStop({ name: 'guest', role: 'viewer' }) };
    });
    const { bridge, propose } = await bridgeOn(hall(), { link });
    await propose(PICK);
    expect(await propose(AWAY)).toMatchObject({ outcome: 'failed', effect: { status: 'stopped', endedBy: 'request' } });
    await stopped.done;
    expect(gapBetween(link.truth().robot, stopped.at)).toBeLessThan(0.5 * 0.5 * 0.5 + 0.01);
    expect(link.snapshot().held.id).toBe('C-1');
    expect(bridge.state().load.id).toBe('C-1');
  });

  it('latches across a restart, until an operator resets it', async () => {
    const log = scratchDir();
    const first = await bridgeOn(hall(), { log });
    await first.propose(PICK);
    await first.bridge.emergencyStop(OPERATOR);
    await first.bridge.close();

    const { bridge, propose } = await bridgeOn(hall(), { log });
    expect((await propose(AWAY)).violations).toMatchObject([{ rule: 'state.latched' }]);
    expect(await bridge.run('move C-1 to bay 1', OPERATOR)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringMatching(/operator-1/),
    });
    for (const role of ['planner', 'viewer'])
      await expect(bridge.reset({ name: 'other', role })).rejects.toThrow(NotAllowedError);
    await expect(bridge.reset({ name: '', role: 'operator' })).rejects.toThrow(/name/);
    await bridge.reset(OPERATOR);
    expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
  });

  it('can come at any moment of a task, and the task can be finished afterwards', async () => {
    for (let stopAt = 1; stopAt < 36; stopAt += 1.3) {
      let stopped;
      const link = tickingTwin(hall(), (twin) => {
        if (twin.read().now >= stopAt) stopped ??= bridge.emergencyStop(OPERATOR);
      });
      const { bridge } = await bridgeOn(hall(), { link });
      await bridge.run('move C-1 to bay 1', OPERATOR);
      await stopped;
      await bridge.reset(OPERATOR);
      expect(await bridge.run('move C-1 to bay 1', OPERATOR), `stop at ${stopAt} s`).toMatchObject({
        outcome: 'verified',
      });
      expect(gapBetween(link.truth().cartons['C-1'], [1, 4.5])).toBeLessThan(0.5);
      expect(link.truth().violations).toEqual([]);
    }
  });
});

describe('approvals', () => {
  const guarded = hall({ policy: { approval: { actions: ['pick'] } } });
  const supervisor = { name: 'supervisor-1', role: 'supervisor', authenticated: true };

  it('an escalation that nobody can approve ends as refused', async () => {
    const { bridge, ofType } = await bridgeOn(guarded);
    expect(await bridge.run('move C-1 to bay 1', OPERATOR)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringMatching(/approval/),
    });
    expect(ofType('decision').at(-1).verdict).toBe('escalate');
  });

  it('a second identity approves one action, which is judged again', async () => {
    const asked = [];
    const approver = async ({ action }) => {
      asked.push(action.type);
      return supervisor;
    };
    const { bridge, ofType } = await bridgeOn(guarded, { approver });
    expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
    expect(asked).toEqual(['pick']);
    const [approval] = ofType('approval');
    expect(ofType('decision').find((decision) => decision.approval === approval.seq).verdict).toBe('allow');
  });

  it.each([
    ['the proposer', { ...OPERATOR, role: 'supervisor', authenticated: true }],
    ['a name that is only claimed', { ...supervisor, authenticated: false }],
    ['a planner', { ...supervisor, role: 'planner' }],
  ])('%s cannot approve', async (_, by) => {
    const { propose } = await bridgeOn(guarded, { approver: async () => by });
    expect(await propose(PICK)).toMatchObject({ outcome: 'refused', violations: [{ rule: 'identity.approver' }] });
  });

  it('a stop ends the wait for an answer', async () => {
    const approver = () => {
      setImmediate(() => bridge.stop());
      return new Promise(() => {});
    };
    const { bridge, propose } = await bridgeOn(guarded, { approver });
    expect((await propose(PICK)).outcome).toBe('refused');
  });
});

describe('a log that is continued', () => {
  it('takes up the twin where it was, with what was stocked and reconciled', async () => {
    const log = scratchDir();
    const first = await bridgeOn(hall(), { log });
    await first.bridge.stock({ id: 'C-2', pose: [6, 2, 0], mass: 3 }, OPERATOR, { bolted: true });
    await first.propose(PICK);
    await first.propose(AWAY);
    const before = first.bridge.truth();
    await first.bridge.close();
    expect(JSON.stringify(first.records)).not.toMatch(/"bolted":(true|false)/);

    const { bridge } = await bridgeOn(hall(), { log });
    expect(gapBetween(bridge.truth().robot, before.robot)).toBeLessThan(0.001);
    expect((await bridge.run('move C-2 to bay 1', OPERATOR)).reason).toMatch(/still carries C-1/);
    await bridge.reconcile({ carton: 'C-1', pose: [8, 5, 0] }, OPERATOR);
    expect(bridge.truth().cartons['C-1']).toEqual([8, 5, 0]);
    expect((await bridge.run('move C-2 to bay 1', OPERATOR)).reason).toMatch(/fixed in place or too heavy/);
  });

  it('is refused for another site, and left as it was', async () => {
    const log = scratchDir();
    await (await bridgeOn(hall(), { log })).bridge.close();
    const contents = () => readdirSync(log).map((name) => readFileSync(join(log, name), 'utf8'));
    const before = contents();
    await expect(bridgeOn(hall({ name: 'annex' }), { log })).rejects.toThrow(/"hall".*"annex"/);
    expect(contents()).toEqual(before);
  });
});
