import type { Connection } from './connection.ts';
import { ownArmWarnings } from './own-arm/profile.ts';

/** Which promises are weaker on this robot than on one with the guard and every sensor. */
export function weakerPromises(connection: Connection): string[] {
  const { profile, latest } = connection.options;
  const { arm, force, guard } = profile;
  const { status } = connection.guard;
  const ownClocks = connection.sensors.feeds.filter((feed) => feed.newest > 0 && !feed.clock.onRobotClock);
  const warnings: [boolean, string][] = [
    [
      !guard,
      "No guard: if the link dies, only the base's own timeout stops it, and velocities that a stall held back can still arrive.",
    ],
    [!guard && arm !== undefined, 'No guard: if the link dies, the arm finishes its goal, with no cap on its force.'],
    [
      !guard && arm !== undefined && force !== undefined,
      'No guard: the bridge halts the arm at a force cap one round trip late, so against something rigid the force can overshoot it many times over.',
    ],
    [
      !guard && status !== undefined,
      'The robot runs the guard, but this profile has "guard: false" and goes around it.',
    ],
    [
      guard && arm !== undefined && status !== undefined && status.arm === undefined,
      "This guard halts the arm only by a cancel. Copy this version's adapters/ros/guard to the robot, and restart it.",
    ],
    [arm !== undefined && force === undefined, 'No force reading: probes and picks are refused.'],
    [
      (arm ?? profile.ownArm) !== undefined && latest.camera === undefined,
      'No carton detections: a move is never verified.',
    ],
    ...ownArmWarnings(profile),
    [latest.people === undefined, 'No feed of people: a person is seen only as a return in the scan.'],
    [!profile.scan.cbor, 'The scan comes as JSON, so a beam without a return counts as failed, not as clear.'],
    [
      ownClocks.length > 0 && connection.robotClock.offset !== undefined,
      `The stamps of ${ownClocks.map((feed) => feed.topic).join(', ')} are not on the robot's ROS clock, ` +
        'so a constant lag before they are published goes unseen.',
    ],
  ];
  return [...profile.notes, ...warnings.filter(([applies]) => applies).map(([, warning]) => warning)];
}
