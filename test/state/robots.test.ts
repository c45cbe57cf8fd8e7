import { expect, test } from 'vitest';
import { ALL_ABILITIES } from '../../safety/schema/abilities.ts';
import { Attribution } from '../../src/log/attribution.ts';
import { Steps } from '../../src/state/steps.ts';
import { World } from '../../src/state/world.ts';
import { ann, tiny } from '../audit/support.ts';

const run = (robot) => ({ type: 'run', format: 2, robot, authority: 2, abilities: ALL_ABILITIES, site: 'site.json' });

/** Numbers the bodies and fills their envelopes, as the writer does. */
function logged(...bodies) {
  const attribution = new Attribution();
  return bodies.map((body, seq) => {
    const record = { seq, ...body, ...attribution.envelopeOf({ seq, ...body }) };
    attribution.apply(record);
    return record;
  });
}

test('the steps of two robots are told apart however their records are mixed', () => {
  const records = logged(
    run('a'),
    run('b'),
    { robot: 'a', type: 'choice', action: {} },
    { robot: 'b', type: 'proposal' },
    { robot: 'a', type: 'proposal' },
    { robot: 'a', type: 'effect' },
    { robot: 'b', type: 'effect' },
    { robot: 'b', type: 'observation' },
    { robot: 'a', type: 'latch' },
    { robot: 'a', type: 'observation' },
    { robot: 'b', type: 'outcome', proposal: 3 },
    { robot: 'b', type: 'observation' },
    { robot: 'a', type: 'outcome', proposal: 4 },
  );
  const steps = new Steps();
  const [a, b] = new Set(records.flatMap((record) => steps.add(record) ?? []));
  const seqsOf = (step) => ['choice', 'proposal', 'effect', 'observation', 'outcome'].map((part) => step[part]?.seq);
  expect([a.id, seqsOf(a)]).toEqual([2, [2, 4, 5, 9, 12]]);
  expect([b.id, seqsOf(b)]).toEqual([3, [undefined, 3, 6, 7, 10]]);
  expect(steps.save()).toEqual([]);
});

test('robots share cartons and occupied space, and each has its own latches and load', () => {
  const { site } = tiny({ robots: ['a', 'b'].map((id, place) => ({ id, pose: [1.5, 1.5 + place, 0] })) });
  const load = { id: 'C-1', size: [0.3, 0.3, 0.3], grasp: [0, 0, 0] };
  const look = { type: 'observation', at: 1, readings: {}, cartons: [], people: [], cleared: [] };
  const [first, ...records] = logged(
    run('a'),
    run('b'),
    { robot: 'a', type: 'latch', cause: 'link', reason: 'lost' },
    { robot: 'b', type: 'reset', by: ann },
    { robot: 'a', ...look, load, occupied: [[1, 1]] },
    { robot: 'b', ...look, occupied: [] },
    { robot: 'b', type: 'reconcile', by: ann, carton: 'C-1', pose: [4, 4, 0] },
  );
  const world = World.from(first, () => site);
  const states = () => ['a', 'b'].map((id) => world.of(id).state({}));
  for (const record of records.slice(0, -1)) world.apply(record);
  const [a, b] = states();
  expect([a.robot, a.latch, a.load, a.cartons, a.occupied.length]).toEqual(['a', 'lost', load, [], 1]);
  expect([b.robot, b.latch, b.load, b.cartons, b.occupied.length]).toEqual(['b', undefined, undefined, [], 1]);

  world.apply(records.at(-1));
  for (const state of states()) expect([state.load, state.cartons[0].pose]).toEqual([undefined, [4, 4, 0]]);
});
