import { parseData } from '../../adapters/files/document.ts';
import { isContainer } from '../../adapters/files/source.ts';
import { InputError } from '../../adapters/input-error.ts';
import { locationsCalled, whyNoLocation } from '../../adapters/locations.ts';
import { didYouMean, printable } from '../../adapters/text.ts';
import type { Identity, Pose, Size } from '../../safety/schema/basics.ts';
import { type Carton, type CartonInput, cartonSchema } from '../../safety/schema/site.ts';
import { atFace } from '../../safety/space/racks.ts';
import { standsInBay } from '../evidence/task-ending.ts';
import type { BodyOf } from '../log/records/record.ts';
import { reconcileRecord } from '../log/records/run.ts';
import { operator } from '../state/permission.ts';
import type { World } from '../state/world.ts';

/** A `location` stands in place of `pose` and `elevation`. */
export type Correction = Pick<BodyOf<'reconcile'>, 'carton' | 'pose' | 'elevation' | 'note'> & { location?: string };
export type StockedCarton = Omit<CartonInput, 'pose'> & { pose?: Pose; location?: string };

/** The same with a pose and an elevation in place of its location. */
function placed({ site }: World, given: unknown, sizeOf: (given: Record<PropertyKey, unknown>) => Size): unknown {
  if (!isContainer(given)) return given;
  const { location, ...rest } = given;
  if (location === undefined) return rest;
  if (rest.pose != null || rest.elevation !== undefined)
    throw new InputError('A location stands in place of a pose and an elevation. Give one or the other.');
  const [slot, other] = locationsCalled(String(location), site.racks);
  if (!slot || other) throw new InputError(whyNoLocation(String(location), site.racks));
  return { ...rest, pose: atFace(slot, sizeOf(rest)), elevation: slot.elevation };
}

function known(world: World, id: string): Carton {
  const carton = world.cartons.get(id);
  if (carton) return carton;
  throw new InputError(`There is no carton "${printable(id)}".${didYouMean(id, world.cartons.keys())}`);
}

export function stockedBody(world: World, identity: Identity, given: unknown): BodyOf<'stocked'> {
  const by = operator(world, identity, 'report a stocked carton');
  const carton = parseData(
    placed(world, given, ({ size }) => parseData(size, cartonSchema.shape.size, 'size')),
    cartonSchema,
    'carton',
  );
  if (world.cartons.has(carton.id))
    throw new InputError(`The carton "${printable(carton.id)}" is in the warehouse already.`);
  return { type: 'stocked', by, carton };
}

export function collectedBody(world: World, identity: Identity, carton: string): BodyOf<'collected'> {
  const by = operator(world, identity, 'report a collected carton');
  known(world, carton);
  const bay = world.site.bays.find(({ id }) => standsInBay(world, { carton, bay: id }));
  if (!bay)
    throw new InputError(
      `The carton "${printable(carton)}" is in no bay. If it was taken from elsewhere, reconcile it.`,
    );
  return { type: 'collected', by, carton, bay: bay.id };
}

export function reconcileBody(world: World, identity: Identity, correction: Correction): BodyOf<'reconcile'> {
  const by = operator(world, identity, 'reconcile a carton');
  const body = { ...correction, type: 'reconcile', by };
  const sizeOf = (): Size => known(world, correction.carton).size;
  const parsed = parseData(placed(world, body, sizeOf), reconcileRecord, 'correction');
  known(world, parsed.carton);
  return parsed;
}

/** In a fleet a report is taken at once, which must not be while a robot is at work with that carton. */
export function requireNotInHand(world: World, body: BodyOf<'stocked' | 'collected' | 'reconcile'>): void {
  if (body.type === 'stocked' || !world.site.fleet) return;
  const robot = world.carrierOf(body.carton);
  if ([...world.open.values()].some((open) => open.robot === robot))
    throw new InputError(`${robot} is at work with "${printable(body.carton)}". Stop that robot first.`);
}
