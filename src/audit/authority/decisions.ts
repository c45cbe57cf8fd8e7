import { AUTHORITY_VERSION } from '../../../safety/decide.ts';
import { type Judgement, judge, type Request } from '../../../safety/judge.ts';
import { ASSUMED_FIT } from '../../../safety/localization/doubt.ts';
import type { Terms } from '../../../safety/plan/terms.ts';
import type { Violation } from '../../../safety/schema/verdict.ts';
import { consequenceOf } from '../../evidence/prediction.ts';
import type { Findings } from '../../log/findings.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import type { ProposedStep } from '../../state/steps.ts';
import type { World } from '../../state/world.ts';
import { described, difference } from '../difference.ts';
import { earlierRulesNote, hasChangedSince, isUnderEarlierRules } from '../earlier-rules.ts';
import type { AuditPass } from '../pass.ts';
import type { Trail } from '../trail.ts';

/** What the authority was asked at a decision. An approval counts only in the step that it was given for. */
export function requestOf(decision: RecordOf<'decision'>, { proposal, approval }: ProposedStep, world: World): Request {
  // No scan is on record of a run from before poses were fitted, so its decisions are judged as if they had fitted.
  const readings = world.run.authority === 1 ? { fit: ASSUMED_FIT, ...decision.readings } : decision.readings;
  return {
    state: world.state(readings),
    identity: proposal.identity,
    action: proposal.action,
    now: decision.now,
    trustFlags: world.grounding.experience.trustFlags(proposal),
    ...(approval && approval.seq === decision.approval && { approval }),
  };
}

const rulesOf = (violations: Violation[]): string => [...new Set(violations.map(({ rule }) => rule))].sort().join(', ');

function disagreement(logged: RecordOf<'decision'>, judged: Judgement): string | undefined {
  if (logged.verdict !== judged.verdict) {
    const why = judged.violations.map(({ message }) => message).join('; ');
    return `The verdict is "${logged.verdict}", but the rules give "${judged.verdict}"${why && `: ${why}`}.`;
  }
  const [given, found] = [rulesOf(logged.violations), rulesOf(judged.violations)];
  return given === found ? undefined : `The verdict names the rules [${given}], but rests on [${found}].`;
}

/** Whether the rules that changed since a decision account for all that today's say otherwise. */
function isOutdated(logged: RecordOf<'decision'>, { violations }: Judgement, version: number): boolean {
  const added = violations.filter(({ rule }) => !logged.violations.some((each) => each.rule === rule));
  return added.length > 0 && added.every(({ rule }) => hasChangedSince(version, rule));
}

/** What a permit binds under any version of the rules. */
const bindings = ({ action, robot, role, stateVersion, issuedAt, start }: Terms): object => ({
  action,
  robot,
  role,
  stateVersion,
  issuedAt,
  start,
});

