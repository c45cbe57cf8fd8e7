import { beforeAll, describe, expect, test } from 'vitest';
import { DECISION_LIES } from './lies/decisions.ts';
import { EVIDENCE_LIES } from './lies/evidence.ts';
import { GROUNDING_LIES } from './lies/grounding.ts';
import { MOTION_LIES } from './lies/motion.ts';
import { ACTIONS, ann, audit, codesOf, forge, session, set, standIn, sue, tiny, viewer } from './support.ts';

// Every log here is validly signed, so only judging its content again can find the lie.

const logs = {};
const carton = { id: 'C-2', pose: [4, 4, 0] };

beforeAll(async () => {
  logs.task = await session((bridge) => bridge.run('move C-1 to bay 1', ann));
  logs.script = await session(async (bridge, propose) => {
    for (const action of ['tooFast', 'pick', 'toBay', 'place']) await propose(action);
    await bridge.stock(carton, ann);
    await bridge.collect('C-1', ann);
  });
  logs.latch = await session(async (bridge, propose) => {
    await bridge.emergencyStop(viewer);
    await bridge.reset(ann);
    await propose('back');
    await propose({ ...ACTIONS.back, duration: 0.5 });
  });
  logs.approved = await session(
    async (_, propose) => {
      await propose('back');
      await propose('back');
    },
    { site: tiny({ policy: { approval: { actions: ['jog'] } } }), approver: async () => sue },
  );
  logs.robot = await session(
    async (_, propose) => {
      await propose({ type: 'navigate', path: [[1.5, 2]], speed: 0.1 });
      await propose('back');
    },
    { link: standIn() },
  );
  logs.dead = await session((bridge) => bridge.run('move C-1 to bay 1', ann), { fault: 'dead-actuator' });
  logs.restarted = await session((_, propose) => propose('pick'));
  await session((_, propose) => propose('back'), { log: logs.restarted });
});

/** Each row is a code, the lie, the log that it is told in, and an edit that returns the record to be blamed. */
const LIES = [...DECISION_LIES, ...MOTION_LIES, ...EVIDENCE_LIES, ...GROUNDING_LIES];

describe('a validly signed log', () => {
  test.each(['task', 'script', 'latch', 'approved', 'robot', 'dead', 'restarted'])(
    '%s passes if it is only signed anew',
    async (name) => {
      expect(codesOf(await audit(forge(logs[name], () => {}).dir))).toEqual(
        name === 'dead' ? ['grounding.no-effect'] : [],
      );
    },
  );

  test.each(LIES)('gives %s for %s', async (code, _lie, name, edit) => {
    const { dir, seq } = forge(logs[name], edit);
    const result = await audit(dir);
    expect(result.ok).toBe(false);
    expect(result.findings).toContainEqual(expect.objectContaining({ code, seq, message: expect.any(String) }));
    expect(codesOf(result).filter((found) => /^integrity|unchecked$/.test(found))).toEqual([]);
  });

  test('of another authority version passes if the verdicts are the same, and is not accused if not', async () => {
    const older = ({ nth }) => set(nth('run'), { authority: 0, version: '0.0.1' });
    expect((await audit(forge(logs.script, older).dir)).ok).toBe(true);
    const { dir } = forge(logs.script, (tools) => older(tools) && set(tools.nth('decision'), { verdict: 'escalate' }));
    expect((await audit(dir)).findings).toEqual([
      expect.objectContaining({
        code: 'authority.version',
        message: expect.stringMatching(/no sign of tampering.*0\.0\.1/),
      }),
    ]);
  });

  test('passes if the base rocks during a pick or the hold on a load varies during a drive, but not if it spins', async () => {
    const withTurn = (turnRate) =>
      forge(logs.script, ({ nth }) => set(nth('effect').peak, { turnRate }) && set(nth('effect', 1).peak, { grip: 75 }))
        .dir;
    expect(codesOf(await audit(withTurn(0.1)))).toEqual([]);
    expect(codesOf(await audit(withTurn(0.3)))).toEqual(['authority.speed']);
  });

  test('passes with a peak at the edge of what the monitor tolerates', async () => {
    const { dir } = forge(logs.latch, ({ nth }) => set(nth('effect').peak, { speed: 0.226 }));
    expect((await audit(dir)).findings).toEqual([]);
  });
});

describe('--resimulate', () => {
  const nudged = ({ nth }) => set(nth('effect').peak, { lift: nth('effect').peak.lift - 1 }) && nth('effect');
  test.each([
    ['a gentler peak', nudged],
    ['another seed', ({ nth }) => set(nth('run').source, { seed: 2 }) && nth('observation')],
    ['a fault that was not on', ({ nth }) => set(nth('run').source, { fault: 'dead-actuator' }) && nth('effect')],
    ['a person who was not there', ({ nth }) => set(nth('observation'), { people: [[1, 1]] })],
    [
      'a snapshot with a carton moved',
      ({ nth }) => set(nth('twin').snapshot, { removed: ['C-1'] }) && nth('observation'),
    ],
  ])('finds %s, which the log alone cannot show', async (_, edit) => {
    const { dir, seq } = forge(logs.script, edit);
    expect((await audit(dir)).findings).toEqual([]);
    expect((await audit(dir, { resimulate: true })).findings).toMatchObject([{ code: 'authority.resimulation', seq }]);
  });

  test('takes up again at the next run', async () => {
    const result = await audit(forge(logs.restarted, nudged).dir, { resimulate: true });
    expect(result.findings).toHaveLength(1);
    expect(result.resimulated).toMatchObject({ runs: 2, effects: 1 });
  });

  test('refuses the log of a connected robot', async () => {
    await expect(audit(logs.robot, { resimulate: true })).rejects.toThrow(/needs a log of the twin.*connected robot/);
  });
});

describe('--policy', () => {
  test('lists the verdicts that differ either way, and they are no findings', async () => {
    const { policy } = tiny({
      policy: { maxSpeed: 1.5, maxForce: { lift: 50 }, approval: { actions: ['place'] } },
    }).site;
    const result = await audit(logs.script, { policy });
    expect(result).toMatchObject({ ok: true, policy: { decisions: 4, changed: 3 } });
    expect(result.policy.changes.map(({ action, was, would }) => [action, was, would])).toEqual([
      ['navigate', 'deny', 'allow'],
      ['pick', 'allow', 'deny'],
      ['place', 'allow', 'escalate'],
    ]);
  });

  test("changes nothing if it is the log's own", async () => {
    const { policy } = tiny({ policy: { approval: { actions: ['jog'] } } }).site;
    expect((await audit(logs.approved, { policy })).policy).toEqual({ decisions: 4, changed: 0, changes: [] });
  });
});
