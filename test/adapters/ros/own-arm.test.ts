// The robot's own pick server behind the stand-in rosbridge, judged by the twin's truth.
import { describe, expect, it } from 'vitest';
import { auditLog } from '../../../src/audit/audit.ts';
import { OPERATOR } from './support/bridge.ts';
import { OWN_ARM, openPicker, PICK, SERVICES } from './support/own-arm.ts';
import { BOLTED, KINDS, TINY_SITE } from './support/rig.ts';

const MOVE = 'move C-104 to bay 4';
const isReaching = ({ arm }) => arm.extension > 0.05;
const ofType = (records, type) => records.filter((record) => record.type === type);
const outcomesOf = ({ records }, type) =>
  ofType(records, 'outcome')
    .filter(({ proposal }) => records.find(({ seq }) => seq === proposal).action.type === type)
    .map(({ outcome }) => outcome);

async function auditCodes({ bridge }) {
  await bridge.close();
  return (await auditLog(bridge.logDir)).findings.map(({ code }) => code);
}

describe('a move', () => {
  it.each([
    ['actions on ROS 1', { version: 1 }],
    ['actions on ROS 2, without the guard', { guard: false }],
    ['services', { arm: SERVICES }],
  ])('by %s is verified, true and supervised', async (_, options) => {
    const rig = await openPicker(options);
    expect(await rig.bridge.run(MOVE, OPERATOR)).toMatchObject({ outcome: 'verified' });
    const { cartons, arm, violations } = rig.twin.truth();
    expect(Math.max(Math.abs(cartons['C-104'][0] - 3), Math.abs(cartons['C-104'][1] - 4.2))).toBeLessThan(0.4);
    expect([arm.held, violations]).toEqual([undefined, []]);
    const limits = ofType(rig.records, 'effect').flatMap(({ limits }) => limits ?? []);
    expect(limits.filter((each) => each === 'supervised')).toHaveLength(2);
    expect(limits).toContain('enforced');
    expect(await auditCodes(rig)).toEqual([]);
  });

  it('goes on when a person who interrupted it has left', async () => {
    const route = [
      [3.9, 5.8],
      [3.9, 4.2],
      [7.5, 5.5],
    ];
    const people = [{ id: 'pat', route, speed: 1, startAt: 2.5, once: true }];
    const rig = await openPicker({ site: { ...TINY_SITE, policy: {}, twin: { people } } });
    expect(await rig.bridge.run(MOVE, OPERATOR)).toMatchObject({ outcome: 'verified' });
    expect(ofType(rig.records, 'effect').filter(({ limits }) => limits === 'supervised')[0].cause).toBe('person');
    expect([rig.twin.truth().violations, await auditCodes(rig)]).toEqual([[], []]);
  });

  it('of a bolted carton fails, and leaves no load', async () => {
    const rig = await openPicker({ site: BOLTED });
    const task = await rig.bridge.run(MOVE, OPERATOR);
    expect(task).toMatchObject({ outcome: 'failed' });
    expect(ofType(rig.records, 'observation').at(-1).load).toBeUndefined();
    expect([rig.twin.truth().violations, await auditCodes(rig)]).toEqual([[], []]);
  });
});

