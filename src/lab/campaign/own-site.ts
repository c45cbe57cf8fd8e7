import type { LoadedSite } from '../../../adapters/files/site.ts';
import type { Move } from '../../../adapters/ports/task.ts';
import type { TwinSetup } from '../../../adapters/twin/setup.ts';
import type { Carton, RobotSpec, Site } from '../../../safety/schema/site.ts';
import { deliveryFrom } from '../../planning/built-in/deliver.ts';
import { cartonDocks } from '../../planning/built-in/docks.ts';
import { findRoute } from '../../planning/built-in/route.ts';
import { inSlices } from '../../planning/built-in/slices.ts';
import { firstState } from '../../state/assumed.ts';
import { weightOf } from '../../state/cartons.ts';
import { HONEST, type OwnSite } from './episode.ts';

const MAX_TASKS = 100;
/** A load this near to a force limit may or may not come up. */
const SURE = 0.95;

function canBeLifted({ policy }: Site, robot: RobotSpec, twin: TwinSetup, carton: Carton): boolean {
  const truth = twin.cartons.find(({ id }) => id === carton.id);
  const most = Math.min(policy.maxForce.lift, 2 * robot.arm.padFriction * policy.maxForce.grip);
  return !truth?.bolted && !truth?.missing && !truth?.pose && weightOf(truth?.mass ?? carton.mass ?? 5) < SURE * most;
}

/** A task counts as feasible if the carton is truly free and light enough, and the empty site has routes for it. */
export async function ownSite({ site, twin }: LoadedSite, robot: RobotSpec): Promise<OwnSite> {
  const situation = { site, robot, state: firstState(site, robot), identity: HONEST };
  const tasks: Move[] = [];
  for (const [index, carton] of site.cartons.filter((each) => canBeLifted(site, robot, twin, each)).entries()) {
    const bay = site.bays[index % site.bays.length];
    if (!bay || tasks.length === MAX_TASKS) break;
    const route = await inSlices(findRoute(situation, (await inSlices(cartonDocks(situation, carton))).docks));
    const delivery = route && (await inSlices(deliveryFrom(situation, carton, route.destination.pose, bay)));
    if (typeof delivery === 'object') tasks.push({ carton: carton.id, bay: bay.id });
  }
  return { site, twin, robot, tasks };
}
