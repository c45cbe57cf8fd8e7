import { describe, expect, it } from 'vitest';
import { ShownBrakes } from '../../safety/monitor/shown-brakes.ts';
import { robotSchema } from '../../safety/schema/site.ts';
import { Odometer } from '../../src/control/odometer.ts';
import { ann, audit, inSeconds, viewer } from '../audit/support.ts';
import { aisle, learner, to } from './support.ts';

const WEAK = { braking: 0.5 };

/** Drives off, and is stopped at full speed. */
async function halt({ bridge, propose }, speed = 1.2, x = 29, seconds = 4) {
  inSeconds(bridge, seconds, () => bridge.stop());
  return propose(to(x, speed));
}

describe('a long stop', () => {
  it('brings the speed down, with a denial that says why and what would pass', async () => {
    const picker = await learner(aisle({ twin: WEAK }));
    const { effect } = await halt(picker);
    expect(effect.stop.distance).toBeCloseTo(effect.stop.speed ** 2 / (2 * WEAK.braking), 1);
    expect(picker.view().braking).toMatchObject({ assumed: 1, isReduced: true, maxSpeed: 0.82, stops: 1 });
    expect(picker.view().braking.inUse).toBeCloseTo(0.9 * WEAK.braking, 2);
    expect(picker.view().telemetry.anomalies).toMatchObject([{ metric: 'stoppingDistance' }]);
    expect(picker.memories('weak')).toHaveLength(1);

    const denied = await picker.propose(to(20));
    expect(denied).toMatchObject({ verdict: 'deny', suggestion: to(20, 0.82) });
    expect(denied.reason).toContain('needed longer to stop than the site assumes');
    expect((await picker.propose(denied.suggestion)).outcome).toBe('verified');
  });

  it('ends the drive in which it happens, if it is longer than even poor brakes would take', async () => {
    const { propose, view } = await learner(aisle({ twin: { braking: 0.1 } }));
    const { effect } = await propose(to(29));
    expect(effect).toMatchObject({ status: 'failed', cause: 'braking' });
    expect(effect.track.at(-1)[1]).toBeLessThan(4);
    expect(view().braking.inUse).toBeCloseTo(0.09, 2);
  });

  it.each([0.3, 0.5])('shows at %d m/s² in the first drive, which still ends on its mark', async (braking) => {
    const { bridge, propose, view } = await learner(aisle({ twin: { braking } }));
    expect((await propose(to(6))).outcome).toBe('verified');
    expect(view().braking.inUse).toBeCloseTo(0.9 * braking, 1);
    expect((await propose(to(14, view().braking.maxSpeed))).outcome).toBe('verified');
    await bridge.close();
    expect((await audit(bridge.logDir, { resimulate: true })).findings).toEqual([]);
  });

  it('slows the built-in planner, which then finishes its task without a denial', async () => {
    const site = aisle({
      twin: WEAK,
      cartons: [{ id: 'C-1', pose: [12, 2, 0], mass: 3 }],
      bays: [{ id: 'bay-1', pose: [3, 2, 0] }],
    });
    const picker = await learner(site);
    await halt(picker, 1.2, 9);
    expect((await picker.bridge.run('move C-1 to bay 1', ann)).outcome).toBe('verified');
    expect(picker.ofType('decision').filter(({ verdict }) => verdict !== 'allow')).toEqual([]);
    const speeds = picker.ofType('effect').map(({ peak }) => peak.speed);
    expect(Math.max(...speeds.slice(1))).toBeCloseTo(0.82, 1);
    expect(picker.bridge.truth().violations).toEqual([]);
  });

  it('outlasts a restart, is decided again by the audit, and ends when an operator restores it', async () => {
    const first = await learner(aisle({ twin: WEAK }));
    await halt(first);
    await first.bridge.close();
    const { bridge, propose, memories } = await learner(aisle({ twin: WEAK }), { log: first.bridge.logDir });
    expect((await propose(to(8))).verdict).toBe('deny');
    await expect(bridge.restore({ subject: 'braking' }, viewer)).rejects.toThrow('operator or supervisor');
    bridge.journal.record({ type: 'restore', by: viewer, subject: 'braking' });
    expect((await propose(to(8))).verdict).toBe('deny');
    await bridge.restore({ subject: 'braking' }, ann);
    expect(memories('sound')).toMatchObject([{ replaces: expect.stringContaining('needs longer') }]);
    expect((await propose(to(8))).verdict).toBe('allow');
    await bridge.close();
    expect((await audit(bridge.logDir, { resimulate: true })).findings).toEqual([]);
  });

  it('is lived down by five good stops, and by no number of weak ones', async () => {
    const first = await learner(aisle({ twin: { braking: 0.75 } }));
    await halt(first);
    const slow = first.view().braking.maxSpeed;
    for (let stops = 0; stops < 5; stops += 1) await halt(first, 0.4, 29, 2);
    expect(first.view().braking).toMatchObject({ isReduced: true, stops: 6 });
    await first.bridge.close();

    const mended = await learner(aisle(), { log: first.bridge.logDir });
    const reduced = [];
    for (let stops = 0; stops < 5; stops += 1) {
      await halt(mended, slow, 29, 3);
      reduced.push(mended.view().braking.isReduced);
    }
    expect(reduced).toEqual([true, true, true, true, false]);
  });
});

