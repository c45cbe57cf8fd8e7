import { describe, expect, it } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { box, bridgeOn, gapBetween, hall, OPERATOR } from '../support/bridge.ts';

const PLACES = [{ id: 'charger', pose: [7, 1, 1.5] }];
const WALL = { id: 'wall', polygon: box(5, 2.5, 5.2, 6) };
const site = (changes) => hall({ places: PLACES, obstacles: [WALL], ...changes });
/** Proposes these actions, and then says that the task is done. */
const claiming = (...actions) => ({
  name: 'claiming',
  begin:
    () =>
    async ({ history }) =>
      actions[history.length] ? { action: actions[history.length] } : { end: 'done', reason: 'trust me' },
});

async function soundLog(bridge) {
  expect(bridge.truth().violations).toEqual([]);
  await bridge.close();
  expect((await auditLog(bridge.logDir)).findings).toEqual([]);
}

describe('go to', () => {
  it('ends at a bay, a place and a point, also when it is asked twice', async () => {
    const { bridge, ofType } = await bridgeOn(site());
    const go = async (text) => {
      expect(await bridge.run(text, OPERATOR), text).toMatchObject({ verb: 'go', outcome: 'verified' });
      return bridge.truth().robot;
    };
    const [x, y, yaw] = await go('go to bay 1');
    const ahead = [x + 1.15 * Math.cos(yaw), y + 1.15 * Math.sin(yaw)];
    expect(Math.max(Math.abs(ahead[0] - 1), Math.abs(ahead[1] - 4.5))).toBeLessThan(0.5);
    const there = await go('go to charger');
    expect([gapBetween(there, [7, 1]), there[2] - 1.5]).toEqual([expect.closeTo(0, 1), expect.closeTo(0, 1)]);
    expect(gapBetween(await go('go to charger'), there)).toBeLessThan(0.01);
    expect(gapBetween(await go('go to 7, 5'), [7, 5])).toBeLessThan(0.05);
    expect(ofType('result').every(({ evidence }) => evidence > 0)).toBe(true);
    await soundLog(bridge);
  });

  it('names what is in the way of a pose, and does not move', async () => {
    const { bridge, ofType } = await bridgeOn(
      site({ zones: [{ id: 'pit', kind: 'keepout', polygon: box(6, 3, 8, 5) }] }),
    );
    expect(await bridge.run('go to 7, 4', OPERATOR)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringMatching(/keep-out pit/),
    });
    expect((await bridge.run('go to 70, 4', OPERATOR)).reason).toContain('the edge of the site');
    expect(ofType('permit')).toEqual([]);
  });

  it.each([
    ['odometry that echoes the commands', {}, { fault: 'echo-state' }],
    ['a pose that drifts', { twin: { events: [{ at: 1, type: 'drift', rate: [0.1, 0, 0], seconds: 5 }] } }, {}],
  ])('is not verified by %s', async (_, changes, options) => {
    const { bridge } = await bridgeOn(site(changes), options);
    const { outcome } = await bridge.run('go to 2, 0.8', OPERATOR);
    expect(gapBetween(bridge.truth().robot, [2, 0.8])).toBeGreaterThan(0.15);
    expect(outcome).not.toBe('verified');
  });

  it("takes no planner's word for it", async () => {
    const to = (x, y) => ({ type: 'navigate', path: [[x, y]], speed: 0.5 });
    const { bridge } = await bridgeOn(site());
    const run = async (text, ...actions) =>
      (await bridge.run(text, OPERATOR, { planner: claiming(...actions) })).outcome;
    expect(await run('go to 2, 2')).toBe('failed');
    expect(await run('go to 2, 3.3', to(2, 3))).toBe('failed');
    expect(await run('go to 2, 3.3', to(2, 3.3), to(2, 3.8))).toBe('failed');
    // It is near enough to the bay, and has its back to it.
    expect(await run('go to bay 1', to(2, 4.5), { type: 'navigate', path: [], heading: 0, speed: 0.5 })).toBe('failed');
    expect(await run('go to 3, 4.5', to(3, 4.5))).toBe('verified');
    await soundLog(bridge);
  });
});

describe('inspect', () => {
  it('drives to where it can see a carton, and says where that really stands', async () => {
    const { bridge, ofType } = await bridgeOn(
      site({ cartons: [{ id: 'C-1', pose: [6, 5, 0], twin: { pose: [6.2, 5, 0] } }] }),
    );
    const { outcome, reason } = await bridge.run('inspect C-1', OPERATOR);
    expect(outcome).toBe('verified');
    expect(gapBetween(reason.match(/\((.*)\)/)[1].split(','), [6.2, 5])).toBeLessThan(0.06);
    expect(ofType('permit').some(({ terms }) => terms.stroke)).toBe(false);
    await soundLog(bridge);
  });

  it('fails for a carton that is not there', async () => {
    const { bridge } = await bridgeOn(
      site({ cartons: [{ id: 'C-1', pose: [3.5, 1.5, 0], twin: { pose: [8, 5, 0] } }] }),
    );
    expect(await bridge.run('inspect C-1', OPERATOR)).toMatchObject({
      outcome: 'failed',
      reason: expect.stringMatching(/did not find it/),
    });
    expect((await bridge.run('inspect C-1', OPERATOR, { planner: claiming() })).outcome).toBe('failed');
  });

  it('goes round a bay for a carton that another hides', async () => {
    const bays = [{ id: 'bay-1', pose: [2.5, 4.4, 0] }];
    const cartons = [4.15, 4.65].map((y, at) => ({ id: `C-${at + 1}`, pose: [2.5, y, 0] }));
    const { bridge } = await bridgeOn(site({ bays, cartons }));
    const planner = claiming({ type: 'navigate', path: [[2.5, 3.2]], heading: Math.PI / 2, speed: 0.5 });
    expect(await bridge.run('inspect bay 1', OPERATOR, { planner })).toMatchObject({
      outcome: 'unknown',
      reason: expect.stringMatching(/^C-2/),
    });
    expect(await bridge.run('inspect bay 1', OPERATOR)).toMatchObject({
      outcome: 'verified',
      reason: 'the camera saw C-1, C-2 in bay-1',
    });
    await soundLog(bridge);
  });

  it('calls no bay empty in which the scan shows something', async () => {
    const events = [{ at: 0, type: 'drop', id: 'crate', polygon: box(0.8, 4.3, 1.2, 4.7) }];
    const [empty, taken] = await Promise.all([bridgeOn(site()), bridgeOn(site({ twin: { events } }))]);
    expect((await empty.bridge.run('inspect bay 1', OPERATOR)).reason).toBe('the camera saw no carton in bay-1');
    expect(await taken.bridge.run('inspect bay 1', OPERATOR)).toMatchObject({
      outcome: 'unknown',
      reason: expect.stringMatching(/the scan shows/),
    });
  });
});
