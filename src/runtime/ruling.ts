import type { Permit } from '../../safety/authority.ts';
import type { Decision } from '../../safety/decide.ts';
import { judge, type Request } from '../../safety/judge.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import { type Identity, identitySchema } from '../../safety/schema/basics.ts';
import type { Site } from '../../safety/schema/site.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import type { RecordOf } from '../log/records/record.ts';
import { untilAborted } from './abort.ts';
import type { Approver, Loop } from './loop.ts';
import { observe } from './observe.ts';
import { plainCopy } from './plain-copy.ts';

interface Ruling {
  decision: Decision;
  record: RecordOf<'decision'>;
  permit: Permit | undefined;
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
    at: loop.robot.snapshot().now,
  });
  await observe(loop);
  return rule(loop, proposal, whole, loop.robot.snapshot(), approval);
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

export function refusal({ verdict, violations }: Decision, logged: RecordOf<'decision'>): string {
  const more = violations.length - logged.violations.length;
  const why = logged.violations.map(({ message }) => message).join('; ') + (more > 0 ? `; and ${more} more` : '');
  return verdict === 'escalate' ? `it needs an approval, and nobody gave one: ${why}` : why;
}
