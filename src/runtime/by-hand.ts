import { parseData } from '../../adapters/files/document.ts';
import { InputError } from '../../adapters/input-error.ts';
import { didYouMean, printable } from '../../adapters/text.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { cartonSchema } from '../../safety/schema/site.ts';
import { standsInBay } from '../evidence/task-ending.ts';
import type { BodyOf } from '../log/records/record.ts';
import { reconcileRecord } from '../log/records/run.ts';
import { operator } from '../state/permission.ts';
import type { World } from '../state/world.ts';

export type Correction = Pick<BodyOf<'reconcile'>, 'carton' | 'pose' | 'elevation' | 'note'>;

function requireKnown(world: World, id: string): void {
  if (!world.cartons.has(id))
    throw new InputError(`There is no carton "${printable(id)}".${didYouMean(id, world.cartons.keys())}`);
}

export function stockedBody(world: World, identity: Identity, given: unknown): BodyOf<'stocked'> {
  const by = operator(world, identity, 'report a stocked carton');
  const carton = parseData(given, cartonSchema, 'carton');
  if (world.cartons.has(carton.id))
    throw new InputError(`The carton "${printable(carton.id)}" is in the warehouse already.`);
  return { type: 'stocked', by, carton };
}

export function collectedBody(world: World, identity: Identity, carton: string): BodyOf<'collected'> {
  const by = operator(world, identity, 'report a collected carton');
  requireKnown(world, carton);
  const bay = world.site.bays.find(({ id }) => standsInBay(world, { carton, bay: id }));
  if (!bay)
    throw new InputError(
      `The carton "${printable(carton)}" is in no bay. If it was taken from elsewhere, reconcile it.`,
    );
  return { type: 'collected', by, carton, bay: bay.id };
}

export function reconcileBody(world: World, identity: Identity, correction: Correction): BodyOf<'reconcile'> {
  const by = operator(world, identity, 'reconcile a carton');
  const body = parseData({ ...correction, type: 'reconcile', by }, reconcileRecord, 'correction');
  requireKnown(world, body.carton);
  return body;
}
