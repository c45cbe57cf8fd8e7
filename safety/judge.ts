import { z } from 'zod';
import type { Capsule } from './fleet/capsule.ts';
import { assessReservation, claimRule } from './fleet/rules.ts';
import type { Leg, Movement, Terms } from './plan/terms.ts';
import { approvalFlaws, escalations } from './rules/approval.ts';
import { assessArmMotion } from './rules/arm-motion.ts';
import { assessBaseMotion } from './rules/base-motion.ts';
import { type Assessment, type Case, type Rule, required, type TrustFlags } from './rules/case.ts';
import { Groundwork } from './rules/groundwork.ts';
import { identityRule } from './rules/identity.ts';
import { forceRule, speedRule } from './rules/limits.ts';
import { assessSweep } from './rules/own-arm.ts';
import { gripperRule, ownArmStowedRule, sightRule, stowedRule, targetRule } from './rules/preconditions.ts';
import { abilityRule, freshnessRule, latchRule, localizationRule, restRule } from './rules/readiness.ts';
import { feedRule } from './rules/trust.ts';
import { actionSchema, MAX_PATH_POINTS, movesArm, movesBase } from './schema/action.ts';
import type { Identity } from './schema/basics.ts';
import type { Site } from './schema/site.ts';
import type { State } from './schema/state.ts';
import { type Approval, approvalSchema, type Violation } from './schema/verdict.ts';

export interface Request {
  state: State;
  identity: Identity;
  /** Anything at all: it comes from the planner. */
  action: unknown;
  /** On the robot's clock, in seconds. */
  now: number;
  approval?: Approval;
  /** They can only add a denial or an escalation. */
  trustFlags?: TrustFlags;
}

export type Judgement =
  | { verdict: 'allow'; violations: Violation[]; terms: Terms }
  | { verdict: 'deny' | 'escalate'; violations: Violation[] };

export const compiledAction = z.compile(actionSchema);

/** Rules that must pass before the geometry of an action means anything. */
const PRECONDITIONS: readonly Rule[] = [
  abilityRule,
  freshnessRule,
  localizationRule,
  targetRule,
  gripperRule,
  stowedRule,
  ownArmStowedRule,
];
/** Rules that need no geometry. */
const LIMITS: readonly Rule[] = [identityRule, latchRule, restRule, speedRule, forceRule, feedRule, claimRule];

/** The monitor may slow a motion to a crawl and hold it several times, so a permit lasts long, but not for ever. */
const LIFETIME = { crawl: 0.15, crawlTurn: 0.2, slack: 1.5, arm: 60, spare: 10, holds: 4, most: 3600 } as const;

function lifetime(legs: readonly Leg[], armSeconds: number, maxHold: number): number {
  const driving = legs.map(({ motion, speed, turnRate }) =>
    Math.max(
      Math.abs(motion.distance) / Math.min(speed, LIFETIME.crawl) || 0,
      Math.abs(motion.turn) / Math.min(turnRate, LIFETIME.crawlTurn),
    ),
  );
  const moving = driving.reduce((sum, seconds) => sum + LIFETIME.slack * seconds + 1, armSeconds);
  return Math.min(LIFETIME.most, moving + LIFETIME.spare + LIFETIME.holds * maxHold);
}

function allow(
  { site: { policy }, state, identity, now }: Case,
  movement: Movement,
  approved: string[],
  reserved?: Capsule[],
): Judgement {
  const { legs, stroke, sweep } = movement;
  const startBy = now + policy.permitStartsWithin;
  const bounds = {
    robot: state.robot,
    role: identity.role,
    stateVersion: state.version,
    // The arm keeps a far smaller clearance than the base, so it allows the base less room.
    tolerance: (stroke ?? sweep) ? policy.armClearance : policy.monitor.corridor,
    issuedAt: now,
    startBy,
    finishBy: startBy + lifetime(legs, stroke ? LIFETIME.arm : (sweep?.arm.seconds ?? 0), policy.monitor.maxHold),
    approved,
  };
  // A spread that is followed by new keys would take a tenth of the whole decision.
  const terms: Terms = Object.assign({}, movement, bounds, reserved && { reserved });
  return { verdict: 'allow', violations: [], terms };
}

