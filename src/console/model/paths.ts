import { type Motion, poseAlong } from '../../../safety/geometry/motion.ts';
import { distance, rectangle } from '../../../safety/geometry/plane.ts';
import { courseOf } from '../../../safety/plan/course.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { Point, Polygon, Pose } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { Violation } from '../../../safety/schema/verdict.ts';
import type { StateView } from '../../server/contract.ts';
import type { Step } from './timeline.ts';

const ARC_PIECE = 0.1;
const MAX_ARC_PIECES = 200;

export function motionsOf(action: Action | undefined, start: Pose | undefined): Motion[] {
  if (!start || (action?.type !== 'navigate' && action?.type !== 'jog')) return [];
  return courseOf(action, start).map(({ motion }) => motion);
}

/** The line that the robot's centre follows. */
export function traceOf(motions: readonly Motion[]): Point[] {
  return motions.flatMap((motion) => {
    const pieces =
      motion.distance === 0 ? 1 : Math.min(MAX_ARC_PIECES, Math.ceil(Math.abs(motion.turn) / ARC_PIECE) || 1);
    return Array.from({ length: pieces + 1 }, (_, piece): Point => {
      const [x, y] = poseAlong(motion, piece / pieces);
      return [x, y];
    });
  });
}

export function startOf({ decision }: Step): Pose | undefined {
  return decision?.readings.base?.pose;
}

/** Where the robot would stand when it first breaks a limit. That is its start, for a limit that has no place. */
export function breachOf(step: Step): Pose | undefined {
  const start = startOf(step);
  if (!start) return undefined;
  const from = (leg: number): Point | Pose => (step.action?.type === 'navigate' && step.action.path[leg - 1]) || start;
  const [first] = (step.decision?.violations ?? [])
    .flatMap(({ at, leg = 0 }) => (at ? [{ at, leg, along: distance(from(leg), at) }] : []))
    .sort((a, b) => a.leg - b.leg || a.along - b.along);
  if (!first) return start;
  const stretch =
    step.action?.type === 'navigate' && courseOf(step.action, start).findLast(({ leg }) => leg === first.leg);
  return [...first.at, stretch ? stretch.motion.from[2] : start[2]];
}

/** The outlines of the things that the violations name. */
export function subjectsOf(violations: readonly Violation[], site: Site, state: StateView): Polygon[] {
  const named = new Set(violations.map(({ subject }) => subject));
  const isNamed = ({ id }: { id: string }): boolean => named.has(id);
  return [
    ...[...site.zones, ...site.obstacles, ...state.occupied].filter(isNamed).map(({ polygon }) => polygon),
    ...[...site.bays, ...state.cartons].filter(isNamed).map(({ pose, size }) => rectangle(pose, size)),
  ];
}