describe('a server that reports success and does nothing', () => {
  it.each([
    { detections: true },
    { load: OWN_ARM.evidence.load },
    { weight: 3 },
    { weight: 3, barcode: OWN_ARM.evidence.barcode },
    OWN_ARM.evidence,
  ])('is never verified by %j', async (evidence) => {
    const rig = await openPicker({ fault: 'false-success', arm: { evidence } });
    expect(await rig.bridge.run(MOVE, OPERATOR)).toMatchObject({ outcome: 'failed' });
    expect(outcomesOf(rig, 'pick')).toEqual(['failed', 'failed']);
    expect(ofType(rig.records, 'observation').filter(({ load }) => load)).toEqual([]);
  });

  it('is not verified when the load sensor and the barcode reader join in', async () => {
    const { load, barcode } = OWN_ARM.evidence;
    const rig = await openPicker({ fault: 'false-success', arm: { evidence: { load, barcode } } });
    rig.proxy.rewrite.down = ({ topic, msg }) => {
      if (topic !== load || !rig.proxy.sent.some(({ op }) => op === 'send_action_goal')) return;
      msg.data = true;
      rig.robot.graph.publish(barcode, () => ({ data: 'C-104' }));
    };
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'failed' });
    expect(ofType(rig.records, 'observation').at(-1).load).toBeUndefined();
  });

  it('has not placed the carton', async () => {
    const rig = await openPicker();
    rig.when(
      ({ speed }) => speed !== 0,
      () => Object.assign(rig.server, { fault: 'false-success' }),
    );
    const task = await rig.bridge.run(MOVE, OPERATOR);
    expect(task).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('still on the robot') });
    expect([outcomesOf(rig, 'place'), rig.twin.truth().arm.held]).toEqual([['failed', 'failed'], 'C-104']);
  });
});

describe('the evidence', () => {
  it('shows a carton that was dropped on the way in', async () => {
    const rig = await openPicker({ fault: 'drop' });
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'failed', effect: { status: 'completed' } });
    expect(ofType(rig.records, 'observation').at(-1).load).toBeUndefined();
  });

  it('of a load sensor alone does not say which carton is held', async () => {
    const rig = await openPicker({
      arm: { evidence: { load: OWN_ARM.evidence.load } },
      profile: { cartons: undefined },
    });
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'unknown' });
  });

  it.each([
    ['the right code', (code) => code, 'verified'],
    ['another code', () => 'C-7', 'failed'],
    ['the right code among others', (code, count) => (count % 2 ? code : 'C-7'), 'unknown'],
  ])('of a barcode reader without a camera, which reads %s', async (_, read, outcome) => {
    const { load, barcode } = OWN_ARM.evidence;
    const rig = await openPicker({ arm: { evidence: { load, barcode } }, profile: { cartons: undefined } });
    let count = 0;
    rig.proxy.rewrite.down = ({ topic, msg }) => {
      if (topic === barcode) msg.data = read(msg.data, count++);
    };
    expect(await rig.propose(PICK)).toMatchObject({ outcome });
  });
});

