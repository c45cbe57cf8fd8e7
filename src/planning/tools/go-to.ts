import type { StepReport } from '../../../adapters/ports/planner.ts';
import { reportBrief } from './briefing.ts';
import type { ActionRequest, RouteAnswer } from './requests.ts';

/** A route begins with at most this many moves that only get the robot clear. */
const MAX_MOVES = 5;

/** Asks for a route and proposes it, move by move. It is resumed with the report on each, and ends with the tool's answer. */
export async function* goTo(findRoute: () => Promise<RouteAnswer>): AsyncGenerator<ActionRequest, object, StepReport> {
  const moves: object[] = [];
  while (moves.length < MAX_MOVES) {
    const { action, arrives, next, reason } = await findRoute();
    if (!action) return { arrived: false, reason, moves };
    const report = yield { action, why: reason };
    moves.push(reportBrief(report));
    if (report.outcome !== 'verified') return { arrived: false, moves };
    if (arrives) return { arrived: true, next, moves };
  }
  return { arrived: false, reason: 'the robot is not yet clear; ask again', moves };
}
