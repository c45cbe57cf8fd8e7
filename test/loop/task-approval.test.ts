import { beforeAll, expect, it } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { audit, forge, recordsOf, session, set } from '../audit/support.ts';
import { box, OPERATOR } from '../support/bridge.ts';

const CHIEF = { name: 'chief', role: 'supervisor', authenticated: true };
const siteWith = (approval = {}) =>
  parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [8, 6],
    ],
    zones: [{ id: 'store', kind: 'approval', polygon: box(5, 0, 8, 6) }],
    bays: [{ id: 'bay-1', pose: [1.5, 3, 0], size: [1, 2] }],
    robots: [{ id: 'r1', pose: [3.5, 3, 0] }],
    cartons: [2, 4].map((y) => ({ id: `C-${y}`, pose: [7, y, 0], mass: 2 })),
    policy: { people: { presence: 'none' }, approval },
  });

/** Approves each question, for its whole task where that is offered. */
async function worked(site, cartons) {
  const asked = [];
  const dir = await session(
    async (bridge) => {
      const { approvals } = bridge;
      approvals.attend(() => {
        const { pending } = approvals;
        if (!pending) return;
        asked.push([pending.task.carton, pending.action.type]);
        const forTask = pending.zones.length > 0;
        if (!forTask) expect(() => approvals.approve(CHIEF, { forTask: true })).toThrow(/only a task's entry/);
        approvals.approve(CHIEF, { forTask });
      });
      for (const carton of cartons)
        expect((await bridge.run({ carton, bay: 'bay-1' }, OPERATOR)).outcome).toBe('verified');
    },
    { site },
  );
  return { asked, dir };
}

let both;
beforeAll(async () => {
  both = await worked(siteWith(), ['C-2', 'C-4']);
});

it('asks once for each task, judges every step, and passes the audit', async () => {
  expect(both.asked).toEqual(['C-2', 'C-4'].map((carton) => [carton, 'navigate']));
  expect(recordsOf(both.dir).filter(({ under }) => under !== undefined).length).toBeGreaterThan(4);
  expect((await audit(both.dir)).findings).toEqual([]);
});

it('asks again for a step that needs approval for more than its zone', async () => {
  const { asked } = await worked(siteWith({ actions: ['pick'] }), ['C-2']);
  expect(asked.map(([, type]) => type)).toEqual(['navigate', 'pick']);
});

it.each([
  ['was given for one step', ({ nth }) => set(nth('approval'), { forTask: undefined }) && nth('approval', 1)],
  ['was given by another', ({ nth }) => set(nth('approval', 1), { by: { ...CHIEF, name: 'eve' } })],
  ['is of an earlier task', ({ nth }) => set(nth('approval', -1), { under: nth('approval').seq })],
])('the audit objects to a step under an approval that %s', async (_, edit) => {
  const { dir, seq } = forge(both.dir, edit);
  expect((await audit(dir)).findings[0]).toMatchObject({ code: 'authority.approval', seq });
});
