import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import { type Flaw, type Subject, setting, warning } from './finding.ts';

/** A name, its value, the least and the most that anyone could mean, and its unit. */
type Range = [name: string, value: number, least: number, most: number, unit: string];

function policyRanges({ policy }: Site): Range[] {
  const { people, monitor, maxForce, wayOut } = policy;
  return [
    ['clearance', policy.clearance, 0.01, 2, 'm'],
    ['armClearance', policy.armClearance, 0.002, 0.5, 'm'],
    ['maxSpeed', policy.maxSpeed, 0.05, 4, 'm/s'],
    ['maxRaisedSpeed', policy.maxRaisedSpeed, 0.02, 1, 'm/s'],
    ['maxTurnRate', policy.maxTurnRate, 0.05, 4, 'rad/s'],
    ['maxForce.probe', maxForce.probe, 3, 500, 'N'],
    ['maxForce.grip', maxForce.grip, 3, 2000, 'N'],
    ['maxForce.lift', maxForce.lift, 3, 2000, 'N'],
    ['maxProbeDistance', policy.maxProbeDistance, 0.001, 0.2, 'm'],
    ['maxReadingAge', policy.maxReadingAge, 0.04, 2, 's'],
    ['permitStartsWithin', policy.permitStartsWithin, 0.05, 30, 's'],
    ['wayOut.maxSpeed', wayOut.maxSpeed, 0.02, 0.5, 'm/s'],
    ['people.speed', people.speed, 1, 5, 'm/s'],
    ['people.margin', people.margin, 0.05, 2, 'm'],
    ['people.radius', people.radius, 0.1, 0.6, 'm'],
    ['people.nearDistance', people.nearDistance, 0.3, 5, 'm'],
    ['people.maxForce', people.maxForce, 3, 280, 'N'],
    ['people.creepSpeed', people.creepSpeed, 0.02, 0.3, 'm/s'],
    ['monitor.corridor', monitor.corridor, 0.01, 1, 'm'],
    ['monitor.stopMargin', monitor.stopMargin, 0.01, 1, 'm'],
    ['monitor.maxPoseJump', monitor.maxPoseJump, 0.01, 1, 'm'],
    ['monitor.floorMemory', monitor.floorMemory, 1, 180, 's'],
  ];
}

function robotRanges(robot: RobotSpec): Range[] {
  return [
    ['braking', robot.braking, 0.1, 6, 'm/s²'],
    ['turnBraking', robot.turnBraking, 0.1, 15, 'rad/s²'],
    ['reaction', robot.reaction, 0.04, 2, 's'],
    ['poseError', robot.poseError, 0.005, 1, 'm'],
  ];
}

function* questioned(ranges: Range[], about: (name: string) => Subject): Generator<Flaw> {
  for (const [name, value, least, most, unit] of ranges) {
    if (value >= least && value <= most) continue;
    yield warning(
      'limit.unlikely',
      about(name),
      `Its ${name} of ${value} ${unit} can hardly be meant: expect from ${least} to ${most} ${unit}.`,
      `Check the value, and that it is in ${unit}.`,
    );
  }
}

/** Values that the schema allows, and that no real person, robot or warehouse has. */
export function* unlikelyLimits(site: Site): Generator<Flaw> {
  yield* questioned(policyRanges(site), (name) => setting(`policy.${name}`));
  for (const [index, robot] of site.robots.entries()) {
    yield* questioned(robotRanges(robot), (name) => ({ subject: robot.id, key: ['robots', index, name] }));
  }
}
