import type { PlannerContext } from '../../../adapters/ports/planner.ts';
import { isMove } from '../../../adapters/ports/task.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { destinationOf } from '../../evidence/arrival.ts';
import { describeAction } from '../../state/describe.ts';
import { probeKindOf } from '../../state/grounding/probes.ts';
import { type Allowance, beliefBrief, lessonsBrief } from '../tools/beliefs.ts';
import { cartonsBrief, robotBrief, siteBrief } from '../tools/briefing.ts';
import { dataText } from '../tools/data-text.ts';
import { adviceFor } from './advice.ts';

const MAX_CARTONS = 3;
const MAX_STEPS = 8;

const TRIAL = `This is a trial. Nothing is picked up or delivered: you only make the call whether the carton is movable.
To call it movable, call pick on it. To call it fixed, call conclude with "failed". Either ends the trial.
Any other end makes no call. A probe beyond the budget, or of a kind that is not listed, is refused.
The kinds are tap and lift (probe), look (inspect with a side) and stroke (selfCheck of the arm).`;

function allowanceOf({ trial, history }: PlannerContext): Allowance | undefined {
  const spent = history.filter(({ action, effect }) => effect && probeKindOf(action)).length;
  return trial && { probes: Math.max(0, trial.probes - spent), kinds: trial.kinds };
}

function visitLine({ task, site }: PlannerContext): string {
  const { verb, carton, bay, rack } = task;
  if (rack !== undefined)
    return `Task: goTo each slot of this rack as the bay RACK-01-1, RACK-02-1 and so on, and touch nothing: ${dataText({ rack })}`;
  if (carton !== undefined) return `Task: inspect this carton, and touch nothing: ${dataText({ carton })}`;
  const to = dataText(bay === undefined ? { pose: destinationOf(site, task) } : { bay });
  return verb === 'go'
    ? `Task: drive here, with any heading if none is given, and touch nothing: ${to}`
    : `Task: drive to this bay, inspect each carton in it, and end facing it: ${to}`;
}

function taskLines(context: PlannerContext): string[] {
  const { task, trial } = context;
  if (!isMove(task)) return [visitLine(context)];
  if (!trial) return [`Task: move this carton to this bay: ${dataText(task)}`];
  const { probes, kinds, spendAll } = trial;
  const spending =
    spendAll && probes > 0 ? ['Make every probe of the budget before your call, even if you are sure.'] : [];
  return [TRIAL, ...spending, `Trial, with its budget of probes: ${dataText({ carton: task.carton, probes, kinds })}`];
}

/** What a model is told of its context: all of it at first, and then what has changed. */
export class News {
  readonly #told = new Map<string, string>();

  opening(context: PlannerContext): string {
    const { task, state, history } = context;
    const done = history.slice(-MAX_STEPS).map(({ action, outcome }) => `${describeAction(action)}: ${outcome}`);
    const { belief = null, learned = {} } = this.#changed(context);
    const advice = history.length === 0 ? adviceFor(context) : undefined;
    return [
      `Site, with what is nearest: ${dataText(siteBrief(context, task.bay))}`,
      `Cartons: ${dataText(cartonsBrief(context, state.cartons, MAX_CARTONS, task.carton))}`,
      `Robot: ${dataText(robotBrief(context))}`,
      `Beliefs: ${dataText({ belief, learned })}`,
      ...(done.length > 0 ? [`Your last steps: ${dataText(done)}`] : []),
      ...taskLines(context),
      ...(advice ? [dataText({ advice })] : []),
    ].join('\n');
  }

  after(result: { next?: Action }, context: PlannerContext): string {
    const carton = context.state.cartons.find(({ id }) => id === context.task.carton);
    return dataText({
      ...result,
      robot: robotBrief(context),
      cartonAt: carton?.pose,
      ...this.#changed(context),
      probesLeft: allowanceOf(context)?.probes,
      advice: adviceFor(context, result.next),
    });
  }

  #changed(context: PlannerContext): { belief?: object; learned?: object } {
    const { task, grounding } = context;
    const own = grounding.cartons.find(({ id }) => id === task.carton);
    const now = { belief: own && beliefBrief(own, allowanceOf(context)), learned: lessonsBrief(grounding) };
    const isNews = ([part, brief]: [string, object | undefined]): boolean => {
      // Neither time passing nor one more sighting is news.
      const text = dataText({ ...brief, observed: undefined, presence: own && own.presence > 0.5 });
      const isChanged = this.#told.get(part) !== text;
      this.#told.set(part, text);
      return isChanged;
    };
    return Object.fromEntries(Object.entries(now).filter(isNews));
  }
}
