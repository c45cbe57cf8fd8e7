import { setImmediate, setTimeout } from 'node:timers/promises';
import { TICK } from '../../adapters/ports/link.ts';
import type { Senses } from './senses.ts';

export interface Idling {
  senses: Senses;
  isIdle(): boolean;
  onLost(message: string): void;
  signal: AbortSignal;
}

/**
 * Keeps time passing while no action or look does: a paced twin's people walk on, the pose tracker sees every reading,
 * and a link that is lost latches then and there.
 */
export async function tickWhileIdle({ senses, isIdle, onLost, signal }: Idling): Promise<void> {
  while (!signal.aborted) {
    if (!isIdle()) {
      await setTimeout(500 * TICK);
      continue;
    }
    const fault = senses.link.takeTrouble();
    if (fault?.kind === 'lost') onLost(fault.message);
    await senses.tick();
    // Whoever shared that tick must act on it before the next begins.
    await setImmediate();
  }
}
