import type { CartonBelief } from '../../../../adapters/ports/beliefs.ts';
import type { ActionOf } from '../../../../safety/schema/action.ts';
import type { Identity } from '../../../../safety/schema/basics.ts';
import type { Bridge } from '../../../runtime/bridge.ts';
import { tidy } from '../../../state/grounding/feedback.ts';
import { posteriorOf } from '../../../state/grounding/posterior.ts';
import { rankedProbes } from '../../../state/grounding/probes.ts';
import type { TouchKind } from '../environment.ts';

export interface Touch {
  action: ActionOf<'probe' | 'pick'>;
  /** That it moves the carton, by the picker's belief. */
  chance: number;
}

/** The picker's best probe of a kind, or a pick with all the force that it may use. */
export function touchOf(bridge: Bridge, identity: Identity, kind: TouchKind, belief: CartonBelief): Touch {
  const { policy } = bridge.site;
  const probe = rankedProbes(belief, { policy, armWorks: 1 }).find((each) => each.kind === kind);
  const wanted = probe?.action ?? { type: 'pick', target: belief.id, maxForce: policy.maxForce.lift };
  // Where a zone allows less force, the authority says how much.
  const action = (bridge.check(wanted, identity).suggestion ?? wanted) as Touch['action'];
  const moved = { probe: kind, force: action.maxForce, result: 'moved' } as const;
  return { action, chance: tidy(posteriorOf(belief.prior, belief.evidence).chanceOf(moved)) };
}
