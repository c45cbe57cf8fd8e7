import { z } from 'zod';
import { soundPose } from '../localization/doubt.ts';
import type { Terms } from '../plan/terms.ts';
import { isFresh } from '../rules/readiness.ts';
import type { Pose } from '../schema/basics.ts';
import type { Site } from '../schema/site.ts';
import type { State } from '../schema/state.ts';
import { remembered } from '../space/remembered.ts';
import { type Capsule, holdingsNear } from './capsule.ts';
import { CentreLine } from './centre-line.ts';
import { standingRadius } from './reservation.ts';
import { reservedViolation } from './rules.ts';

export const stretchSchema = z.object({
  from: z.number().describe("Metres along the permit's line. What lies before is given up"),
  to: z.number(),
  radius: z.number(),
});

/** The part of a drive's line that the robot holds. */
export type Stretch = z.infer<typeof stretchSchema>;

/** The traffic planner's request for more of a drive's line. Nothing in it is trusted. */
export interface GrantRequest {
  terms: Terms;
  /** The last grant under this permit. */
  before: Stretch | undefined;
  /** With the readings of this moment. */
  state: Pick<State, 'robot' | 'readings' | 'load' | 'latch' | 'others'>;
  now: number;
  to: number;
  radius: number;
}

export const lineOf = remembered((terms: Terms) => new CentreLine(terms.start as Pose, terms.legs));

export function spaceIn(terms: Terms, { from, to, radius }: Stretch): Capsule[] {
  return lineOf(terms).part(from, to, radius);
}

/** What a drive holds before its first grant. */
export function firstStretch({ reserved }: Terms): Stretch {
  return { from: 0, to: 0, radius: reserved?.[0]?.radius ?? 0 };
}

/**
 * The stretch that the robot may hold from now on, or why it may not. Only measured progress frees what lies behind,
 * and nothing ahead is taken back, since the robot may be braking into it. Pure.
 */
export function judgeGrant(site: Site, request: GrantRequest): Stretch | string {
  const { terms, state, now, before = firstStretch(terms) } = request;
  const { base, fit } = state.readings;
  const [robot, pose] = [site.robots.find(({ id }) => id === terms.robot), soundPose(state.readings)];
  if (!robot || !terms.reserved || terms.legs.length === 0 || terms.robot !== state.robot || !state.others)
    return 'the permit is for no drive of this robot in a fleet';
  if (state.latch !== undefined) return 'the robot is latched';
  if (!(now <= terms.finishBy)) return 'the permit has run out';
  if (!pose || !base || !fit || !isFresh(now - base.at, site.policy.maxReadingAge))
    return 'the robot has no fresh pose that the scan bears out';
  const line = lineOf(terms);
  const [to, radius] = [
    Math.min(line.length, Math.max(before.to, request.to)),
    Math.max(before.radius, request.radius),
  ];
  const needed = standingRadius(robot, state.load, fit);
  const from = line.progress(pose, before.from, to, radius - needed);
  if (from === undefined || !Number.isFinite(to + radius)) return 'the stretch would not hold the robot';
  const space = line.part(from, to, radius);
  const [other] = holdingsNear(space, state.others);
  return other ? reservedViolation(space, other).message : { from, to, radius };
}
