import type { Findings } from '../log/findings.ts';
import type { LineBlock } from '../log/lines.ts';
import type { Snapshot } from '../log/snapshot.ts';
import type { VerifiedLog } from '../log/verify.ts';
import { isCostly, startPasses } from './lanes.ts';
import type { AuditOptions } from './options.ts';
import { familiesOf, Replay } from './replay.ts';
import { SecondThread, workerFor } from './second-thread.ts';
import { SnapshotCheck } from './snapshot.ts';
import type { PolicyAnswer } from './what-if.ts';

/** All that a full audit checks beyond integrity, on one thread or two. */
export class Checks {
  readonly replay: Replay;
  readonly families: string[];
  policy: PolicyAnswer | undefined;
  readonly #findings: Findings;
  readonly #snapshot: SnapshotCheck | undefined;
  readonly #thread: SecondThread | undefined;

  constructor(dir: string, findings: Findings, options: AuditOptions, snapshot: Snapshot | undefined) {
    const { policy, blockSeconds, onRecord } = options;
    const { passes, whatIf } = startPasses({ dir, findings }, options);
    this.#snapshot = snapshot && !options.passes ? SnapshotCheck.of({ dir, findings }, snapshot) : undefined;
    if (this.#snapshot) passes.push(this.#snapshot);
    const worker = options.passes ? undefined : (options.worker ?? workerFor(dir));
    const own = worker ? passes.filter((pass) => !isCostly(pass)) : passes;
    this.replay = new Replay(own, { dir, findings }, blockSeconds, onRecord);
    this.families = familiesOf(passes);
    this.policy = whatIf?.answer;
    this.#findings = findings;
    this.#thread =
      worker && new SecondThread(worker, { dir, policy, blockSeconds }, familiesOf(passes.filter(isCostly)));
  }

  async share(block: LineBlock): Promise<void> {
    await this.#thread?.send(block);
  }

  async finish(log: VerifiedLog): Promise<void> {
    this.#snapshot?.checkIndex(log);
    this.replay.finish();
    if (!this.#thread) return;
    const { found, gaveUp, policy } = await this.#thread.finish();
    const findings = this.#findings;
    this.policy = policy;
    if (found) findings.absorb(found);
    for (const { code, seq, message } of gaveUp) {
      this.replay.isWhole = false;
      // What stopped the state from being rebuilt has stopped both threads.
      const isKnown = findings.list().some((known) => known.code === code && known.seq === seq);
      if (!isKnown) findings.add(code, seq, message);
    }
  }

  async close(): Promise<void> {
    await this.#thread?.close();
  }
}
