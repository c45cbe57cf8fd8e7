import { InputError } from '../../adapters/input-error.ts';
import { Thread } from '../../adapters/threads/thread.ts';
import { messageOf } from '../log/errors.ts';
import type { Findings } from '../log/findings.ts';
import { AUDIT_LIMITS } from './limits.ts';
import { PROGRESS, type Resimulation, type ResimulatorApi } from './resimulator.ts';

export type { Resimulation };

/**
 * Runs the first `records` records of a twin's log again. Throws an InputError for the log of a connected robot.
 * One step of the physics can take hours or gigabytes in a forged world, and only a thread can be ended in the middle of it.
 */
export async function resimulate(
  dir: string,
  records: number,
  findings: Findings,
  seconds: number = AUDIT_LIMITS.blockSeconds,
): Promise<Resimulation | undefined> {
  const thread = new Thread<ResimulatorApi>('resimulate-worker', AUDIT_LIMITS.simulationMegabytes);
  const progress = new Int32Array(new SharedArrayBuffer(8));
  let beats = -1;
  const watchdog = setInterval(() => {
    if (beats === Atomics.load(progress, PROGRESS.beats)) void thread.end(`one step took more than ${seconds} s here.`);
    beats = Atomics.load(progress, PROGRESS.beats);
  }, 1000 * seconds);
  try {
    const { counts, found } = await thread.call('run', dir, records, progress);
    findings.absorb(found);
    return counts;
  } catch (error) {
    if (error instanceof InputError) throw error;
    const seq = Atomics.load(progress, PROGRESS.seq);
    findings.add('authority.unchecked', seq, `The simulation could not go on: ${messageOf(error)}`);
    return undefined;
  } finally {
    clearInterval(watchdog);
    await thread.end('it is done');
  }
}
