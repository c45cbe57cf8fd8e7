import { isSameMotion, partOf, standing } from '../geometry/motion.ts';
import type { Shape } from '../geometry/shape.ts';
import { isWithin, TOUCH } from '../geometry/sweep.ts';
import { isDoubted } from '../localization/doubt.ts';
import { bodyShape } from '../plan/body.ts';
import { courseOf, type Stretch } from '../plan/course.ts';
import type { Leg } from '../plan/terms.ts';
import type { ActionOf } from '../schema/action.ts';
import type { Pose } from '../schema/basics.ts';
import type { Violation } from '../schema/verdict.ts';
import { distinctThings, isBarred, isOneWith, isSolid, needsClearance, type Region } from '../space/region.ts';
import { type Space, spaceOf } from '../space/space.ts';
import { type Assessment, atMost, type Case, required, rounded } from './case.ts';
import {
  bareViolation,
  breachesOf,
  breachViolation,
  type Margins,
  type Pass,
  passOf,
  regionsMet,
} from './clearance.ts';
import { steeredLeg, withCorridors } from './corridor.ts';
import { Intrusion } from './depth.ts';
import { doubtedPasses } from './doubted.ts';
import type { Groundwork, Intrusions } from './groundwork.ts';
import { turnCap, zoneCap } from './limits.ts';

type BaseCase = Case<ActionOf<'navigate' | 'jog'>>;

/** A path through a whole row of racks needs no line for each. */
const MAX_BREACHES = 10;

/** The turn rate at which no part of the outline is faster than a way out may be. */
function wayOutTurnRate({ site }: BaseCase, radius: number): number {
  return site.policy.wayOut.maxSpeed / radius;
}

function wayOutLimits(given: BaseCase, course: readonly Stretch[], radius: number): Violation[] {
  const { maxSpeed, maxDistance } = given.site.policy.wayOut;
  const total = (part: 'distance' | 'turn'): number =>
    course.reduce((sum, { motion }) => sum + Math.abs(motion[part]), 0);
  const what = 'the robot is already too near or inside, and may only ease out:';
  const { speed, turnRate = 0 } = given.action;
  return [
    ...atMost('speed.wayOut', 'wayOut', Math.abs(speed), maxSpeed, `${what} speed`, 'm/s'),
    ...atMost(
      'speed.wayOutTurn',
      'wayOut',
      Math.abs(turnRate),
      wayOutTurnRate(given, radius),
      `${what} turn rate`,
      'rad/s',
    ),
    ...atMost('speed.wayOutLength', 'wayOut', rounded(total('distance')), maxDistance, `${what} length`, 'm'),
    ...atMost('speed.wayOutTurning', 'wayOut', total('turn'), 2 * Math.PI, `${what} turning`, 'rad'),
  ];
}

/** One violation for each zone and kind of limit: that of the first stretch that breaks it. */
function zoneLimits(course: readonly Stretch[], zones: readonly Region[][]): Violation[] {
  const found = new Map<string, Violation>();
  for (let index = 0; index < course.length; index += 1) {
    const { speed, turnRate = 0, leg } = course[index] as Stretch;
    const straight = zoneCap(zones[index] as Region[], 'speed');
    const turning = zoneCap(zones[index] as Region[], 'turnRate');
    if (speed <= straight.limit && turnRate <= turning.limit) continue;
    for (const violation of [
      ...atMost('speed.zone', straight.subject, speed, straight.limit, 'speed', 'm/s'),
      ...atMost('speed.zoneTurn', turning.subject, turnRate, turning.limit, 'turn rate', 'rad/s'),
    ]) {
      const key = `${violation.rule} ${violation.limit} ${violation.subject}`;
      if (!found.has(key)) found.set(key, { ...violation, leg });
    }
  }
  return [...found.values()];
}

/** Whether it is part of something that the robot is too near at the start, and so may be what it leaves. */
function isBeingLeft(part: Region, intrusions: Intrusions): boolean {
  for (const region of intrusions.keys()) if (isOneWith(part, region)) return true;
  return false;
}

interface Sweeping {
  space: Space;
  shape: Shape;
  margins: Margins;
  intrusions: Intrusions;
  /** Passes that need no measuring, as far as the course begins like theirs. */
  known: readonly Pass[];
}

function passesAlong({ site, identity }: BaseCase, course: readonly Stretch[], sweeping: Sweeping): Pass[] {
  const { shape, margins, intrusions, known } = sweeping;
  let { space } = sweeping;
  // A barred region that has been touched has no more to tell, and measuring on through it is costly.
  const touched = new Set<Region>();
  const breached = new Set<Region>();
  let lasting = 0;
  // Once the list of breaches is full, the robot gets no farther, and no other solid thing can change the answer.
  let isFull = false;
  const isOpen = (region: Region): boolean =>
    breached.size === 0 || (!touched.has(region) && (!isFull || !isSolid(region) || breached.has(region)));
  let isAsBefore = true;
  return course.map(({ motion, leg }, index) => {
    const before = known[index];
    isAsBefore &&= before !== undefined && isSameMotion(before.motion, motion);
    const near = isAsBefore ? (before as Pass).near : space.encounters(shape, motion, site.policy.clearance, isOpen);
    for (const [region, { gap }] of near) {
      if (!isWithin(gap, margins(region)) || !isBarred(region, identity.role)) continue;
      if (gap === 0) touched.add(region);
      if (!breached.has(region) && !isBeingLeft(region, intrusions)) lasting += 1;
      breached.add(region);
    }
    if (!isFull && lasting >= MAX_BREACHES) [isFull, space] = [true, space.keeping(breached)];
    return { what: 'the robot', shape, motion, leg, near };
  });
}

