// Whole tasks on a twin with the ills of real robots. The twin's truth is the judge.
import { describe, expect, it } from 'vitest';
import { TwinLink } from '../../adapters/twin/link.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { openOn } from '../adapters/ros/support/bridge.ts';
import { OPEN_FLOOR, startRobot } from '../adapters/ros/support/rig.ts';
import { box, bridgeOn, gapBetween, hall, OPERATOR } from '../support/bridge.ts';

const to = (x, y, speed = 0.6, more = {}) => ({ type: 'navigate', path: [[x, y]], speed, ...more });
const FAR_CARTON = [{ id: 'C-1', pose: [6.5, 2, 0], mass: 3 }];

async function expectSoundLog(bridge) {
  expect(bridge.truth().violations).toEqual([]);
  await bridge.close();
  expect((await auditLog(bridge.logDir, { resimulate: true })).findings).toEqual([]);
}

async function expectDelivery(changes) {
  const { bridge, ofType } = await bridgeOn(hall({ cartons: FAR_CARTON, ...changes }));
  expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
  expect(gapBetween(bridge.truth().cartons['C-1'], bridge.state().cartons[0].pose)).toBeLessThan(0.03);
  await expectSoundLog(bridge);
  return ofType;
}

describe('a localizer that wanders by 0.1 m', () => {
  const robots = [{ id: 'r', pose: [2, 2, 0], poseError: 0.1 }];

  it('neither stops the robot nor costs it an aisle with 15 cm to each side', async () => {
    const obstacles = [
      { id: 'south', polygon: box(3.5, 0, 5, 1.55) },
      { id: 'north', polygon: box(3.5, 2.45, 5, 6) },
    ];
    const ofType = await expectDelivery({ robots, obstacles, twin: { poseError: 0.1 } });
    expect(ofType('outcome').filter(({ outcome }) => outcome !== 'verified')).toEqual([]);
    expect(ofType('effect').flatMap(({ holds }) => holds)).toEqual([]);
  });

  it('is still found out when it drifts away, before the robot enters a keep-out', async () => {
    const zones = [{ id: 'pit', kind: 'keepout', polygon: box(4, 0, 8, 1.55) }];
    const events = [{ type: 'drift', at: 1, rate: [0, 0.08, 0], seconds: 8 }];
    const { bridge, propose } = await bridgeOn(hall({ robots, zones, cartons: [], twin: { poseError: 0.1, events } }));
    expect((await propose(to(8, 2))).effect.cause).toBe('localization');
    expect((await propose(to(8, 2))).outcome).toBe('refused');
    await expectSoundLog(bridge);
  });

  it("is refined behind rosbridge too, from the wheels' pose in the odom frame", async () => {
    const site = { ...OPEN_FLOOR, robots: [{ ...OPEN_FLOOR.robots[0], poseError: 0.1 }], twin: { poseError: 0.1 } };
    const rig = startRobot({ site });
    const link = await rig.connect();
    const { outcome, effect } = await (await openOn({ ...rig, link })).propose(to(6, 3, 0.5));
    expect([outcome, effect.holds]).toEqual(['verified', []]);
    expect(gapBetween(rig.twin.truth().robot, [6, 3])).toBeLessThan(0.025);
    expect(link.read().base.odometry).toEqual(rig.twin.read().base.odometry.map((value) => expect.closeTo(value, 6)));
  });
});

