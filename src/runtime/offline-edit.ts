import { existsSync } from 'node:fs';
import { InputError } from '../../adapters/input-error.ts';
import type { Body } from '../log/records/record.ts';
import { robotOf } from '../state/robots.ts';
import type { World } from '../state/world.ts';
import { openHistory } from './history.ts';
import { Journal } from './journal.ts';

/** Records what a person did in a log that no bridge has open. `bodyOf` may find that there is nothing to record. */
export async function editOffline<B extends Body>(
  dir: string,
  bodyOf: (world: World) => B | undefined,
  named?: string,
): Promise<B | undefined> {
  const noLog = new InputError(`There is no log in ${dir}.`);
  if (!existsSync(dir)) throw noLog;
  const history = await openHistory(dir);
  try {
    const whole = history.state.world;
    if (!whole) throw noLog;
    const world = named !== undefined && whole.site.fleet ? whole.of(robotOf(whole.site, named).id) : whole;
    const body = bodyOf(world);
    if (!body) return undefined;
    const { robot, abilities } = world.run;
    const journal = await Journal.begin(history, world.site, [{ robot, abilities, source: { kind: 'desk' } }]);
    journal.record(body);
    await journal.close();
    return body;
  } finally {
    await history.log.close();
  }
}
