import { poseAlong } from '../geometry/motion.ts';
import { distance, intoFrame, poseIntoFrame } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import type { Point, Polygon, Pose } from '../schema/basics.ts';
import type { BaseReading, ScanReading, SeenRobot } from '../schema/readings.ts';
import { remembered } from '../space/remembered.ts';

/** Another robot of the fleet, by its own last word. Only one whose scan bears out its pose is told of. */
export interface Neighbour extends Pick<BaseReading, 'at' | 'pose' | 'speed' | 'turnRate'> {
  /** In its own frame, with its arm and its load. */
  outline: readonly Polygon[];
  error: number;
}

/** Seconds for which a neighbour's word serves. After that, its returns are as unexplained as any. */
const LASTS = 0.6;
/** Metres, for the scan's noise and the neighbour's acceleration. */
const BLUR = 0.05;
/** The most by which returns may miss a neighbour. Any more could take in someone who stands against it. */
const MAX_MISS = 0.15;

const shapeOf = remembered((outline: readonly Polygon[]) => new Shape(outline));

const gapTo = ({ outline, pose }: SeenRobot, point: Point): number => shapeOf(outline).gapTo(intoFrame(pose)(point));

/** The neighbours in a scan's range, where they were when it was taken, in the base frame. */
export function robotsIn(scan: ScanReading, pose: Pose, error: number, all: readonly Neighbour[]): SeenRobot[] {
  return all
    .filter((other) => Math.abs(scan.at - other.at) <= LASTS && distance(other.pose, pose) <= scan.rangeMax)
    .map((other) => {
      const seconds = scan.at - other.at;
      const motion = { from: other.pose, distance: other.speed * seconds, turn: other.turnRate * seconds };
      const { outline } = other;
      const margin = Math.min(MAX_MISS, BLUR + error + other.error);
      const reach = margin + shapeOf(outline).radius;
      return { pose: poseIntoFrame(pose, poseAlong(motion, 1)), outline, margin, reach };
    });
}

/** The robot that a return, in the base frame, is of. */
export function robotAt({ robots }: ScanReading, point: Point): SeenRobot | undefined {
  return robots?.find((robot) => distance(robot.pose, point) <= robot.reach && gapTo(robot, point) <= robot.margin);
}

export function isOnRobot(scan: ScanReading, point: Point): boolean {
  return robotAt(scan, point) !== undefined;
}

/** Whether a robot takes up some of a disc in the base frame, wherever within its margin it is. */
export function cutsRobot(robot: SeenRobot, centre: Point, radius: number): boolean {
  return robot.margin < MAX_MISS && gapTo(robot, centre) < radius - robot.margin;
}
