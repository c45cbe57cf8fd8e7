import type { Identity } from '../schema/basics.ts';
import type { Violation } from '../schema/verdict.ts';
import type { Rule } from './case.ts';

const ACTING_ROLES: readonly string[] = ['planner', 'operator', 'supervisor'];

export function mayUse(identity: Identity, robot: string): boolean {
  return identity.robots?.includes(robot) ?? true;
}

export const identityRule: Rule = ({ identity, robot }) => {
  const { name, role } = identity;
  const violations: Violation[] = [];
  if (!ACTING_ROLES.includes(role)) {
    const message = `${name} is a ${role}, who may only stop the robot`;
    violations.push({ rule: 'identity.role', subject: name, value: role, limit: ACTING_ROLES.join(', '), message });
  }
  if (!mayUse(identity, robot.id)) {
    const message = `${name} may not use ${robot.id}`;
    violations.push({
      rule: 'identity.robot',
      subject: name,
      value: robot.id,
      limit: String(identity.robots),
      message,
    });
  }
  return violations;
};
