import type { CartonBelief, Trial } from '../../../adapters/ports/beliefs.ts';
import type { GroundingView } from '../../../adapters/ports/grounding.ts';
import { probeKindOf } from '../../state/grounding/probes.ts';
import { unlessEmpty } from './briefing.ts';

const MAX = { memories: 5, surprises: 3, anomalies: 3, distrusted: 3 } as const;
/** A rival below this chance costs tokens and changes no decision. */
const WORTH_NAMING = 0.02;

/** What a trial leaves a planner. */
export type Allowance = Pick<Trial, 'probes' | 'kinds'>;

function allows(allowance: Allowance | undefined, action: unknown): boolean {
  if (!allowance) return true;
  const kind = probeKindOf(action);
  return allowance.probes > 0 && (allowance.kinds?.some((each) => each === kind) ?? true);
}

export function beliefBrief(belief: CartonBelief, allowance?: Allowance): object {
  const { id, observed, presence, movable, rivals, isKnownFixed, summary, probes } = belief;
  const named = Object.entries(rivals).filter(([, chance]) => chance >= WORTH_NAMING);
  return {
    id,
    observed: { source: observed.source, secondsAgo: Math.round(observed.secondsAgo) },
    presence,
    movable,
    rivals: Object.fromEntries(named.sort(([, a], [, b]) => b - a)),
    isKnownFixed: isKnownFixed || undefined,
    summary,
    probes: probes
      .filter(({ action }) => allows(allowance, action))
      .map(({ action, gain, cost }) => ({ action, gain, cost })),
  };
}

/** What the picker has learned besides its beliefs about cartons. Only what is out of the ordinary is told. */
export function lessonsBrief({ self, memories, surprises, experience }: GroundingView): object {
  const { telemetry, probes, trust, braking } = experience;
  const texts = (items: readonly { text: string }[], most: number): readonly string[] | undefined =>
    unlessEmpty(items.slice(0, most).map(({ text }) => text));
  const distrusted = trust.filter(({ isLow }) => isLow).slice(0, MAX.distrusted);
  return {
    armWorks: self.armWorks,
    misread: self.misread,
    memories: texts(memories, MAX.memories),
    surprises: texts(surprises, MAX.surprises),
    anomalies: texts(telemetry.anomalies, MAX.anomalies),
    selfChecks: unlessEmpty(probes.map(({ action }) => action)),
    distrusted: unlessEmpty(distrusted.map(({ kind, name, trust }) => ({ kind, name, trust }))),
    maxSpeed: braking.isReduced ? braking.maxSpeed : undefined,
  };
}
