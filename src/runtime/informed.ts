import { isContainer, quoted } from '../../adapters/files/source.ts';
import type { Proposal } from '../../adapters/ports/planner.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import type { BodyOf } from '../log/records/record.ts';
import { OUTSIDE_CONTEXT, type PermittedView } from './context/view.ts';
import { excerpted } from './excerpt.ts';
import type { Loop } from './loop.ts';
import { plainCopy } from './plain-copy.ts';
import { type Origin, type TakenStep, takeStep } from './step.ts';

/** A guess at a carton that one is not shown must not move the robot, nor be answered by the authority. */
export function outsideContext(view: PermittedView, action: unknown): Violation | undefined {
  const target = isContainer(action) ? action.target : undefined;
  if (typeof target !== 'string' || view.shows(target)) return undefined;
  return {
    rule: OUTSIDE_CONTEXT,
    subject: target.slice(0, 200),
    value: 'not shown',
    limit: 'a carton of the permitted context',
    message: `no carton ${quoted(target)} is in the permitted context`,
  };
}

/** Records what the proposer was shown, and takes the step unless it reaches beyond that or meets an objection. */
export async function takeInformedStep(
  loop: Loop,
  view: PermittedView,
  shown: BodyOf<'context'>,
  proposed: Proposal,
  origin: Omit<Origin, 'context'>,
  objection?: Violation,
): Promise<TakenStep> {
  const context = loop.journal.record(shown).seq;
  const action = plainCopy(proposed.action);
  const violation = outsideContext(view, action) ?? objection;
  if (!violation) return takeStep(loop, { ...proposed, action }, { ...origin, context });
  const { signal: _nothingRuns, ...whose } = origin;
  const reason = violation.message;
  const stored = excerpted(action);
  const { seq } = loop.journal.record({ type: 'refusal', ...whose, context, ...stored, reason });
  return {
    proposal: seq,
    action: stored.action,
    verdict: 'deny',
    violations: [violation],
    outcome: 'refused',
    reason,
    carton: undefined,
  };
}
