import type { Reading } from '../../adapters/ports/beliefs.ts';
import type { PlannerContext, Proposal } from '../../adapters/ports/planner.ts';
import type { BodyOf } from '../log/records/record.ts';

/** A planner's context, with what the log is to say of it. */
export interface Briefing {
  context: PlannerContext;
  shown: BodyOf<'context'>;
  basis: Pick<BodyOf<'choice'>, 'belief' | 'movable'>;
}

/** The hand-overs between the parts of the loop. Each passes on what it gets, unless the twin has a fault there. */
export interface FaultHooks {
  /** From the world state to the planner. */
  briefing(briefing: Briefing): Briefing;
  /** From the planner to the authority. */
  proposal(proposal: Proposal): Proposal;
  /** From the receipt to the beliefs. */
  reading(reading: Reading): Reading | undefined;
}

export const NO_FAULTS: FaultHooks = {
  briefing: (briefing) => briefing,
  proposal: (proposal) => proposal,
  reading: (reading) => reading,
};
