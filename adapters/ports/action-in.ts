import { compiledAction } from '../../safety/judge.ts';
import type { Action } from '../../safety/schema/action.ts';

/** What a planner proposed, if that is an action. */
export function actionIn(proposed: unknown): Action | undefined {
  // A failed parse builds an error, which is slow.
  return proposed === undefined ? undefined : compiledAction.safeParse(proposed).data;
}
