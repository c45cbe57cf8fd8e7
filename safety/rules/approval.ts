import { forcesIn, type Movement } from '../plan/terms.ts';
import type { Approval, Violation } from '../schema/verdict.ts';
import { type Assessment, atMost, type Case } from './case.ts';
import { mayUse } from './identity.ts';
import { isFresh } from './readiness.ts';
import { distrust } from './trust.ts';

function peaks({ state }: Case, movement: Movement): { speed: number; force: number } {
  // Nothing holds an arm to a force that nothing measures.
  const isUnwatched = movement.sweep && !state.abilities.force;
  return {
    speed: Math.max(0, ...movement.legs.map(({ speed }) => speed)),
    force: isUnwatched ? Infinity : Math.max(0, ...Object.values(forcesIn(movement) ?? {})),
  };
}

/** Why an action that keeps every limit still needs a second person. */
export function escalations(given: Case, { movement, regions }: Assessment): Violation[] {
  const { actions, forceAbove = Infinity, speedAbove = Infinity } = given.site.policy.approval;
  const { type } = given.action;
  const needs = (rule: string, subject: string, message: string): Violation => ({
    rule,
    subject,
    value: 'not approved',
    limit: 'approved',
    message,
  });
  const { speed, force } = peaks(given, movement);
  const zones = new Set(regions.filter(({ kind }) => kind === 'approval').map(({ id }) => id));
  return [
    ...actions
      .filter((marked) => marked === type)
      .map(() => needs('identity.approval', type, `${type} needs approval`)),
    ...atMost('force.approval', 'approval.forceAbove', force, forceAbove, 'without approval, force', 'N'),
    ...atMost('speed.approval', 'approval.speedAbove', speed, speedAbove, 'without approval, speed', 'm/s'),
    ...[...zones].map((id) => needs('zone.approval', id, `acting in ${id} needs approval`)),
    ...distrust(given),
  ];
}

/** Case, spaces at the ends and Unicode forms do not make a second person. */
export function plain(name: string): string {
  return name.normalize('NFKC').trim().toLowerCase();
}

/** Why an approval does not count for this proposal, if it does not. */
export function approvalFlaws({ site, robot, identity, action, now }: Case, approval: Approval): Violation[] {
  const { by } = approval;
  const { roles, validFor } = site.policy.approval;
  const demands: [boolean, string][] = [
    [by.authenticated === true, 'from an authenticated identity'],
    [plain(by.name) !== plain(identity.name), 'from someone other than the proposer'],
    [roles.some((role) => role === by.role), `from an identity with the role ${roles.join(' or ')}`],
    [mayUse(by, robot.id), `from someone who may use ${robot.id}`],
    [approval.proposer === identity.name && approval.robot === robot.id, 'for this proposer and robot'],
    // Both went through the same schema, which fixes the order of keys.
    [JSON.stringify(approval.action) === JSON.stringify(action), 'for this very action'],
    [isFresh(now - approval.at, validFor), `from the last ${validFor} s`],
  ];
  return demands
    .filter(([isMet]) => !isMet)
    .map(([, limit]) => {
      const message = `the approval by ${by.name} does not count: it must be ${limit}`;
      return { rule: 'identity.approver', subject: by.name, value: 'not so', limit, message };
    });
}
