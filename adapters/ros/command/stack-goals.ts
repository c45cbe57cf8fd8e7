import { distance } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Route } from '../../ports/stack.ts';
import { type Navigation, STACKS } from '../navigation-profile.ts';
import { toStamp } from '../wire/dialect.ts';

/** Nav2's controllers expect a pose for about each cell of the costmap. */
const SPACING = 0.05;
/** move_base gets the next corner this far before the last, so that it does not stop to turn there. */
const NEXT_CORNER_AT = 0.3;

export interface StackGoal {
  /** Where it ends. While that stays the same, so does the goal. */
  aim: Point;
  message(): object;
}

const bearing = (from: Point, to: Point): number => Math.atan2(to[1] - from[1], to[0] - from[0]);

function posesAlong([start, ...corners]: Route): Pose[] {
  const poses: Pose[] = [];
  let from = start;
  for (const to of corners) {
    const [steps, yaw] = [Math.ceil(distance(from, to) / SPACING), bearing(from, to)];
    for (let step = poses.length === 0 ? 0 : 1; steps > 0 && step <= steps; step++) {
      const share = step / steps;
      poses.push([from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), yaw]);
    }
    from = to;
  }
  return poses;
}

/** FollowPath takes the whole centre line. move_base plans its own way, so it is sent from corner to corner. */
export function stackGoal(navigation: Navigation, frame: string, route: Route): StackGoal {
  // To TF, a zero stamp means the latest.
  const header = { stamp: toStamp(0, STACKS[navigation.stack].version), frame_id: frame };
  const stamped = ([x, y, yaw]: Pose): object => ({
    header,
    pose: { position: { x, y, z: 0 }, orientation: { x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) } },
  });
  const [start] = route;
  const end = route.at(-1) ?? start;
  if (navigation.stack === 'move_base') {
    const aim = route.find((corner) => distance(start, corner) > NEXT_CORNER_AT) ?? end;
    return { aim, message: () => ({ target_pose: stamped([...aim, bearing(start, aim)]) }) };
  }
  const { controller, goalChecker, progressChecker } = navigation;
  // JSON leaves out what is not set, and rosbridge refuses a field that the distro lacks.
  const plugins = { controller_id: controller, goal_checker_id: goalChecker, progress_checker_id: progressChecker };
  return { aim: end, message: () => ({ path: { header, poses: posesAlong(route).map(stamped) }, ...plugins }) };
}
