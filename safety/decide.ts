import { type Judgement, judge, type Request } from './judge.ts';
import { Groundwork } from './rules/groundwork.ts';
import type { Action } from './schema/action.ts';
import type { Site } from './schema/site.ts';
import { suggest } from './suggest.ts';

/** Goes up whenever a change to the rules could alter a verdict, so that an audit can tell that from tampering. */
export const AUTHORITY_VERSION = 2;

export type Decision = Judgement & { suggestion?: Action };

/** The verdict on a proposal and, with a denial, the nearest action that would pass. Pure; it moves nothing. */
export function decide(site: Site, request: Request): Decision {
  const groundwork = new Groundwork();
  const judgement = judge(site, request, groundwork);
  if (judgement.verdict !== 'deny') return judgement;
  try {
    const suggestion = suggest(site, request, judgement.violations, groundwork);
    return suggestion ? { verdict: 'deny', violations: judgement.violations, suggestion } : judgement;
  } catch {
    // The denial stands without one.
    return judgement;
  }
}
