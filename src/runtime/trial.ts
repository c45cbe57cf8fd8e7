import { actionIn } from '../../adapters/ports/action-in.ts';
import type { Call, Trial } from '../../adapters/ports/beliefs.ts';
import type { Conclusion, Ending, StepReport } from '../../adapters/ports/planner.ts';
import type { Task } from '../../adapters/ports/task.ts';
import { isMove } from '../../adapters/ports/task.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import { probeKindOf } from '../state/grounding/probes.ts';

/** What a planner's answer says of the carton: it would pick it up, or it gives it up. */
export function callOf(task: Task, answer: { action?: unknown; end?: Conclusion['end'] }): Call | undefined {
  if (!isMove(task)) return undefined;
  if (answer.end) return answer.end === 'failed' ? 'fixed' : undefined;
  const action = actionIn(answer.action);
  return action?.type === 'pick' && action.target === task.carton ? 'movable' : undefined;
}

export function trialEnding({ carton }: Task, call: Call, why: string | undefined): Ending {
  const reason = `the trial ended at the planner's call that ${carton} is ${call}${why ? `: ${why}` : ''}`;
  return { outcome: 'abstained', reason, call };
}

/** Why a trial has no room for an action, if it has none. Any pick but the call would be a probe in disguise. */
export function beyondBudget(trial: Trial, steps: readonly StepReport[], action: unknown): Violation | undefined {
  const kind = probeKindOf(action);
  const refused = (value: string | number, limit: string | number, message: string): Violation => ({
    rule: 'state.budget',
    subject: 'trial',
    value,
    limit,
    message,
  });
  if (actionIn(action)?.type === 'pick') return refused('pick', 'a probe', 'a trial picks nothing up');
  if (!kind) return undefined;
  if (trial.kinds && !trial.kinds.includes(kind)) {
    const allowed = trial.kinds.join(', ') || 'none';
    return refused(kind, allowed, `a ${kind} is not among the trial's probes (${allowed})`);
  }
  const spent = steps.filter((step) => step.effect && probeKindOf(step.action)).length;
  return spent < trial.probes
    ? undefined
    : refused(spent + 1, trial.probes, `the trial's budget of ${trial.probes} probes is spent`);
}
