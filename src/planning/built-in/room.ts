import type { Wish } from '../../../adapters/ports/traffic.ts';
import { type Capsule, capsuleGap, disc, type Holding, holdingsNear } from '../../../safety/fleet/capsule.ts';
import { CentreLine } from '../../../safety/fleet/centre-line.ts';
import { standingRadius } from '../../../safety/fleet/reservation.ts';
import { ASSUMED_FIT } from '../../../safety/localization/doubt.ts';
import { courseOf } from '../../../safety/plan/course.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import { BUFFER, SLACK } from '../traffic/trip.ts';
import { poseOf, type Situation } from './surroundings.ts';

/** A route keeps this many metres more than the traffic planner will ask for. */
const SPARE = 0.05;

type Occupant = Pick<Holding, 'space' | 'box'>;

/** The radius that the robot will be granted for a drive. */
export function drivingRadius({ robot, state }: Situation): number {
  const { fit = ASSUMED_FIT, arm } = state.readings;
  return standingRadius(robot, state.load, fit, arm?.extension ?? 0) + SLACK.usual;
}

export function standingRoom(situation: Situation, pose = poseOf(situation)): Capsule {
  return disc(pose, drivingRadius(situation) - SLACK.usual);
}

export function lineOfMove(situation: Situation, action: ActionOf<'navigate' | 'jog'>): CentreLine {
  return new CentreLine(poseOf(situation), courseOf(action, poseOf(situation)));
}

export function spaceOfMove(situation: Situation, action: ActionOf<'navigate' | 'jog'>): Capsule[] {
  const line = lineOfMove(situation, action);
  return line.part(0, line.length, drivingRadius(situation));
}

/** How far the robot's centre keeps from another's space. */
export function passingRoom(situation: Situation): number {
  return drivingRadius(situation) + BUFFER + SPARE;
}

/** Spaces as the robot's centre must keep out of them. From one that it is too near already, it only keeps its distance. */
function centreBounds(situation: Situation, spaces: readonly Capsule[]): Capsule[] {
  const [centre, reach] = [disc(poseOf(situation), 0), passingRoom(situation)];
  return spaces.map((each) => ({ ...each, radius: each.radius + Math.min(reach, capsuleGap(each, centre) - 0.01) }));
}

export function avoiding(situation: Situation, others: readonly Occupant[]): Situation {
  return {
    ...situation,
    avoid: [
      ...(situation.avoid ?? []),
      ...centreBounds(
        situation,
        others.flatMap(({ space }) => space),
      ),
    ],
  };
}

/** Whether a robot that stood at this pose would leave all these their room, and a little more. */
export function leavesRoom(
  situation: Situation,
  pose: Pose,
  others: readonly Occupant[],
  more: Capsule[] = [],
): boolean {
  const body = disc(pose, drivingRadius(situation) + BUFFER + 3 * SPARE);
  return holdingsNear([body, ...more], others).length === 0;
}

/** The wishes that the robot stands in the way of. */
export function wishesBarred(situation: Situation, wishes: readonly Wish[], pose = poseOf(situation)): Wish[] {
  return holdingsNear([standingRoom(situation, pose)], wishes, BUFFER + 2 * SPARE);
}
