import type { Proposal } from '../../adapters/ports/planner.ts';
import type { BodyOf } from '../log/records/record.ts';
import { storedAction } from './excerpt.ts';
import { plainCopy } from './plain-copy.ts';

export const MAX_WHY = 2000;

export function whyOf({ why }: Proposal): { why?: string } {
  return typeof why === 'string' ? { why: why.slice(0, MAX_WHY) } : {};
}

/** A proposal as its planner gave it. */
export function choiceOf(
  proposal: Proposal,
  by: Pick<BodyOf<'choice'>, 'task' | 'planner' | 'belief' | 'movable'>,
): BodyOf<'choice'> {
  const { gain } = proposal;
  const expected = typeof gain === 'number' && Number.isFinite(gain) ? { gain } : {};
  return { type: 'choice', ...by, ...storedAction(plainCopy(proposal.action)), ...whyOf(proposal), ...expected };
}
