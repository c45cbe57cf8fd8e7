import type { Move } from '../../../adapters/ports/task.ts';
import { untilAborted } from '../abort.ts';
import type { Allotment } from './allotment.ts';
import type { ShiftHooks } from './hooks.ts';
import type { ShiftBook } from './shift-book.ts';
import type { Crew, ShiftTasks } from './shift-tasks.ts';

/** Notes collections from now on, so that one which comes just before the wait is not missed. */
export interface Watch {
  /** Gives false at once if the shift is not to wait. */
  awaitFor(bays: string[]): Promise<boolean>;
  forget(): void;
}

/** Has full bays emptied, as far as the shift's caller offers a way. */
export class Room {
  readonly #crew: Crew;
  readonly #hooks: ShiftHooks;
  readonly #tasks: ShiftTasks;
  readonly #allotment: Allotment;
  readonly #toldFull: ShiftBook['toldFull'];

  constructor(crew: Crew, { hooks, allotment, toldFull }: ShiftBook, tasks: ShiftTasks) {
    this.#crew = crew;
    this.#hooks = hooks;
    this.#tasks = tasks;
    this.#allotment = allotment;
    this.#toldFull = toldFull;
  }

  /** Tells the shift's caller that nothing is left to do until these bays are emptied. */
  announce(bays: string[]): void {
    const collectable = bays.flatMap((bay) => this.#allotment.collectable(this.#tasks.cartonsIn(bay), bay));
    this.#hooks.onProgress?.({ type: 'waiting', bays, collectable });
  }

  /** Whether the bay has room for the carton, if need be after a collection. */
  async makeFor(task: Move): Promise<boolean> {
    const { bay } = task;
    const { signal } = this.#crew;
    if (!(await this.#tasks.isFull(task))) return true;
    const holding = this.#tasks.cartonsIn(bay);
    if (this.#toldFull.get(bay) === String(holding)) return false;
    this.#toldFull.set(bay, String(holding));
    this.#hooks.onProgress?.({ type: 'full', bay });
    const cartons = this.#allotment.collectable(holding, bay);
    if (cartons.length > 0) await untilAborted(async () => this.#hooks.onFullBay?.(bay, cartons, signal), signal);
    if (await this.#tasks.isFull(task)) return false;
    this.#toldFull.delete(bay);
    return true;
  }

  watch(): Watch {
    const { bridge, signal } = this.#crew;
    let forget = (): void => {};
    const collected = new Promise<void>((resolve) => {
      forget = bridge.listen(({ type }) => (type === 'collected' || type === 'reconcile') && resolve());
    });
    const awaitFor = async (bays: string[]): Promise<boolean> => {
      if (!this.#hooks.waitForRoom) return false;
      this.announce(bays);
      await untilAborted(() => collected, signal);
      return true;
    };
    return { awaitFor, forget };
  }
}
