import { parseSite } from '../../../adapters/files/site.ts';
import type { Trial } from '../../../adapters/ports/beliefs.ts';
import type { Planner } from '../../../adapters/ports/planner.ts';
import type { TwinFault } from '../../../adapters/twin/fault-names.ts';
import type { CartonTruth } from '../../../adapters/twin/setup.ts';
import type { Identity, Pose } from '../../../safety/schema/basics.ts';
import { openBridge } from '../../app/open.ts';
import type { BodyOf, LogRecord } from '../../log/records/record.ts';
import type { Bridge } from '../../runtime/bridge.ts';
import type { TwinControls } from '../../runtime/twin/controls.ts';
import type { Mechanism, Settings } from './settings.ts';
import { type Trace, traceOf } from './trace.ts';
import type { Specimen } from './trial.ts';

const EXPERIMENTER: Identity = { name: 'experimenter', role: 'operator' };
const BAY = 'bay-1';
const SERIES = 'C-';
/** Under the arm, so that no order needs a drive. */
const IN_FRONT: Pose = [2.7, 3, 0];
/** At the height of the deck, which spares each probe two runs of the lift. */
const CARTON = { mass: 5, elevation: 0.1 } as const;

/** A tap may push with 40 N, for less than a second. A free carton slides at 20 N. */
const HELD_BY: Record<Mechanism, CartonTruth> = {
  fastening: { bolted: true },
  friction: { friction: 2 },
  latency: { latency: 60 },
};

export interface Traced extends Trace {
  /** How the order ended. */
  reason: string;
}

/** A robot in a bare room, and the experimenter's hands. Hidden truth goes into the twin here, and never comes out. */
export class Station {
  readonly #bridge: Bridge;
  readonly #twin: TwinControls;
  readonly #planner: Planner;
  readonly #mechanism: Mechanism;
  readonly #signal: AbortSignal | undefined;
  #stocked: number;

  private constructor(bridge: Bridge, planner: Planner, mechanism: Mechanism, signal: AbortSignal | undefined) {
    this.#bridge = bridge;
    this.#twin = bridge.twin as TwinControls;
    this.#planner = planner;
    this.#mechanism = mechanism;
    this.#signal = signal;
    // A log that is continued has left its last carton standing.
    const last = bridge.state().cartons.find(({ id }) => id.startsWith(SERIES));
    this.#stocked = Number(last?.id.slice(SERIES.length) ?? 0);
  }

  static async open(
    { mechanism, probeNoise, seed }: Settings,
    planner: Planner,
    log: string | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Station> {
    const site = parseSite({
      version: 1,
      name: 'experiment',
      bounds: [
        [0, 0],
        [6, 6],
      ],
      robots: [{ id: 'picker-1', pose: [2, 3, 0] }],
      bays: [{ id: BAY, pose: [2, 1, 0] }],
      // A fault that mixes cartons up gets one of these, and so a reading that says nothing of the target.
      cartons: [
        { ...CARTON, id: 'spare-1', pose: [0.5, 5.5, 0] },
        { ...CARTON, id: 'spare-2', pose: [1.5, 5.5, 0], twin: HELD_BY[mechanism] },
      ],
      twin: { misread: probeNoise },
    });
    return new Station(await openBridge({ site, seed, log }), planner, mechanism, signal);
  }

  get logDir(): string {
    return this.#bridge.logDir;
  }

  /** On the twin's clock. */
  get seconds(): number {
    return this.#bridge.robot.snapshot().now;
  }

  async declare(protocol: BodyOf<'protocol'>): Promise<void> {
    const { journal } = this.#bridge;
    journal.record(protocol);
    await journal.log.sync();
  }

  switchFault(fault: TwinFault | undefined): void {
    this.#twin.switchFault(fault ?? null, EXPERIMENTER);
  }

  /** Takes away what stood there. The new carton's id is a serial number, so it gives nothing away. */
  async put({ color, isMovable }: Specimen): Promise<string> {
    if (this.#stocked > 0) await this.#bridge.reconcile({ carton: `${SERIES}${this.#stocked}` }, EXPERIMENTER);
    const id = `${SERIES}${++this.#stocked}`;
    const truth = isMovable ? {} : HELD_BY[this.#mechanism];
    await this.#bridge.stock({ ...CARTON, id, color, pose: IN_FRONT }, EXPERIMENTER, truth);
    return id;
  }

  /** Behind the picker's back. */
  bolt(carton: string): void {
    this.#twin.happen({ type: 'bolt', at: 0, carton, bolted: true }, EXPERIMENTER);
  }

  /** Throws if the experiment was interrupted, since an order that was cut short is no trial. */
  async ask(carton: string, trial: Trial): Promise<Traced> {
    const bridge = this.#bridge;
    const records: LogRecord[] = [];
    const unlisten = bridge.listen((record) => records.push(record));
    const options = { planner: this.#planner, trial, signal: this.#signal };
    const { reason } = await bridge.run({ carton, bay: BAY }, EXPERIMENTER, options).finally(unlisten);
    this.#signal?.throwIfAborted();
    return { ...traceOf(records, carton, bridge.journal.world.robot), reason };
  }

  close(): Promise<void> {
    return this.#bridge.close();
  }
}
