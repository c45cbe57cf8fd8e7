import { expect, it } from 'vitest';
import { ann } from '../audit/support.ts';
import { box } from '../support/bridge.ts';
import { executorOf } from '../support/executor.ts';
import { aisle, dropAt, learner, to } from './support.ts';

const blocked = (more) => aisle({ twin: { events: [dropAt(8, more)] } });
const WAIT = { type: 'selfCheck', subject: 'sensors' };

async function stopThrice({ propose, memories }) {
  await propose(to(12));
  await propose(to(12));
  expect(memories('blocked')).toEqual([]);
  await propose(to(12));
}

it('three stops at a place make a memory, which outlasts a restart', async () => {
  const first = await learner(blocked());
  await stopThrice(first);
  await first.bridge.close();
  const { memories } = await learner(blocked(), { log: first.bridge.logDir });
  expect(memories('blocked')).toMatchObject([{ subject: 'place aisle-2', text: 'aisle-2 is blocked' }]);
});

it('it is retired when the place is seen clear', async () => {
  const picker = await learner(blocked({ seconds: 22 }));
  await stopThrice(picker);
  expect(picker.memories('blocked')).toHaveLength(1);
  while (picker.bridge.truth().seconds < 23) await picker.propose(WAIT);
  expect(picker.memories('blocked')).toEqual([]);
  expect(picker.memories('clear')).toMatchObject([{ text: 'aisle-2 is clear again', replaces: 'aisle-2 is blocked' }]);
});

it('it stays while the robot is elsewhere, and is retired when the robot drives through', async () => {
  const picker = await learner(blocked({ seconds: 340 }));
  await stopThrice(picker);
  await picker.propose({ type: 'jog', speed: -0.1, turnRate: 0, duration: 6 });
  await picker.propose({ ...to(1.5), reverse: true });
  await executorOf(picker.bridge).observe(330);
  await picker.bridge.look();
  expect([picker.bridge.state().occupied.length, picker.memories('blocked').length]).toEqual([0, 1]);
  await picker.propose(to(14));
  expect([picker.memories('blocked').length, picker.memories('clear').length]).toEqual([0, 1]);
});

it('the built-in planner leaves one when its only way stays blocked', async () => {
  const site = aisle({
    zones: [],
    cartons: [{ id: 'C-1', pose: [12, 2, 0], mass: 3 }],
    bays: [{ id: 'bay-1', pose: [3, 2, 0] }],
    twin: { events: [dropAt(8, { polygon: box(8, 0, 8.5, 4) })] },
  });
  const { bridge, memories } = await learner(site);
  expect((await bridge.run('move C-1 to bay 1', ann)).outcome).toBe('failed');
  expect(memories('blocked')).toMatchObject([{ text: 'the way near (8, 2) is blocked' }]);
});
