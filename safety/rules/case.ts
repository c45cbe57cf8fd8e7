import type { Movement } from '../plan/terms.ts';
import type { Action } from '../schema/action.ts';
import type { Identity } from '../schema/basics.ts';
import type { RobotSpec, Site } from '../schema/site.ts';
import type { State } from '../schema/state.ts';
import type { Violation } from '../schema/verdict.ts';
import type { Region } from '../space/region.ts';

/** The sources behind a proposal that have misreported, by name. */
export interface Doubts {
  proposer?: string;
  /** It described the action's target, which the robot has not checked since. */
  feed?: string;
}

/** A well-formed proposal with all that it is judged against. */
export interface Case<A extends Action = Action> {
  site: Site;
  robot: RobotSpec;
  state: State;
  identity: Identity;
  action: A;
  now: number;
  doubts?: Doubts;
}

export type Rule = (given: Case) => Violation[];

/** What the geometry of an action comes to. */
export interface Assessment {
  violations: Violation[];
  movement: Movement;
  /** All that binds anywhere along it. */
  regions: Region[];
}

export const NO_MOVEMENT: Movement = { legs: [], wayOut: false };

/** A number as a message shows it. */
export function shown(value: number): string {
  return String(Number(value.toPrecision(4)));
}

/** A worked-out length without its floating-point dust, so that it can be exactly at a limit. */
export function rounded(value: number): number {
  return Number(value.toFixed(9));
}

/** A violation if the value passes the limit, or cannot be compared with it. */
export function atMost(
  rule: string,
  subject: string,
  value: number,
  limit: number,
  what: string,
  unit: string,
): Violation[] {
  if (value <= limit) return [];
  const show = shown(value) === shown(limit) ? String : shown;
  const message = `${what} ${show(value)} ${unit} is above the limit of ${show(limit)} ${unit} (${subject})`;
  // JSON, and so the log, has no NaN or Infinity.
  return [{ rule, subject, value: Number.isFinite(value) ? value : String(value), limit, message }];
}

export function movesBase(action: Action): action is Extract<Action, { type: 'navigate' | 'jog' }> {
  return action.type === 'navigate' || action.type === 'jog';
}

export function movesArm(action: Action): boolean {
  return action.type === 'selfCheck' ? action.subject === 'arm' : action.type === 'retract' || usesForce(action);
}

export function usesForce(action: Action): boolean {
  return action.type === 'probe' || action.type === 'pick' || action.type === 'place';
}
