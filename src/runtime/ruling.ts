import type { Permit } from '../../safety/authority.ts';
import type { Decision } from '../../safety/decide.ts';
import { judge, type Request } from '../../safety/judge.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import { identitySchema } from '../../safety/schema/basics.ts';
import type { Site } from '../../safety/schema/site.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import type { RecordOf } from '../log/records/record.ts';
import { untilAborted } from './abort.ts';
import type { Consent, Loop } from './loop.ts';
import { observe } from './observe.ts';
import { plainCopy } from './plain-copy.ts';

interface Ruling {
  decision: Decision;
  record: RecordOf<'decision'>;
  permit: Permit | undefined;
  /** Why an escalation got no approval, if that is known. */
  declined?: string;
}

type Present = ReturnType<Loop['robot']['snapshot']>;

const MAX_LOGGED_VIOLATIONS = 20;

/** An audit needs each rule of a denial, and all that an approver was asked. */
function loggedViolations({ verdict, violations }: Decision): Violation[] {
  const rules = violations.map((violation) => violation.rule);
  const isLogged = (violation: Violation, index: number): boolean =>
    verdict !== 'deny' || index < MAX_LOGGED_VIOLATIONS || rules.indexOf(violation.rule) === index;
  return violations.filter(isLogged).map((violation) => plainCopy(violation) as Violation);
}

/** The verdict is on the excerpt, which is all that an audit has. Only the whole can say what its planner got wrong. */
function withFlawsOfWhole(denial: Decision, site: Site, whole: Request): Decision {
  const flaws = judge(site, whole).violations.filter((flaw) => flaw.rule === 'schema.action');
  return flaws.length > 0 ? { ...denial, violations: flaws } : denial;
}

function rule(
  { journal, authority }: Loop,
  proposal: RecordOf<'proposal'>,
  whole: unknown,
  { now, readings }: Present,
  approval?: RecordOf<'approval'>,
): Ruling {
  const state = journal.world.state(readings);
  const { identity, action } = proposal;
  const trustFlags = journal.world.grounding.experience.trustFlags(proposal);
  const request = { state, identity, action, now, trustFlags, ...(approval && { approval }) };
  const { decision: given, permit } = authority.authorize(request);
  const decision = proposal.excerptOf ? withFlawsOfWhole(given, authority.site, { ...request, action: whole }) : given;
  const { verdict, suggestion } = decision;
  const record = journal.record({
    type: 'decision',
    proposal: proposal.seq,
    ...(approval && { approval: approval.seq }),
    now,
    stateVersion: state.version,
    readings,
    verdict,
    violations: loggedViolations(decision),
    ...(suggestion && { suggestion }),
  });
  return { decision, record, permit };
}

/** An approval does not carry the first decision over: the action is judged again, in the state as it is by then. */
export async function ruleWithApproval(
  loop: Loop,
  proposal: RecordOf<'proposal'>,
  whole: unknown,
  present: Present,
  signal: AbortSignal,
): Promise<Ruling> {
  const first = rule(loop, proposal, whole, present);
  if (first.decision.verdict !== 'escalate') return first;
  const { by, declined, ...scope } = await askApprover(loop, proposal, first.decision.violations, signal);
  if (!by) return { ...first, declined };
  const approval = loop.journal.record({
    type: 'approval',
    decision: first.record.seq,
    by,
    proposer: proposal.identity.name,
    robot: loop.robot.id,
    action: actionSchema.parse(proposal.action),
    covers: first.decision.violations.map(({ subject }) => subject),
    at: loop.robot.snapshot().now,
    ...scope,
  });
  await observe(loop);
  return rule(loop, proposal, whole, loop.robot.snapshot(), approval);
}

async function askApprover(
  { ask }: Loop,
  proposal: RecordOf<'proposal'>,
  reasons: Violation[],
  signal: AbortSignal,
): Promise<Consent> {
  const asked = structuredClone({
    proposal: proposal.seq,
    proposer: proposal.identity,
    action: proposal.action,
    reasons,
  });
  const answer = await untilAborted(() => ask({ ...asked, signal }), signal).catch(() => undefined);
  return { ...answer, by: identitySchema.safeParse(answer?.by).data };
}

export function refusal({ decision, record, declined }: Ruling): string {
  const more = decision.violations.length - record.violations.length;
  const why =
    [...new Set(record.violations.map(({ message }) => message))].join('; ') + (more > 0 ? `; and ${more} more` : '');
  if (decision.verdict !== 'escalate') return why;
  return declined ? `${declined}: ${why}` : `it needs an approval, and nobody gave one: ${why}`;
}
