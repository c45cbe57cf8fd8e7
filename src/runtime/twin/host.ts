import { parseData } from '../../../adapters/files/document.ts';
import type { TwinFault } from '../../../adapters/twin/faults.ts';
import { TwinLink, type TwinOptions } from '../../../adapters/twin/link.ts';
import type { TwinWorld } from '../../../adapters/twin/scenario.ts';
import { type CartonTruth, cartonTruthSchema, type TwinEvent } from '../../../adapters/twin/setup.ts';
import { readSideFile } from '../../log/reader.ts';
import type { BodyOf } from '../../log/records/record.ts';
import type { Journal } from '../journal.ts';
import type { ByHand, TwinPast } from './past.ts';

/** Keeps a twin and its log in step, so that a later run takes up the world where this one left it. */
export class TwinHost {
  readonly link: TwinLink;
  readonly options: TwinWorld;
  /** What was done to it while it ran, in this run and earlier ones. */
  readonly events: TwinEvent[];
  fault: TwinFault | undefined;
  readonly #dir: string;

  constructor(options: Omit<TwinOptions, 'resume'>, dir: string, past: TwinPast) {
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
      ...(past.snapshot && { resume: past.snapshot }),
    });
    for (const edit of past.since) this.follow(edit);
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
      this.link.apply(event);
      this.events.push(event);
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
