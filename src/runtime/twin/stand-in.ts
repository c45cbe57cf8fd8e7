import seedrandom from 'seedrandom';
import type { Effect } from '../../../adapters/ports/robot.ts';
import { TwinLink } from '../../../adapters/twin/link.ts';
import { Authority } from '../../../safety/authority.ts';
import type { TermsOf } from '../../../safety/plan/terms.ts';
import type { Carton, RobotSpec, Site } from '../../../safety/schema/site.ts';
import { VelocityExecutor } from '../../control/velocity-executor.ts';
import type { TwinHost } from './host.ts';

/** Stands in where the warehouse has no second carton. */
const STRAY = { id: 'a stray carton', mass: 2, friction: 0.4, bolted: false };
const ROOM = 10;

/**
 * The receipt of the same probe on another carton, drawn at random. The arm reaches only straight ahead, so that carton
 * takes the target's place in a second twin, on an empty floor.
 */
export async function probeAnother(host: TwinHost, terms: TermsOf<'probe'>): Promise<Effect> {
  const { action, stroke } = terms;
  const { site: whole, setup, seed, robotId, role } = host.options;
  const { seconds, robot: pose, arm } = host.link.snapshot();
  const builds = host.link.builds();
  const others = builds.filter(({ id }) => id !== action.target);
  const { id, ...truth } = others[Math.floor(seedrandom(`${seed} swap ${seconds}`)() * others.length)] ?? STRAY;
  const believed: Carton = { ...stroke.target, id };
  const spec = { ...(whole.robots.find((each) => each.id === robotId) as RobotSpec), pose };
  const site: Site = {
    name: whole.name,
    bounds: [
      [pose[0] - ROOM, pose[1] - ROOM],
      [pose[0] + ROOM, pose[1] + ROOM],
    ],
    obstacles: [],
    zones: [],
    bays: [],
    robots: [spec],
    cartons: [believed],
    operators: [],
    policy: { ...whole.policy, approval: { ...whole.policy.approval, actions: [], forceAbove: undefined } },
  };
  const place = builds.find((each) => each.id === action.target)?.pose;
  const link = new TwinLink({
    site,
    setup: { ...setup, people: [], events: [], cartons: [{ ...truth, id, pose: place }] },
    robotId,
    role,
    seed,
    resume: { seconds, robot: pose, arm, cartons: [], removed: [] },
  });
  const authority = new Authority(site);
  const robot = new VelocityExecutor(link, spec, authority, () => 0);
  const { now, readings } = robot.snapshot();
  const state = { version: 0, robot: robotId, abilities: link.abilities, readings, cartons: [believed], occupied: [] };
  const identity = { name: 'fault', role: terms.role };
  const { permit } = authority.authorize({ state, identity, action: { ...action, target: id }, now });
  // Without a permit the robot gives a refusal, which is a receipt too.
  return robot.execute(permit ?? { terms });
}
