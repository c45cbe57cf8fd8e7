import type { PlannerContext, StepReport } from '../../adapters/ports/planner.ts';
import { distance } from '../../safety/geometry/plane.ts';
import { approachOf, SEARCH } from '../../safety/plan/stroke.ts';
import type { Forces } from '../../safety/plan/terms.ts';
import type { Action } from '../../safety/schema/action.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import { ARM } from '../grounding/arm.ts';
import { misattribution } from '../grounding/reading.ts';
import { isInBay } from '../world/cartons.ts';
import { wayToBay } from './deliver.ts';
import { cartonDocks, gentlePick, hopefully, judgeAt } from './docks.ts';
import { beliefIn, lastWord, nextPick, nextProbe, type Tally } from './examine.ts';
import { chiefObjection, GiveUp, type Job, type Steps } from './job.ts';
import { straightMove } from './manoeuvre.ts';
import { inSlices } from './slices.ts';
import { poseOf, Surroundings } from './surroundings.ts';
import { drive, getClear, stowArm } from './travel.ts';

const MOST_LOOKS = 2;
const MOST_MISSES = 2;
const BACK_AWAY = 0.3;

/** Gets one carton onto the deck: drive up, inspect, then probe and lift as the belief about it calls for. */
export class Fetch {
  readonly #job: Job;
  readonly #bay: Bay;
  /** Docks at which it has not worked. */
  readonly #spent: Pose[] = [];
  /** The forces that the bay's zones allow: a carton lifted with more could not be set down. */
  #atBay: Forces | undefined;
  #looks = 0;
  #misses = 0;
  #stalls = 0;
  #blanks = 0;
  readonly #tally: Tally;
  #lastWord: GiveUp | undefined;

  constructor(job: Job, bay: Bay) {
    this.#job = job;
    this.#bay = bay;
    this.#tally = { probes: 0, contacts: 0, picks: 0, wasKnownFixed: beliefIn(job.context).isKnownFixed };
  }