/** Farther on than this, in metres, the scan may have settled the doubt, so there it is left to the monitor. */
const DOUBT_HOLDS_FOR = 3;

/** The barred regions that the beginning of the course would enter from where else the robot may be. */
function doubtedBreaches(given: BaseCase, space: Space, start: Pose, passes: readonly Pass[]): Map<Region, Pass> {
  const { role } = given.identity;
  const { state } = given;
  const fit = required(state.readings.fit, 'the fit');
  let left = DOUBT_HOLDS_FOR;
  const beginning: Pass[] = [];
  for (const pass of passes) {
    const share = Math.min(1, left / Math.abs(pass.motion.distance));
    if (!(share > 0)) break;
    left -= Math.abs(pass.motion.distance);
    beginning.push({ ...pass, motion: partOf(pass.motion, 0, share) });
  }
  const entered = (along: Pass[]): Map<Region, Pass> =>
    breachesOf(
      doubtedPasses(given, space, start, along, TOUCH, (region) => isDoubted(region, fit, state)),
      () => TOUCH,
      role,
    );
  const breaches = entered(beginning);
  // One that it may be in already is the monitor's to keep it from going deeper into.
  const standingThere = beginning.slice(0, 1).map((pass) => ({ ...pass, motion: standing(start) }));
  for (const region of breaches.size > 0 ? entered(standingThere).keys() : []) breaches.delete(region);
  return breaches;
}

function intrusionsAt(given: BaseCase, space: Space, shape: Shape, start: Pose, margins: Margins): Intrusions {
  const stance = passOf(space, 'the robot', shape, standing(start), given.site.policy.clearance);
  const things = distinctThings(breachesOf([stance], margins, given.identity.role).keys());
  return new Map(things.map((region) => [region, new Intrusion(space, shape, region, margins(region))]));
}

/** Holds the whole swept outline of a `navigate` or `jog` against clearance, zones and their limits. */
export function assessBaseMotion(given: BaseCase, start: Pose, groundwork: Groundwork): Assessment {
  const { site, robot, state, identity, action } = given;
  const { clearance } = site.policy;
  const margins: Margins = (region) => (needsClearance(region) ? clearance : TOUCH);
  const space = spaceOf(site, state);
  const shape = bodyShape(robot, state.load, state.readings.arm?.extension ?? 0);
  const course = courseOf(action, start);
  groundwork.intrusions ??= intrusionsAt(given, space, shape, start, margins);
  const { intrusions, passes: known } = groundwork;
  const isCandidate = known !== undefined;
  const passes = passesAlong(given, course, { space, shape, margins, intrusions, known: known ?? [] });
  groundwork.passes ??= passes;
  const zones = passes.map((pass) => regionsMet(pass, margins));

  const breaches = breachesOf(passes, margins, identity.role);
  const wayOut = intrusions.size > 0;
  const tooBold = wayOut ? wayOutLimits(given, course, shape.radius) : [];
  // A candidate for a suggestion only has to pass or fail, and one breach that stays is enough to fail it.
  const isHopeless = isCandidate && [...breaches.keys()].some((part) => !isBeingLeft(part, intrusions));
  const motions = course.map(({ motion }) => motion);
  for (const [region, intrusion] of tooBold.length === 0 && !isHopeless ? intrusions : []) {
    if (!intrusion.isEasedBy(motions, start)) continue;
    for (const part of breaches.keys()) if (isOneWith(part, region)) breaches.delete(part);
  }

  const topTurn = Math.min(turnCap(site.policy, robot).limit, wayOut ? wayOutTurnRate(given, shape.radius) : Infinity);
  const legs = course.map(
    ({ motion, speed, turnRate }, index): Leg => ({
      motion,
      speed: motion.distance === 0 ? 0 : speed,
      turnRate: turnRate ?? Math.min(topTurn, zoneCap(zones[index] as Region[], 'turnRate').limit),
    }),
  );
  const violations = [
    ...[...breaches]
      .slice(0, MAX_BREACHES)
      .map(([region, pass]) =>
        isCandidate ? bareViolation(region) : breachViolation(region, pass, passes, margins(region), identity.role),
      ),
    ...[...doubtedBreaches(given, space, start, passes)]
      .filter(([region]) => !breaches.has(region))
      .map(([region, pass]) => breachViolation(region, pass, [pass], TOUCH, identity.role)),
    ...tooBold,
    ...zoneLimits(course, zones),
  ];
  const regions = ([] as Region[]).concat(...zones);
  const isForward = action.type === 'navigate' && !action.reverse && !wayOut;
  const width = isForward && violations.length === 0 ? state.abilities.navigation?.corridor : undefined;
  const room = { space, role: identity.role, reach: shape.radius + clearance, met: regions };
  if (action.type === 'jog' && action.corridor && violations.length === 0) {
    const steered = steeredLeg(legs[0] as Leg, { ...room, width: action.corridor });
    return {
      violations: steered.violations,
      movement: { action, start: [...start], legs: steered.legs, wayOut },
      regions,
    };
  }
  return {
    violations,
    movement: { action, start: [...start], legs: width ? withCorridors(legs, { ...room, width }) : legs, wayOut },
    regions,
  };
}
