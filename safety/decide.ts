import { type Judgement, judge, type Request } from './judge.ts';
import type { Action } from './schema/action.ts';
import type { Site } from './schema/site.ts';
import { suggest } from './suggest.ts';

/** Goes up whenever a change to the rules could alter a verdict, so that an audit can tell that from tampering. */
export const AUTHORITY_VERSION = 1;

export type Decision = Judgement & { suggestion?: Action };

/** The verdict on a proposal and, with a denial, the nearest action that would pass. Pure; it moves nothing. */
export function decide(site: Site, request: Request): Decision {
  const judgement = judge(site, request);
  // Only a proposal that could be judged in full can be improved on.
  const isImprovable =
    judgement.verdict === 'deny' &&
    !judgement.violations.some(({ rule }) => rule === 'state.error' || rule === 'schema.action');
  const suggestion = isImprovable ? suggest(site, request, judgement.violations) : undefined;
  return suggestion ? { ...judgement, suggestion } : judgement;
}
