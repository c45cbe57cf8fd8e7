import type { Task } from '../../adapters/ports/task.ts';
import { poseGap } from '../../safety/geometry/motion.ts';
import { edgeGap, edgesOf, encloses, fromFrame, rectangle } from '../../safety/geometry/plane.ts';
import { ASSUMED_FIT, moved, soundPose } from '../../safety/localization/doubt.ts';
import { bodyShape, frontEdge } from '../../safety/plan/body.ts';
import type { Point, Pose } from '../../safety/schema/basics.ts';
import type { Bay, RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Snapshot } from '../../safety/schema/state.ts';
import { bayNamed } from '../../safety/space/racks.ts';

/** A robot is at a bay if the bay begins this near, straight ahead of its front edge. */
export const AT_BAY = 0.8;

/** The bay or the spot that a task sends the robot to. */
export function destinationOf(site: Site, task: Task): Bay | Pose | Point | undefined {
  if (task.bay !== undefined) return bayNamed(site, task.bay);
  return task.pose ?? site.places?.find(({ id }) => id === task.place)?.pose;
}

/** How far a pose is from being at the destination, in metres. */
export function missBy(robot: RobotSpec, pose: Pose, to: Bay | Pose | Point): number {
  if (Array.isArray(to)) return poseGap(pose, [to[0], to[1], to[2] ?? pose[2]], bodyShape(robot, undefined, 0).radius);
  const edges = edgesOf(rectangle(to.pose, to.size));
  const [centre, ahead] = [fromFrame(pose, [0, 0]), fromFrame(pose, [frontEdge(robot) + AT_BAY, 0])];
  return encloses(edges, centre) ? 0 : Math.min(...edges.map((edge) => edgeGap([centre, ahead], edge)));
}

/** Whether localization and the scan both put the robot there, within what a drive may miss its end by. */
export function isSeenAt(site: Site, robot: RobotSpec, to: Bay | Pose | Point, readings: Snapshot): boolean {
  const [pose, { fit = ASSUMED_FIT }] = [soundPose(readings), readings];
  const { corridor } = site.policy.monitor;
  return (
    pose !== undefined &&
    missBy(robot, pose, to) <= corridor &&
    missBy(robot, moved(pose, fit.offset), to) <= corridor + Math.max(robot.poseError, fit.error)
  );
}
