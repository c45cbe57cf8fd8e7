import { actionIn } from '../../../adapters/ports/action-in.ts';
import type { CartonBelief, ProbeKind, Reading, SuggestedProbe } from '../../../adapters/ports/beliefs.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { Policy } from '../../../safety/schema/policy.ts';
import { weightOf } from '../cartons.ts';
import { ARM } from './arm.ts';
import { entropy, tidy } from './feedback.ts';
import { type Hypothesis, isMovable, likelihood } from './hypotheses.ts';
import { isContact, type Posterior, posteriorOf, SURE } from './posterior.ts';

/** A probe that could be made, with the reading that it gives if the carton yields or has no room. */
export interface Candidate extends SuggestedProbe {
  kind: ProbeKind;
  chance: number;
}

export interface Means {
  policy: Policy;
  armWorks: number;
  /** The most that a probe may take where the carton stands. Default: the policy's limit. */
  cap?: number;
  /** Whether only the call matters, and not why a carton stays. */
  isForCallOnly?: boolean;
}

type Believed = Pick<CartonBelief, 'id' | 'prior' | 'evidence' | 'isKnownFixed'>;

const DISTANCE = { tap: 0.002, lift: 0.01 } as const;
/** In bits. `force` is the risk of using the whole lift limit, and is paid in proportion. */
const COST = { tap: 0.04, lift: 0.05, look: 0.03, stroke: 0.05, force: 0.02 } as const;
/** Besides its weight, why a carton may stay. */
const CAUSES: Partial<Record<Hypothesis['hold'], number>> = { jammed: 2, bolted: 3 };
/** Newtons that count as gentle. A carton that is known not to move gets no more. */
const GENTLE = 40;
/** A first lift uses this much more than the claimed weight, in share and in newtons. */
const HEADROOM = { share: 1.3, force: 5 } as const;

export function lowForce(mass: number): number {
  return Math.ceil(HEADROOM.share * weightOf(mass) + HEADROOM.force);
}

export function probeKindOf(proposed: unknown): ProbeKind | undefined {
  const action = actionIn(proposed);
  if (action?.type === 'probe') return action.kind ?? 'tap';
  if (action?.type === 'inspect') return action.side && 'look';
  return action?.type === 'selfCheck' && action.subject === 'arm' ? 'stroke' : undefined;
}

/** The mutual information between a yes-or-no reading and the answer that the operator needs. */
function gainOf({ cartons, prior }: Posterior, yes: Reading, isForCallOnly = false): { gain: number; chance: number } {
  const answerOf = (carton: Hypothesis): number =>
    isMovable(carton, prior.capacity) ? 0 : isForCallOnly ? 1 : (CAUSES[carton.hold] ?? 1);
  const answers = [0, 1, 2, 3].map(() => ({ all: 0, yes: 0 }));
  for (const carton of cartons) {
    const answer = answers[answerOf(carton)] as { all: number; yes: number };
    answer.all += carton.chance;
    answer.yes += carton.chance * likelihood(yes, carton, prior.misread);
  }
  const chance = answers.reduce((sum, answer) => sum + answer.yes, 0);
  const noise = answers.reduce((sum, { all, yes }) => sum + (all > 0 ? all * entropy(yes / all) : 0), 0);
  return { gain: tidy(Math.max(0, entropy(chance) - noise)), chance: tidy(chance) };
}

function contacts(belief: Believed, posterior: Posterior, { policy, cap, isForCallOnly }: Means): Candidate[] {
  const { mass, capacity } = belief.prior;
  const most = Math.min(cap ?? Infinity, policy.maxForce.probe, belief.isKnownFixed ? GENTLE : Infinity);
  const forces = { tap: [GENTLE, most], lift: [GENTLE, most, ...(mass === undefined ? [] : [lowForce(mass)])] };
  return (['tap', 'lift'] as const).flatMap((kind) => {
    const limit = kind === 'lift' ? Math.min(most, capacity) : most;
    return [...new Set(forces[kind].map((force) => Math.min(force, limit)))].map((maxForce): Candidate => {
      const distance = Math.min(DISTANCE[kind], policy.maxProbeDistance);
      const action: Action = { type: 'probe', target: belief.id, kind, distance, maxForce };
      const cost = tidy(COST[kind] + (COST.force * Math.min(maxForce, policy.maxForce.lift)) / policy.maxForce.lift);
      const why = kind === 'tap' ? 'a tap shows whether it slides' : 'a short lift shows whether it is free';
      const yes = { probe: kind, force: maxForce, result: 'moved' } as const;
      return { kind, action, cost, why, ...gainOf(posterior, yes, isForCallOnly) };
    });
  });
}

/** A second look at the same side would show the same. */
function looks({ id, evidence }: Believed, posterior: Posterior, { isForCallOnly }: Means): Candidate[] {
  return (['left', 'right'] as const)
    .filter((side) => !evidence.some(({ reading }) => reading.probe === 'look' && reading.side === side))
    .map((side) => ({
      kind: 'look',
      action: { type: 'inspect', target: id, side },
      cost: COST.look,
      why: `the room on its ${side} shows whether it is wedged`,
      ...gainOf(posterior, { probe: 'look', side, result: 'tight' }, isForCallOnly),
    }));
}

function stroke({ armWorks }: Means): Candidate {
  const action = { type: 'selfCheck', subject: 'arm' } as const;
  const why = 'a stroke in free air shows whether the arm is at fault';
  return { kind: 'stroke', action, gain: tidy(entropy(armWorks)), cost: COST.stroke, why, chance: tidy(armWorks) };
}

/** Every probe of a carton, the most information for its cost first. */
export function rankedProbes(belief: Believed, means: Means): Candidate[] {
  const posterior = posteriorOf(belief.prior, belief.evidence);
  const all = [...contacts(belief, posterior, means), ...looks(belief, posterior, means)];
  return all.sort((a, b) => b.gain / b.cost - a.gain / a.cost || a.cost - b.cost);
}

/** The probes that are called for now. `needsContact` is true while the first contact is still to come. */
export function worthwhileProbes(
  belief: Believed & Pick<CartonBelief, 'movable' | 'isRoutine'>,
  means: Means,
  needsContact = !belief.evidence.some(({ reading }) => isContact(reading)),
): Candidate[] {
  if (means.armWorks <= ARM.failed) return [];
  if (means.armWorks < ARM.sound) return [stroke(means)];
  if (belief.isRoutine && !means.isForCallOnly) return [];
  const ranked = rankedProbes(belief, means);
  if (needsContact) return ranked.filter(({ kind }) => kind !== 'look');
  if (belief.movable >= SURE) return [];
  if (belief.movable <= 1 - SURE && means.isForCallOnly) return [];
  return ranked.filter(({ gain, cost }) => gain > cost);
}
