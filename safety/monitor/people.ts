import { intoFrame, poseIntoFrame, rectangle } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import type { Point } from '../schema/basics.ts';
import type { PeopleReading } from '../schema/readings.ts';
import { MIN_SPEED, rootOf, slowTo, stoppingTime, tipSpeed } from './braking.ts';
import {
  type ArmMoment,
  type Check,
  type DriveMoment,
  hold,
  type Moment,
  type Objection,
  strictest,
} from './moment.ts';
import { isRoomBehindBoxes, possiblePeople } from './unexplained.ts';

/** The error of a detection, and the way that a person walks between two ticks. */
const DETECTION_SLACK = 0.1;
/** Short of this speed the robot waits rather than edge up to a person, which leaves it room to turn and go round. */
const MIN_APPROACH_SPEED = 0.12;

/** The terms of vh·(Tr + Ts) + vr·Tr + Ss for a demand scaled by k: square·k² + linear·k + fixed. */
export interface Separation {
  square: number;
  linear: number;
  fixed: number;
}

export function separationFor({ policy, robot }: Moment, speed: number, stopsIn: number, age: number): Separation {
  const reaction = robot.reaction + Math.max(0, age);
  const walking = policy.people.speed;
  return { square: (speed * stopsIn) / 2, linear: walking * stopsIn + speed * reaction, fixed: walking * reaction };
}

export function drivingSeparation(moment: DriveMoment, age: number): Separation {
  const { demand, shape, robot } = moment;
  return separationFor(moment, tipSpeed(demand, shape), stoppingTime(demand, robot), age);
}

export function distanceOf({ square, linear, fixed }: Separation): number {
  return square + linear + fixed;
}

/** The largest scale of the demand whose separation distance fits into the gap. */
export function scaleWithin({ square, linear, fixed }: Separation, gap: number): number {
  return rootOf(square, linear, gap - fixed);
}

interface Person {
  at: Point;
  /** From the outline, less the margin and the slack. */
  gap: number;
}

function feedOf({ state, readings }: Moment): PeopleReading | undefined {
  return state.abilities.people ? readings.people : undefined;
}

export function peopleAge(moment: Moment): number {
  const { now, scan } = moment.readings;
  return now - (feedOf(moment) ?? scan).at;
}

/** Without a detection feed, they are whatever else the scan shows than map, inventory and boxes. */
export function peopleWithin(moment: Moment, range: number, shape: Shape): Person[] {
  const { policy, hidden } = moment;
  const feed = feedOf(moment);
  const allowance = policy.people.margin + DETECTION_SLACK + (feed ? policy.people.radius : 0);
  const places = feed?.positions ?? possiblePeople(moment, shape, range + allowance);
  return [...places.map((at) => ({ at, walked: 0 })), ...hidden]
    .map(({ at, walked }) => ({ at, gap: shape.gapTo(at) - allowance - walked }))
    .filter(({ gap }) => gap < range);
}

/** An arm does not creep as the base does at a blind corner, so it waits if a box could hide someone within range. */
export function checkBehindBoxes(moment: Moment, range: number, shape: Shape): Objection | undefined {
  const mayHide = !feedOf(moment) && isRoomBehindBoxes(moment, shape, range + moment.policy.people.margin);
  return mayHide ? hold('blindCorner', 'a person could stand unseen behind what is near the arm') : undefined;
}

/** What is taken for a person may be a pallet, which never walks off, so the robot keeps this much room to leave in. */
const ROOM_TO_LEAVE = 0.06;
const NUDGE = { travel: 0.01, nearer: 0.001 } as const;

/** Whether the motion brings the outline nearer to unexplained returns, with no more than that room left. */
function isClosingIn(
  { state, demand, shape }: DriveMoment,
  separation: Separation,
  people: readonly Person[],
): boolean {
  const tip = tipSpeed(demand, shape);
  const nearest = people.filter(({ gap }) => scaleWithin(separation, gap - ROOM_TO_LEAVE) * tip < MIN_SPEED);
  if (state.abilities.people || nearest.length === 0) return false;
  const seconds = NUDGE.travel / tip;
  const nudged = intoFrame([demand.speed * seconds, 0, demand.turnRate * seconds]);
  const least = (place: (at: Point) => Point): number => Math.min(...nearest.map(({ at }) => shape.gapTo(place(at))));
  return least(nudged) < least((at) => at) - NUDGE.nearer;
}

export const checkPeople: Check<DriveMoment> = (moment) => {
  const { demand, shape } = moment;
  const separation = drivingSeparation(moment, peopleAge(moment));
  const people = peopleWithin(moment, distanceOf(separation), shape);
  if (isClosingIn(moment, separation, people)) return hold('person', 'a person is near');
  return strictest(
    people.map(({ at, gap }) => {
      const scale = scaleWithin(separation, gap);
      const edgesUp = demand.speed * at[0] > 0 && scale * tipSpeed(demand, shape) < MIN_APPROACH_SPEED;
      return slowTo(edgesUp ? 0 : scale, moment, 'person', 'a person is near');
    }),
  );
};

/** A carton that is pushed or raised passes the arm's force on to whoever stands by it. */
function withTarget({ terms: { stroke }, shape, pose }: ArmMoment): Shape {
  const { target } = stroke;
  return target ? new Shape([...shape.outline, rectangle(poseIntoFrame(pose, target.pose), target.size)]) : shape;
}

/** The arm has one speed, and a lift cannot do with less force, so where it would have to slow or weaken, it waits. */
export const checkPeopleNearArm: Check<ArmMoment> = (moment) => {
  const { policy, robot, demand } = moment;
  const { nearDistance, maxForce, margin, speed: walking } = policy.people;
  const age = peopleAge(moment);
  const separation = distanceOf(separationFor(moment, robot.arm.speed, robot.arm.speed / robot.braking, age));
  const forceRange = demand.force > maxForce ? nearDistance - margin + walking * age : 0;
  const [range, shape] = [Math.max(separation, forceRange), withTarget(moment)];
  const isNear = peopleWithin(moment, range, shape).length > 0;
  return isNear ? hold('person', 'a person is near the arm') : checkBehindBoxes(moment, range, shape);
};
