import { isContainer } from '../../../adapters/files/source.ts';
import type { Conclusion, PlannerContext, Proposal, StepReport } from '../../../adapters/ports/planner.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Violation } from '../../../safety/schema/verdict.ts';
import { listed } from '../../state/describe.ts';
import { awaitRoom, robotsAround } from './await-room.ts';
import { poseOf } from './surroundings.ts';

/** Part of a plan: it yields proposals, and is resumed with the context that each has led to. */
export type Steps<T> = AsyncGenerator<Proposal, T, PlannerContext>;

/** Ends the plan from wherever it is. */
export class GiveUp extends Error {
  readonly conclusion: Conclusion;

  constructor(end: Conclusion['end'], reason: string) {
    super(reason);
    this.conclusion = { end, reason };
  }
}

/** How a task's reason begins if other robots have kept it from its goal. */
export const BARRED_BY = 'the way is barred by';

export function barredBy(robots: readonly { robot: string }[], how: string): GiveUp {
  return new GiveUp('refused', `${BARRED_BY} ${listed(robots.map(({ robot }) => robot))}, ${how}`);
}

const MAX_SETBACKS = 16;
/** In metres. A drive that ends nearer to its start has got nowhere. */
const HEADWAY = 0.1;
/** In seconds. A task that waited longer for its sensors would set off when nobody expects it. */
const WAIT_TO_BEGIN = 6;
/** Denials that waiting may cure. */
const PASSING = new Set(['state.missing', 'state.stale', 'state.moving', 'state.localization', 'collision.person']);

/** The message of the rule that objects most often. */
export function chiefObjection(objections: readonly Violation[]): string | undefined {
  const keyOf = ({ rule, subject }: Violation): string => `${rule} ${subject}`;
  const counts = new Map<string, number>();
  for (const each of objections) counts.set(keyOf(each), (counts.get(keyOf(each)) ?? 0) + 1);
  const count = (each: Violation): number => counts.get(keyOf(each)) ?? 0;
  return objections.toSorted((a, b) => count(b) - count(a))[0]?.message;
}

/** One task as the built-in planner works on it: its latest context, and its budget for things going wrong. */
export class Job {
  context: PlannerContext;
  readonly #givenAt: number;
  #setbacks = 0;

  constructor(context: PlannerContext) {
    this.context = context;
    this.#givenAt = context.now;
  }

  get hasMoved(): boolean {
    return this.context.history.some(({ effect }) => effect);
  }

  /** Proposes an action, waiting out sensors that are briefly quiet. An action that stays refused for good ends the job. */
  async *act(proposal: Proposal): Steps<StepReport> {
    for (;;) {
      if (this.context.lanes) await awaitRoom(this.context, proposal.action);
      const report = yield* this.#propose(proposal);
      const { verdict, violations } = report;
      const lost = violations.find(({ rule, value }) => rule === 'state.localization' && value === 'contradicted');
      if (lost) throw new GiveUp(this.hasMoved ? 'failed' : 'refused', lost.message);
      const around = violations.some(({ rule }) => rule === 'collision.reserved') ? robotsAround(this.context) : [];
      if (around.length > 0)
        throw barredBy(around, "whose space overlaps this robot's, so a person must move them apart");
      if (
        verdict === 'escalate' ||
        violations.some(({ rule }) => rule === 'state.latched' || rule.startsWith('identity.'))
      ) {
        throw new GiveUp('refused', report.reason);
      }
      if (!violations.some(({ rule }) => PASSING.has(rule))) {
        yield* this.waitForReadings();
        return report;
      }
      yield* this.#pause(report.reason);
    }
  }

  /** Nothing can be planned without a pose that fits the scan and, if there is an arm, its joints. */
  async *waitForReadings(): Steps<void> {
    const isBlind = ({ state: { readings, abilities } }: PlannerContext): boolean =>
      !readings.base || (abilities.arm && !readings.arm) || (abilities.ownArm !== undefined && !readings.ownArm);
    const { fit } = this.context.state.readings;
    if (fit?.status === 'contradicted') throw new GiveUp('failed', fit.reason);
    while (isBlind(this.context)) {
      yield* this.#pause('the robot does not report its pose or its joints');
    }
  }

  setback(reason: string, weight = 1): void {
    this.#setbacks += weight;
    if (this.#setbacks > MAX_SETBACKS)
      throw new GiveUp('failed', `gave up after ${MAX_SETBACKS} setbacks; the last: ${reason}`);
  }

  isStillAt(pose: Pose): boolean {
    return distance(pose, poseOf(this.context)) < HEADWAY;
  }

  /** A drive has not arrived. In a fleet, a robot that cannot leave its place gives up sooner, so that another can do its work. */
  heldUp(reason: string, from: Pose): void {
    const { lanes, state } = this.context;
    this.setback(reason, lanes && !state.load && this.isStillAt(from) ? 2 : 1);
  }

  async *#pause(reason: string): Steps<void> {
    this.setback(reason);
    yield* this.#propose({ action: { type: 'selfCheck', subject: 'sensors' }, why: 'wait for the sensors' });
    const { history, now } = this.context;
    const hasBegun = history.some(({ effect, action }) => effect && isContainer(action) && action.type !== 'selfCheck');
    if (!hasBegun && now - this.#givenAt > WAIT_TO_BEGIN)
      throw new GiveUp('refused', `the task could not begin: ${reason}`);
  }

  async *#propose(proposal: Proposal): Steps<StepReport> {
    this.context = yield proposal;
    return this.context.history.at(-1) as StepReport;
  }
}