/** Judges each proposal again, and holds the verdict, the approval and the permit's terms against the result. */
export class DecisionCheck implements AuditPass {
  readonly family = 'authority';
  readonly #findings: Findings;
  #judged: Judgement | undefined;
  /** How far the logged state version has strayed, so that one lost change is one finding. */
  #drift = 0;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  record(record: LogRecord, trail: Trail): void {
    const step = trail.stepOf(record);
    if (record.type === 'observation' && !trail.look && isUnderEarlierRules(trail.world)) {
      const { seq, authority } = trail.world.run;
      this.#findings.note(
        `The run of record ${seq} used version ${authority} of the rules, which did not hold the pose against the scan.`,
      );
    }
    if (record.type === 'approval') this.#checkApproval(record, step);
    else if (record.type === 'decision' && step) this.#checkDecision(record, step, trail.world);
    else if (record.type === 'permit' && step) this.#checkTerms(record, trail.world);
  }

  #checkApproval({ seq, decision, covers }: RecordOf<'approval'>, step: ProposedStep | undefined): void {
    const shown = new Set(step?.decision?.violations.map(({ subject }) => subject));
    const extra = covers.find((subject) => !shown.has(subject));
    if (!step) {
      this.#findings.add('authority.approval', seq, `Record ${decision} is no escalation that awaits an approval.`);
    } else if (extra !== undefined) {
      this.#findings.add('authority.approval', seq, `The approval covers "${extra}", which was not asked for.`);
    }
  }

  #checkDecision(decision: RecordOf<'decision'>, step: ProposedStep, world: World): void {
    const { seq, approval, stateVersion } = decision;
    if (stateVersion - world.version !== this.#drift && stateVersion !== world.version) {
      const message = `The decision was made in state version ${stateVersion}, but the log leads to ${world.version}.`;
      this.#findings.add('authority.state', seq, message);
    }
    this.#drift = stateVersion - world.version;

    const request = requestOf(decision, step, world);
    if (!step.decision) this.#checkPrediction(step.proposal, request, world);
    const judged = judge(world.site, request);
    this.#judged = judged;
    const flaw = disagreement(decision, judged);
    if (approval !== undefined && !request.approval) {
      const message = `The decision rests on record ${approval}, which is no approval of this proposal. An approval serves once.`;
      this.#findings.add('authority.approval', seq, message);
    } else if (flaw && isUnderEarlierRules(world) && isOutdated(decision, judged, world.run.authority)) {
      this.#findings.note(earlierRulesNote(seq, world, flaw));
    } else if (flaw) {
      const isUnapproved = judged.verdict === 'escalate' || rulesOf(judged.violations) === 'identity.approver';
      const code = decision.verdict === 'allow' && isUnapproved ? 'authority.approval' : 'authority.verdict';
      this.#reportRuling(code, seq, flaw, world);
    }
  }

  #checkPrediction({ seq, prediction }: RecordOf<'proposal'>, { action, state }: Request, world: World): void {
    const { robot, carton } = consequenceOf(action, world, state);
    const other = difference({ robot: prediction.robot, carton: prediction.carton }, { robot, carton });
    if (!other) return;
    const message = `The prediction does not follow from the action and the state: ${described(other)}.`;
    this.#reportRuling('authority.prediction', seq, message, world);
  }

  #checkTerms({ seq, terms }: RecordOf<'permit'>, world: World): void {
    if (this.#judged?.verdict !== 'allow') return;
    const expected = { ...this.#judged.terms, stateVersion: world.version + this.#drift };
    const other = difference(terms, expected);
    if (!other) return;
    const unbound = difference(bindings(terms), bindings(expected));
    const message = `The permit is not what the rules give for its decision: ${described(unbound ?? other)}.`;
    const { stroke } = expected;
    // An empty arm has since been held to the force that needs no approval.
    const beyondForces =
      stroke && terms.stroke
        ? difference(terms, { ...expected, stroke: { ...stroke, forces: terms.stroke.forces } })
        : other;
    const isWithinPolicy = Object.values(terms.stroke?.forces ?? {}).every(
      (force) => force <= Math.max(...Object.values(world.site.policy.maxForce)),
    );
    if (unbound) this.#findings.add('authority.terms', seq, message);
    else if (isUnderEarlierRules(world) && !beyondForces && !stroke?.load && isWithinPolicy)
      this.#findings.note(earlierRulesNote(seq, world, message));
    else this.#reportRuling('authority.terms', seq, message, world);
  }

  /** Under rules that this release does not know it stays a finding, or a forger would only have to name another version. */
  #reportRuling(code: string, seq: number, message: string, world: World): void {
    const { run } = world;
    if (run.authority === AUTHORITY_VERSION || isUnderEarlierRules(world)) {
      this.#findings.add(code, seq, message);
    } else {
      const caveat =
        `The run used authority version ${run.authority}, and this audit has version ${AUTHORITY_VERSION}, so this ` +
        `is no sign of tampering; pickbridge ${run.version} can check it.`;
      this.#findings.add('authority.version', seq, `${caveat} ${message}`);
    }
  }
}
