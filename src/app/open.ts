import { InputError } from '../../adapters/input-error.ts';
import { Bridge } from '../runtime/bridge.ts';
import { requireSoundRules } from '../runtime/context/grant.ts';
import type { History } from '../runtime/history.ts';
import { robotOf } from '../state/robots.ts';
import { historyFor } from './history.ts';
import type { BridgeOptions } from './options.ts';
import { beginRuns, type RobotParts } from './robots.ts';

/** Opens the log, takes up where it left off, and reads the world before anything can move. */
export async function openBridge(options: BridgeOptions): Promise<Bridge> {
  let history: History | undefined;
  try {
    const { site } = options.site;
    const robot = robotOf(site, options.robot).id;
    requireSoundRules(site);
    if (options.link && options.fault) throw new InputError('A fault can be switched on in the twin only.');
    history = await historyFor(site, robot, options.link ? 'robot' : 'twin', options);
    const [parts] = await beginRuns(options, history, [{ ...options, id: robot }]);
    const bridge = new Bridge(parts as RobotParts);
    await bridge.look().catch(async (error: unknown) => {
      await bridge.close().catch(() => {});
      throw error;
    });
    return bridge;
  } catch (error) {
    await history?.log.close().catch(() => {});
    await options.link?.close();
    throw error;
  }
}
