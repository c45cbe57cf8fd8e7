import { isDeepStrictEqual } from 'node:util';
import type { Carton } from '../../../safety/schema/site.ts';
import { remembered } from '../../../safety/space/remembered.ts';
import { inSlices, type Sliced } from '../../planning/built-in/slices.ts';
import type { CartonChanges, StateView, StreamEvent } from '../contract.ts';

const CARTONS_A_STEP = 200;

/** The end of a state event, by the list of cartons that it holds. They are most of its bytes, and seldom change. */
const endings = new WeakMap<readonly Carton[], Buffer>();

function* encode(cartons: readonly Carton[]): Sliced<void> {
  if (endings.has(cartons)) return;
  const parts = [Buffer.from(',"cartons":[')];
  for (let at = 0; at < cartons.length; at += CARTONS_A_STEP) {
    const items = JSON.stringify(cartons.slice(at, at + CARTONS_A_STEP)).slice(1, -1);
    parts.push(Buffer.from(at > 0 ? `,${items}` : items));
    yield;
  }
  endings.set(cartons, Buffer.concat([...parts, Buffer.from(']}}')]));
}

/** Does the costly part of `stateEvent` beforehand, in slices between which a stop gets its turn. */
export function encodeAhead(cartons: readonly Carton[]): Promise<void> {
  return inSlices(encode(cartons));
}

/** The JSON of the stream's `state` event, in parts. */
export function stateEvent({ cartons, ...rest }: StateView): Buffer[] {
  Array.from(encode(cartons));
  const opening = JSON.stringify({ type: 'state', state: rest }).slice(0, -'}}'.length);
  return [Buffer.from(opening), endings.get(cartons) as Buffer];
}

/** Viewers that keep up have the same two lists, so each pair is compared once. */
const changesFrom = remembered((before: readonly Carton[]) =>
  remembered((after: readonly Carton[]): CartonChanges => {
    if (before === after) return { put: [], gone: [] };
    const left = new Map(before.map((carton) => [carton.id, carton]));
    const put = after.filter((carton) => {
      const earlier = left.get(carton.id);
      left.delete(carton.id);
      return earlier !== carton && !isDeepStrictEqual(earlier, carton);
    });
    return { put, gone: [...left.keys()] };
  }),
);

/** The same for a viewer that has these cartons already. */
export function changesEvent(state: StateView, known: readonly Carton[]): Buffer[] {
  const event = { type: 'state', state: { ...state, cartons: [] }, cartons: changesFrom(known)(state.cartons) };
  return [Buffer.from(JSON.stringify(event as StreamEvent))];
}
