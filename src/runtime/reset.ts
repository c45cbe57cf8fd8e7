import { z } from 'zod';
import { parseData } from '../../adapters/files/document.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { BodyOf } from '../log/records/record.ts';
import { ref } from '../log/records/step.ts';
import type { Latch } from '../state/latches.ts';
import { operator } from '../state/permission.ts';
import type { World } from '../state/world.ts';

/** A reset that lifted nothing, since its sender had not seen what stands, or a cause lasts. */
export class StillLatchedError extends Error {
  override readonly name = 'StillLatchedError';
}

export interface ResetRequest {
  identity: Identity;
  /** The latches that its sender has seen. */
  named?: readonly number[];
  isLinkDown?: boolean;
}

/** Without their reasons, which may name a carton that the sender is not shown. */
const listed = (latches: readonly Latch[]): string =>
  latches.map(({ seq, cause, by }) => `${seq} (${cause}${by ? `, by ${by.name}` : ''})`).join(', ');

/** Those that a reset means. One that names none is clear only while no more than one stands. */
export function latchesNamed(latches: readonly Latch[], named: readonly number[] | undefined): Latch[] {
  const seen = parseData(named, z.array(ref).optional(), 'latches');
  if (!seen && latches.length > 1)
    throw new StillLatchedError(`${latches.length} latches stand: ${listed(latches)}. Name those that you lift.`);
  const lifted = latches.filter(({ seq }) => seen?.includes(seq) ?? true);
  if (lifted.length === 0 && latches.length > 0)
    throw new StillLatchedError(`The reset names no latch that stands now. What stands is ${listed(latches)}.`);
  return lifted;
}

/** Undefined if nothing is latched. */
export function resetBody(world: World, { identity, named, isLinkDown }: ResetRequest): BodyOf<'reset'> | undefined {
  const by = operator(world, identity, 'reset the robot');
  const lifted = latchesNamed(world.latches, named);
  if (lifted.length === 0) return undefined;
  const lasting = isLinkDown ? lifted.filter(({ cause }) => cause === 'link') : [];
  if (lasting.length > 0)
    throw new StillLatchedError(`The robot's link is still down, so latch ${listed(lasting)} cannot be lifted.`);
  return { type: 'reset', by, latches: lifted.map(({ seq }) => seq) };
}
