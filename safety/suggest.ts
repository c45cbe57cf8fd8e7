import { distance } from './geometry/plane.ts';
import { type Judgement, judge, type Request } from './judge.ts';
import { type Action, type ActionOf, actionSchema } from './schema/action.ts';
import type { Point, Pose } from './schema/basics.ts';
import type { Site } from './schema/site.ts';
import type { Violation } from './schema/verdict.ts';

/** A move shorter than this is no help. */
const LEAST_MOVE = 0.01;
const MOST_ROUNDS = 4;

/** The lowest limit that the violations of these rules name. */
function limitOf(violations: readonly Violation[], ...rules: string[]): number {
  return Math.min(...violations.filter(({ rule }) => rules.includes(rule)).map(({ limit }) => Number(limit)));
}

const speedLimit = (found: readonly Violation[]): number => limitOf(found, 'speed.max', 'speed.zone', 'speed.wayOut');
const turnLimit = (found: readonly Violation[]): number =>
  limitOf(found, 'speed.turn', 'speed.zoneTurn', 'speed.wayOutTurn');

/** The path up to `most` metres along it. */
function cut(path: readonly Point[], start: Pose, most: number): Point[] {
  const kept: Point[] = [];
  let from: Point | Pose = start;
  let left = most;
  for (const point of path) {
    const span = distance(from, point);
    if (span > left) {
      const share = left / span;
      const end: Point = [from[0] + share * (point[0] - from[0]), from[1] + share * (point[1] - from[1])];
      return left < LEAST_MOVE ? kept : [...kept, end];
    }
    kept.push(point);
    left -= span;
    from = point;
  }
  return kept;
}

/** How far along the path the first breach begins, less a little. */
function lengthBeforeBreach(path: readonly Point[], start: Pose, found: readonly Violation[]): number {
  const lengths = found.map(({ leg, at }) => {
    if (!at) return Infinity;
    const points = [start, ...path.slice(0, leg), at];
    return points.slice(1).reduce((sum, point, index) => sum + distance(points[index] as Point, point), 0);
  });
  return Math.min(...lengths) - LEAST_MOVE / 2;
}

/** A move out of a violation is first made slow and short: until then, the violation itself counts against it. */
function isBoldWayOut(found: readonly Violation[]): boolean {
  return found.some(({ subject }) => subject === 'wayOut');
}

function tamerNavigation(action: ActionOf<'navigate'>, start: Pose, found: readonly Violation[]): Action {
  const { heading, speeds, turnRate, ...rest } = action;
  const speed = Math.min(action.speed, speedLimit(found));
  const most = isBoldWayOut(found)
    ? limitOf(found, 'speed.wayOutLength')
    : lengthBeforeBreach(action.path, start, found);
  const path = cut(action.path, start, most);
  return {
    ...rest,
    path,
    speed,
    ...(speeds && { speeds: speeds.slice(0, path.length).map((each) => Math.min(each, speed)) }),
    ...(turnRate !== undefined && { turnRate: Math.min(turnRate, turnLimit(found)) }),
    ...(heading !== undefined && most === Infinity && { heading }),
  };
}

const JOG_HALVINGS = 8;

function tamerJog(action: ActionOf<'jog'>, found: readonly Violation[], passes: (jog: Action) => boolean): Action {
  const { speed, turnRate, duration } = action;
  // Slowing both alike keeps the curve.
  const scale = Math.min(1, speedLimit(found) / Math.abs(speed), turnLimit(found) / Math.abs(turnRate));
  if (scale < 1) {
    const slowed = (value: number, limit: number): number =>
      Math.sign(value) * Math.min(Math.abs(value) * scale, limit);
    return { ...action, speed: slowed(speed, speedLimit(found)), turnRate: slowed(turnRate, turnLimit(found)) };
  }
  let longest = 0;
  for (let step = duration / 2, done = 0; done < JOG_HALVINGS; step /= 2, done += 1) {
    if (passes({ ...action, duration: longest + step })) longest += step;
  }
  return { ...action, duration: longest };
}

function weaker(action: ActionOf<'probe' | 'pick'>, found: readonly Violation[]): Action {
  const maxForce = Math.min(action.maxForce, limitOf(found, 'force.probe', 'force.lift', 'force.zone'));
  if (action.type === 'probe') {
    return { ...action, maxForce, distance: Math.min(action.distance, limitOf(found, 'force.probeDistance')) };
  }
  if (action.gripForce === undefined) return { ...action, maxForce };
  return { ...action, maxForce, gripForce: Math.min(action.gripForce, limitOf(found, 'force.grip', 'force.zoneGrip')) };
}

/** The nearest action that passes: the same one slower, weaker or shorter. It is judged before it is offered. */
export function suggest(site: Site, request: Request, violations: readonly Violation[]): Action | undefined {
  const { approval: _forTheOriginalOnly, ...plain } = request;
  const tryOut = (action: Action): Judgement => judge(site, { ...plain, action });
  const start = request.state.readings.base?.pose;
  let action = actionSchema.safeParse(request.action).data;
  let found = violations;
  for (let round = 0; action && start && round < MOST_ROUNDS; round += 1) {
    const before: string = JSON.stringify(action);
    if (found.some(({ rule }) => rule === 'state.armOut')) action = { type: 'retract' };
    else if (action.type === 'navigate') action = tamerNavigation(action, start, found);
    else if (action.type === 'jog') action = tamerJog(action, found, (jog) => tryOut(jog).verdict === 'allow');
    else if (action.type === 'probe' || action.type === 'pick') action = weaker(action, found);
    if (JSON.stringify(action) === before) return undefined;
    const judgement = tryOut(action);
    if (judgement.verdict === 'allow') return action;
    found = judgement.violations;
  }
  return undefined;
}
