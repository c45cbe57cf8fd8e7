import type { Permit } from '../../safety/authority.ts';
import type { Decision } from '../../safety/decide.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import { type Identity, identitySchema } from '../../safety/schema/basics.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import type { RecordOf } from '../records/record.ts';
import { untilAborted } from './abort.ts';
import { lookAround } from './look.ts';
import type { Approver, Loop } from './loop.ts';
import { plainCopy } from './plain-copy.ts';

interface Ruling {
  decision: Decision;
  record: RecordOf<'decision'>;
  permit: Permit | undefined;
}

function rule(
  { journal, authority, robot }: Loop,
  proposal: RecordOf<'proposal'>,
  approval?: RecordOf<'approval'>,
): Ruling {
  const { now, readings } = robot.glance();
  const state = journal.world.state(readings);
  const { identity, action } = proposal;
  const doubts = journal.world.grounding.experience.doubts(proposal);
  const request = { state, identity, action, now, doubts, ...(approval && { approval }) };
  const { decision, permit } = authority.authorize(request);
  const { verdict, violations, suggestion } = decision;
  const record = journal.record({
    type: 'decision',
    proposal: proposal.seq,
    ...(approval && { approval: approval.seq }),
    now,
    stateVersion: state.version,
    readings,
    verdict,
    violations: plainCopy(violations) as Violation[],
    ...(suggestion && { suggestion }),
  });
  return { decision, record, permit };
}

/** An approval does not carry the first decision over: the action is judged again, in the state as it is by then. */
export async function ruleWithApproval(
  loop: Loop,
  proposal: RecordOf<'proposal'>,
  signal: AbortSignal,
): Promise<Ruling> {
  const first = rule(loop, proposal);
  if (first.decision.verdict !== 'escalate' || !loop.approver) return first;
  const by = await askApprover(loop.approver, proposal, first.decision.violations, signal);
  if (!by) return first;
  const approval = loop.journal.record({
    type: 'approval',
    decision: first.record.seq,
    by,
    proposer: proposal.identity.name,
    robot: loop.robot.id,
    action: actionSchema.parse(proposal.action),
    covers: first.decision.violations.map(({ subject }) => subject),
    at: loop.robot.glance().now,
  });
  await lookAround(loop);
  return rule(loop, proposal, approval);
}

async function askApprover(
  approver: Approver,
  proposal: RecordOf<'proposal'>,
  reasons: Violation[],
  signal: AbortSignal,
): Promise<Identity | undefined> {
  const asked = structuredClone({
    proposal: proposal.seq,
    proposer: proposal.identity,
    action: proposal.action,
    reasons,
  });
  const answer = await untilAborted(async () => approver({ ...asked, signal }), signal).catch(() => undefined);
  return identitySchema.safeParse(answer).data;
}

export function refusal({ verdict, violations }: Decision): string {
  const why = violations.map(({ message }) => message).join('; ');
  return verdict === 'escalate' ? `it needs an approval, and nobody gave one: ${why}` : why;
}
