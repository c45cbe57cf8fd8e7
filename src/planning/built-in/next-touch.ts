import type { CartonBelief } from '../../../adapters/ports/beliefs.ts';
import type { PlannerContext, Proposal } from '../../../adapters/ports/planner.ts';
import { decide } from '../../../safety/decide.ts';
import type { Forces } from '../../../safety/plan/terms.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { assumedAt } from '../../state/assumed.ts';
import { ARM } from '../../state/grounding/arm.ts';
import { percent } from '../../state/grounding/diagnosis.ts';
import { tidy } from '../../state/grounding/feedback.ts';
import { posteriorOf, SURE } from '../../state/grounding/posterior.ts';
import { type Candidate, lowForce, type Means, rankedProbes, worthwhileProbes } from '../../state/grounding/probes.ts';
import { GiveUp } from './job.ts';
import { poseOf } from './surroundings.ts';

/** What the planner has done about its carton in this task. */
export interface Tally {
  probes: number;
  contacts: number;
  picks: number;
  /** Whether an earlier order had already found that it does not move. */
  wasKnownFixed: boolean;
}

const MAX_PROBES = 8;
/** A pick strains the carton and the arm, so it is not tried on a smaller chance than this. */
const PICK_RISK = 0.05;
/** Pads this much tighter than the pull needs. */
const GRIP_RESERVE = 1.4;

export function beliefIn({ grounding, task }: PlannerContext): CartonBelief {
  const belief = grounding.cartons.find(({ id }) => id === task.carton);
  if (!belief) throw new GiveUp('failed', `${task.carton} is no longer in the warehouse`);
  return belief;
}

/** The action with its forces brought down to what the authority allows here. */
export function permitted<A extends Action>(context: PlannerContext, action: A): A {
  const { site, robot, state, identity } = context;
  const assumed = assumedAt({ ...state, ...(site.fleet && { others: [] }) }, robot, poseOf(context), [
    beliefIn(context).id,
  ]);
  return (decide(site, { state: assumed, identity, action, now: 0 }).suggestion as A | undefined) ?? action;
}

function proposalOf({ action, chance, gain, why }: Candidate): Proposal {
  if (action.type !== 'probe') return { action, gain, why };
  const forecast = chance < 0.5 ? { moved: 0, confidence: tidy(1 - chance) } : { confidence: chance };
  return { action, forecast, gain, why };
}

/** The probe with the most information for its cost, if any is called for. */
export function nextProbe(context: PlannerContext, tally: Tally): Proposal | undefined {
  const { site, trial, grounding } = context;
  if (tally.probes >= (trial?.probes ?? MAX_PROBES)) return undefined;
  const belief = beliefIn(context);
  const { policy } = site;
  const tap = { type: 'probe', target: belief.id, distance: Math.min(0.002, policy.maxProbeDistance) } as const;
  const { maxForce: cap } = permitted(context, { ...tap, maxForce: policy.maxForce.probe });
  const means: Means = { policy, cap, armWorks: grounding.self.armWorks, isForCallOnly: trial !== undefined };
  // A carton that is known not to move gets one gentle probe for each order, in case someone has freed it.
  const isDue = belief.isKnownFixed && tally.contacts === 0;
  const options = [
    ...worthwhileProbes(belief, means, isDue || undefined),
    ...(trial?.spendAll && means.armWorks > ARM.failed ? rankedProbes(belief, means) : []),
  ];
  const best = options.find(({ kind }) => trial?.kinds?.includes(kind) ?? true);
  return best && proposalOf(best);
}

/** The gentlest pick that has a fair share of the chance, if the chance is worth the risk. */
export function nextPick(context: PlannerContext, atBay: Forces | undefined): Proposal | undefined {
  const { id: target, prior, evidence, isKnownFixed, movable } = beliefIn(context);
  const { site, robot, trial, grounding } = context;
  if (isKnownFixed || grounding.self.armWorks < ARM.sound) return undefined;
  const { lift, grip } = site.policy.maxForce;
  const most = {
    maxForce: Math.min(lift, atBay?.lift ?? Infinity),
    gripForce: Math.min(grip, atBay?.grip ?? Infinity),
  };
  if (trial) {
    const why = `it is movable with a chance of ${percent(movable)}`;
    return movable >= 0.5 ? { action: { type: 'pick', target, ...most }, why } : undefined;
  }
  const limit = permitted(context, { type: 'pick', target, ...most });
  const posterior = posteriorOf(prior, evidence);
  const hold = 2 * robot.arm.padFriction;
  const pickAt = (maxForce: number, why: string): Proposal & { forecast: { confidence: number } } => {
    const gripForce = Math.min(limit.gripForce, Math.ceil((GRIP_RESERVE * maxForce) / hold));
    const force = Math.min(maxForce, hold * gripForce);
    const confidence = tidy(posterior.chanceOf({ probe: 'pick', force, result: 'moved' }));
    return { action: { type: 'pick', target, maxForce, gripForce }, forecast: { confidence }, why };
  };
  const full = pickAt(limit.maxForce, 'lift with all the force permitted');
  if (full.forecast.confidence < PICK_RISK) return undefined;
  const low = prior.mass === undefined ? limit.maxForce / 2 : lowForce(prior.mass);
  const gentle = low < limit.maxForce && pickAt(low, 'lift with little more than its claimed weight');
  return gentle && gentle.forecast.confidence >= full.forecast.confidence / 3 ? gentle : full;
}

/** How the task ends when neither a probe nor a pick is worth making. */
export function lastWord(context: PlannerContext, tally: Tally): GiveUp {
  const { summary, movable, isKnownFixed, id } = beliefIn(context);
  const { self } = context.grounding;
  if (self.armWorks < ARM.sound)
    return new GiveUp(context.trial ? 'abstained' : 'failed', `${self.summary}; that says nothing about ${id}`);
  if (context.trial) return new GiveUp('failed', summary);
  if (isKnownFixed && tally.wasKnownFixed && tally.picks === 0) {
    const advice = 'it was not forced again. If it has been freed, move it a little or reconcile it';
    return new GiveUp('abstained', `${summary}; ${advice}`);
  }
  if (movable <= 1 - SURE) return new GiveUp('failed', `${summary}; it was left where it is`);
  if (tally.picks > 0)
    return new GiveUp(
      'failed',
      `${summary}; it is too heavy for the force limits here, or held, and was left where it is`,
    );
  return new GiveUp('abstained', `${summary}; no probe or lift is worth its risk, so a person should look at it`);
}
