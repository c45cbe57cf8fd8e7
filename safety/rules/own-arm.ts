import { standing } from '../geometry/motion.ts';
import { distance, poseFromFrame, poseIntoFrame, rectangle } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import { loadPose } from '../plan/body.ts';
import { beyond, ownPlacement, sweptShape } from '../plan/own-arm.ts';
import { bayOverhang } from '../plan/stroke.ts';
import type { ArmSweep, HandledCarton, SweepMove } from '../plan/terms.ts';
import type { ActionOf } from '../schema/action.ts';
import type { Pose } from '../schema/basics.ts';
import type { OwnArm } from '../schema/own-arm.ts';
import type { Policy } from '../schema/policy.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { Violation } from '../schema/verdict.ts';
import { bayNamed } from '../space/racks.ts';
import { type Space, spaceOf } from '../space/space.ts';
import { assessPasses, forcesOf, passAround, zoneForces, zonesOf } from './arm-motion.ts';
import { type Assessment, type Case, required, rounded, shown } from './case.ts';
import type { Pass } from './clearance.ts';
import { cartonNamed } from './known-cartons.ts';
import type { Cap } from './limits.ts';
import { placementFlaws } from './reach.ts';

/** The carton that an action moves, and why the arm cannot get at it. */
interface Aim {
  carton?: HandledCarton;
  violations: Violation[];
}

/** A shelf's height is known no better than this, and a carton on the floor may be seen a little under it. */
const HEIGHT_SLACK = 0.005;

/**
 * How far a person's body must stay from all that the arm may sweep, beyond `people.margin`. Nothing caps this arm's
 * force, so that is never less than `people.nearDistance`.
 */
export function keepAway({ people }: Policy, robot: RobotSpec, { stopsWithin }: OwnArm): number {
  return Math.max(people.nearDistance - people.margin, people.speed * (robot.reaction + stopsWithin));
}

function outOfReach({ reach }: OwnArm, subject: string, { pose, z }: HandledCarton): Violation[] {
  const misses = [
    ['state.reach', 'x', pose[0], 0],
    ['state.reach', 'y', pose[1], 0],
    ['state.height', 'z', z, HEIGHT_SLACK],
  ] as const;
  return misses
    .filter(([, axis, value, slack]) => rounded(beyond(value, reach[axis])) > slack)
    .map(([rule, axis, value]) => {
      const limit = reach[axis].join(' to ');
      const message = `${subject} is at ${axis} = ${shown(value)} m from the base, and the arm reaches from ${limit} m`;
      return { rule, subject, value, limit, message };
    });
}

function aimAtCarton({ state }: Case, arm: OwnArm, base: Pose, { target }: ActionOf<'pick'>): Aim {
  const { id, size, pose, elevation } = required(cartonNamed(state.cartons, target), target);
  const carton = { id, size, pose: poseIntoFrame(base, pose), z: elevation };
  return { carton, violations: outOfReach(arm, id, carton) };
}

function aimAtBay({ site, robot, state }: Case, arm: OwnArm, base: Pose, action: ActionOf<'place'>): Aim {
  const load = required(state.load, 'the load');
  const bay = required(bayNamed(site, action.bay), action.bay);
  const placed = ownPlacement(robot, arm, base, load, action.pose ?? bay.pose);
  const carton = { id: load.id, size: load.size, pose: poseIntoFrame(base, placed), z: bay.elevation };
  const overhang = bayOverhang(bay, { pose: placed, size: load.size });
  const flaws = placementFlaws(
    action,
    load,
    { pose: placed, overhang },
    'the arm keeps to its reach and turns no carton',
  );
  return { carton, violations: [...outOfReach(arm, bay.id, carton), ...flaws] };
}

