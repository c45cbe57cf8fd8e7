import { type Decision, decide } from './decide.ts';
import { poseGap } from './geometry/motion.ts';
import type { Request } from './judge.ts';
import { bodyShape } from './plan/body.ts';
import type { Terms } from './plan/terms.ts';
import type { Pose } from './schema/basics.ts';
import type { RobotSpec, Site } from './schema/site.ts';
import type { State } from './schema/state.ts';
import { approvalSchema } from './schema/verdict.ts';

/** Leave to carry out one action, once. Its worth lies in being the very object that the authority handed out. */
export interface Permit {
  readonly terms: Readonly<Terms>;
}

/** The facts at the moment that a motion is to start. */
export interface Present {
  robot: string;
  stateVersion: number;
  pose: Pose | undefined;
  now: number;
}

/** What a robot gets for a good permit. */
export interface Grant {
  terms: Terms;
  /** The state that the action was judged in. */
  state: State;
}

export type PermitFlaw = 'forged' | 'spent' | 'robot' | 'late' | 'state' | 'pose';

export class PermitError extends Error {
  override readonly name = 'PermitError';
  readonly flaw: PermitFlaw;

  constructor(flaw: PermitFlaw, message: string) {
    super(message);
    this.flaw = flaw;
  }
}

/** Throws unless the action may start now and from here. A control thread asks again, with its fresher readings. */
export function requireStart(site: Site, { terms, state }: Grant, present: Present): void {
  if (present.robot !== terms.robot) throw new PermitError('robot', `the permit is for ${terms.robot}`);
  if (!(present.now >= terms.issuedAt && present.now <= terms.startBy)) {
    throw new PermitError('late', 'the time in which the permit had to be started is over');
  }
  if (present.stateVersion !== terms.stateVersion) {
    throw new PermitError('state', 'the world has changed since the decision');
  }
  if (terms.start) {
    const robot = site.robots.find(({ id }) => id === terms.robot) as RobotSpec;
    const { radius } = bodyShape(robot, state.load, state.readings.arm?.extension ?? 0);
    if (!(present.pose && poseGap(present.pose, terms.start, radius) <= terms.tolerance)) {
      throw new PermitError('pose', 'the robot is not where it was at the decision');
    }
  }
}

/** Makes permits, and alone can tell one that it made. */
export class Authority {
  readonly site: Site;
  readonly #issued = new WeakMap<Permit, Grant & { isSpent: boolean }>();
  /** By content, since a copy of an approval is the same approval. People give them, so there are few. */
  readonly #usedApprovals = new Set<string>();

  constructor(site: Site) {
    this.site = site;
  }

  /** Decides, and adds a permit to an `allow`. An approval that has bought a permit is ignored from then on. */
  authorize(request: Request): { decision: Decision; permit?: Permit } {
    const { approval, ...unapproved } = request;
    const given = approvalSchema.safeParse(approval).data;
    const key = given && JSON.stringify([given.by.name, given.proposer, given.robot, given.action, given.at]);
    const decision = decide(this.site, key && this.#usedApprovals.has(key) ? unapproved : request);
    if (decision.verdict !== 'allow') return { decision };
    if (key) this.#usedApprovals.add(key);
    // Each side gets a copy, so nothing that the holder does to the permit changes the state or what is driven.
    const permit: Permit = { terms: structuredClone(decision.terms) };
    this.#issued.set(permit, { terms: structuredClone(decision.terms), state: request.state, isSpent: false });
    return { decision, permit };
  }

  /** Spends a permit, or throws. One that fails here is spent too. */
  redeem(permit: Permit, present: Present): Grant {
    const issued = this.#issued.get(permit);
    if (!issued) throw new PermitError('forged', 'this authority did not issue the permit');
    if (issued.isSpent) throw new PermitError('spent', 'the permit has been used');
    issued.isSpent = true;

    const { terms, state } = issued;
    requireStart(this.site, issued, present);
    return { terms, state };
  }
}
