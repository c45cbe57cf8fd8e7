import { z } from 'zod';
import type { Action } from '../../safety/schema/action.ts';
import type { Identity, Point } from '../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import type { State } from '../../safety/schema/state.ts';
import type { Verdict, Violation } from '../../safety/schema/verdict.ts';
import type { Call, Trial } from './beliefs.ts';
import type { GroundingView } from './grounding.ts';
import type { Effect } from './robot.ts';
import type { Discrepancy, Task } from './task.ts';
import type { Lanes } from './traffic.ts';

export const outcomeSchema = z.enum(['verified', 'failed', 'refused', 'abstained', 'unknown']);
export type Outcome = z.infer<typeof outcomeSchema>;

/** What a planner may add to the prediction that follows from the action itself. */
export const forecastSchema = z.object({
  moved: z.number().min(0).optional().describe('How far a probe will move the carton. Default: its whole distance'),
  weight: z.number().min(0).optional().describe("What a lift will read, in newtons. Default: the inventory's mass"),
  confidence: z.number().min(0).max(1).optional().describe('How likely the action is to turn out as predicted'),
});
export type Forecast = z.infer<typeof forecastSchema>;

const reading = z.union([z.number(), z.boolean()]);

/** One prediction held against one reading. */
export const checkSchema = z.object({
  quantity: z.string(),
  source: z.enum(['localization', 'scan', 'encoders', 'force', 'camera', 'link', 'barcode', 'load']),
  predicted: reading,
  observed: reading.nullable().describe('Null if there was no fresh reading'),
  tolerance: z.number(),
  binding: z.boolean().describe('Whether `verified` depends on it'),
});
export type Check = z.infer<typeof checkSchema>;

export interface Proposal {
  /** Anything: the authority is the one to say whether it is an action. */
  action: unknown;
  forecast?: Forecast;
  why?: string;
  /** For a probe, the information to expect from it, in bits. */
  gain?: number;
}

/** A planner's last word. `done` is a claim, which the bridge holds against the evidence. */
export interface Conclusion {
  end: 'done' | 'failed' | 'refused' | 'abstained';
  reason: string;
}

/** What became of one proposal. */
export interface StepReport {
  /** The proposal's `seq` in the log. */
  proposal: number;
  action: unknown;
  verdict: Verdict;
  violations: Violation[];
  suggestion?: Action;
  effect?: Effect;
  checks?: Check[];
  outcome: Outcome;
  reason: string;
}

export interface Picture {
  mediaType: string;
  /** In base64. */
  data: string;
}

/** All that a planner gets to see. */
export interface PlannerContext {
  task: Task;
  /** As whom the planner acts. */
  identity: Identity;
  site: Site;
  robot: RobotSpec;
  state: State;
  now: number;
  /** Where people were last seen, in the map frame. */
  people: Point[];
  /** The camera's view. Absent, or resolving to nothing, if there is none or the policy withholds it. */
  image?: () => Promise<Picture | undefined>;
  /** Beliefs with the probes that they call for, memories, surprises, calibration and trust. */
  grounding: GroundingView;
  /** Present if the task ends at the planner's call: a pick, which is not carried out, or the conclusion `failed`. */
  trial?: Trial;
  /** This task's steps so far. */
  history: readonly StepReport[];
  /** @internal In a fleet, for the built-in planner. */
  lanes?: Lanes;
  /** Aborts when the task is stopped. */
  signal: AbortSignal;
}

export interface Planner {
  readonly name: string;
  /** A model acts with the planner role at most, whoever asked for the task. */
  readonly isModel?: boolean;
  /** Begins a task. The function is called for each step, until it concludes or the budget is spent. */
  begin(): (context: PlannerContext) => Promise<Proposal | Conclusion>;
}

/** Who asked, with the role under which this planner's proposals are judged. */
export function actingIdentity(asker: Identity, planner: Planner): Identity {
  return planner.isModel && asker.role !== 'viewer' ? { ...asker, role: 'planner' } : asker;
}

export interface Ending {
  outcome: Outcome;
  reason: string;
  /** Only at the end of a trial. */
  call?: Call;
  /** Of a count, and of a pick that did not find its carton in its location. */
  discrepancies?: Discrepancy[];
}

export function holds({ predicted, observed, tolerance }: Check): boolean {
  return observed !== null && Math.abs(Number(observed) - Number(predicted)) <= tolerance;
}
