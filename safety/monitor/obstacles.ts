import { type Edge, ORIGIN, poseIntoFrame, rectangle } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import { Sweep } from '../geometry/sweep.ts';
import { fingertip, loadOutline, loadPose } from '../plan/body.ts';
import type { Point, Polygon } from '../schema/basics.ts';
import { StoppingPath, slowTo } from './braking.ts';
import { type ArmMoment, type Check, type DriveMoment, hold } from './moment.ts';
import { scanPoints } from './scan.ts';

/** On a way out the robot is inside its usual margin by definition. */
const WAY_OUT_MARGIN = 0.005;

export const checkObstacles: Check<DriveMoment> = (moment) => {
  const { policy, terms, shape, readings } = moment;
  const margin = terms.wayOut ? WAY_OUT_MARGIN : policy.monitor.stopMargin;
  const path = new StoppingPath(moment, readings.now - readings.scan.at);
  const points = scanPoints(readings.scan, shape.radius + Math.abs(path.motion.distance) + margin);
  const edges = points.map((point): Edge => [point, point]);
  const scale = path.scaleFor(path.freeShare(edges, margin));
  return slowTo(scale, moment, 'obstacle', 'the scan shows something in the way');
};

const LOOK_AHEAD = 0.1;
/** Returns this near to the target or the load are those themselves. */
const OWN = 0.04;
/** The arm's clearance is as small as the scan's noise, so only returns well inside its path count, and not one alone. */
const INSET = 0.03;
const MIN_RETURNS = 2;

export const checkArmPath: Check<ArmMoment> = ({ robot, terms, state, pose, readings, demand, arm }) => {
  const { extension } = arm;
  const ahead = Math.min(LOOK_AHEAD, demand.extension - extension);
  if (ahead <= INSET) return undefined;
  const { target, slot } = terms.stroke;
  const { load } = state;
  // The scan passes below or above a slot, and what it shows there is the rack.
  const own: Polygon[] = [target, slot].flatMap((each) =>
    each ? [rectangle(poseIntoFrame(pose, each.pose), each.size)] : [],
  );
  if (load) own.push(loadOutline(robot, load, extension));
  const nose = load
    ? rectangle(loadPose(robot, load, extension), [load.size[0] - INSET, load.size[1] - INSET])
    : rectangle(fingertip(robot, extension - INSET), [INSET, robot.arm.width - INSET]);
  const sweep = new Sweep(new Shape([nose]), { from: ORIGIN, distance: ahead, turn: 0 });
  const known = new Shape(own);
  const isInTheWay = (point: Point): boolean => sweep.gapTo([point, point], 0) === 0 && known.gapTo(point) > OWN;
  const returns = scanPoints(readings.scan, sweep.shape.radius + ahead).filter(isInTheWay);
  return returns.length >= MIN_RETURNS ? hold('obstacle', "the scan shows something in the arm's way") : undefined;
};