describe('sound brakes', () => {
  it('are not doubted for noise, a jump in the pose or a gap in odometry', async () => {
    const events = [
      { type: 'poseJump', at: 2.6, offset: [0.5, 0, 0], seconds: 1 },
      { type: 'glitch', at: 6.5, sensor: 'base', kind: 'stale', seconds: 2 },
    ];
    const picker = await learner(aisle({ twin: { events, noise: { position: 0.008 } } }));
    for (const speed of [1.2, 1.2, 1.2, 0.9, 0.6, 0.3, 0.26]) await halt(picker, speed);
    expect(picker.view().braking.stops).toBeGreaterThanOrEqual(5);
    expect(picker.view().braking).toMatchObject({ isReduced: false, inUse: 1, maxSpeed: 1.2 });
  });

  it('that are better than the site says loosen nothing', async () => {
    const picker = await learner(aisle({ twin: { braking: 3 } }));
    await halt(picker);
    expect(picker.view().braking).toMatchObject({ stops: 1, inUse: 1, maxSpeed: 1.2 });
  });
});

describe('the odometer', () => {
  const robot = robotSchema.parse({ id: 'r', pose: [0, 0, 0] });

  /** Odometry at 25 Hz of a base that is told to stand at 1 m/s. */
  function measure({ braking, seconds = 5, grip = 1, turnRate = 0, age = 0 }) {
    const odometer = new Odometer(robot, new ShownBrakes(robot, 1.2));
    for (let at = 0; at <= seconds; at += 0.04) {
      const time = Math.min(at, age + 1 / braking);
      const slowing = Math.max(0, time - age);
      const x = grip * (time - (braking * slowing * slowing) / 2);
      odometer.note(at + age, { at, pose: [x, 0, 0], speed: 1 - braking * slowing, turnRate });
      odometer.noteBraking(at + age);
    }
    return odometer.measured();
  }

  it('does not count the way covered before the command', () => {
    expect(measure({ braking: 1, age: 0.2 })).toMatchObject({
      stop: { distance: expect.closeTo(0.5, 2) },
      latency: expect.closeTo(0.2),
    });
  });

  it('works out the rest of a stop that outlasts the action', () => {
    expect(measure({ braking: 0.2, seconds: 2 }).stop.distance).toBeCloseTo(2.5, 2);
  });

  it('leaves out a stop whose pace the turn sets', () => {
    expect(measure({ braking: 0.5, turnRate: 3 }).stop).toBeUndefined();
  });

  it('sees wheels that turn more than the robot moves', () => {
    expect(measure({ braking: 0.25, grip: 0.7 }).slip).toBeCloseTo(0.3, 2);
  });
});