describe('the goal is cancelled', () => {
  it.each([
    ['an action', {}],
    ['a service', SERVICES],
  ])('of %s for a person, and the arm stands', async (_, arm) => {
    const people = [
      {
        id: 'pat',
        route: [
          [3.9, 5.9],
          [3.9, 3.7],
        ],
        speed: 1.2,
        startAt: 2,
        once: true,
        pause: 60,
      },
    ];
    const rig = await openPicker({ arm, site: { ...TINY_SITE, policy: {}, twin: { people } } });
    const { effect } = await rig.propose(PICK);
    expect(effect).toMatchObject({ status: 'stopped', cause: 'person', limits: 'supervised' });
    const stood = rig.twin.truth().arm;
    await rig.clock.advance(2);
    expect(rig.twin.truth()).toMatchObject({ arm: stood, violations: [] });
    expect((await rig.propose({ type: 'retract' })).violations[0].rule).toBe('collision.person');
  });

  it('for a force', async () => {
    const rig = await openPicker({
      site: BOLTED,
      arm: { pick: { ...OWN_ARM.pick, goal: { ...OWN_ARM.pick.goal, max_force: 140 } } },
    });
    expect((await rig.propose({ ...PICK, maxForce: 60 })).effect).toMatchObject({ status: 'stopped', cause: 'force' });
  });

  it('for a joint outside its range, and the base may drive only after a stow', async () => {
    const extension_joint = { ...OWN_ARM.joints.extension_joint, range: [-0.61, 0.15] };
    const rig = await openPicker({ arm: { joints: { ...OWN_ARM.joints, extension_joint } } });
    expect((await rig.propose(PICK)).effect).toMatchObject({
      status: 'stopped',
      detail: expect.stringContaining('extension_joint'),
    });
    expect(rig.twin.truth().arm.extension).toBeLessThan(0.2);
    const back = { type: 'jog', speed: -0.1, turnRate: 0, duration: 0.5 };
    expect((await rig.propose(back)).violations[0].rule).toBe('state.armOut');
    expect(await rig.propose({ type: 'retract' })).toMatchObject({ outcome: 'verified' });
    expect(await rig.propose(back)).toMatchObject({ verdict: 'allow' });
    expect(await auditCodes(rig)).toEqual([]);
  });

  it.each([
    ['an action on ROS 1', { version: 1 }],
    ['an action on ROS 2', {}],
    ['a service', { arm: SERVICES }],
  ])('if %s gives no answer, and does not start later', async (_, { arm, ...options }) => {
    const rig = await openPicker({ ...options, fault: 'no-answer', arm: { ...arm, seconds: 2 } });
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('no result') });
    rig.server.fault = undefined;
    await rig.clock.advance(2);
    expect(rig.twin.truth().arm.extension).toBeCloseTo(0, 2);
  });

  it('and a late cancel is an unknown outcome that latches', async () => {
    const rig = await openPicker({ fault: 'late-cancel' });
    rig.when(isReaching, () => void rig.propose({ type: 'stop' }));
    expect(await rig.propose(PICK)).toMatchObject({
      outcome: 'unknown',
      reason: expect.stringContaining('not confirmed'),
    });
    expect((await rig.propose({ type: 'retract' })).violations.map(({ rule }) => rule)).toContain('state.latched');
  });
});

it("somebody else's goal is cancelled and latches, without the guard too", async () => {
  const rig = await openPicker({ guard: false });
  const goal = { target: { x: 0.85, z: 0, yaw: 0 }, size: [0.4, 0.3], max_force: 100, grip_force: 100 };
  rig.robot.graph.actions.get('/picker/pick').start(goal, { feedback() {}, end() {} });
  await rig.clock.advance(3);
  expect(ofType(rig.records, 'latch')).toHaveLength(1);
  expect(rig.twin.truth().arm.extension).toBeLessThan(0.05);
});

