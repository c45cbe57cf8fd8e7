import type { PlannerContext, StepReport } from '../../../adapters/ports/planner.ts';
import type { Forces } from '../../../safety/plan/terms.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { ARM } from '../../state/grounding/arm.ts';
import { misattribution } from '../../state/grounding/reading.ts';
import { GiveUp, type Job, type Steps } from './job.ts';
import { straightMove } from './manoeuvre.ts';
import { beliefIn, lastWord, nextPick, nextProbe, type Tally } from './next-touch.ts';
import { pickWithOwnArm } from './own-pick.ts';
import { Surroundings } from './surroundings.ts';
import { getClear, stowArm } from './travel.ts';

const MAX_MISSES = 2;
const BACK_AWAY = 0.3;

/** Probes and lifts the task's carton, which is within reach, as the belief about it calls for. */
export class Examination {
  /** Set if it ended on what was learned, and not on some trouble. */
  lastWord: GiveUp | undefined;
  readonly #job: Job;
  readonly #giveUpDock: () => void;
  readonly #tally: Tally;
  /** Steps in which the arm missed the carton, did not move, or gave no reading. */
  #misses = 0;
  #stalls = 0;
  #blanks = 0;

  constructor(job: Job, giveUpDock: () => void) {
    this.#job = job;
    this.#giveUpDock = giveUpDock;
    this.#tally = { probes: 0, contacts: 0, picks: 0, wasKnownFixed: beliefIn(job.context).isKnownFixed };
  }

  /** Ends when the carton is held, or the robot must come at it anew. `atBay` are the forces that its bay allows. */
  async *run(atBay?: Forces): Steps<void> {
    const job = this.#job;
    if (job.context.state.abilities.ownArm) return yield* pickWithOwnArm(job, atBay, this.#giveUpDock);
    for (;;) {
      const probe = nextProbe(job.context, this.#tally);
      const proposal = probe ?? nextPick(job.context, atBay);
      if (!proposal) {
        this.lastWord = lastWord(job.context, this.#tally);
        if (!job.context.trial && job.context.grounding.self.armWorks >= ARM.sound) yield* this.#backAway();
        throw this.lastWord;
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
    const { id } = beliefIn(job.context);
    if (effect?.cause === 'arm' || effect?.cause === 'goal') {
      this.#stalls += 1;
      if (this.#stalls <= MAX_MISSES && hasLearned) return true;
      const why = `the robot's arm is at fault, or something is in its way (${reason})`;
      throw new GiveUp('failed', `${why}; that says nothing about ${id}`);
    }
    if (effect?.cause === 'mistaken') {
      job.setback(reason);
      return false;
    }
    if (hasLearned && effect?.cause !== 'snagged') return true;
    if (effect?.status !== 'completed' && effect?.status !== 'failed') {
      job.setback(reason);
      if (!effect || effect.cause === 'obstacle' || effect.cause === 'blindCorner') this.#giveUpDock();
      return false;
    }
    const foreign = (action as Action).type === 'probe' ? misattribution(id, effect) : undefined;
    if (!foreign && effect.touch && (effect.cause === 'snagged' || !(effect.touch.gripped ?? effect.touch.felt))) {
      this.#missed(report);
      return false;
    }
    this.#blanks += 1;
    if (this.#blanks < MAX_MISSES) return true;
    const why = foreign?.why ?? 'the readings do not reach the beliefs';
    throw new GiveUp(
      'abstained',
      `the robot's own sensing is at fault (${why}), so nothing is known of ${id}, and a person should look at the robot`,
    );
  }

  #missed({ reason }: StepReport): void {
    this.#misses += 1;
    if (this.#misses > 1) this.#giveUpDock();
    if (this.#misses > MAX_MISSES)
      throw new GiveUp('failed', `${this.#job.context.task.carton} could not be taken: ${reason}`);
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
