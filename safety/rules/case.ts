import type { Movement } from '../plan/terms.ts';
import type { Action } from '../schema/action.ts';
import type { Identity } from '../schema/basics.ts';
import type { RobotSpec, Site } from '../schema/site.ts';
import type { State } from '../schema/state.ts';
import type { Violation } from '../schema/verdict.ts';
import type { Region } from '../space/region.ts';

/** The sources behind a proposal that have misreported, by name. */
export interface TrustFlags {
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
  trustFlags?: TrustFlags;
}

export type Rule = (given: Case) => Violation[];

/** What the geometry of an action comes to. */
export interface Assessment {
  violations: Violation[];
  movement: Movement;
  /** All that binds anywhere along it. */
  regions: Region[];
}

/** Something that an earlier rule has demanded. If it is missing all the same, the error is a denial. */
export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new RangeError(`${what} is missing`);
  return value;
}

/** A number as a message shows it. */
export function shown(value: number): string {
  return String(Number(Math.abs(value) < 1 ? value.toFixed(3) : value.toPrecision(4)) + 0);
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
