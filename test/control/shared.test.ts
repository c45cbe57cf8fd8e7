import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Latest } from '../../adapters/threads/latest.ts';
import { StateMirror } from '../../adapters/threads/state-mirror.ts';

const cartonsOf = (count) => Array.from({ length: count }, (_, index) => ({ id: `C-${index}`, pose: [index, 0, 0] }));

it('a reader gets the latest value, and nothing for one that does not fit', () => {
  const writer = Latest.allocate(64);
  const reader = new Latest(writer.memory);
  expect(reader.read()).toBeUndefined();
  for (const value of [1, 2, { range: Infinity }]) writer.write(value);
  expect(reader.read()).toEqual({ range: Infinity });
  writer.write('x'.repeat(100));
  expect(reader.read()).toBeUndefined();
});

it('a mirror gives the state that was packed, whatever has changed', () => {
  const pool = [...cartonsOf(40), ...cartonsOf(40).map((carton) => ({ ...carton, elevation: 1 }))];
  const list = fc.oneof(fc.subarray(pool), fc.shuffledSubarray(pool));
  fc.assert(
    fc.property(list, fc.array(fc.tuple(list, list)), (first, states) => {
      const [sender, receiver] = [first, structuredClone(first)].map((cartons) => new StateMirror({ cartons }));
      for (const [cartons, occupied] of states) {
        const state = { version: 1, cartons, occupied };
        expect(receiver.unpack(structuredClone(sender.pack(state)))).toEqual(state);
      }
    }),
  );
});

it('a mirror copies only the cartons that have changed, and keeps a list that has not', () => {
  const cartons = cartonsOf(20_000);
  const [sender, receiver] = [new StateMirror({ cartons }), new StateMirror({ cartons })];
  const seen = cartons.slice(1).map((carton, index) => (index >= 100 && index < 150 ? { ...carton } : carton));
  const state = { cartons: seen, occupied: [] };
  const patch = sender.pack(state);
  expect(patch.cartons).toHaveLength(52);
  const first = receiver.unpack(patch);
  expect(receiver.unpack(sender.pack(state)).cartons).toBe(first.cartons);
});
