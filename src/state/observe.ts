import type { Sighting } from '../../adapters/ports/robot.ts';
import { fromFrame } from '../../safety/geometry/plane.ts';
import { Shape } from '../../safety/geometry/shape.ts';
import { soundPose } from '../../safety/localization/doubt.ts';
import { bodyShape } from '../../safety/plan/body.ts';
import { isArmIn } from '../../safety/plan/own-arm.ts';
import { idSchema, type Pose, sizeSchema } from '../../safety/schema/basics.ts';
import type { Carton } from '../../safety/schema/site.ts';
import type { Load, Snapshot } from '../../safety/schema/state.ts';
import { spaceOf } from '../../safety/space/space.ts';
import type { Observation, SeenCarton } from '../log/records/observation.ts';
import { afterSighting } from './cartons.ts';
import { custodyAfter } from './load.ts';
import { clearedCells, type Look, occupiedCells } from './occupancy.ts';
import type { World } from './world.ts';

const NOTHING: [] = [];
const NEAR_ENOUGH_TO_SCAN = 13;

/** The cartons around the robot with this sighting taken in, so that one which was misplaced is no mystery. */
function cartonsAround(world: World, seen: readonly SeenCarton[], base: Pose, held: string | undefined): Carton[] {
  const sighted = new Map<string, Carton>();
  for (const each of seen) {
    const before = sighted.get(each.id) ?? world.cartons.get(each.id);
    sighted.set(each.id, afterSighting(before, each, base).carton);
  }
  const isNear = ({ pose }: Carton): boolean =>
    Math.max(Math.abs(pose[0] - base[0]), Math.abs(pose[1] - base[1])) < NEAR_ENOUGH_TO_SCAN;
  const around: Carton[] = [];
  for (const carton of world.cartons.values()) if (isNear(carton) && !sighted.has(carton.id)) around.push(carton);
  return [...around, ...[...sighted.values()].filter(isNear)].filter(({ id }) => id !== held);
}

/** An own arm that is out may be anywhere in its area, and is no obstacle to itself. */
function bodyAt({ robot, run }: World, load: Load | undefined, { arm, ownArm }: Snapshot): Shape {
  const body = bodyShape(robot, load, arm?.extension ?? 0);
  const own = run.abilities.ownArm;
  return own && ownArm && !isArmIn(own, ownArm.joints) ? new Shape([...body.outline, own.area]) : body;
}

/** Turns a look around into the record from which the world state is updated. */
export function observationOf(world: World, sighting: Sighting, asked: Observation['look']): Observation {
  const { at, readings, scans, people } = sighting;
  const cartons = sighting.cartons.filter(
    ({ id, size }) => idSchema.safeParse(id).success && sizeSchema.safeParse(size).success,
  );
  const terms = world.unsettled?.terms;
  const custody = custodyAfter(world.robot, world.run.abilities, world.load, terms, { readings, cartons });
  const seen = { type: 'observation', look: asked, at, readings, cartons, ...custody } as const;
  const pose = soundPose(readings);
  if (!pose) return { ...seen, people: [], occupied: [], cleared: [] };

  const around = cartonsAround(world, cartons, pose, custody.load?.id);
  const known = spaceOf(world.site, {
    robot: world.robot.id,
    abilities: world.run.abilities,
    cartons: around,
    occupied: NOTHING,
  });
  const body = bodyAt(world, custody.load, readings);
  const look: Look = { at, pose, scans, known, people, body };
  return {
    ...seen,
    people: people.map((person) => fromFrame(pose, person)),
    occupied: occupiedCells(look),
    cleared: clearedCells(look, world.cells.values()),
  };
}
