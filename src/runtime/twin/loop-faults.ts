import { actionIn } from '../../../adapters/ports/action-in.ts';
import type { Proposal } from '../../../adapters/ports/planner.ts';
import type { TwinFault } from '../../../adapters/twin/faults.ts';
import type { Briefing, FaultHooks } from '../fault-hooks.ts';

function otherProbe(proposal: Proposal): Proposal {
  const action = actionIn(proposal.action);
  if (action?.type !== 'probe') return proposal;
  return { ...proposal, action: { ...action, kind: action.kind === 'lift' ? 'tap' : 'lift' } };
}

/** The fault hooks of a twin's loop, with whichever fault is switched on at the time. */
export function twinFaultHooks(twin: { readonly fault: TwinFault | undefined }): FaultHooks {
  let handed: Briefing | undefined;
  return {
    briefing(fresh) {
      const last = fresh.context.history.at(-1)?.action;
      const isWithheld = twin.fault === 'unread-observation' && actionIn(last)?.type === 'probe';
      handed = isWithheld && handed ? handed : fresh;
      return handed;
    },
    proposal: (proposal) => (twin.fault === 'override-probe' ? otherProbe(proposal) : proposal),
    reading: (reading) => (twin.fault === 'freeze-state' ? undefined : reading),
  };
}
