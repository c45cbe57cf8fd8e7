import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { isProposed, type ProposedStep, type Step, Steps } from '../state/steps.ts';
import { World } from '../state/world.ts';
import { requireBoundedWorld, siteWithinLimits } from './limits.ts';

export type PermittedStep = ProposedStep & Required<Pick<Step, 'decision' | 'permit'>>;

const REMEMBERED_TYPES = 4096;

/** What one robot has in hand. */
interface Course {
  task?: RecordOf<'intent'>;
  permitted?: PermittedStep;
  moved?: RecordOf<'permit'>;
  /** Unlike the world's, these take only records that come in their turn. A restart ends them. */
  steps: Steps;
}

/** What the log has said so far, as the robot that it was last turned to has it. */
export class Trail {
  world: World;
  readonly #types = new Array<LogRecord['type']>(REMEMBERED_TYPES);
  readonly #courses = new Map<string, Course>();
  #latest: number;

  constructor(dir: string, first: RecordOf<'run'>) {
    this.world = World.from(first, (run) => siteWithinLimits(dir, run)).of(first.robot);
    this.#latest = first.seq;
    this.#types[first.seq % REMEMBERED_TYPES] = first.type;
    requireRobot(this.world);
  }

  /** The task in hand. A result or a restart ends it. */
  get task(): RecordOf<'intent'> | undefined {
    return this.#course.task;
  }

  /** The latest step that got a permit. */
  get permitted(): PermittedStep | undefined {
    return this.#course.permitted;
  }

  /** The latest permit to move, which may be read back long after its step. */
  get moved(): RecordOf<'permit'> | undefined {
    return this.#course.moved;
  }

  /** A robot that has begun no run is not turned to. */
  turnTo(robot: string): void {
    if (this.world.robots.has(robot)) this.world = this.world.of(robot);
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

  /** The record's step, if the record is one that may come next in it. */
  stepOf(record: LogRecord): ProposedStep | undefined {
    const step = this.stepAround(record);
    return isProposed(step) && continues(step, record) ? step : undefined;
  }

  /** The open step that the record's envelope names, whether or not the record is in turn there. */
  stepAround(record: LogRecord): Step | undefined {
    return this.#course.steps.get(record.step);
  }

  apply(record: LogRecord): void {
    this.turnTo(record.robot);
    const step = this.stepOf(record);
    this.#latest = record.seq;
    this.#types[record.seq % REMEMBERED_TYPES] = record.type;
    this.world.apply(record);
    this.turnTo(record.robot);
    const course = this.#course;
    if (record.type === 'run' || (record.type === 'result' && record.task === course.task?.seq))
      course.task = undefined;
    if (record.type === 'intent') course.task = record;
    if (record.type === 'run') course.steps = new Steps();
    else if (step || record.type === 'choice' || record.type === 'proposal') course.steps.add(record);
    if (step && record.type === 'permit') course.permitted = step as PermittedStep;
    course.moved = this.world.unsettled ?? course.moved;
    requireBoundedWorld(this.world);
    if (record.type === 'run') requireRobot(this.world);
  }

  get #course(): Course {
    const { robot } = this.world.run;
    const course = this.#courses.get(robot) ?? { steps: new Steps() };
    this.#courses.set(robot, course);
    return course;
  }
}

function requireRobot({ robot, run, robots, site }: World): void {
  if (robots.size > 1 && !site.fleet)
    throw new RangeError(`the run of "${run.robot}" is in another robot's log, and of no fleet.`);
  if (!robot) throw new RangeError(`the site of the run has no robot "${run.robot}".`);
}

function continues(step: ProposedStep, record: LogRecord): boolean {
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
    case 'grant':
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
