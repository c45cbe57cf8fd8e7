import { isContainer } from '../../adapters/files/source.ts';
import type { LogRecord } from '../log/records/record.ts';
import { Allowances } from './allowances.ts';
import { BOUNDS, type Job } from './contract.ts';
import type { Call, Handled } from './handlers/handler.ts';
import { followed } from './handlers/work.ts';
import type { Hub } from './hub.ts';
import { Refused } from './refused.ts';
import type { Station } from './station.ts';

type Handler = (call: Call<Handled>) => unknown;

/** What a planner can have written to the log, apart from the emergency stop. */
const LIMITED: ReadonlySet<Handled> = new Set(['submitAction', 'submitIntent', 'promise']);
/** A verified step that took the robot this long is work, and earns a unit back. */
const WORK_SECONDS = 1;

const unitsOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value)) / BOUNDS.allowanceUnitBytes;
const isStop = (action: unknown): boolean => isContainer(action) && action.type === 'stop';

/** Bounds how fast one name may add to the log of one server. */
class RateLimit {
  readonly #allowances = new Allowances(BOUNDS.allowance, BOUNDS.allowancePerSecond);
  /** By robot, what its running job has logged since its last step ended. */
  readonly #steps = new Map<string, LogRecord[]>();
  /** The seq of the last permit for anything but a stop. */
  #lastMotion = -1;

  constructor({ stations }: Hub) {
    for (const station of stations) station.bridge.listen((record) => this.#note(station, record));
  }

  pass(operation: Handled, call: Call<Handled>, handler: Handler): unknown {
    const { name } = call.identity;
    const wait = this.#allowances.secondsToWait(name);
    if (wait === 0) {
      this.#allowances.charge(name, 1 + unitsOf(call.body));
      return handler(call);
    }
    const proposal = call as Call<'submitAction'>;
    if (operation === 'submitAction' && isStop(proposal.body.action)) return this.#stop(proposal, handler);
    throw new Refused('rate-limited', `${name} has proposed too much too fast. Try again in ${wait} s.`).retryIn(wait);
  }

  /** It always acts. It is logged bare, and not at all if this name's last stop is still the last word. */
  #stop(call: Call<'submitAction'>, handler: Handler): unknown {
    const { name } = call.identity;
    const stands = ({ by, action, status, seq = -1 }: Job): boolean =>
      by === name && isStop(action) && (status === 'running' || seq > this.#lastMotion);
    const earlier = call.station.jobs.list('action').find(stands);
    const bare: Call<'submitAction'> = { ...call, body: { action: { type: 'stop' } } };
    if (!earlier) return handler(bare as Call<Handled>);
    (call.named ?? call.hub).halt(`${name} proposed a stop`);
    return followed(call, earlier);
  }

  #note({ id, jobs }: Station, record: LogRecord): void {
    if (record.type === 'permit' && record.terms.action.type !== 'stop') this.#lastMotion = record.seq;
    const [job] = jobs.active;
    // A record with `by` is someone's own report or stop, which only happens to fall within the job.
    if (job?.status !== 'running' || job.kind === 'shift' || 'by' in record) return;
    const logged = this.#steps.get(id) ?? [];
    this.#steps.set(id, logged);
    logged.push(record);
    if (record.type !== 'outcome' && record.type !== 'refusal' && record.type !== 'result') return;
    const step = logged.splice(0);
    if (record.type === 'refusal' || record.outcome !== 'verified') this.#allowances.charge(job.by, unitsOf(step));
    else if (step.some((each) => each.type === 'effect' && each.endedAt - each.startedAt >= WORK_SECONDS))
      this.#allowances.charge(job.by, -1);
  }
}

const limits = new WeakMap<Hub, RateLimit>();

/** Answers a call within its sender's allowance. A retry writes nothing, and is free. */
export function rateLimited(operation: Handled, call: Call<Handled>, handler: Handler): unknown {
  const { hub, mark } = call;
  if (!LIMITED.has(operation) || hub.retries.knows(mark)) return handler(call);
  const limit = limits.get(hub) ?? new RateLimit(hub);
  limits.set(hub, limit);
  return limit.pass(operation, call, handler);
}
