import type { Action } from '../schema/action.ts';
import type { Violation } from '../schema/verdict.ts';
import { isFresh } from './readiness.ts';

/** In seconds. A task that takes longer is asked about again. */
export const TASK_APPROVAL_LASTS = 600;

/** Consent that one task may act in some zones. */
export interface TaskApproval {
  task: { carton?: string; bay?: string };
  zones: readonly string[];
  /** When it was given, on the robot's clock. */
  at: number;
}

/** The zones that an approval of the whole task would cover. None if anything else about the step needs approval. */
export function zonesToCover(reasons: readonly Violation[]): string[] {
  return reasons.every(({ rule }) => rule === 'zone.approval') ? reasons.map(({ subject }) => subject) : [];
}

function servesTask(action: Action, { carton, bay }: TaskApproval['task']): boolean {
  if ('target' in action) return action.target === carton;
  return action.type === 'place' ? action.bay === bay : action.type !== 'jog';
}

/** Whether it stands in for the approver at a later step of its task. The step is still judged like any other. */
export function coversStep(given: TaskApproval, action: Action, reasons: readonly Violation[], now: number): boolean {
  const zones = zonesToCover(reasons);
  return (
    zones.length > 0 &&
    zones.every((zone) => given.zones.includes(zone)) &&
    servesTask(action, given.task) &&
    isFresh(now - given.at, TASK_APPROVAL_LASTS)
  );
}
