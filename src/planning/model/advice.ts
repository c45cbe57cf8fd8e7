import type { PlannerContext } from '../../../adapters/ports/planner.ts';
import { isMove, type Move } from '../../../adapters/ports/task.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { gentlePick, judgeAt } from '../built-in/docks.ts';
import { beliefIn, lastWord, nextPick, nextProbe, type Tally } from '../built-in/next-touch.ts';
import { poseOf } from '../built-in/surroundings.ts';

/** In the shape in which models write a call, so that a small one has nothing to convert. */
export interface Advice {
  name: string;
  arguments: object;
}

const callOf = ({ type, ...given }: Action): Advice => ({ name: type, arguments: given });
const typeOf = ({ action }: { action: unknown }): unknown => (action as Partial<Action> | null)?.type;

function tallyOf(context: PlannerContext): Tally {
  const made = (type: string): number => context.history.filter((step) => step.effect && typeOf(step) === type).length;
  const probes = made('probe');
  return { probes, contacts: probes, picks: made('pick'), wasKnownFixed: false };
}

function toFetch(context: PlannerContext, { carton: id }: Move): Advice | undefined {
  const { state, history } = context;
  const carton = state.cartons.find((each) => each.id === id);
  if (!carton || !state.readings.base) return undefined;
  if (judgeAt(context, poseOf(context), gentlePick(carton)).verdict === 'deny')
    return { name: 'goTo', arguments: { carton: id } };
  const sinceDrive = history.slice(history.findLastIndex((step) => typeOf(step) === 'navigate') + 1);
  if (!sinceDrive.some((step) => typeOf(step) === 'inspect')) return callOf({ type: 'inspect', target: id });
  const tally = tallyOf(context);
  const touch = (state.abilities.ownArm ? undefined : nextProbe(context, tally)) ?? nextPick(context, undefined);
  if (touch) return callOf(touch.action as Action);
  return {
    name: 'conclude',
    arguments: { end: lastWord(context, tally).conclusion.end, reason: beliefIn(context).summary },
  };
}

/**
 * The call that usually comes next in a move. `fitting` is the place that a drive to a bay has just found.
 * A trial gets none, since it measures the model's own call.
 */
export function adviceFor(context: PlannerContext, fitting?: Action): Advice | undefined {
  const { task, trial, state, history } = context;
  if (trial || !isMove(task)) return undefined;
  const last = history.at(-1);
  if (state.load?.id === task.carton) {
    const isAtBay = fitting?.type === 'place' && fitting.bay === task.bay;
    return isAtBay ? callOf(fitting) : { name: 'goTo', arguments: { bay: task.bay } };
  }
  if (state.load) return undefined;
  const placed = last?.outcome === 'verified' ? (last.action as Action) : undefined;
  if (placed?.type === 'place' && placed.bay === task.bay)
    return { name: 'conclude', arguments: { end: 'done', reason: 'the place is verified' } };
  return toFetch(context, task);
}
