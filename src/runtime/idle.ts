import { setImmediate, setTimeout } from 'node:timers/promises';
import { TICK } from '../../adapters/ports/link.ts';
import type { Robot } from '../control/robot.ts';
import type { Journal } from './journal.ts';

/**
 * Keeps time passing while no action or look does: a paced twin's people walk on, the pose tracker sees every reading,
 * and a link that is lost latches then and there.
 */
export async function tickWhileIdle(robot: Robot, journal: Journal, signal: AbortSignal): Promise<void> {
  const { senses } = robot;
  // A fast twin would use up a permit's time to start while the decision goes to disk.
  let isPermitOpen = false;
  const unlisten = journal.listen(({ type }) => {
    if (type === 'permit' || type === 'outcome') isPermitOpen = type === 'permit' && senses.link.steppedClock;
  });
  while (!signal.aborted) {
    if (robot.isBusy || isPermitOpen) {
      await setTimeout(500 * TICK);
      continue;
    }
    const trouble = senses.link.takeTrouble();
    if (trouble?.kind === 'lost') {
      journal.record({
        type: 'latch',
        cause: 'link',
        reason: `the link was lost: ${trouble.message}`,
        at: senses.read().now,
      });
      // A fault of the disk is kept by the log, and refuses the next action.
      journal.log.sync().catch(() => {});
    }
    await senses.tick();
    // Whoever shared that tick must act on it before the next begins.
    await setImmediate();
  }
  unlisten();
}