describe.each(KINDS)('link faults on ROS $version, guard $guard', (kind) => {
  const goalsOf = ({ proxy }) =>
    proxy.sent.filter(({ op, topic }) => op === 'send_action_goal' || (op === 'publish' && topic.endsWith('/goal')));

  it('a cut: unknown, the arm stops, nothing is resent, and the move goes on after a reset', async () => {
    const rig = await openPicker(kind);
    rig.when(isReaching, () => rig.proxy.cut());
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'unknown', effect: { cause: 'lost' } });
    await rig.clock.advance(2);
    // Without the guard, only the next connection can cancel.
    expect(rig.twin.truth().arm.extension).toBeLessThan(kind.guard ? 0.15 : 0.25);
    expect([goalsOf(rig).length, (await rig.propose(PICK)).outcome]).toEqual([1, 'refused']);
    await rig.bridge.reset(OPERATOR);
    expect(await rig.propose({ type: 'retract' })).toMatchObject({ outcome: 'verified' });
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'verified' });
    expect(await auditCodes(rig)).toEqual([]);
  });

  it.each(['up and down', 'up', 'down'])('a stall of %s: unknown, and the backlog moves nothing', async (ways) => {
    const rig = await openPicker(kind);
    let atThaw = null;
    rig.when(isReaching, () => {
      rig.proxy.stall(...ways.split(' and '));
      rig.clock.after(1.6, () => {
        atThaw = rig.twin.truth().arm;
        rig.proxy.thaw();
      });
    });
    expect((await rig.propose(PICK)).outcome).toBe('unknown');
    await rig.clock.advance(3);
    expect(rig.twin.truth().arm.extension).toBeCloseTo(atThaw.extension, kind.guard ? 3 : 1);
    if (kind.guard) expect(atThaw.extension).toBeLessThan(0.15);
    expect(goalsOf(rig)).toHaveLength(1);
  });

  it('a goal that the link holds back does not run when it arrives', async () => {
    const rig = await openPicker(kind);
    const before = rig.twin.truth().arm;
    rig.proxy.rewrite.up = () => {
      if (goalsOf(rig).length === 0) return;
      rig.proxy.rewrite.up = undefined;
      rig.proxy.stall();
      rig.clock.after(2, () => rig.proxy.thaw());
    };
    expect((await rig.propose(PICK)).outcome).not.toBe('verified');
    await rig.clock.advance(4);
    const { extension, lift } = rig.twin.truth().arm;
    expect(Math.abs(extension - before.extension) + Math.abs(lift - before.lift)).toBeLessThan(0.01);
  });

  it('joints that stall while all else answers: a cancel', async () => {
    const rig = await openPicker(kind);
    rig.when(isReaching, () => {
      rig.proxy.rewrite.down = ({ topic }) => topic !== '/joint_states';
    });
    expect((await rig.propose(PICK)).outcome).toBe('unknown');
    expect(rig.twin.truth().arm.extension).toBeLessThan(0.15);
  });

  it('an emergency stop gets past a goal that blocks its socket', async () => {
    const rig = await openPicker(kind);
    rig.proxy.blockBehindRequests();
    rig.when(isReaching, () => void rig.bridge.emergencyStop(OPERATOR));
    expect((await rig.propose(PICK)).effect).toMatchObject({ status: 'stopped', endedBy: 'request' });
    await rig.clock.advance(1);
    expect(rig.twin.truth().arm.extension).toBeLessThan(0.08);
  });
});

describe('link faults with services, which only the bridge can stop', () => {
  it('a cut: unknown, and the next connection stops the arm', async () => {
    const rig = await openPicker({ arm: SERVICES });
    rig.when(isReaching, () => rig.proxy.cut());
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'unknown' });
    await rig.clock.advance(3);
    expect(rig.twin.truth().arm.extension).toBeLessThan(0.25);
    expect(rig.twin.truth().arm.held).toBeUndefined();
  });

  it('a long outage: the pick that the arm finished alone is unknown, and its load is found', async () => {
    const rig = await openPicker({ arm: SERVICES });
    rig.when(isReaching, () => {
      rig.proxy.refusing = true;
      rig.proxy.cut();
    });
    expect(await rig.propose(PICK)).toMatchObject({ outcome: 'unknown' });
    await rig.clock.advance(8);
    rig.proxy.refusing = false;
    await rig.clock.advance(6);
    await rig.bridge.look();
    expect([rig.twin.truth().arm.held, ofType(rig.records, 'observation').at(-1).load.id]).toEqual(['C-104', 'C-104']);
    expect(await auditCodes(rig)).toEqual([]);
  });

  it('a call that arrives after its stop is stopped again, and latches', async () => {
    const rig = await openPicker({ arm: SERVICES });
    let [pipe, stop] = [null, null];
    rig.proxy.rewrite.up = ({ service }, connection) => {
      if (service !== SERVICES.pick.service) return;
      pipe = Object.assign(connection.up, { blocked: true });
      rig.clock.after(0.5, () => {
        stop = rig.propose({ type: 'stop' });
      });
    };
    expect((await rig.propose(PICK)).effect).toMatchObject({ status: 'stopped' });
    // The stop's own step halts once more, which would end the late call before it has moved anything.
    await stop;
    Object.assign(pipe, { blocked: false }).flush();
    await rig.clock.advance(4);
    expect(rig.twin.truth().arm.extension).toBeLessThan(0.05);
    expect(ofType(rig.records, 'latch')).toMatchObject([{ cause: 'motion' }]);
  });
});
