import { InputError } from '../../../adapters/input-error.ts';
import type { Ending } from '../../../adapters/ports/planner.ts';
import { actingIdentity, type Planner } from '../../../adapters/ports/planner.ts';
import type { Move } from '../../../adapters/ports/task.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { Bay } from '../../../safety/schema/site.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import { cartonsIn, isFull } from '../../planning/built-in/deliver.ts';
import { inSlices } from '../../planning/built-in/slices.ts';
import type { Situation } from '../../planning/built-in/surroundings.ts';
import { reasonOf } from '../../state/latches.ts';
import type { Bridge } from '../bridge.ts';
import { distrustFrom } from './distrust.ts';

/** Tasks for a carton that is still on the deck, toward its own bay and then toward others. */
const TRIES = { own: 3, others: 3 } as const;

export interface Crew {
  bridge: Bridge;
  identity: Identity;
  planner: Planner;
  signal: AbortSignal;
}

/** What a shift has the robot do with one carton. */
export class ShiftTasks {
  /** What a task that did not deliver has shown to be wrong with the robot. */
  distrust: string | undefined;
  /** Whether the last thing that the last task tried was stopped by a person. */
  wasHeldUp = false;
  readonly #crew: Crew;
  /** For each bay, the cartons that it held, and the sizes for which it then had no room. */
  readonly #full = new Map<string, { holding: string; sizes: Set<string> }>();

  constructor(crew: Crew) {
    this.#crew = crew;
  }

  get load(): string | undefined {
    return this.#crew.bridge.journal.world.load?.id;
  }

  /** Why the robot can be given no more work. */
  get obstacle(): string | undefined {
    const { signal, bridge } = this.#crew;
    const { log, world } = bridge.journal;
    if (world.latches.length > 0) return `the robot is latched: ${reasonOf(world.latches)}`;
    if (log.fault) return `the log cannot be written: ${log.fault.message}`;
    return signal.aborted ? String(signal.reason) : this.distrust;
  }

  cartonsIn(bay: string): string[] {
    return cartonsIn(this.#situation(), this.#bay(bay)).map(({ id }) => id);
  }

  async isFull({ carton, bay }: Move): Promise<boolean> {
    const holding = this.cartonsIn(bay);
    if (holding.length === 0 || holding.includes(carton)) return false;
    const before = this.#full.get(bay);
    const known = before?.holding === String(holding) ? before : { holding: String(holding), sizes: new Set<string>() };
    const size = String(this.#crew.bridge.journal.world.cartons.get(carton)?.size);
    this.#full.set(bay, known);
    if (known.sizes.has(size) && carton !== this.load) return true;
    const hasNoRoom = await inSlices(isFull(this.#situation(), carton, this.#bay(bay)));
    if (hasNoRoom) known.sizes.add(size);
    return hasNoRoom;
  }

  /** One task, and more while the carton stays on the deck: whatever was in the way may have gone. */
  async deliver(task: Move, text: string): Promise<Ending> {
    for (let tries = 1; ; tries += 1) {
      const ending = await this.#run(task, text);
      if (this.load !== task.carton || this.obstacle || tries >= TRIES.own || (await this.isFull(task))) return ending;
    }
  }

  /** Frees the deck in another bay, if it can in one that the list does not use. Gives the bay. */
  async setAside({ carton, bay: own }: Move, inUse: ReadonlySet<string>): Promise<string | undefined> {
    const { pose } = this.#bay(own);
    const others = this.#crew.bridge.site.bays
      .filter(({ id }) => id !== own)
      .sort(
        (a, b) => Number(inUse.has(a.id)) - Number(inUse.has(b.id)) || distance(a.pose, pose) - distance(b.pose, pose),
      );
    let tries = 0;
    for (const { id: bay } of others) {
      if (this.obstacle || tries >= TRIES.others) break;
      if (await this.isFull({ carton, bay })) continue;
      tries += 1;
      await this.#run({ carton, bay }, `set ${carton} aside in ${bay}, as it could not be put in ${own}`);
      if (this.load !== carton) return bay;
    }
    return undefined;
  }

  async #run(task: Move, text: string): Promise<Ending> {
    const { bridge, identity, planner, signal } = this.#crew;
    let distrust: string | undefined;
    this.wasHeldUp = false;
    const stopListening = bridge.listen((record) => {
      // A robot that has backed off from them is held up all the same.
      if (record.type === 'effect' && record.cause) this.wasHeldUp = record.cause === 'person';
      if (record.type === 'permit' && record.terms.action.type === 'inspect') this.wasHeldUp = false;
      distrust ??= distrustFrom(record);
    });
    try {
      const { outcome, reason } = await bridge.run(task, identity, { planner, signal, text });
      if (outcome !== 'verified') this.distrust = distrust;
      return { outcome, reason };
    } catch (error) {
      if (error instanceof InputError) return { outcome: 'refused', reason: error.message };
      throw error;
    } finally {
      stopListening();
    }
  }

  #bay(id: string): Bay {
    return bayNamed(this.#crew.bridge.site, id) as Bay;
  }

  #situation(): Situation {
    const { bridge, identity, planner } = this.#crew;
    const { journal, robot } = bridge;
    const { world } = journal;
    const state = world.state(robot.snapshot().readings);
    return { site: world.site, robot: world.robot, state, identity: actingIdentity(identity, planner) };
  }
}