describe('a base', () => {
  const deadband = { speed: 0.03, turnRate: 0.2 };
  const late = [{ type: 'delay', commands: 0.2 }];

  it.each([
    ['has a deadband', { deadband }],
    ['has a deadband, and gets its commands late', { deadband, events: late }],
    ['reports no velocity', { twist: 'zero' }],
    ['rounds its velocity', { twist: { speed: 0.05, turnRate: 0.1 } }],
  ])('that %s moves a carton', (_, twin) => expectDelivery({ twin }));

  it('with a deadband makes a first turn of 0.03 rad', async () => {
    const { bridge, propose } = await bridgeOn(hall({ twin: { deadband } }));
    expect((await propose({ type: 'navigate', path: [], speed: 0.5, heading: 0.03 })).outcome).toBe('verified');
    expect(Math.abs(bridge.truth().robot[2] - 0.03)).toBeLessThan(0.015);
  });

  it('that cannot turn as slowly as a blind corner asks says what to change, and then turns', async () => {
    const obstacles = [{ id: 'screen', polygon: box(1.2, 2.6, 2.1, 2.65) }];
    const effects = [];
    for (const creepSpeed of [0.08, 0.14]) {
      const site = hall({ cartons: [], obstacles, policy: { people: { creepSpeed } }, twin: { deadband } });
      effects.push(
        (await (await bridgeOn(site)).propose({ type: 'navigate', path: [], speed: 0.5, heading: 1 })).effect,
      );
    }
    expect(effects).toMatchObject([{ detail: expect.stringContaining('people.creepSpeed') }, { status: 'completed' }]);
  });

  it('that cannot turn as slowly as a person nearby asks puts that down to the person', async () => {
    const people = [{ id: 'p', route: [[2, 3.15]] }];
    const { bridge, propose } = await bridgeOn(hall({ cartons: [], twin: { deadband, people } }));
    const { effect } = await propose({ type: 'navigate', path: [], speed: 0.5, heading: 1 });
    expect(effect).toMatchObject({ cause: 'person', detail: expect.stringContaining('does not move at') });
    expect(bridge.truth().violations).toEqual([]);
  });

  it('that was only held for a while is not taken to have a deadband for good', async () => {
    const loaded = hall({ cartons: [] });
    const link = new TwinLink({
      site: loaded.site,
      setup: loaded.twin,
      robotId: 'picker-1',
      role: 'operator',
      seed: 1,
    });
    const { propose } = await bridgeOn(loaded, { link });
    const [drive, until] = [link.drive.bind(link), link.read().now + 4];
    link.drive = (speed, turnRate) => (link.read().now < until ? drive(0, 0) : drive(speed, turnRate));
    expect((await propose(to(3, 2, 0.08))).outcome).toBe('verified');
    expect(gapBetween(link.truth().robot, [3, 2])).toBeLessThan(0.02);
  });

  it.each([
    ['is permitted less than it obeys', { speed: 0.12 }, 0.08, /does not move at .* no more is allowed/],
    ['obeys nothing', { speed: 9, turnRate: 9 }, 0.5, /told to move/],
  ])('that %s is stuck, and stays where it is', async (_, deadband, speed, why) => {
    const { bridge, propose } = await bridgeOn(hall({ cartons: [], twin: { deadband } }));
    expect((await propose(to(4, 2, speed))).effect).toMatchObject({
      cause: 'stuck',
      detail: expect.stringMatching(why),
    });
    expect(gapBetween(bridge.truth().robot, [2, 2])).toBe(0);
  });
});

describe('a robot that has only its laser', () => {
  const events = [{ type: 'drop', id: 'pallet', polygon: box(5.9, 2.8, 7.1, 3.6) }];

  it('picks a carton beside a pallet', () => expectDelivery({ twin: { peopleFeed: false, events } }));

  it.each([
    ['before', 6.6, 2.55],
    ['beside', 7.36, 2.9],
  ])('leaves it there while a person stands still %s the pallet', async (_, x, y) => {
    const people = [{ id: 'p', route: [[x, y]] }];
    const { bridge } = await bridgeOn(hall({ cartons: FAR_CARTON, twin: { peopleFeed: false, events, people } }));
    expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('failed');
    expect(bridge.truth().violations).toEqual([]);
    expect(gapBetween(bridge.truth().cartons['C-1'], FAR_CARTON[0].pose)).toBeLessThan(0.01);
  });
});
