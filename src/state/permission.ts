import { parseData } from '../../adapters/files/document.ts';
import { mayUse } from '../../safety/rules/identity.ts';
import { type Identity, identitySchema } from '../../safety/schema/basics.ts';
import type { World } from './world.ts';

/** An identity may not do what it asked for. */
export class NotAllowedError extends Error {
  override readonly name = 'NotAllowedError';
}

export function checkedIdentity(identity: Identity): Identity {
  return parseData(identity, identitySchema, 'identity');
}

/** What people do with their hands, only people may report. */
export function operator(world: World, identity: Identity, act: string): Identity {
  const by = checkedIdentity(identity);
  if (by.role !== 'operator' && by.role !== 'supervisor') {
    throw new NotAllowedError(`${by.name} is a ${by.role}; it takes an operator or a supervisor to ${act}.`);
  }
  if (!mayUse(by, world.run.robot)) throw new NotAllowedError(`${by.name} may not use ${world.run.robot}.`);
  return by;
}
