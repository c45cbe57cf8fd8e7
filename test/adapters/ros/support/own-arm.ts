import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { PickServer } from '../../../../adapters/ros/sim/pick-server.ts';
import { repoRoot } from '../../../support/files.ts';
import { openOn } from './bridge.ts';
import { profileWith, startRobot, TINY_SITE } from './rig.ts';

export const OWN_ARM = parse(readFileSync(join(repoRoot, 'profiles/twin-own-arm.yaml'), 'utf8')).ownArm;
export const PICK = { type: 'pick', target: 'C-104', maxForce: 100 };

const asService = (skill) => ({ service: `/picker/call_${skill}`, goal: OWN_ARM[skill].goal });
export const SERVICES = {
  pick: asService('pick'),
  place: asService('place'),
  stow: asService('stow'),
  stopService: '/picker/stop',
};

/** The simulated robot with its own pick server, on virtual time. `arm` replaces keys of the profile's section. */
export function startPicker({ arm, profile, fault, guard = true, site = TINY_SITE, ...options } = {}) {
  const file = profileWith('twin-own-arm', { guard, ownArm: { ...OWN_ARM, ...arm }, ...profile });
  const rig = startRobot({ ...options, guard, site, profile: file });
  const server = new PickServer(rig.robot, rig.twin, rig.site.robots[0]);
  server.fault = fault;
  /** Calls back once, when the twin's truth first meets the condition. */
  const when = (condition, callback) => {
    let isDue = true;
    rig.robot.afterStep.push(() => {
      if (!isDue || !condition(rig.twin.truth())) return;
      isDue = false;
      callback();
    });
  };
  return { ...rig, server, when };
}

export async function openPicker(options) {
  const rig = startPicker(options);
  const link = await rig.connect();
  return { ...rig, link, ...(await openOn({ ...rig, link })) };
}
