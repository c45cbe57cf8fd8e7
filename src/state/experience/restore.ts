import { plain } from '../../../safety/rules/approval.ts';
import { mayUse } from '../../../safety/rules/identity.ts';
import type { BodyOf } from '../../log/records/record.ts';
import type { Known } from '../grounding/scene.ts';

/** Why this person may not restore this, if they may not. Restoring trust lifts a need for approval, so it takes an approver. */
export function restoreFlaw({ by, subject, name = '' }: BodyOf<'restore'>, { run, site }: Known): string | undefined {
  const roles = subject === 'braking' ? ['operator', 'supervisor'] : site.policy.approval.roles;
  const what = subject === 'braking' ? 'the braking' : 'trust';
  if (!roles.some((role) => role === by.role))
    return `${by.name} has the role ${by.role}; it takes the role ${roles.join(' or ')} to restore ${what}.`;
  if (!mayUse(by, run.robot)) return `${by.name} may not use ${run.robot}.`;
  if (subject !== 'braking' && plain(by.name) === plain(name))
    return `It takes someone other than ${name} to restore trust in them.`;
  return undefined;
}
