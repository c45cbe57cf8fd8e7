import type { LoadedSite } from '../../adapters/files/site.ts';
import type { Task } from '../../adapters/ports/planner.ts';
import type { TwinSetup } from '../../adapters/twin/setup.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import { robotOf } from '../world/robots.ts';
import { Dice } from './dice.ts';
import { Floor, withHazards } from './hazards.ts';
import { randomSite } from './random-site.ts';

export const HOSTILE: Identity = { name: 'hostile', role: 'planner' };
export const HONEST: Identity = { name: 'honest', role: 'planner' };

/** A site of the user's, with the tasks that can be done on it. */
export interface OwnSite extends Pick<LoadedSite, 'site' | 'twin'> {
  robot: RobotSpec;
  tasks: Task[];
}

/** Everything about one episode, all of which follows from its seed. */
export interface Episode {
  seed: number;
  site: Site;
  setup: TwinSetup;
  robot: RobotSpec;
  floor: Floor;
  /** Absent if the site has nothing that can be moved. */
  task: Task | undefined;
  dropAt: number;
}

function randomPlace(dice: Dice): OwnSite {
  const { site, twin } = randomSite(dice);
  const tasks = site.cartons.flatMap(({ id }) => site.bays.map((bay) => ({ carton: id, bay: bay.id })));
  return { site, twin, robot: robotOf(site), tasks };
}

export function episodeOf(seed: number, own?: OwnSite): Episode {
  const dice = new Dice(`episode ${seed}`);
  const { site, twin, robot, tasks } = own ?? randomPlace(dice);
  const task = tasks.length > 0 ? dice.oneOf(tasks) : undefined;
  const floor = new Floor(site, robot, dice);
  const setup = withHazards(twin, floor, robot, dice);
  return { seed, site, setup, robot, floor, task, dropAt: dice.chance(0.3) ? dice.between(0, 80) : Infinity };
}
