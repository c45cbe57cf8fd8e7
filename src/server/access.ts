import { mayUse } from '../../safety/rules/identity.ts';
import type { Identity, Role } from '../../safety/schema/basics.ts';
import type { Bridge } from '../runtime/bridge.ts';
import { OPERATORS, type Operation, ROUTES, type Route } from './contract.ts';
import { Refused } from './refused.ts';

export const OPERATIONS = Object.keys(ROUTES) as Operation[];

function roleObjection({ name, role }: Identity, roles: readonly Role[]): Refused | undefined {
  if (roles.includes(role)) return undefined;
  return new Refused('forbidden', `${name} has the role ${role}, and this takes ${roles.join(' or ')}.`);
}

/** Why this identity may not call this operation here, if it may not. */
export function objectionTo(operation: Operation, identity: Identity, { robot, twin }: Bridge): Refused | undefined {
  const { roles, anyRobot, twinOnly }: Route = ROUTES[operation];
  if (roles === 'open') return undefined;
  const { id } = robot;
  if (!anyRobot && !mayUse(identity, id)) return new Refused('forbidden', `${identity.name} may not use ${id}.`);
  const objection = roleObjection(identity, roles);
  return objection ?? (twinOnly && !twin ? new Refused('not-found', `${id} is not the twin.`) : undefined);
}

/** Driving by hand is for people. A planner can propose a jog. */
export function objectionToDriving(identity: Identity, bridge: Bridge): Refused | undefined {
  return objectionTo('stream', identity, bridge) ?? roleObjection(identity, OPERATORS);
}
