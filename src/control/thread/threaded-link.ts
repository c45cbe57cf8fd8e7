import { InputError } from '../../../adapters/input-error.ts';
import type { Executor } from '../../../adapters/ports/executor.ts';
import type { Abilities } from '../../../safety/schema/abilities.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { Issuer } from '../velocity-executor.ts';
import { ControlThread } from './control-thread.ts';
import type { Address, Connected } from './protocol.ts';
import { type Running, ThreadExecutor } from './thread-executor.ts';

/** Stands for a link that lives in a control thread. It has no commands: `openBridge` makes an executor of it. */
export class ThreadedLink {
  readonly abilities: Abilities;
  readonly #running: Running;
  #executor: Executor | undefined;

  /** @internal */
  static async open(address: Address): Promise<Connected & { link: ThreadedLink }> {
    const thread = new ControlThread();
    const connected = await thread.connect(address);
    return { ...connected, link: new ThreadedLink({ thread, address, abilities: connected.abilities }) };
  }

  private constructor(running: Running) {
    this.abilities = running.abilities;
    this.#running = running;
  }

  /** @internal */
  async executor(spec: RobotSpec, authority: Issuer, stateVersion: () => number): Promise<Executor> {
    if (this.#executor) throw new InputError('A link serves one bridge. Call connectRos again.');
    this.#executor = new ThreadExecutor(this.#running, spec, authority, stateVersion);
    await this.#running.thread.assign(authority.site, spec);
    return this.#executor;
  }

  close(): Promise<void> {
    return (this.#executor ?? this.#running.thread).close();
  }
}
