import { DecisionCheck } from './authority/decisions.ts';
import { GroundingCheck } from './grounding/chain.ts';
import type { AuditOptions } from './options.ts';
import type { AuditPass, PassContext } from './pass.ts';
import { ForEachRobot } from './pass.ts';
import { PASSES } from './passes.ts';
import { WhatIf } from './what-if.ts';

export function startPasses(
  context: PassContext,
  { passes = PASSES, policy }: Pick<AuditOptions, 'passes' | 'policy'>,
): { passes: AuditPass[]; whatIf: WhatIf | undefined } {
  const whatIf = policy && new WhatIf(policy);
  return { passes: [...passes.map((start) => start(context)), ...(whatIf ? [whatIf] : [])], whatIf };
}

/** These take about as long as all the others, the hashing and the summary together, so a long log gives them a thread. */
export function isCostly(pass: AuditPass): boolean {
  const kind = pass instanceof ForEachRobot ? pass.sample : pass;
  return kind instanceof DecisionCheck || kind instanceof WhatIf || kind instanceof GroundingCheck;
}
