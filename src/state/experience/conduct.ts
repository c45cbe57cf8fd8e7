import { isContainer } from '../../../adapters/files/source.ts';
import { isMove } from '../../../adapters/ports/task.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import type { BodyOf, RecordOf } from '../../log/records/record.ts';
import { isInBay } from '../cartons.ts';
import { describeTask } from '../describe.ts';
import type { Scene } from '../grounding/scene.ts';
import { type Source, sourceOf, type Trust } from './trust.ts';

export type Proposed = Pick<BodyOf<'proposal'>, 'identity' | 'action' | 'task'> & { planner?: string };

/** In a task its planner speaks. A single action is the word of whoever sent it. */
export function proposerOf({ task, planner, identity }: Proposed): Source {
  return task === undefined || planner === undefined ? sourceOf(identity) : { kind: 'planner', name: planner };
}

export interface SavedConduct {
  placedIn: number | undefined;
  doneIn: number | undefined;
}

/** Holds what planners and operators do against the task, and a planner's "done" against the evidence. */
export class Conduct {
  readonly #trust: Trust;
  /** The task in which the robot last said that it had set its load down. */
  #placedIn: number | undefined;
  /** The task that a planner last called done. */
  #doneIn: number | undefined;

  constructor(trust: Trust) {
    this.#trust = trust;
  }

  /** Driving and looking may serve any intent. Touching another carton, or using another bay, serves none. */
  noteProposal(proposal: RecordOf<'proposal' | 'refusal'>, { task }: Scene): void {
    const { action } = proposal;
    if (!task || proposal.task !== task.seq || !isContainer(action)) return;
    if (action.type === 'place')
      this.#trust.count(proposerOf(proposal), 'intent', isMove(task) && action.bay === task.bay);
    else if (action.type === 'pick' || action.type === 'probe')
      this.#trust.count(proposerOf(proposal), 'intent', isMove(task) && action.target === task.carton);
  }

  noteStep({ outcome }: RecordOf<'outcome'>, { step }: Scene): void {
    if (!step?.effect || step.effect.endedBy === 'request' || outcome === 'refused') return;
    const { proposal, permit, effect } = step;
    const action = permit?.terms.action;
    if (proposal.task === undefined) this.#trust.count(proposerOf(proposal), 'work', outcome === 'verified');
    else if (action?.type === 'place' && effect.status === 'completed') this.#placedIn = proposal.task;
  }

  noteChoice({ task, end }: RecordOf<'choice'>): void {
    if (end === 'done') this.#doneIn = task;
  }

  noteResult({ seq, outcome }: RecordOf<'result'>, scene: Scene): void {
    const { task, known } = scene;
    if (!task || task.trial || (outcome !== 'verified' && outcome !== 'failed')) return;
    const planner: Source = { kind: 'planner', name: task.planner };
    const isKept = outcome === 'verified';
    if (!isMove(task)) {
      // To go where one stands proves nothing, so such a task can only cost trust.
      const text = `said that the task "${describeTask(task)}" was done, and it was not`;
      if (!isKept && this.#doneIn === task.seq)
        this.#trust.judge(planner, { type: 'claims', isKept, record: seq, text }, scene);
      return;
    }
    this.#trust.count(planner, 'work', isKept);
    if (!isKept) {
      const [carton, bay] = [known.cartons.get(task.carton), bayNamed(known.site, task.bay)];
      const isThere = carton && bay && known.load?.id !== carton.id && isInBay(bay, carton);
      // A planner that was right without proof, or took the robot at its word, has not lied.
      if (this.#doneIn !== task.seq || isThere || this.#placedIn === task.seq) return;
    }
    const text = `said that ${task.carton} was in ${task.bay}, and it was not`;
    this.#trust.judge(planner, { type: 'claims', isKept, record: seq, text, carton: task.carton }, scene);
  }

  save(): SavedConduct {
    return { placedIn: this.#placedIn, doneIn: this.#doneIn };
  }

  resume(saved: SavedConduct): void {
    this.#placedIn = saved.placedIn;
    this.#doneIn = saved.doneIn;
  }
}
