import { existsSync } from 'node:fs';
import { InputError } from '../../adapters/input-error.ts';
import type { Body } from '../log/records/record.ts';
import type { World } from '../state/world.ts';
import { openHistory } from './history.ts';
import { Journal } from './journal.ts';

/** Records what a person did in a log that no bridge has open. `bodyOf` may find that there is nothing to record. */
export async function editOffline<B extends Body>(
  dir: string,
  bodyOf: (world: World) => B | undefined,
  robotsOf: (world: World) => string[] = ({ run }) => [run.robot],
): Promise<B | undefined> {
  const noLog = new InputError(`There is no log in ${dir}.`);
  if (!existsSync(dir)) throw noLog;
  const history = await openHistory(dir);
  try {
    const whole = history.state.world;
    if (!whole) throw noLog;
    const edits = robotsOf(whole).flatMap((robot) => {
      const world = whole.of(robot);
      const body = bodyOf(world);
      return body ? [{ robot, abilities: world.run.abilities, body }] : [];
    });
    if (edits.length === 0) return undefined;
    const runs = edits.map(({ robot, abilities }) => ({ robot, abilities, source: { kind: 'desk' } as const }));
    const journal = await Journal.begin(history, whole.site, runs);
    for (const { robot, body } of edits) journal.of(robot).record(body);
    await journal.close();
    return edits[0]?.body;
  } finally {
    await history.log.close();
  }
}
