import { distance } from '../../../safety/geometry/plane.ts';
import { courseOf } from '../../../safety/plan/course.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { speedOn } from './speeds.ts';
import type { Surroundings } from './surroundings.ts';

type Navigation = ActionOf<'navigate'>;

/** In metres, the widest first. A wider one would undo the room that the route has left at a corner. */
const BLENDS = [0.9, 0.6, 0.4, 0.25, 0.15];
/** On a tighter arc, in metres, the robot is no quicker than if it stops and turns. */
const MIN_RADIUS = 0.2;

/** Rounds each corner that has room for an arc, so that the robot need not stop there. */
export function withBlends(around: Surroundings, action: Navigation): Navigation {
  const { path, speed, speeds } = action;
  const points: Point[] = [[around.start[0], around.start[1]], ...path];
  const blends = path.map((corner, index) => {
    const [before, after] = [points[index] as Point, points[index + 2]];
    if (!after) return 0;
    const pair = [speeds?.[index] ?? speed, speeds?.[index + 1] ?? speed];
    const most = Math.min(distance(before, corner), distance(corner, after)) / 2;
    const fits = (blend: number): boolean => {
      const way: Navigation = { type: 'navigate', path: [corner, after], speed, blends: [blend, 0] };
      const arc = courseOf(way, [...before, 0]).find(({ motion }) => motion.distance * motion.turn !== 0)?.motion;
      return (
        arc !== undefined &&
        arc.distance >= MIN_RADIUS * Math.abs(arc.turn) &&
        around.isFree(arc) &&
        speedOn(around, arc) >= Math.min(...pair)
      );
    };
    return BLENDS.map((blend) => Math.min(blend, most)).find(fits) ?? 0;
  });
  return blends.some((blend) => blend > 0) ? { ...action, blends } : action;
}
