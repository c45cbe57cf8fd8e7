import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { World } from '../state/world.ts';
import { requireBoundedWorld, siteWithinLimits } from './limits.ts';

/** The records of one turn of the loop, as far as it has come. */
export interface TrailStep {
  proposal: RecordOf<'proposal'>;
  /** The latest: an approval brings a second. */
  decision?: RecordOf<'decision'>;
  approval?: RecordOf<'approval'>;
  decline?: RecordOf<'decline'>;
  permit?: RecordOf<'permit'>;
  effect?: RecordOf<'effect'>;
  readback?: RecordOf<'readback'>;
}

export type PermittedStep = TrailStep & Required<Pick<TrailStep, 'decision' | 'permit'>>;

const REMEMBERED_TYPES = 4096;

/** What the log has said so far. A robot does one thing at a time, so only the latest step needs keeping. */
export class Trail {
  readonly world: World;
  /** The task in hand. A result or a restart ends it. */
  task: RecordOf<'intent'> | undefined;
  /** The proposal in hand. An outcome or a restart ends it. */
  step: TrailStep | undefined;
  /** The latest step that got a permit. */
  permitted: PermittedStep | undefined;
  /** The latest permit to move, which may be read back long after its step. */
  moved: RecordOf<'permit'> | undefined;
  readonly #types = new Array<LogRecord['type']>(REMEMBERED_TYPES);
  #latest: number;

  constructor(dir: string, first: RecordOf<'run'>) {
    this.world = new World(first, (run) => siteWithinLimits(dir, run));
    this.#latest = first.seq;
    this.#types[first.seq % REMEMBERED_TYPES] = first.type;
    requireRobot(this.world);
  }

  /** The latest observation, if this run has made one. */
  get look(): RecordOf<'observation'> | undefined {
    const { observation, run } = this.world;
    return observation && observation.seq > run.seq ? observation : undefined;
  }

  /** The type of an earlier record, if it is recent enough to be remembered. */
  typeAt(seq: number): LogRecord['type'] | undefined {
    return seq <= this.#latest && this.#latest - seq < REMEMBERED_TYPES
      ? this.#types[seq % REMEMBERED_TYPES]
      : undefined;
  }

  /** The step in hand, if the record is one that may come next in it. */
  stepOf(record: LogRecord): TrailStep | undefined {
    const { step } = this;
    return step && continues(step, record) ? step : undefined;
  }

  apply(record: LogRecord): void {
    const step = this.stepOf(record);
    if (record.type === 'run' || (record.type === 'result' && record.task === this.task?.seq)) this.task = undefined;
    if (record.type === 'intent') this.task = record;
    if (record.type === 'proposal') this.step = { proposal: record };
    else if (record.type === 'run' || (step && record.type === 'outcome')) this.step = undefined;
    else if (step) Object.assign(step, { [record.type]: record });
    if (step && record.type === 'permit') this.permitted = step as PermittedStep;
    this.#latest = record.seq;
    this.#types[record.seq % REMEMBERED_TYPES] = record.type;
    this.world.apply(record);
    this.moved = this.world.unsettled ?? this.moved;
    requireBoundedWorld(this.world);
    if (record.type === 'run') requireRobot(this.world);
  }
}

function requireRobot({ robot, run }: World): void {
  if (!robot) throw new RangeError(`the site of the run has no robot "${run.robot}".`);
}

function continues(step: TrailStep, record: LogRecord): boolean {
  const { proposal, decision, approval, decline, permit, effect, readback } = step;
  const isWaiting = decision?.verdict === 'escalate' && !decline && !permit;
  switch (record.type) {
    case 'decision':
      return record.proposal === proposal.seq && (!decision || isWaiting);
    case 'approval':
      return record.decision === decision?.seq && isWaiting && !approval;
    case 'decline':
      return record.proposal === proposal.seq && isWaiting && !approval;
    case 'permit':
      return record.proposal === proposal.seq && record.decision === decision?.seq && !permit;
    case 'effect':
      return record.permit === permit?.seq && !effect;
    case 'readback':
      return record.permit === permit?.seq && effect !== undefined && record.effect === effect.seq && !readback;
    case 'outcome':
      return record.proposal === proposal.seq;
    default:
      return false;
  }
}
