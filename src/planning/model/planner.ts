import { isDeepStrictEqual } from 'node:util';
import { Endpoint, type EndpointOptions } from '../../../adapters/model/endpoint.ts';
import type { Conclusion, Planner, PlannerContext, Proposal, StepReport } from '../../../adapters/ports/planner.ts';
import type { Steps } from '../built-in/job.ts';
import { reportBrief } from '../tools/briefing.ts';
import { goTo } from '../tools/go-to.ts';
import { withIds } from '../tools/ids.ts';
import type { RobotRequest } from '../tools/robot-tools.ts';
import { routeTo } from '../tools/route.ts';
import { Budget, type BudgetOptions } from './budget.ts';
import { Dialogue } from './dialogue.ts';

export type ModelOptions = EndpointOptions & BudgetOptions;

/** A model that has not revised after this many refusals in a row will not. */
const MAX_REFUSALS = 8;

function hopeless({ history, state }: PlannerContext): Conclusion | undefined {
  if (state.latch) return { end: 'refused', reason: `motion waits for a reset: ${state.latch}` };
  const recent = history.slice(-MAX_REFUSALS);
  if (recent.length < MAX_REFUSALS || recent.some(({ outcome }) => outcome !== 'refused')) return undefined;
  const reason = `${MAX_REFUSALS} of the model's proposals in a row were refused; the last: ${recent.at(-1)?.reason}`;
  return { end: 'refused', reason };
}

/** The log gets the information that the picker expected of a probe. A model's own figure would be only a claim. */
function withGain(proposal: Proposal, { grounding }: PlannerContext): Proposal {
  const suggested = [...grounding.cartons.flatMap(({ probes }) => probes), ...grounding.experience.probes];
  const gain = suggested.find(({ action }) => isDeepStrictEqual(action, proposal.action))?.gain;
  return gain === undefined ? proposal : { ...proposal, gain };
}

async function* plan(dialogue: Dialogue, first: PlannerContext): Steps<Conclusion> {
  let context = first;

  async function* propose(proposal: Proposal): Steps<StepReport> {
    context = yield proposal;
    return context.history.at(-1) as StepReport;
  }

  async function* carryOut(request: RobotRequest): Steps<object> {
    if (request.kind === 'act') {
      const action = withIds(request.proposal.action as object, context);
      return reportBrief(yield* propose(withGain({ ...request.proposal, action }, context)));
    }
    if (request.kind === 'findRoute') return await routeTo(context, request.to);
    const trip = goTo(() => routeTo(context, request.to));
    let move = await trip.next();
    while (!move.done) move = await trip.next(yield* propose(move.value));
    return move.value;
  }

  for (;;) {
    const end = hopeless(context);
    if (end) return end;
    const request = await dialogue.next(context);
    if (request.kind === 'conclude') return request.conclusion;
    const result = yield* carryOut(request);
    dialogue.answer(result, context);
  }
}

/** Lets a model behind an OpenAI-compatible endpoint plan. Throws an InputError for a bad address or key. */
export function modelPlanner(options: ModelOptions): Planner {
  const endpoint = new Endpoint(options);
  return {
    name: `model:${options.model}`,
    isModel: true,
    begin() {
      let steps: Steps<Conclusion> | undefined;
      return async (context) => {
        steps ??= plan(new Dialogue(endpoint, new Budget(options), context), context);
        return (await steps.next(context)).value;
      };
    },
  };
}