/** An action that was cut short may have left a carton in the gripper without any sensor showing it. */
function aimBack({ robot, state: { load, cartons } }: Case, arm: OwnArm, base: Pose): Aim {
  const [x, y, z] = arm.carry;
  if (load) return { carton: { id: load.id, size: load.size, pose: loadPose(robot, load, 0), z }, violations: [] };
  const area = new Shape([arm.area]);
  const [carton] = cartons
    .map(({ id, size, pose, elevation }) => ({ id, size, pose: poseIntoFrame(base, pose), z: elevation }))
    .filter(({ pose }) => area.covers([pose[0], pose[1]]))
    .sort((a, b) => distance(a.pose, [x, y]) - distance(b.pose, [x, y]));
  return { ...(carton && { carton }), violations: [] };
}

/** The carton's straight way between its place and where it is carried. */
function loadPass(given: Case, space: Space, base: Pose, { carry }: OwnArm, { id, pose, size }: HandledCarton): Pass {
  const aboard: Pose = [carry[0], carry[1], pose[2]];
  const [from, to] = given.action.type === 'place' ? [aboard, pose] : [pose, aboard];
  const heading = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const shape = new Shape([rectangle([0, 0, pose[2] - heading], size)]);
  const motion = { from: poseFromFrame(base, [from[0], from[1], heading]), distance: distance(from, to), turn: 0 };
  return passAround(given, space, 'the load', shape, motion, id);
}

function peopleNear({ site: { policy }, robot, state }: Case, sweep: Pick<ArmSweep, 'arm' | 'carton'>): Violation[] {
  const shape = sweptShape(robot, sweep);
  const limit = rounded(keepAway(policy, robot, sweep.arm) + policy.people.margin);
  const positions = state.abilities.people ? required(state.readings.people?.positions, 'where people are') : [];
  const gaps = positions.map((at) => shape.gapTo(at) - policy.people.radius);
  const value = Math.max(0, Math.min(...gaps));
  if (value >= limit) return [];
  const message = `a person is ${shown(value)} m from the area that the arm may sweep; it must keep ${shown(limit)} m`;
  return [{ rule: 'collision.person', subject: 'person', value, limit, message }];
}

function unmeasured({ subject, limit }: Cap): Violation[] {
  const message = `${subject} limits force to ${limit} N, and nothing measures this arm's force`;
  return limit < Infinity ? [{ rule: 'force.unmeasured', subject, value: 'unmeasured', limit, message }] : [];
}

/** Holds all that the robot's own arm may sweep, and the carton's way, against reach, clearance, zones and people. */
export function assessSweep(given: Case<SweepMove['action']>, base: Pose, arm: OwnArm): Assessment {
  const { site, robot, state, action } = given;
  const { carton, violations: unreached } =
    action.type === 'pick'
      ? aimAtCarton(given, arm, base, action)
      : action.type === 'place'
        ? aimAtBay(given, arm, base, action)
        : aimBack(given, arm, base);
  const endsLoaded = action.type === 'pick' || (action.type === 'retract' && state.load !== undefined);
  const within = (zone: number): Assessment['movement'] => {
    const sweep = { arm, forces: forcesOf(given, zone), endsLoaded, ...(carton && { carton }) };
    return { action, sweep, start: [...base], legs: [], wayOut: false };
  };
  if (unreached.length > 0) return { violations: unreached, movement: within(0), regions: [] };

  const space = spaceOf(site, state);
  const still = (what: string, shape: Shape): Pass => passAround(given, space, what, shape, standing(base), carton?.id);
  const passes = [
    zonesOf(still('the base', new Shape([robot.footprint]))),
    still('the arm', new Shape([arm.area])),
    ...(carton ? [loadPass(given, space, base, arm, carton)] : []),
  ];
  const { violations, regions, zone } = assessPasses(given, space, base, passes, () => true);
  const forces = state.abilities.force ? zoneForces(given, zone) : unmeasured(zone);
  return {
    violations: [...violations, ...forces, ...peopleNear(given, { arm, carton })],
    movement: within(zone.limit),
    regions,
  };
}