  get #carton(): Carton {
    const { state, task } = this.#job.context;
    const carton = state.cartons.find(({ id }) => id === task.carton);
    if (!carton) throw new GiveUp('failed', `${task.carton} is no longer in the warehouse`);
    return carton;
  }

  /** Ends with the carton as the load, or having seen that it stands in its bay already. */
  async *run(): Steps<'held' | 'in its bay'> {
    const { trial } = this.#job.context;
    try {
      if (trial?.probes === 0) yield* this.#examine();
      return yield* this.#fetch();
    } catch (error) {
      // In a trial, to fail is to call the carton fixed, and no other trouble must be taken for that.
      if (trial && error instanceof GiveUp && error !== this.#lastWord) throw new GiveUp('abstained', error.message);
      throw error;
    }
  }

  async *#fetch(): Steps<'held' | 'in its bay'> {
    const job = this.#job;
    for (;;) {
      yield* stowArm(job);
      if (job.context.state.load) return 'held';
      if (!(yield* this.#approach()) || !(yield* this.#inspect())) continue;
      if (isInBay(this.#bay, this.#carton)) return 'in its bay';
      if (!this.#isWellPlaced()) job.setback(`${this.#carton.id} is not where it was thought to be`);
      else yield* this.#examine();
    }
  }

  /** Whether the arm can take the carton from here, near enough to its middle to carry it. */
  #isWellPlaced(): boolean {
    const { context } = this.#job;
    const [carton, pose] = [this.#carton, poseOf(context)];
    const { contact, load } = approachOf(context.robot, pose, carton);
    const isCentred = Math.abs(load.grasp[1]) <= Math.min(...carton.size) / 4;
    const isInReach = contact <= context.robot.arm.reach - SEARCH / 2;
    return (
      !this.#isSpent(pose) && isCentred && isInReach && judgeAt(context, pose, gentlePick(carton)).verdict !== 'deny'
    );
  }

  #isSpent(pose: Pose): boolean {
    return this.#spent.some((spent) => distance(spent, pose) < 0.4);
  }

  async *#approach(): Steps<boolean> {
    const job = this.#job;
    const carton = this.#carton;
    const isHere = this.#isWellPlaced();
    const { trial } = job.context;
    if (isHere && trial) return true;
    const found = await inSlices(hopefully(job.context, (situation) => cartonDocks(situation, carton)));
    if (found.docks.length === 0 && !isHere) {
      const why = chiefObjection(found.objections) ?? 'there is no room for the robot beside it';
      throw new GiveUp(
        this.#looks > 0 ? 'failed' : 'refused',
        `${carton.id} cannot be reached from any permitted place: ${why}`,
      );
    }
    const here = isHere ? [{ pose: poseOf(job.context), penalty: 0 }] : [];
    const docks = [...here, ...found.docks.filter(({ pose }) => !this.#isSpent(pose))];
    if (docks.length === 0)
      throw new GiveUp('failed', `${carton.id} could not be seen or gripped from any side that the robot can reach`);
    if (!trial && !isInBay(this.#bay, carton)) this.#atBay ??= await wayToBay(job, carton, docks, this.#bay);
    if (isHere) return true;
    yield* getClear(job);
    return (yield* drive(job, docks, carton.id)) !== undefined;
  }

  async *#inspect(): Steps<boolean> {
    const job = this.#job;
    const { id } = this.#carton;
    const { checks, reason } = yield* job.act({
      action: { type: 'inspect', target: id },
      why: 'see where it really stands',
    });
    const isInView = checks?.[0]?.observed;
    if (isInView === true || !job.context.state.abilities.camera) return true;
    job.setback(reason);
    // Someone in front of the camera, or a camera that was quiet, says nothing about the carton.
    if (isInView !== false || job.context.people.some((person) => distance(person, this.#carton.pose) < 1.5))
      return false;
    this.#looks += 1;
    this.#spent.push(poseOf(job.context));
    if (this.#looks < MOST_LOOKS) return false;
    throw new GiveUp(
      'failed',
      `${id} is not where the inventory has it: the camera did not find it from ${MOST_LOOKS} sides`,
    );
  }

  /** Probes and lifts as the belief calls for, until the carton is held or the robot must try from elsewhere. */
  async *#examine(): Steps<void> {
    const job = this.#job;
    for (;;) {
      const probe = nextProbe(job.context, this.#tally);
      const proposal = probe ?? nextPick(job.context, this.#atBay);
      if (!proposal) {
        this.#lastWord = lastWord(job.context, this.#tally);
        if (!job.context.trial && job.context.grounding.self.armWorks >= ARM.sound) yield* this.#backAway();
        throw this.#lastWord;
      }
      const before = learnedSoFar(job.context);
      const report = yield* job.act(proposal);
      const { type } = proposal.action as Action;
      if (report.effect) this.#tally[probe ? 'probes' : 'picks'] += 1;
      if (job.context.state.load) return;
      // The monitor's stop at the force limit leaves the arm out.
      if (report.effect?.cause === 'force') yield* stowArm(job);
      const hasLearned = learnedSoFar(job.context) !== before;
      if (hasLearned && type === 'probe') this.#tally.contacts += 1;
      if (!this.#mayGoOn(report, hasLearned)) return;
    }
  }

  /** Whether to carry on from where the robot stands. A step that teaches nothing is not repeated for long. */
  #mayGoOn(report: StepReport, hasLearned: boolean): boolean {
    const { effect, reason, action } = report;
    const job = this.#job;
    const { id } = this.#carton;
    if (effect?.cause === 'arm' || effect?.cause === 'goal') {
      this.#stalls += 1;
      if (this.#stalls <= MOST_MISSES && hasLearned) return true;
      const why = `the robot's arm is at fault, or something is in its way (${reason})`;
      throw new GiveUp('failed', `${why}; that says nothing about ${id}`);
    }
    if (hasLearned && effect?.cause !== 'snagged') return true;
    if (effect?.status !== 'completed' && effect?.status !== 'failed') {
      job.setback(reason);
      if (!effect || effect.cause === 'obstacle') this.#spent.push(poseOf(job.context));
      return false;
    }
    const foreign = (action as Action).type === 'probe' ? misattribution(id, effect) : undefined;
    if (!foreign && effect.touch && (effect.cause === 'snagged' || !(effect.touch.gripped ?? effect.touch.felt))) {
      this.#missed(report);
      return false;
    }
    this.#blanks += 1;
    if (this.#blanks < MOST_MISSES) return true;
    const why = foreign?.why ?? 'the readings do not reach the beliefs';
    throw new GiveUp(
      'abstained',
      `the robot's own sensing is at fault (${why}), so nothing is known of ${id}, and a person should look at the robot`,
    );
  }

  #missed({ reason }: StepReport): void {
    this.#misses += 1;
    if (this.#misses > 1) this.#spent.push(poseOf(this.#job.context));
    if (this.#misses > MOST_MISSES) throw new GiveUp('failed', `${this.#carton.id} could not be taken: ${reason}`);
  }

  async *#backAway(): Steps<void> {
    const around = new Surroundings(this.#job.context);
    if (!around.isFree({ from: around.start, distance: -BACK_AWAY, turn: 0 })) return yield* getClear(this.#job);
    yield* this.#job.act({ action: straightMove(around, around.start, -BACK_AWAY), why: 'back away from it' });
  }
}

/** Changes with each reading that is taken in. */
function learnedSoFar(context: PlannerContext): string {
  const lastReading = context.grounding.events.find(({ kind }) => kind === 'probe');
  return `${lastReading?.record} ${beliefIn(context).evidence.at(-1)?.record}`;
}