function assess(given: Case, groundwork: Groundwork): Assessment {
  const { action, state } = given;
  if (action.type === 'inspect' || action.type === 'stop' || (action.type === 'selfCheck' && !movesArm(action)))
    return { violations: [], movement: { action, legs: [], wayOut: false }, regions: [] };
  const start = required(state.readings.base, 'the pose').pose;
  if (movesBase(action)) return assessBaseMotion({ ...given, action }, start, groundwork);
  const { ownArm } = state.abilities;
  if (ownArm && action.type !== 'probe' && action.type !== 'selfCheck')
    return assessSweep({ ...given, action }, start, ownArm);
  return assessArmMotion({ ...given, action }, start, required(state.readings.arm, "the arm's reading"));
}

type Issue = Pick<z.core.$ZodIssue, 'path' | 'message'>;

/** zod looks at every item of a list before it looks at the length. */
function overlongLists(action: unknown): Issue[] {
  return ['path', 'speeds', 'blends']
    .filter((key) => Object(action)[key]?.length > MAX_PATH_POINTS)
    .map((key) => ({ path: [key], message: `has more than ${MAX_PATH_POINTS} items` }));
}

function schemaViolation(issue: Issue): Violation {
  const subject = issue.path.map(String).join('.') || 'action';
  const problem = issue.message.slice(0, 200);
  return {
    rule: 'schema.action',
    subject,
    value: 'invalid',
    limit: 'a typed action',
    message: `${subject}: ${problem}`,
  };
}

const MAX_SCHEMA_ISSUES = 5;

function malformed(issues: readonly Issue[]): Judgement {
  return { verdict: 'deny', violations: issues.slice(0, MAX_SCHEMA_ISSUES).map(schemaViolation) };
}

/** A value that is refused and this large could overflow in the geometry. */
const ABSURD = 1e6;

function judgeCase(given: Case, approval: Approval | undefined, found: Violation[], groundwork: Groundwork): Judgement {
  if (given.action.type === 'stop') return allow(given, { action: given.action, legs: [], wayOut: false }, []);
  const unready = PRECONDITIONS.flatMap((rule) => rule(given));
  found.push(...LIMITS.flatMap((rule) => rule(given)), ...unready);
  const isAbsurd = found.some(({ value }) => Number(value) > ABSURD);
  if (unready.length > 0 || isAbsurd) return { verdict: 'deny', violations: found };

  const assessment = assess(given, groundwork);
  const { reserved, violations: taken } = assessReservation(given, assessment.movement);
  // A stroke that misses its carton has no shape, so no other robot is to blame for it.
  const misses = assessment.violations.some(({ rule }) => rule === 'state.reach');
  found.push(...assessment.violations, ...(misses ? [] : taken), ...sightRule(given));
  if (approval) found.push(...approvalFlaws(given, approvalSchema.parse(approval)));
  if (found.length > 0) return { verdict: 'deny', violations: found };

  const approved = approval?.covers ?? [];
  const reasons = escalations(given, assessment);
  if (reasons.some(({ subject }) => !approved.includes(subject))) return { verdict: 'escalate', violations: reasons };
  return allow(given, assessment.movement, [...approved], reserved);
}

/** The verdict on one proposal. A pure function; whatever goes wrong inside it is a denial. */
export function judge(
  site: Site,
  { state, identity, action, now, approval, trustFlags }: Request,
  groundwork = new Groundwork(),
): Judgement {
  const found: Violation[] = [];
  try {
    const overlong = overlongLists(action);
    if (overlong.length > 0) return malformed(overlong);
    const parsed = compiledAction.safeParse(action);
    if (!parsed.success) return malformed(parsed.error.issues);
    const robot = site.robots.find(({ id }) => id === state.robot);
    if (!robot) throw new RangeError(`the site has no robot "${state.robot}"`);
    if (!Number.isFinite(now)) throw new RangeError('the time is not finite');
    return judgeCase(
      { site, robot, state, identity, action: parsed.data, now, trustFlags },
      approval,
      found,
      groundwork,
    );
  } catch (error) {
    const message = `the action could not be judged: ${error instanceof Error ? error.message : 'it threw'}`;
    found.push({ rule: 'state.error', subject: 'authority', value: 'an error', limit: 'a full check', message });
    return { verdict: 'deny', violations: found };
  }
}
