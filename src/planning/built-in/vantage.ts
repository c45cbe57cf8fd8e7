import { standing } from '../../../safety/geometry/motion.ts';
import { distance, length, poseFromFrame, rectangle, wrapAngle } from '../../../safety/geometry/plane.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import { frontEdge } from '../../../safety/plan/body.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../../safety/schema/site.ts';
import { isSlot, slotAt } from '../../../safety/space/racks.ts';
import { isSolid } from '../../../safety/space/region.ts';
import type { Destination } from './route.ts';
import type { Surroundings } from './surroundings.ts';

/** From the front edge, the best first. All are within `AT_BAY`. */
const BAY_GAPS = [0.35, 0.5, 0.7, 0.2];
/** Shares of a side's length by which the robot may stand off its middle. */
const ALONG_A_SIDE = [0, -0.35, 0.35];
const LOOK_GAPS = [0.5, 0.9, 1.4];
const LOOK_BEARINGS = 16;
const HEADINGS = 8;
const RAY = new Shape([rectangle([0, 0, 0], [0.02, 0.02])]);

/** Outside each side of the bay, facing it. */
function facing({ situation: { robot } }: Surroundings, bay: Bay): Destination[] {
  const { pose, size } = bay;
  return (isSlot(bay) ? [3] : [0, 1, 2, 3]).flatMap((side) => {
    const [depth, width] = side % 2 === 0 ? size : [size[1], size[0]];
    const toward = poseFromFrame(pose, [0, 0, (side * Math.PI) / 2]);
    return BAY_GAPS.flatMap((gap) =>
      (isSlot(bay) ? [0] : ALONG_A_SIDE).map((share) => ({
        pose: poseFromFrame(toward, [-depth / 2 - gap - frontEdge(robot), share * width, 0]),
        penalty: 2 * (gap + Math.abs(share)),
      })),
    );
  });
}

/** Without a heading of its own, the robot would rather end as it arrives. */
function headed({ start }: Surroundings, [x, y, yaw]: Pose | Point): Destination[] {
  if (yaw !== undefined) return [{ pose: [x, y, yaw], penalty: 0 }];
  const bearing = Math.atan2(y - start[1], x - start[0]);
  const square = Array.from({ length: HEADINGS }, (_, index) => (2 * Math.PI * index) / HEADINGS);
  return [bearing, ...square].map((heading) => ({
    pose: [x, y, wrapAngle(heading)],
    penalty: 0.1 * Math.abs(wrapAngle(heading - bearing)),
  }));
}

/** The poses at which the robot is at a bay or a spot, whether or not it fits there. */
export function posesAt(around: Surroundings, to: Bay | Pose | Point): Destination[] {
  return Array.isArray(to) ? headed(around, to) : facing(around, to);
}

/** The poses from which the camera has a clear line to a carton, whether or not the robot fits there. */
export function viewsOf(around: Surroundings, carton: Carton): Destination[] {
  const slot = slotAt(around.situation.site, carton);
  if (slot) return facing(around, slot);
  const near = length(...carton.size) / 2 + frontEdge(around.situation.robot);
  const isClear = ({ pose }: Destination): boolean => {
    const line = { ...standing(pose), distance: distance(pose, carton.pose) };
    const crossed = around.space.encounters(RAY, line, 0.01, isSolid);
    return [...crossed.keys()].every(({ kind, id }) => kind === 'carton' && id === carton.id);
  };
  return Array.from({ length: LOOK_BEARINGS }, (_, index) => (2 * Math.PI * index) / LOOK_BEARINGS)
    .flatMap((turn) =>
      LOOK_GAPS.map((gap) => ({
        pose: poseFromFrame(poseFromFrame(carton.pose, [0, 0, turn]), [-near - gap, 0, 0]),
        penalty: 2 * gap,
      })),
    )
    .filter(isClear);
}

export function thatFit(around: Surroundings, wanted: readonly Destination[]): Destination[] {
  return wanted.filter(({ pose }) => around.isFree(standing(pose)));
}
