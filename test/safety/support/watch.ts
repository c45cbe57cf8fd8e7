import { Authority } from '../../../safety/authority.ts';
import { ASSUMED_FIT } from '../../../safety/localization/doubt.ts';
import { SeenFloor } from '../../../safety/monitor/floor.ts';
import { HiddenPeople } from '../../../safety/monitor/hidden-people.ts';
import { Monitor } from '../../../safety/monitor/monitor.ts';
import { PoseTracker } from '../../../safety/monitor/pose-tracker.ts';
import { braked } from '../../../safety/plan/brakes.ts';
import { ahead, sceneOf, tidy } from './scene.ts';

export const DEGREE = Math.PI / 180;

/** A scan all around, a beam to a degree. Each return is [degrees, range] or [from, to, range]. */
export function scanOf(...returns) {
  const ranges = Array(360).fill(Infinity);
  for (const each of returns) ranges.fill(each.at(-1), 180 + each[0], 181 + each.at(-2));
  return { origin: [0, 0, 0], angleMin: -Math.PI, angleStep: DEGREE, rangeMax: 10, ranges };
}

export const driving = (speed, turnRate = 0, more = {}) => ({
  kind: 'drive',
  leg: 1,
  share: 0,
  speed,
  turnRate,
  ...more,
});
export const reaching = (extension, force = 0) => ({ kind: 'arm', extension, force });

/** A monitor on a real permit. It takes changes to readings that are otherwise fresh, quiet and as at the start. */
export function watch(
  action = ahead(9, 1),
  { policy, floor = new SeenFloor(), topSpeed = Infinity, remembers = false, reserved, ...scene } = {},
) {
  const { site, request } = sceneOf(action, { policy: { people: { presence: 'none' }, ...policy }, ...scene });
  const authority = new Authority(site);
  const start = request.state.readings;
  const { permit } = authority.authorize(request);
  const grant = authority.redeem(permit, { robot: 'r1', stateVersion: 0, pose: start.base.pose, now: 0 });
  const tracker = new PoseTracker(0.5, site.policy.monitor.maxPoseJump);
  let fit = ASSUMED_FIT;
  const hidden = new HiddenPeople(site.policy.people.speed);
  const senses = { tracker, floor, hidden, localizer: { fitAt: () => fit } };
  const monitor = new Monitor(site, { robot: braked(site.robots[0], grant.state), topSpeed }, grant, senses);
  if (reserved) monitor.reserved = reserved;
  const { base, arm, ownArm, force } = start;
  const quiet = { base, arm, ownArm, force, scan: scanOf(), people: { positions: [] } };
  return (demand, { now = 0, ...changes } = {}) => {
    const readings = { now };
    fit = { ...ASSUMED_FIT, ...changes.fit };
    for (const [sensor, reading] of Object.entries(quiet)) {
      const change = changes[sensor];
      if (reading && change !== null) readings[sensor] = { ...reading, at: now, ...change };
    }
    if (readings.base) tracker.update(readings.base);
    if (remembers) hidden.note(readings.people, tracker.tracked.pose);
    return monitor.check(readings, demand);
  };
}

/** An objection in a few words, such as 'slow person 0.5'. */
export function brief(objection, digits = 2) {
  if (!objection) return 'go';
  const { verdict, cause, scale } = objection;
  return verdict === 'slow' || scale !== 0 ? `${verdict} ${cause} ${tidy(scale, digits)}` : `${verdict} ${cause}`;
}
