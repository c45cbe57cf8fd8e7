import { type Motion, split } from '../geometry/motion.ts';
import { ORIGIN, rectangle } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import { endOfRow, isCorridor } from '../plan/corridor.ts';
import type { Leg } from '../plan/terms.ts';
import type { Role } from '../schema/basics.ts';
import type { Violation } from '../schema/verdict.ts';
import { isBarred, type Region } from '../space/region.ts';
import type { Space } from '../space/space.ts';
import { shown } from './case.ts';
import { zoneCap } from './limits.ts';

const CENTRE = new Shape([rectangle(ORIGIN, [0.001, 0.001])]);
const PIECE = 0.25;
const MAX_PIECES = 400;
/** A stack rounds a corner, and would leave the corridor at a sharper one. In radians. */
const MAX_BEND = 1.1;
/** In a shorter corridor, in metres, a stack would hardly have begun before the follower takes over. */
const MIN_LENGTH = 1.5;

export interface Room {
  space: Space;
  role: Role;
  /** How far the robot's centre may be from the path. */
  width: number;
  /** How far from the centre the floor must be free: the outline's radius and the clearance. */
  reach: number;
  /** What the path itself meets. A zone that needs approval is open only if it is among these. */
  met: readonly Region[];
}

function barring(near: readonly Region[], { role, met }: Room): Region | undefined {
  return near.find((region) => isBarred(region, role) || (region.kind === 'approval' && !met.includes(region)));
}

function regionsNear(motion: Motion, { space, width, reach }: Room): Region[] {
  return [...space.encounters(CENTRE, motion, width + reach).keys()];
}

/** The one leg of a steered jog, which has all of its corridor or is denied. */
export function steeredLeg(leg: Leg, room: Room): { legs: Leg[]; violations: Violation[] } {
  const region = barring(regionsNear(leg.motion, room), room);
  if (!region) return { legs: [widened(leg, leg.motion, room)], violations: [] };
  const message = `a robot that is steered within ${shown(room.width)} m of this line could come too near ${region.id}`;
  const violation = { rule: 'collision.corridor', subject: region.id, value: room.width, limit: 'free floor', message };
  return { legs: [leg], violations: [violation] };
}

/** The part of a leg, as a corridor if the outline keeps its clearance everywhere in that, at any heading. */
function widened(leg: Leg, motion: Motion, room: Room): Leg {
  const near = regionsNear(motion, room);
  if (barring(near, room)) return { ...leg, motion };
  return {
    motion,
    speed: Math.min(leg.speed, zoneCap(near, 'speed').limit),
    turnRate: Math.min(leg.turnRate, zoneCap(near, 'turnRate').limit),
    corridor: room.width,
  };
}

const isAlike = (a: Leg, b: Leg): boolean =>
  a.corridor === b.corridor && a.speed === b.speed && a.turnRate === b.turnRate;

/** A straight leg, divided where its corridor begins or ends, or where the limits in it change. */
function divided(leg: Leg, room: Room): Leg[] {
  const whole = widened(leg, leg.motion, room);
  if (isAlike(whole, { ...leg, corridor: room.width })) return [whole];
  const parts: Leg[] = [];
  for (const piece of split(leg.motion, 0, PIECE, MAX_PIECES)) {
    const [last, next] = [parts.at(-1), widened(leg, piece, room)];
    if (last && isAlike(last, next)) last.motion = { ...last.motion, distance: last.motion.distance + piece.distance };
    else parts.push(next);
  }
  return parts;
}

/** The legs of a forward `navigate`, with a corridor wherever there is room for the robot's own stack to drive. */
export function withCorridors(course: readonly Leg[], room: Room): Leg[] {
  const legs = course
    .flatMap((leg) => (leg.motion.distance > 0 && leg.motion.turn === 0 ? divided(leg, room) : [leg]))
    .map((leg, index, all) => {
      const isBend = leg.motion.distance === 0 && Math.abs(leg.motion.turn) <= MAX_BEND;
      return isBend && isCorridor(all[index - 1]) && isCorridor(all[index + 1]) ? widened(leg, leg.motion, room) : leg;
    });
  const kept: Leg[] = [];
  while (kept.length < legs.length) {
    const row = legs.slice(kept.length, endOfRow(legs, kept.length));
    const isShort = row.reduce((sum, { motion }) => sum + motion.distance, 0) < MIN_LENGTH;
    for (const leg of row) kept.push(isShort ? { motion: leg.motion, speed: leg.speed, turnRate: leg.turnRate } : leg);
  }
  // Dividing gains nothing without a corridor.
  return kept.some(isCorridor) ? kept : [...course];
}
