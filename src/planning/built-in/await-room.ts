import { actionIn } from '../../../adapters/ports/action-in.ts';
import type { PlannerContext } from '../../../adapters/ports/planner.ts';
import { type Capsule, type Holding, holdingsNear } from '../../../safety/fleet/capsule.ts';
import { judge } from '../../../safety/judge.ts';
import { movesBase } from '../../../safety/schema/action.ts';
import { lineOfMove, standingRoom } from './room.ts';

/** In seconds. After that the action is proposed all the same, and its denial leads to another plan. */
const WAIT = { look: 0.5, most: 45 } as const;
const MARGIN = 0.01;

/** The standing robots in whose space this one seems to be, after a wrong pose or a push. No move is allowed from there. */
export function robotsAround(context: PlannerContext): Holding[] {
  const standing = context.lanes?.holdings().filter(({ isDriving }) => !isDriving) ?? [];
  return context.state.readings.base ? holdingsNear([standingRoom(context)], standing) : [];
}

/** In a fleet, waits until the space that an action needs is free. It is wished for ahead of all else, as the robot can do nothing else first. */
export async function awaitRoom(context: PlannerContext, proposed: unknown): Promise<void> {
  const { lanes, site, state, identity, now, signal } = context;
  const action = lanes && actionIn(proposed);
  if (!action) return;
  const judged = judge(site, { state: { ...state, others: [] }, identity, action, now });
  const reserved = judged.verdict === 'allow' ? judged.terms.reserved : undefined;
  if (!reserved) return;
  const line = movesBase(action) ? lineOfMove(context, action) : undefined;
  const whole = [...reserved, ...(line?.part(0, line.length, (reserved[0] as Capsule).radius) ?? [])];
  const isTaken = (): boolean =>
    holdingsNear(whole, lanes.holdings(), MARGIN).some(
      (other) => !other.isDriving || holdingsNear(reserved, [other], MARGIN).length > 0,
    );
  for (let waited = 0; waited < WAIT.most && isTaken() && !signal.aborted; waited += WAIT.look) {
    lanes.wishFirst(whole);
    await lanes.pause(WAIT.look);
  }
  lanes.wishFirst();
}
