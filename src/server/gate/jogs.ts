import { judge } from '../../../safety/judge.ts';
import type { Twist } from '../../../safety/monitor/moment.ts';
import { speedCap, turnCap } from '../../../safety/rules/limits.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { Bridge } from '../../runtime/bridge.ts';

type Jog = ActionOf<'jog'>;

/** In metres, the best first. A corridor's length is that of its line. */
const CORRIDORS = { lengths: [8, 4, 2, 1], widths: [1.5, 0.8, 0.4, 0.15] } as const;
/** Seconds of a jog at a fixed twist. With less room than the last, the command is denied. */
const FIXED = [6, 3, 1.5, 0.7, 0.3];

export interface ChosenJog {
  action: Jog;
  /** For a steered jog, the most that its permit will let through. */
  limits?: Twist;
}

export const isWithin = (twist: Twist, limits: Twist): boolean =>
  Math.abs(twist.speed) <= limits.speed && Math.abs(twist.turnRate) <= limits.turnRate;

/**
 * The jog to propose for a twist: one that can be steered where there is room, and else the longest at this very
 * twist. If none would pass, it is the shortest, so that its denial is on record.
 */
export function jogFor(twist: Twist, bridge: Bridge, identity: Identity): ChosenJog {
  const { site, journal } = bridge;
  const { robot } = journal.world;
  const request = bridge.requestFor(undefined, identity);
  const legOf = (action: Jog) => {
    const judged = judge(site, { ...request, action });
    return judged.verdict === 'allow' ? judged.terms.legs[0] : undefined;
  };
  const top = { speed: speedCap(site.policy, robot, request.state).limit, turnRate: turnCap(site.policy, robot).limit };
  const own = { speed: Math.abs(twist.speed), turnRate: Math.abs(twist.turnRate) };
  const sizes = CORRIDORS.widths
    .flatMap((width) => CORRIDORS.lengths.map((length) => ({ width, length: twist.speed === 0 ? width : length })))
    .sort((a, b) => b.width * b.length - a.width * a.length);
  for (const rates of isWithin(twist, top) ? [top, own].filter(({ speed }) => speed > 0) : []) {
    for (const { width: corridor, length } of sizes) {
      const speed = twist.speed < 0 ? -rates.speed : rates.speed;
      const action: Jog = {
        type: 'jog',
        speed,
        turnRate: rates.turnRate,
        duration: Math.min(60, length / rates.speed),
        corridor,
      };
      const limits = legOf(action);
      if (limits && isWithin(twist, limits)) return { action, limits };
    }
  }
  const fixed = FIXED.map((duration): Jog => ({ type: 'jog', ...twist, duration }));
  return { action: fixed.find(legOf) ?? (fixed.at(-1) as Jog) };
}
