import type { StatePatch } from '../../../adapters/threads/state-mirror.ts';
import type { Decision } from '../../../safety/decide.ts';
import type { Request } from '../../../safety/judge.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { RouteAnswer, RouteRequest } from '../../planning/tools/requests.ts';

export interface AdvisorApi {
  begin(site: Site, robot: string, linkSpeed: number | undefined): void;
  /** The action comes as JSON, which is far cheaper to hand over than a long path. */
  dryRun(request: Omit<Request, 'state'> & { state: StatePatch; action: string }): {
    decision: Decision;
    seconds: number;
  };
  route(state: StatePatch, identity: Identity, to: RouteRequest): Promise<RouteAnswer>;
}
