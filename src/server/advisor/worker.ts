// The thread that judges dry runs and searches routes. advisor.ts starts it and calls it.
import { answerCalls, giveWay } from '../../../adapters/threads/thread.ts';
import { decide } from '../../../safety/decide.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { siteLayer } from '../../../safety/space/space.ts';
import { routeTo } from '../../planning/tools/route.ts';
import { plainCopy } from '../../runtime/plain-copy.ts';
import { robotOf } from '../../state/robots.ts';
import { type Mirrors, mirrorsOf } from './mirrors.ts';
import type { AdvisorApi } from './protocol.ts';

let site: Site;
let mirrors: Mirrors;

answerCalls<AdvisorApi>(() => ({
  begin(given, robot, linkSpeed) {
    site = given;
    mirrors = mirrorsOf(site);
    siteLayer(site, robot, linkSpeed);
    giveWay();
  },
  dryRun(request) {
    const state = mirrors('authority').unpack(request.state);
    const start = performance.now();
    const decision = decide(site, { ...request, state, action: plainCopy(JSON.parse(request.action)) });
    return { decision, seconds: (performance.now() - start) / 1000 };
  },
  route(patch, identity, to) {
    const state = mirrors(identity.role).unpack(patch);
    return routeTo({ site, robot: robotOf(site, state.robot), state, identity }, to);
  },
}));
