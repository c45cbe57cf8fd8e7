import type { LoadedSite } from '../../../adapters/files/site.ts';
import type { Move } from '../../../adapters/ports/task.ts';
import type { TwinSetup } from '../../../adapters/twin/setup.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import { robotOf } from '../../state/robots.ts';
import { Dice } from './dice.ts';
import { Floor, withHazards } from './hazards.ts';
import { drawIlls, ILLS, type Ill, type IllName } from './ills.ts';
import { randomRacks } from './random-racks.ts';
import { randomSite } from './random-site.ts';

export const HOSTILE: Identity = { name: 'hostile', role: 'planner' };
export const HONEST: Identity = { name: 'honest', role: 'planner' };

/** A site of the user's, with the tasks that can be done on it. */
export interface OwnSite extends Pick<LoadedSite, 'site' | 'twin'> {
  robot: RobotSpec;
  tasks: Move[];
}

/** Everything about one episode, all of which follows from its seed. */
export interface Episode extends Pick<Ill, 'echoAt' | 'swapAfter'> {
  seed: number;
  site: Site;
  setup: TwinSetup;
  robot: RobotSpec;
  floor: Floor;
  /** Each has a carton of its own. There is none if the site has nothing that can be moved. */
  tasks: Move[];
  dropAt: number;
  /** With none, the senses are sound but for passing glitches, and every task must be completed. */
  ills: IllName[];
}

function randomPlace(dice: Dice): OwnSite {
  const { site, twin } = randomSite(dice);
  // A carton that overhangs the robot fills a bay, so it has one to itself.
  const tasks = site.cartons.map(({ id, size }) => ({
    carton: id,
    bay: size[0] > 0.6 ? 'bay-3' : `bay-${dice.whole(1, 2)}`,
  }));
  return { site, twin, robot: robotOf(site), tasks };
}

function rackPlace(dice: Dice): OwnSite {
  const { site, twin, tasks } = randomRacks(dice);
  return { site, twin, robot: robotOf(site), tasks };
}

const ILL_SHARE = 0.6;

function drawTasks(feasible: readonly Move[], dice: Dice): Move[] {
  const tasks: Move[] = [];
  for (let left = feasible, wanted = dice.chance(0.1) ? 3 : 2; left.length > 0 && tasks.length < wanted; ) {
    const task = dice.oneOf(left);
    tasks.push(task);
    left = left.filter(({ carton }) => carton !== task.carton);
  }
  return tasks;
}

export function episodeOf(seed: number, own?: OwnSite | 'racks'): Episode {
  const dice = new Dice(`episode ${seed}`);
  const { site, twin, robot, tasks: feasible } = own === 'racks' ? rackPlace(dice) : (own ?? randomPlace(dice));
  const tasks = drawTasks(feasible, dice);
  const floor = new Floor(site, robot, twin, dice);
  const dropAt = dice.chance(0.3) ? dice.between(0, 80) : Infinity;
  const ills = dice.chance(ILL_SHARE) ? drawIlls(dice) : [];
  const episode: Episode = {
    seed,
    site,
    setup: withHazards(twin, floor, robot, dice),
    robot,
    floor,
    tasks,
    dropAt,
    ills,
  };
  for (const name of ills) {
    const { events = [], setup, ...times }: Ill = ILLS[name](dice, robot);
    Object.assign(episode, times, {
      setup: { ...episode.setup, ...setup, events: [...episode.setup.events, ...events] },
    });
  }
  return episode;
}
