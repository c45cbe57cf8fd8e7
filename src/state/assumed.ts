import { ASSUMED_FIT } from '../../safety/localization/doubt.ts';
import { carryExtension } from '../../safety/plan/body.ts';
import { ALL_ABILITIES } from '../../safety/schema/abilities.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { OwnArm } from '../../safety/schema/own-arm.ts';
import { GRIPPER } from '../../safety/schema/readings.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Snapshot, State } from '../../safety/schema/state.ts';

function stowedOwnArm({ joints, evidence }: OwnArm, isLoaded: boolean): Snapshot {
  const positions = Object.entries(joints).map(([name, { stowed, carrying = stowed }]) => [
    name,
    (isLoaded ? carrying : stowed)[0],
  ]);
  const lift = isLoaded ? (evidence.weight ?? 0) : 0;
  return {
    ownArm: { at: 0, joints: Object.fromEntries(positions), isLoaded },
    force: { at: 0, push: 0, lift },
    people: { at: 0, positions: [] },
    arm: undefined,
  };
}

/** The state with the robot imagined at rest at a pose, its arm stowed, and every reading fresh at time 0. */
export function assumedAt(state: State, robot: RobotSpec, pose: Pose, inView: string[] = []): State {
  const { load } = state;
  const extension = load ? carryExtension(robot, load) : 0;
  const readings = {
    base: { at: 0, pose, speed: 0, turnRate: 0 },
    arm: { at: 0, extension, lift: robot.arm.deckHeight, opening: load ? GRIPPER.wall : GRIPPER.open, gripForce: 0 },
    force: { at: 0, push: 0, lift: 0 },
    scan: { at: 0 },
    camera: { at: 0, inView },
    people: { at: 0 },
    fit: ASSUMED_FIT,
    ...(state.abilities.ownArm && stowedOwnArm(state.abilities.ownArm, load !== undefined)),
  };
  return { ...state, readings };
}

/** A site as its file describes it, taken as fresh and all in view. */
export function firstState(site: Site, robot: RobotSpec): State {
  const bare = {
    version: 0,
    robot: robot.id,
    abilities: ALL_ABILITIES,
    readings: {},
    cartons: site.cartons,
    occupied: [],
  };
  const everything = site.cartons.map(({ id }) => id);
  return assumedAt(bare, robot, robot.pose, everything);
}
