import { describe, expect, it } from 'vitest';
import { holdsDisc } from '../../safety/fleet/capsule.ts';
import { readLog } from '../../src/audit/report/reading.ts';
import { openFleet } from '../../src/index.ts';
import { audit, codesOf, forge, set } from '../audit/support.ts';
import { box, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { atFirst, fleetOn, HALL, hallWith, isNear, workList } from './support.ts';

const outcomes = (results) => results.map(({ outcome }) => outcome);
const goTo = (fleet, robot, pose) => fleet.robot(robot).run({ verb: 'go', pose }, OPERATOR);

async function expectSound(fleet) {
  await fleet.close();
  expect(fleet.truth().violations).toEqual([]);
  expect((await audit(fleet.logDir)).findings).toEqual([]);
}

describe('a fleet on the twin', () => {
  it('fetches a carton once, though two robots are sent for it', async () => {
    const { fleet } = await fleetOn();
    const sent = [
      fleet.robot('r1').run('move C-1 to bay 1', OPERATOR),
      fleet.robot('r2').run('move C-1 to bay 2', OPERATOR),
    ];
    const results = await Promise.all(sent);
    expect(outcomes(results)).toEqual(['verified', 'refused']);
    expect(results[1].reason).toContain('r1');
    expect(isNear(fleet.truth().cartons['C-1'], [7.5, 1.5])).toBe(true);
    await expectSound(fleet);
  });

  it('denies a drive into a robot where that now stands, and allows one to where it stood', async () => {
    const { fleet } = await fleetOn(hallWith({ cartons: [] }));
    await goTo(fleet, 'r2', [5, 3.5, 0]);
    const drive = (point) =>
      fleet.robot('r1').propose({ action: { type: 'navigate', path: [point], speed: 1 } }, OPERATOR);
    expect((await drive([5, 3.5])).violations).toMatchObject([{ rule: 'collision.reserved', subject: 'r2' }]);
    expect((await drive([2, 5.5])).outcome).toBe('verified');
    await expectSound(fleet);
  });

  it('swaps two robots through one door, and one out of a dead end', async () => {
    const obstacles = [box(4, 0, 9, 2.8), box(4, 4.2, 9, 7)].map((polygon, at) => ({ id: `wall-${at}`, polygon }));
    const robots = [
      { id: 'r1', pose: [2, 3.5, 0] },
      { id: 'r2', pose: [7, 3.5, Math.PI], maxSpeed: 0.4 },
    ];
    const { fleet } = await fleetOn(hallWith({ obstacles, robots, cartons: [], bays: [] }));
    const results = await Promise.all([goTo(fleet, 'r1', [8, 3.5, 0]), goTo(fleet, 'r2', [2, 3.5, 0])]);
    expect(outcomes(results)).toEqual(['verified', 'verified']);
    await expectSound(fleet);
  });

  it('ends both tasks if a robot that should give way cannot leave its place', async () => {
    const obstacles = [box(4, 0, 9, 2.8), box(4, 4.2, 9, 7)].map((polygon, at) => ({ id: `wall-${at}`, polygon }));
    const robots = [
      { id: 'r1', pose: [7, 3.5, Math.PI] },
      { id: 'r2', pose: [3.5, 3.5, 0] },
    ];
    const twin = { people: [{ id: 'idler', route: [[2.75, 3.5]] }] };
    const { fleet } = await fleetOn(hallWith({ obstacles, robots, twin, cartons: [], bays: [] }));
    atFirst(
      fleet,
      ({ at }) => at > 500,
      () => fleet.stop('deadlock'),
    );
    const results = await Promise.all([goTo(fleet, 'r1', [1, 1, 0]), goTo(fleet, 'r2', [8, 3.5, 0])]);
    expect(results.map(({ reason }) => reason)).toEqual([
      'the way is barred by r2, which cannot move',
      expect.stringContaining('on the way aside'),
    ]);
    await expectSound(fleet);
  });

  it('holds the space of a load that a stop has left halfway onto the deck, and draws it in before it drives', async () => {
    const { fleet, ofType } = await fleetOn();
    const r1 = fleet.robot('r1');
    const isHalfway = () => fleet.members[0].executor.snapshot().readings.arm?.extension < -0.02;
    const { lockstep } = fleet.members[0].twin.link;
    const { beforeTick } = lockstep;
    lockstep.beforeTick = () => {
      if (isHalfway()) {
        lockstep.beforeTick = beforeTick;
        r1.stop('halfway');
      }
      return beforeTick();
    };
    await r1.run('move C-1 to bay 1', OPERATOR);
    await r1.look();
    const [x, y] = fleet.truth().cartons['C-1'];
    expect(x).toBeGreaterThan(r1.state().readings.base.pose[0] + 0.35);
    expect(holdsDisc(fleet.robot('r2').state().others[0].space, [x + 0.2, y + 0.15], 0)).toBe(true);
    const before = ofType('proposal').length;
    expect((await r1.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
    expect(ofType('proposal')[before].action.type).toBe('retract');
    await expectSound(fleet);
  });

  it('clears the way of the robot that has waited longest, where no spot is clear of all who wait', async () => {
    const obstacles = [box(0, 0, 12, 1), box(0, 4.6, 12, 7)].map((polygon, at) => ({ id: `wall-${at}`, polygon }));
    const bounds = [
      [0, 0],
      [12, 7],
    ];
    const robots = [
      [1, 1.8],
      [1, 3.8],
      [6, 1.8],
      [6, 3.8],
    ].map((place, at) => ({ id: `r${at + 1}`, pose: [...place, 0] }));
    const { fleet } = await fleetOn(hallWith({ bounds, obstacles, robots, cartons: [], bays: [] }));
    const results = await Promise.all([goTo(fleet, 'r1', [11, 1.8, 0]), goTo(fleet, 'r2', [11, 3.8, 0])]);
    expect(outcomes(results)).toEqual(['verified', 'verified']);
    await expectSound(fleet);
  });

  it("parts two robots though a jump of the pose has put one in the other's space", async () => {
    const robots = [
      { id: 'r1', pose: [2, 3, 0] },
      { id: 'r2', pose: [2, 4.1, 0] },
    ];
    const { fleet } = await fleetOn(hallWith({ robots, cartons: [] }));
    fleet.robot('r1').twin.happen({ type: 'poseJump', offset: [0, 0.07, 0] }, OPERATOR);
    await fleet.robot('r1').propose({ action: { type: 'selfCheck', subject: 'arm' } }, OPERATOR);
    await fleet.robot('r1').look();
    const results = await Promise.all([goTo(fleet, 'r1', [6, 2, 0]), goTo(fleet, 'r2', [6, 5, 0])]);
    expect(outcomes(results)).toEqual(['verified', 'verified']);
    await expectSound(fleet);
  });

  it("asks for a person if a robot's first pose, which nothing belies, is in another's space", async () => {
    const robots = [
      { id: 'r1', pose: [40, 40, 0] },
      { id: 'r2', pose: [40, 43, 0] },
    ];
    const bounds = [
      [0, 0],
      [80, 80],
    ];
    const events = [{ at: 0, type: 'poseJump', robot: 'r1', offset: [0, 2.3, 0] }];
    const { fleet } = await fleetOn(hallWith({ bounds, robots, cartons: [], twin: { events } }));
    expect(await goTo(fleet, 'r1', [45, 38, 0])).toMatchObject({
      outcome: 'refused',
      reason: expect.stringMatching('r2, .*a person must move them apart'),
    });
    await expectSound(fleet);
  });

  it('skips the probe once the fleet as a whole has found such cartons free', async () => {
    const cartons = [1, 2, 3, 4].flatMap((column) =>
      [0.5, 6.5].map((y, row) => ({ id: `C-${column}${row}`, pose: [1.2 * column + 1, y, 0], mass: 3 })),
    );
    const { fleet, ofType } = await fleetOn(hallWith({ cartons }));
    const lines = cartons.map(({ id, pose }) => `${id},${pose[1] < 3 ? 1 : 2}`);
    const { tasks } = await workList(fleet, lines);
    expect(outcomes(tasks)).toEqual(Array(8).fill('verified'));
    expect(tasks.filter(({ robot }) => robot === 'r1')).toHaveLength(4);
    const probed = new Set(ofType('proposal').flatMap(({ action }) => (action.type === 'probe' ? action.target : [])));
    expect([5, 6]).toContain(probed.size);
  });

  it('blames no other robot for a pick that would miss its carton', async () => {
    const { fleet } = await fleetOn();
    const { violations } = await fleet
      .robot('r1')
      .propose({ action: { type: 'pick', target: 'C-2', maxForce: 60 } }, OPERATOR);
    expect(violations.map(({ rule }) => rule)).toEqual(['state.reach', 'state.unseen']);
  });

  it('goes round a robot that is latched, and moves one that is merely idle', async () => {
    const { fleet, ofType } = await fleetOn(hallWith({ cartons: [] }));
    await fleet.robot('r2').emergencyStop(OPERATOR);
    expect(await goTo(fleet, 'r1', [2, 5.5, 0])).toMatchObject({
      outcome: 'refused',
      reason: expect.stringContaining('r2'),
    });
    await fleet.reset(OPERATOR);
    await goTo(fleet, 'r2', [2, 5.5, 1]);
    expect((await goTo(fleet, 'r1', [2, 5.5, 0])).outcome).toBe('verified');
    expect(ofType('intent').at(-1)).toMatchObject({ robot: 'r2', text: 'give way to r1' });
    await expectSound(fleet);
  });

  it("gives a stopped robot's line to another, and accounts for its load", async () => {
    const cartons = [...HALL.cartons, { id: 'C-3', pose: [1, 3.5, 0], mass: 2 }];
    const { fleet } = await fleetOn(hallWith({ cartons }));
    atFirst(
      fleet,
      ({ robot, load }) => robot === 'r1' && load,
      () => fleet.robot('r1').emergencyStop(OPERATOR),
    );
    const lines = ['C-1,1', 'C-2,2', 'C-3,2'];
    const first = await workList(fleet, lines);
    expect(first.tasks).toMatchObject([
      { open: true },
      { outcome: 'verified', robot: 'r2' },
      { outcome: 'verified', robot: 'r2' },
    ]);
    expect(first.halted).toMatch(/^r1: .*carries C-1/);
    await fleet.reset(OPERATOR);
    expect((await workList(fleet, lines)).tasks[0]).toMatchObject({ outcome: 'verified', robot: 'r1' });
    await expectSound(fleet);
  });

  it('lifts no latch that a reset has not named, while several stand', async () => {
    const { fleet } = await fleetOn();
    await fleet.emergencyStop(OPERATOR);
    const [first, second] = fleet.robots.flatMap((bridge) => bridge.latches());
    await expect(fleet.reset(OPERATOR)).rejects.toThrow('2 latches stand');
    await fleet.reset(OPERATOR, { latches: [second.seq] });
    expect(fleet.robots.map((bridge) => bridge.latches())).toEqual([[first], []]);
  });

  it('ends a shift that would wait for room, once no robot can work', async () => {
    const { fleet } = await fleetOn();
    await Promise.all(fleet.robots.map((bridge) => bridge.emergencyStop(OPERATOR)));
    expect((await workList(fleet, ['C-1,1'], { waitForRoom: true })).halted).toMatch(/r1: .*r2: /);
  });

  it('gives no work to a robot that is out of service, also after a restart', async () => {
    const log = scratchDir();
    const before = await fleetOn(hallWith(), { log });
    await expect(before.fleet.setInService('r1', false, { name: 'm', role: 'planner' })).rejects.toThrow('operator');
    await before.fleet.setInService('r1', false, OPERATOR);
    await before.fleet.close();
    const { fleet } = await fleetOn(hallWith({}), { log });
    expect(await fleet.run('move C-2 to bay 2', OPERATOR)).toMatchObject({ robot: 'r2', outcome: 'verified' });
    expect((await fleet.run('inspect C-1', OPERATOR)).robot).toBe('r2');
    await expectSound(fleet);
  });

  it('charges before a job that the battery would not last for', async () => {
    const battery = { runtime: 2000, chargeTime: 60 };
    const site = hallWith({
      robots: [{ ...HALL.robots[0], battery }],
      places: [{ id: 'charger', pose: [1, 3.5, 0], charger: true }],
      twin: { charges: [{ robot: 'r1', charge: 0.2 }] },
    });
    const { fleet, ofType } = await fleetOn(site);
    expect((await fleet.robot('r1').run('move C-1 to bay 1', OPERATOR)).reason).toMatch(/battery is at 20%/);
    expect(outcomes((await workList(fleet, ['C-1,1'])).tasks)).toEqual(['verified']);
    expect(ofType('intent').map(({ text }) => text)).toContain('charge at charger');
    expect(fleet.truth().charge).toBeGreaterThan(0.7);
    await expectSound(fleet);
  });

  it('refuses robots that start in one place, or of which one is not connected', async () => {
    const robots = [HALL.robots[0], { id: 'r2', pose: [2, 2.4, 0] }];
    await expect(openFleet({ site: hallWith({ robots }) })).rejects.toThrow('r1 and r2 start too near');
    await expect(openFleet({ site: hallWith(), links: { r1: {} } })).rejects.toThrow('r2 is not');
  });
});

describe("a fleet's log", () => {
  async function crossed() {
    const { fleet } = await fleetOn();
    expect(outcomes((await workList(fleet, ['C-1,2', 'C-2,1'])).tasks)).toEqual(['verified', 'verified']);
    await expectSound(fleet);
    return fleet.logDir;
  }

  it("tells each carton's story, and sums up each robot's own work", async () => {
    const dir = await crossed();
    const audited = await audit(dir);
    const { story, summary, caveats } = await readLog(dir, audited, { filter: { carton: 'C-2' }, story: true });
    expect(new Set(story.map(({ robot }) => robot))).toEqual(new Set(['r2']));
    expect([summary.tasks.verified, caveats]).toEqual([1, []]);
    const own = await readLog(dir, audited, { filter: { robot: 'r1' }, story: true });
    expect(own.story.map(({ text }) => text).join()).toMatch(/pick C-1/);
    expect(own.story.map(({ text }) => text).join()).not.toMatch(/pick C-2/);
  });

  it('shows a grant that overlapped, or that freed space too early', async () => {
    const dir = await crossed();
    const wide = forge(dir, ({ nth }) => set(nth('grant', 3), { radius: 6 }));
    expect(codesOf(await audit(wide.dir))).toEqual(expect.arrayContaining(['authority.overlap', 'authority.grant']));
    const early = forge(dir, ({ nth }) => set(nth('grant', 3), { from: nth('grant', 3).from + 0.5 }));
    expect((await audit(early.dir)).findings[0]).toMatchObject({ code: 'authority.grant', seq: early.seq });
  });
});
