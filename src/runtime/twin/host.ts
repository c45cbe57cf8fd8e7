import { parseData } from '../../../adapters/files/document.ts';
import type { TwinFault } from '../../../adapters/twin/faults.ts';
import { TwinLink, type TwinOptions } from '../../../adapters/twin/link.ts';
import type { TwinWorld } from '../../../adapters/twin/scenario.ts';
import { type CartonTruth, cartonTruthSchema, type TwinEvent } from '../../../adapters/twin/setup.ts';
import { readSideFile } from '../../log/reader.ts';
import type { BodyOf } from '../../log/records/record.ts';
import { robotOf } from '../../state/robots.ts';
import type { Journal } from '../journal.ts';
import type { ByHand, TwinPast } from './past.ts';
import { Tempo } from './tempo.ts';

/** Keeps a twin and its log in step, so that a later run takes up the world where this one left it. */
export class TwinHost {
  readonly link: TwinLink;
  readonly options: TwinWorld;
  /** What was done to it while it ran, in this run and earlier ones. */
  readonly events: TwinEvent[];
  fault: TwinFault | undefined;
  /** The hosts of all robots on its floor, itself included. */
  readonly fleet: TwinHost[];
  readonly tempo: Tempo;
  readonly #dir: string;

  constructor(options: Omit<TwinOptions, 'resume' | 'beside'>, dir: string, past: TwinPast, beside?: TwinHost) {
    this.#dir = dir;
    this.options = options;
    const stocked = [...past.stocked.values()];
    const isNotRestocked = ({ id }: { id: string }): boolean => !past.stocked.has(id);
    const site = {
      ...options.site,
      cartons: [...options.site.cartons.filter(isNotRestocked), ...stocked.map(({ carton }) => carton)],
    };
    const truths = stocked.map((record) => ({ ...this.#truthOf(record), id: record.carton.id }));
    // The clock goes on from the last snapshot, which may be earlier than an event.
    const resumedAt = past.snapshot?.seconds ?? 0;
    this.events = past.events.map((event) => ({ ...event, at: Math.min(event.at, resumedAt) }));
    this.fault = options.fault;
    const setup = {
      ...options.setup,
      cartons: [...options.setup.cartons.filter(isNotRestocked), ...truths],
      events: [...options.setup.events, ...this.events],
    };
    // The twin caches what it derives from a site, so the caller's own is passed on where it can be.
    this.link = new TwinLink({
      ...options,
      setup,
      ...(stocked.length > 0 && { site }),
      resume: past.snapshotOf(robotOf(site, options.robotId)),
      beside: beside?.link,
    });
    this.tempo = beside?.tempo ?? new Tempo(this.link);
    this.fleet = beside?.fleet ?? [];
    this.fleet.push(this);
    // A carton can be taken off a deck only once its robot is there.
    if (!site.fleet || this.fleet.length === site.robots.length) for (const edit of past.since) this.follow(edit);
  }

  /** In a fleet, the clock waits for this robot until the function that is given back is called. */
  attend(): () => void {
    return this.link.lockstep.attend(this.link.member);
  }

  /** An unpaced clock waits for all work, which is what makes a run reproducible. A paced one does not wait for a planner. */
  attendUnlessPaced(): (() => void) | undefined {
    return this.tempo.pace === undefined ? this.attend() : undefined;
  }

  /** Whether a paced clock may run while the robot is idle. A fast one would use up a permit's time to start on its way to disk. */
  idling(journal: Journal): (() => boolean) | undefined {
    if (this.tempo.pace === undefined) return undefined;
    let release: (() => void) | undefined;
    journal.listen(({ type }) => {
      if (type !== 'permit' && type !== 'outcome') return;
      release?.();
      release = type === 'permit' ? this.attend() : undefined;
    });
    return () => release === undefined;
  }

  save(journal: Journal): void {
    journal.record({ type: 'twin', snapshot: this.link.snapshot() });
  }

  /** The hidden truth goes into a side file, never into a record. */
  async withTruth(body: BodyOf<'stocked'>, truth: CartonTruth, journal: Journal): Promise<BodyOf<'stocked'>> {
    const checked = parseData(truth, cartonTruthSchema, 'truth');
    const { name, sha256 } = await journal.log.addFile('carton.json', JSON.stringify(checked));
    return { ...body, truth: name, files: { [name]: sha256 } };
  }

  /** Does to the twin what the person did. */
  follow(edit: ByHand | BodyOf<'twinControl'>): void {
    if (edit.type === 'twinControl') this.#control(edit);
    else if (edit.type === 'stocked') this.link.stock(edit.carton, this.#truthOf(edit));
    else if (edit.type === 'collected' || !edit.pose) this.link.remove(edit.carton);
    else if (Object.hasOwn(this.link.truth().cartons, edit.carton))
      this.link.relocate(edit.carton, edit.pose, edit.elevation);
  }

  #control({ event, fault }: BodyOf<'twinControl'>): void {
    if (event) {
      const befalls = ({ options }: TwinHost): boolean => (event.robot ?? options.robotId) === options.robotId;
      for (const { link } of 'carton' in event ? [this] : this.fleet.filter(befalls)) link.apply(event);
      for (const { events } of this.fleet) events.push(event);
    }
    if (fault !== undefined) {
      this.fault = fault ?? undefined;
      this.link.switchFault(this.fault);
    }
  }

  #truthOf({ truth, files }: BodyOf<'stocked'>): CartonTruth {
    if (truth === undefined) return {};
    return cartonTruthSchema.parse(JSON.parse(readSideFile(this.#dir, truth, files?.[truth] ?? '').toString()));
  }
}
