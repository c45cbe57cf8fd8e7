import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../adapters/input-error.ts';
import type { Site } from '../../safety/schema/site.ts';
import { explained } from '../log/errors.ts';
import { homeFolder } from '../log/home.ts';
import type { Source } from '../log/records/run.ts';
import { type History, type HistoryOptions, openHistory } from '../runtime/history.ts';

async function newLogFolder(): Promise<string> {
  const parent = join(homeFolder(), 'logs');
  try {
    await mkdir(parent, { recursive: true });
    return await mkdtemp(join(parent, `${new Date().toISOString().replace(/:|\..*/g, '')}-`));
  } catch (error) {
    throw explained(error, `Cannot make a log folder in ${parent}`);
  }
}

/** What a log believes of one robot in one world would be false for another. */
function requireSameWorld({ log, state }: History, site: Site, robot: string, kind: Source['kind']): void {
  const [world, earlier] = [state.world, state.carryover.source];
  const refuse = (was: string, is: string): never => {
    throw new InputError(
      `The log in ${log.dir} is of ${was}, and cannot be continued with ${is}. Choose another log folder.`,
    );
  };
  const named = (source: Source['kind']): string => (source === 'twin' ? 'the twin' : 'a connected robot');
  if (world && world.site.name !== site.name) refuse(`the site "${world.site.name}"`, `"${site.name}"`);
  if (world?.site.fleet && !site.fleet) refuse('a fleet', 'one robot alone (give --fleet)');
  if (world && !site.fleet && world.run.robot !== robot) refuse(`the robot "${world.run.robot}"`, `"${robot}"`);
  if (earlier && earlier !== kind) refuse(named(earlier), named(kind));
}

/** Opens a log that these robots may continue, or a new one. */
export async function historyFor(
  site: Site,
  robot: string,
  kind: Source['kind'],
  { log, logOptions }: { log?: string; logOptions?: HistoryOptions },
): Promise<History> {
  const history = await openHistory(log ?? (await newLogFolder()), logOptions);
  try {
    requireSameWorld(history, site, robot, kind);
    return history;
  } catch (error) {
    await history.log.close().catch(() => {});
    throw error;
  }
}
