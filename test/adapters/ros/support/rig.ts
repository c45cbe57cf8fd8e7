import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseSite } from '../../../../adapters/files/site.ts';
import { connectRos } from '../../../../adapters/ros/connect.ts';
import { SimRobot } from '../../../../adapters/ros/sim/robot.ts';
import { TwinLink } from '../../../../adapters/twin/link.ts';
import { repoRoot, scratchDir } from '../../../support/files.ts';
import { FaultProxy } from './proxy.ts';
import { VirtualClock } from './virtual-clock.ts';

/** The robot faces C-104, whose near side is 0.3 m beyond its front edge. */
export const TINY_SITE = {
  version: 1,
  name: 'tiny',
  bounds: [
    [0, 0],
    [8, 6],
  ],
  robots: [{ id: 'picker-1', pose: [3, 3, 0] }],
  cartons: [{ id: 'C-104', pose: [3.85, 3, 0], color: 'red', mass: 5 }],
  bays: [{ id: 'bay-4', pose: [3, 4.2, 0] }],
  policy: { people: { presence: 'none' } },
};
export const OPEN_FLOOR = { ...TINY_SITE, cartons: [] };
export const BOLTED = { ...TINY_SITE, cartons: [{ ...TINY_SITE.cartons[0], twin: { bolted: true } }] };

export const KINDS = [1, 2].flatMap((version) => [true, false].map((guard) => ({ version, guard })));

export function makeTwin(siteData, options = {}) {
  const loaded = parseSite(siteData);
  const { site, twin: setup } = loaded;
  const twin = new TwinLink({ site, setup, robotId: site.robots[0].id, role: 'operator', seed: 1, ...options });
  return { loaded, site, twin };
}

export function writeYaml(name, data) {
  const path = join(scratchDir(), name);
  writeFileSync(path, stringify(data));
  return path;
}

/** A shipped profile with some keys replaced, as a file. */
export function profileWith(name, changes) {
  const shipped = parse(readFileSync(join(repoRoot, 'profiles', `${name}.yaml`), 'utf8'));
  return writeYaml('profile.yaml', { ...shipped, ...changes });
}

/** The simulated robot and a proxy before it, on virtual time. The robot's clock is years away from the bridge's. */
export function startRobot({ version = 2, guard = true, site: siteData = OPEN_FLOOR, fault, profile, pace } = {}) {
  const { loaded, site, twin } = makeTwin(siteData, { fault });
  const clock = new VirtualClock();
  const [spec] = site.robots;
  // A simulator's clock, which runs at `pace` times the bridge's.
  const robotClock = pace
    ? { now: () => pace * clock.now(), after: (seconds, call) => clock.after(seconds / pace, call) }
    : clock;
  const robot = new SimRobot({ body: twin, robot: spec, version, guard, clock: robotClock, epoch: 1_600_000_000 });
  const proxy = new FaultProxy(clock, robot);
  const name = guard ? 'twin' : 'twin-no-guard';
  const file = typeof profile === 'object' ? profileWith(name, profile) : (profile ?? name);
  const address = { url: 'ws://robot.invalid:9090', profile: file, clock, dial: proxy.dial };

  const connect = async (options = {}) => {
    const link = await clock.run(connectRos({ ...address, robot: spec, ...options }));
    const tick = link.tick.bind(link);
    link.tick = () => clock.run(tick());
    onTestFinished(() => link.close());
    return link;
  };
  return { loaded, site, twin, clock, robotClock, robot, proxy, address, connect };
}

export async function startLink(options) {
  const rig = startRobot(options);
  return { ...rig, link: await rig.connect() };
}

/** Ticks for a while, doing `each` before every tick. */
export async function during(link, seconds, each = () => {}) {
  for (let tick = 0; tick < Math.round(seconds / 0.04); tick++) {
    each();
    await link.tick();
  }
}

export const armGoal = (goal) => ({ extension: 0, lift: 0, speed: 0.2, maxPush: 30, maxLift: 100, ...goal });
