import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { ACTIONS, ann, audit, codesOf, forge, recordsOf, session, tiny } from '../audit/support.ts';
import { storedBytes } from '../log/support.ts';
import { box } from '../support/bridge.ts';

const model = { name: 'model', role: 'planner' };
const BULK = 'x'.repeat(250_000);
const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const ofType = (dir, type) => recordsOf(dir).filter((record) => record.type === type);
const longPath = Array.from({ length: 200 }, (_, index) => [1.5, 1.5 + (index + 1) / 1000]);

describe('a long proposal that is no action', () => {
  test.each([
    ['a type', { type: BULK }],
    ['a key', { type: 'retract', [BULK]: 1 }],
    ['many keys', { type: 'retract', ...Object.fromEntries(Array.from({ length: 20_000 }, (_, key) => [key, 0])) }],
    ['control characters', '\0'.repeat(40_000)],
    ['pairs that the cut may part', `a${'📦'.repeat(60_000)}`],
    ['a target outside the context', { type: 'pick', target: BULK, maxForce: 1 }],
    ['what makes the rules throw', { type: 'navigate', path: { length: { valueOf: 1, toString: 1 } }, BULK }],
  ])('is logged as an excerpt and a hash, and passes the audit: %s', async (_what, action) => {
    const site = tiny({ policy: { context: [{ roles: ['planner'], cartons: 'task' }] } });
    let before: number;
    const dir = await session(
      async (bridge, propose) => {
        await bridge.journal.log.sync();
        before = storedBytes(bridge.logDir).length;
        expect(await propose(action, model)).toMatchObject({ verdict: 'deny', outcome: 'refused' });
      },
      { site },
    );
    expect(storedBytes(dir).length - before).toBeLessThan(6000);
    const [stored] = [...ofType(dir, 'proposal'), ...ofType(dir, 'refusal')];
    const text = JSON.stringify(action);
    expect(stored.excerptOf).toEqual({ bytes: Buffer.byteLength(text), sha256: sha256(text) });
    expect([text.startsWith(stored.action), stored.action.length > 500]).toEqual([true, true]);
    expect(stored.action.isWellFormed()).toBe(true);
    expect((await audit(dir, { resimulate: true })).findings).toEqual([]);
  });

  test('still tells its planner what is wrong with it', async () => {
    await session(async (_, propose) => {
      const { violations } = await propose({ type: 'navigate', path: longPath, speed: 'fast' });
      expect(violations).toMatchObject([{ rule: 'schema.action', subject: 'speed' }]);
    });
  });

  test('is bounded in a task too, with its reason, and so is one too long to be read', async () => {
    const answers = [
      { action: { type: 'probe', target: 'C-1', distance: 0.002, maxForce: 10 } },
      { action: { type: BULK }, why: BULK },
      { action: { type: BULK + BULK } },
      { end: 'failed', reason: BULK },
    ];
    const planner = { name: 'wordy', begin: () => async () => answers.shift() };
    const dir = await session((bridge) => bridge.run('move C-1 to bay 1', ann, { planner }));
    expect(Math.max(...recordsOf(dir).map((record) => JSON.stringify(record).length))).toBeLessThan(6000);
    const [, long, endless] = ofType(dir, 'proposal');
    expect(ofType(dir, 'choice')[1]).toMatchObject({ action: long.action, excerptOf: long.excerptOf });
    expect(endless.action).toContain(sha256(JSON.stringify({ type: BULK + BULK })));
    expect((await audit(dir)).findings).toEqual([]);
  });
});

test('a short one, and an action of any length, are logged whole', async () => {
  const proposed = [{ type: 'fly' }, { type: 'navigate', path: longPath, speed: 9 }];
  const dir = await session(async (_, propose) => {
    for (const action of proposed) await propose(action);
  });
  expect(ofType(dir, 'proposal').map(({ action, excerptOf }) => excerptOf ?? action)).toEqual(proposed);
});

test('one that cannot even be parsed is denied, and logged as text', async () => {
  const action = { type: 'navigate', path: { length: { valueOf: 1, toString: 1 } } };
  const dir = await session(async (_, propose) => expect((await propose(action)).verdict).toBe('deny'));
  expect(ofType(dir, 'proposal')[0].action).toBe(JSON.stringify(action));
  expect((await audit(dir)).findings).toEqual([]);
});

test('an excerpt cannot hide an action that was allowed, nor pass one off as malformed', async () => {
  const dir = await session((_, propose) => propose('back'));
  const text = JSON.stringify(ACTIONS.back);
  const excerptOf = { bytes: text.length, sha256: sha256(text) };
  const hidden = forge(dir, ({ nth }) => Object.assign(nth('proposal'), { action: text, excerptOf, prediction: {} }));
  expect(codesOf(await audit(hidden.dir))).toContain('authority.verdict');
  const disguised = forge(dir, ({ nth }) => Object.assign(nth('proposal'), { excerptOf }));
  expect(codesOf(await audit(disguised.dir))).toContain('authority.format');
});

test('a denial that meets many things logs the first of them, and every rule', async () => {
  const zones = Array.from({ length: 60 }, (_, index) => ({
    id: `slow-${index}`,
    kind: 'limit',
    maxSpeed: 0.9 - index / 100,
    polygon: box(3 + index, 1, 3.5 + index, 2),
  }));
  const path = zones.map((_, index) => [3 + index, 1.5]);
  const bounds = [
    [0, 0],
    [70, 5],
  ];
  let report: { violations: { rule: string }[]; reason: string };
  const dir = await session(
    async (_, propose) => {
      report = await propose({ type: 'navigate', path, speed: 9 });
    },
    { site: tiny({ bounds, zones }) },
  );
  const [{ violations }] = ofType(dir, 'decision');
  const rules = (list) => new Set(list.map(({ rule }) => rule));
  expect(report.violations.length).toBeGreaterThan(60);
  expect([violations.length <= 25, rules(violations)]).toEqual([true, rules(report.violations)]);
  expect(ofType(dir, 'outcome')[0].reason).toMatch(`and ${report.violations.length - violations.length} more`);
  expect((await audit(dir)).findings).toEqual([]);
});
