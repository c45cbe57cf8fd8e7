import { parseData } from '../../../adapters/files/document.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { didYouMean, printable } from '../../../adapters/text.ts';
import { mayUse } from '../../../safety/rules/identity.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { BodyOf } from '../../log/records/record.ts';
import { promiseInput, readingInput, restoreInput } from '../../log/records/telemetry.ts';
import { checkedIdentity, NotAllowedError, operator } from '../permission.ts';
import type { World } from '../world.ts';
import { MAX_PROMISES } from './promises.ts';
import { restoreFlaw } from './restore.ts';

export function telemetryBody(world: World, identity: Identity, given: unknown): BodyOf<'telemetry'> {
  const by = operator(world, identity, 'report telemetry');
  return { type: 'telemetry', by, ...parseData(given, readingInput, 'reading') };
}

/** `at` is the time on the robot's clock. */
export function promiseBody(world: World, identity: Identity, given: unknown, at: number): BodyOf<'promise'> {
  const by = checkedIdentity(identity);
  if (by.role === 'viewer') throw new NotAllowedError(`${by.name} is a viewer, and may not make a promise.`);
  if (!mayUse(by, world.run.robot)) throw new NotAllowedError(`${by.name} may not use ${world.run.robot}.`);
  const promise = parseData(given, promiseInput, 'promise');
  const { zone, area } = promise;
  const zones = world.site.zones.map(({ id }) => id);
  if ((zone === undefined) === (area === undefined)) throw new InputError('promise: give either a zone or an area.');
  if (zone !== undefined && !zones.includes(zone))
    throw new InputError(`promise: the site has no zone "${printable(zone)}".${didYouMean(zone, zones)}`);
  if (world.grounding.experience.promises.view(at).length >= MAX_PROMISES)
    throw new InputError(`promise: ${MAX_PROMISES} promises are open already. Wait until one is settled or lapses.`);
  return { type: 'promise', by, ...promise, at };
}

export function restoreBody(world: World, identity: Identity, given: unknown): BodyOf<'restore'> {
  const body = {
    type: 'restore',
    by: checkedIdentity(identity),
    ...parseData(given, restoreInput, 'restore'),
  } as const;
  const flaw = restoreFlaw(body, world);
  if (flaw) throw new NotAllowedError(flaw);
  const { subject, name } = body;
  if (subject === 'braking') {
    if (name !== undefined) throw new InputError('restore: the braking takes no name.');
    return body;
  }
  if (name === undefined) throw new InputError(`restore: give the name of the ${subject}.`);
  const names = world.grounding.experience.trust.namesOf(subject);
  if (!names.includes(name))
    throw new InputError(`restore: the log knows no ${subject} "${printable(name)}".${didYouMean(name, names)}`);
  return body;
}
