import { distance } from './geometry/plane.ts';
import { compiledAction, judge, type Request } from './judge.ts';
import { bodyShape } from './plan/body.ts';
import { Measured, MIN_MOVE, type Move } from './plan/shorten.ts';
import { required, rounded } from './rules/case.ts';
import type { Groundwork } from './rules/groundwork.ts';
import { type Action, movesBase } from './schema/action.ts';
import type { Pose } from './schema/basics.ts';
import type { Site } from './schema/site.ts';
import type { Violation } from './schema/verdict.ts';

type Found = readonly Violation[];

/** The action, slowed or weakened until it passes, if that is enough. */
type Tame = <A extends Action>(action: A) => A | undefined;

/** The rules that set a limit on each number of an action. */
const LIMITED_BY = {
  speed: ['speed.max', 'speed.raised', 'speed.zone', 'speed.wayOut', 'speed.approval'],
  turnRate: ['speed.turn', 'speed.zoneTurn', 'speed.wayOutTurn'],
  maxForce: ['force.probe', 'force.lift', 'force.zone', 'force.approval'],
  gripForce: ['force.grip', 'force.zoneGrip', 'force.approval'],
  distance: ['force.probeDistance'],
  extent: ['speed.wayOutLength'],
};
/** Under these, no gentler form of an action passes. */
const HOPELESS = /^(schema\.|state\.|identity\.ro)/;
const MAX_HALVINGS = 14;
const BARRING = /^zone\.(keepout|restricted)$|^collision\./;

function capped(value: number, what: keyof typeof LIMITED_BY, found: Found): number {
  const limits = found.filter(({ rule }) => LIMITED_BY[what].includes(rule)).map(({ limit }) => Number(limit));
  return Math.sign(value) * Math.min(Math.abs(value), ...limits);
}

/** The action with each of its numbers brought down to the limits that the violations name. */
function lowered<A extends Action>(action: A, found: Found): A {
  if (action.type === 'jog') {
    const { speed, turnRate } = action;
    // Slowing both alike keeps the curve.
    const [forSpeed, forTurn] = [capped(speed, 'speed', found), capped(turnRate, 'turnRate', found)];
    const scale = Math.min(speed === 0 ? 1 : forSpeed / speed, turnRate === 0 ? 1 : forTurn / turnRate);
    if (scale === 1) return action;
    // Capped again, as the product may round to just above a limit.
    return {
      ...action,
      speed: capped(rounded(speed * scale), 'speed', found),
      turnRate: capped(rounded(turnRate * scale), 'turnRate', found),
    };
  }
  const lower: Record<string, unknown> = { ...action };
  for (const what of Object.keys(LIMITED_BY) as (keyof typeof LIMITED_BY)[]) {
    if (what in action) lower[what] = capped(lower[what] as number, what, found);
  }
  if ('speeds' in action) lower.speeds = action.speeds?.map((speed) => capped(speed, 'speed', found));
  return lower as A;
}

/** How far the move gets before its first breach, less a little. One at the start may be what the move leaves. */
function extentBeforeBreach(measured: Measured, found: Found): number {
  const { move, start } = measured;
  if (move.type === 'jog') return Infinity;
  const extents = found.map(({ leg, at }) => {
    if (!at) return Infinity;
    const intoLeg = distance(move.path[(leg as number) - 1] ?? start, at);
    return measured.extent(leg) + Math.max(0, intoLeg - MIN_MOVE / 2);
  });
  return capped(Math.min(...extents.filter((extent) => extent > 0)), 'extent', found);
}

/** The longest part of a move that passes. A limit that binds only beyond its end does not slow it. */
function longestPart(move: Move, start: Pose, found: Found, tame: Tame, room: number): Move | undefined {
  const measured = new Measured(move, start);
  const attempt = (extent: number): Move | undefined => tame(measured.shortened(extent));
  const most = Math.min(measured.extent(), extentBeforeBreach(measured, found));
  const intoLeg = most - measured.extent(measured.legAt(most));
  const whole = (room > 0 && intoLeg >= room + MIN_MOVE ? attempt(most - room) : undefined) ?? attempt(most);
  if (whole) return whole;
  let best: Move | undefined;
  let reached = 0;
  for (let step = most / 2, done = 0; step >= MIN_MOVE / 2 && done < MAX_HALVINGS; step /= 2, done += 1) {
    const passing = attempt(reached + step);
    if (passing) [best, reached] = [passing, reached + step];
  }
  return best && new Measured(best, start).extent() >= MIN_MOVE ? best : undefined;
}

/** A drive that ends just short of a wall or a zone could not turn there. Twice the corners' overhang does for a slant too. */
function roomToTurn(site: Site, { state }: Request): number {
  const robot = required(
    site.robots.find(({ id }) => id === state.robot),
    'the robot',
  );
  const { radius } = bodyShape(robot, state.load, 0);
  return 2 * (radius - Math.min(...[1, -1].map((way) => Math.max(...robot.footprint.map(([x]) => way * x)))));
}

/** The nearest action that passes: the same one slower, weaker or shorter. It is judged before it is offered. */
export function suggest(site: Site, request: Request, violations: Found, groundwork: Groundwork): Action | undefined {
  const { approval: _forTheOriginalOnly, ...plain } = request;
  // Each round lowers a number to one of finitely many limits, so this ends.
  const tame: Tame = (action) => {
    const { verdict, violations: found } = judge(site, { ...plain, action }, groundwork);
    if (verdict === 'allow') return action;
    const lower = lowered(action, found);
    return JSON.stringify(lower) === JSON.stringify(action) ? undefined : tame(lower);
  };
  if (violations.some(({ rule }) => rule === 'state.armOut')) return tame({ type: 'retract' });
  if (violations.some(({ rule }) => HOPELESS.test(rule))) return undefined;
  // Only a zone's limit depends on how far the action goes.
  const everywhere = violations.filter(({ rule }) => !rule.startsWith('speed.zone'));
  const action = lowered(compiledAction.parse(request.action), everywhere);
  if (!movesBase(action)) return tame(action);
  const { pose } = required(request.state.readings.base, 'the pose');
  const has = (rules: RegExp): boolean => violations.some(({ rule }) => rules.test(rule));
  // One that is too near already needs all the way out that it can get.
  const isBarred = action.type === 'navigate' && has(BARRING) && !has(/^speed\.wayOut/);
  return longestPart(action, pose, violations, tame, isBarred ? roomToTurn(site, request) : 0);
}
