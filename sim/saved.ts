import { norm, samePose, wrapAngle } from './geometry.ts';
import type { Carton } from './physics/carton.ts';
import type { World } from './physics/world.ts';
import type { CartonBuild, Layout, Pose, Scenario, Size } from './types.ts';

export interface SavedCarton {
  id: string;
  pose: Pose;
  elevation: number;
  /** On the deck, or falling. */
  loose?: boolean;
  /** Only for a carton that was stocked. */
  size?: Size;
  color?: string;
}

export interface SavedBody {
  robot: Pose;
  arm: { extension: number; lift: number; opening: number };
  held?: { id: string; gripForce: number; airborne: boolean; onDeck: boolean; from: { pose: Pose; elevation: number } };
  charge?: number;
}

/** What has changed since the start, and nothing that a sensor could not have shown. */
export interface Saved extends SavedBody {
  seconds: number;
  cartons: SavedCarton[];
  removed: string[];
  /** The other robots of a fleet, at the same instant. */
  others?: (SavedBody & { id: string })[];
}

export const wrapped = (pose: Pose): Pose => [pose[0], pose[1], wrapAngle(pose[2])];

function saveCarton(carton: Carton, world: World, first: CartonBuild | undefined): SavedCarton[] {
  const { id, pose, height, size, build } = carton;
  const isHeld = carton === world.floor.carriers.get(carton)?.arm.held;
  const loose = !isHeld && (carton.airborne || carton.onDeck);
  const stocked = first?.size !== size;
  if (!stocked && !loose && samePose(pose, first.pose) && height === first.elevation) return [];
  const saved: SavedCarton = { id, pose: wrapped(pose), elevation: height };
  if (loose) saved.loose = true;
  if (stocked) saved.size = [...size];
  if (stocked && build.color !== undefined) saved.color = build.color;
  return [saved];
}

export function saveBody({ base, arm }: World): SavedBody {
  const body: SavedBody = {
    robot: wrapped(base.pose),
    arm: { extension: arm.extension.position, lift: arm.lift.position, opening: arm.opening },
  };
  if (arm.held) {
    const { id, airborne, onDeck, shelf } = arm.held;
    const from = { pose: wrapped(shelf.pose), elevation: shelf.elevation };
    body.held = { id, gripForce: arm.gripForce, airborne, onDeck, from };
  }
  return body;
}

export function saveCartons(world: World, layout: Layout): Pick<Saved, 'cartons' | 'removed'> {
  const first = new Map(layout.cartons.map((build) => [build.id, build]));
  const present = new Set(world.cartons.map(({ id }) => id));
  return {
    cartons: world.cartons.flatMap((carton) => saveCarton(carton, world, first.get(carton.id))),
    removed: [...first.keys()].filter((id) => !present.has(id)),
  };
}

function restoreCartons(world: World, saved: Saved, plain: Scenario['plainCarton']): void {
  for (const id of saved.removed) world.remove(id);
  for (const entry of saved.cartons) {
    const known = world.carton(entry.id)?.build;
    const build = known ?? plain;
    const { id, pose, elevation, size = build.size, color = known?.color } = entry;
    world.add({ ...build, id, pose: [...pose], elevation, size, color });
  }
}

/** Puts a new world into a saved state, at rest. The first of a floor restores the cartons for all. */
export function restore(world: World, saved: Saved, plain: Scenario['plainCarton']): void {
  const { base, arm } = world;
  base.pose = [...saved.robot];
  arm.extension.position = saved.arm.extension;
  arm.lift.position = saved.arm.lift;
  arm.opening = saved.arm.opening;
  arm.grip({ opening: saved.held ? 0 : saved.arm.opening, force: saved.held?.gripForce ?? 0 });
  if (world.floor.worlds.length === 1) restoreCartons(world, saved, plain);
  for (const { id, pose, loose } of saved.cartons) {
    const away = ({ robot }: SavedBody): number => norm(robot[0] - pose[0], robot[1] - pose[1]);
    const carton = loose && (saved.others ?? []).every((other) => away(other) >= away(saved)) && world.carton(id);
    if (carton) world.letFall(carton);
  }
  const held = saved.held && world.carton(saved.held.id);
  if (saved.held && held) {
    held.airborne = saved.held.airborne;
    held.onDeck = saved.held.onDeck;
    arm.take(held);
    held.shelf = saved.held.from;
    arm.pull = held.airborne ? Math.min(held.weight, arm.hold) : 0;
  }
  world.rearranged();
}
