import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { startRobot } from '../adapters/ros/support/rig.ts';
import { quickDisk } from '../log/support.ts';
import { linkOf } from './executor.ts';
import { scratchDir } from './files.ts';

const logOptions = { disk: quickDisk, checkpointEveryMs: 1e9 };

/** A robot and a log that outlive a bridge. `open` gives the next bridge on them, and `truth` what really is so. */
export function onTwin(siteData) {
  const log = scratchDir();
  let bridge = null;
  const open = async () => {
    bridge = await openBridge({ site: parseSite(siteData), log, logOptions });
    return bridge;
  };
  return { log, open, truth: () => bridge.truth() };
}

/** The same with `sim`, through rosbridge's protocol and on virtual time. `cut` drops the network. */
export function onSim(site, kind = {}) {
  const log = scratchDir();
  const { loaded, connect, twin, proxy, clock } = startRobot({ site, ...kind });
  const open = async () => {
    // Whatever the last bridge left on its way arrives, and the robot comes to rest.
    await clock.advance(3);
    return openBridge({ site: loaded, link: await connect(), log, logOptions });
  };
  return { log, open, truth: () => twin.truth(), cut: () => proxy.cut() };
}

/** Calls `strike` with the permit at one tick of the first action of a type. `ticks` counts how many that ran. */
export function atTick(bridge, action, tick, strike) {
  const link = linkOf(bridge);
  const step = link.tick.bind(link);
  const seen = { ticks: 0, struck: undefined };
  let permit = null;
  bridge.listen((record) => {
    if (record.type === 'permit' && seen.ticks === 0 && record.terms.action.type === action) permit = record;
    if (record.type === 'effect') permit = null;
  });
  link.tick = () => {
    if (permit && seen.ticks++ === tick) seen.struck = strike(permit);
    return step();
  };
  return seen;
}

/** The cartons that truly stand in a bay. */
export function standingIn({ cartons }, { pose, size }) {
  const isInside = (place) => [0, 1].every((axis) => Math.abs(place[axis] - pose[axis]) < size[axis] / 2);
  return Object.keys(cartons)
    .filter((id) => isInside(cartons[id]))
    .sort();
}
