import { isContainer } from '../../adapters/files/source.ts';
import { EMERGENCY_STOP, type Executor } from '../../adapters/ports/executor.ts';
import { type Identity, identitySchema } from '../../safety/schema/basics.ts';
import type { BodyOf } from '../log/records/record.ts';
import type { Journal } from './journal.ts';
import { type ResetRequest, resetBody, StillLatchedError } from './reset.ts';
import type { WorkQueue } from './work-queue.ts';

const MAX_WHY = 500;
/** Work that is in hand at a reset would set off with nobody expecting it. */
export const SENT_WHILE_LATCHED = 'it was sent before the reset, and has to be sent again';

/** Whether it asks for a stop, whatever else is wrong with it. */
export function proposesStop(proposal: unknown): boolean {
  return isContainer(proposal) && isContainer(proposal.action) && proposal.action.type === 'stop';
}

export interface StopsParts {
  journal: Journal;
  robot: Executor;
  queue: WorkQueue;
}

/** Stopping, latching and resetting. None of it waits for other work. */
export class Stops {
  readonly #parts: StopsParts;
  #next = new AbortController();

  constructor(parts: StopsParts) {
    this.#parts = parts;
  }

  /** Aborts when all work is next ended. */
  get next(): AbortSignal {
    return this.#next.signal;
  }

  stop(reason: string): void {
    this.#parts.robot.stop(reason);
    this.#endWork(reason);
  }

  emergency(identity: Identity, why: string | undefined): Promise<void> {
    this.stop(EMERGENCY_STOP);
    const by = identitySchema.safeParse(identity).data;
    const detail = why ? ` (${String(why).slice(0, MAX_WHY)})` : '';
    const reason = `emergency stop by ${by?.name ?? 'someone unnamed'}${detail}`;
    return this.#latch({ cause: 'emergency', reason, ...(by && { by }) });
  }

  strayed(what: string): void {
    // People do push a latched robot aside.
    if (this.#parts.journal.world.latches.length > 0) return;
    const reason = `the robot moved without a permit: ${what}`;
    this.stop(reason);
    // A fault of the disk is kept by the log, and refuses the next action.
    this.#latch({ cause: 'motion', reason }).catch(() => {});
  }

  lost(message: string): void {
    this.#latch({ cause: 'link', reason: `the link was lost: ${message}` }).catch(() => {});
  }

  async reset(asked: ResetRequest, request: BodyOf<'request'> | undefined): Promise<void> {
    const { journal, robot } = this.#parts;
    const { world, log } = journal;
    const body = resetBody(world, { ...asked, isLinkDown: !robot.isConnected() });
    if (log.fault)
      throw new StillLatchedError(`Nothing is lifted while the log cannot be written: ${log.fault.message}`);
    if (!body) return;
    const lifted = world.latches.filter(({ seq }) => body.latches?.includes(seq));
    this.#endWork(SENT_WHILE_LATCHED);
    if (request) journal.record(request);
    journal.record(body);
    try {
      await log.sync();
    } catch (error) {
      // The disk still has these latches, so memory must have them too.
      for (const { seq: _seq, time: _time, prev: _prev, ...latch } of lifted) journal.record(latch);
      throw error;
    }
  }

  #latch(latch: Pick<BodyOf<'latch'>, 'cause' | 'reason' | 'by'>): Promise<void> {
    const { journal, robot } = this.#parts;
    journal.record({ type: 'latch', ...latch, at: robot.now() });
    return journal.log.sync();
  }

  #endWork(reason: string): void {
    this.#parts.queue.abortAll(reason);
    const ended = this.#next;
    this.#next = new AbortController();
    ended.abort(reason);
  }
}
