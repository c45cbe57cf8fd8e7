import { InputError } from '../../adapters/input-error.ts';
import { VERSION } from '../../adapters/package.ts';
import type { Request } from '../../safety/judge.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import { messageOf } from '../log/errors.ts';
import { type Contents, Findings } from '../log/findings.ts';
import { readRecords } from '../log/reader.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { typedRecord } from '../runtime/history.ts';
import { TwinPast } from '../runtime/twin/past.ts';
import { requestOf } from './authority/decisions.ts';
import { isUnderEarlierRules } from './earlier-rules.ts';
import { fileWithinLimits, requireBoundedPast } from './limits.ts';
import { Divergence, Rerun } from './rerun.ts';
import { Trail } from './trail.ts';

/** How much of a log the twin reproduced. */
export interface Resimulation {
  runs: number;
  effects: number;
  observations: number;
}

export interface ResimulatorApi {
  run: typeof resimulateHere;
}

/** The counters in shared memory: the record in hand, and one that rises with each record and each tick. */
export const PROGRESS = { seq: 0, beats: 1 } as const;

class NotTheTwin extends InputError {}

function isSteered(proposed: unknown): boolean {
  const action = actionSchema.safeParse(proposed).data;
  return action?.type === 'jog' && action.corridor !== undefined;
}

/** Takes each run of a log through a twin of its own, which starts where the bridge started it. */
class Resimulator {
  readonly counts: Resimulation = { runs: 0, effects: 0, observations: 0 };
  readonly #dir: string;
  readonly #findings: Findings;
  readonly #beat: () => void;
  readonly #past = new TwinPast();
  #trail: Trail | undefined;
  /** Gone once the twin has diverged, as the rest of that run would differ too. */
  #rerun: Rerun | undefined;
  #request: Request | undefined;

  constructor(dir: string, findings: Findings, beat: () => void) {
    this.#beat = beat;
    this.#dir = dir;
    this.#findings = findings;
  }

  async take(record: LogRecord): Promise<void> {
    const trail = this.#trail;
    trail?.turnTo(record.robot);
    if (record.type === 'stocked' && record.truth) fileWithinLimits(this.#dir, record.truth, record.files);
    try {
      if (trail && this.#rerun) await this.#repeat(record, this.#rerun, trail);
    } catch (error) {
      if (!(error instanceof Divergence)) throw error;
      this.#rerun = undefined;
      this.#report(record, error, (trail as Trail).world.run);
    }
    trail?.apply(record);
    this.#past.note(record);
    requireBoundedPast(this.#past);
    if (record.type === 'run') this.#restart(record);
  }

  #restart(run: RecordOf<'run'>): void {
    const { source } = run;
    if (source.kind === 'robot') {
      throw new NotTheTwin(
        `--resimulate needs a log of the twin, and the run in record ${run.seq} of ${this.#dir} was on a connected ` +
          'robot, which has no seed to start from. Audit it without --resimulate.',
      );
    }
    this.#trail ??= new Trail(this.#dir, run);
    if (this.#trail.world.site.fleet) {
      throw new NotTheTwin(
        `--resimulate cannot run a fleet's log again, and ${this.#dir} is one. Audit it without --resimulate.`,
      );
    }
    const isEarlier = source.kind === 'twin' && isUnderEarlierRules(this.#trail.world);
    if (isEarlier)
      this.#findings.note(
        `The run of record ${run.seq} was not simulated: it used earlier rules, which take pickbridge ${run.version}.`,
      );
    this.#rerun =
      source.kind === 'twin' && !isEarlier
        ? new Rerun(this.#dir, this.#trail.world, source, this.#past, this.#beat)
        : undefined;
    if (this.#rerun) this.counts.runs += 1;
  }

  async #repeat(record: LogRecord, rerun: Rerun, trail: Trail): Promise<void> {
    const step = trail.stepOf(record);
    switch (record.type) {
      case 'twin':
        return rerun.snapshot(record);
      case 'twinControl':
      case 'stocked':
      case 'collected':
      case 'reconcile':
        return rerun.follow(record);
      case 'observation':
        await rerun.look(record);
        this.counts.observations += 1;
        return;
      case 'decision':
        this.#request = step && requestOf(record, step, trail.world);
        return rerun.decide(record);
      case 'effect':
        if (!step || !this.#request) throw new Divergence('the action has no permit');
        if (isSteered(this.#request.action)) {
          this.#rerun = undefined;
          this.#findings.note(
            `From record ${record.seq} on, its run was not simulated: the log does not hold how that jog was steered.`,
          );
          return;
        }
        await rerun.act(record, this.#request);
        this.counts.effects += 1;
        return;
    }
  }

  #report({ seq, type }: LogRecord, { message }: Divergence, { version }: RecordOf<'run'>): void {
    const caveat =
      version === VERSION ? '' : ` The run used pickbridge ${version}, whose twin may differ from this one.`;
    const text = `The twin does not reproduce this ${type}: ${message}. The rest of its run was not simulated.${caveat}`;
    this.#findings.add('authority.resimulation', seq, text);
  }
}

export async function resimulateHere(
  dir: string,
  records: number,
  progress: Int32Array,
): Promise<{ counts: Resimulation; found: Contents }> {
  const findings = new Findings();
  const beat = (): void => void Atomics.add(progress, PROGRESS.beats, 1);
  const resimulator = new Resimulator(dir, findings, beat);
  let seq = 0;
  try {
    for await (const stored of readRecords(dir, { allowTorn: true })) {
      Atomics.store(progress, PROGRESS.seq, seq);
      beat();
      await resimulator.take(typedRecord(stored, dir));
      if (++seq >= records) break;
    }
  } catch (error) {
    if (error instanceof NotTheTwin) throw error;
    findings.add('authority.unchecked', seq, `The simulation could not go on: ${messageOf(error)}`);
  }
  return { counts: resimulator.counts, found: findings.contents() };
}
