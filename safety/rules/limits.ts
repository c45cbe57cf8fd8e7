import { isRaised } from '../plan/body.ts';
import { braked, speedToStopWithin, stoppingDistance } from '../plan/brakes.ts';
import { movesBase } from '../schema/action.ts';
import type { Policy } from '../schema/policy.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { State } from '../schema/state.ts';
import type { Limits, Region } from '../space/region.ts';
import { atMost, type Rule } from './case.ts';

/** A limit, and what sets it. */
export interface Cap {
  subject: string;
  limit: number;
}

function lowest(caps: readonly Cap[]): Cap {
  return caps.reduce((least, cap) => (cap.limit < least.limit ? cap : least), { subject: 'none', limit: Infinity });
}

/** The lowest limit of one kind among regions. */
export function zoneCap(regions: Iterable<Region>, kind: keyof Limits): Cap {
  let cap: Cap = { subject: 'none', limit: Infinity };
  for (const zone of regions) {
    if (zone.kind === 'limit' && zone.limits[kind] < cap.limit) cap = { subject: zone.id, limit: zone.limits[kind] };
  }
  return cap;
}

const BRAKES = 'measured braking';

/** With weak brakes, the top speed is the one from which the robot stops in the distance that the policy reckons with. */
export function speedCap(policy: Policy, robot: RobotSpec, state: Pick<State, 'abilities' | 'braking'>): Cap {
  const { abilities } = state;
  const given = lowest([
    { subject: 'policy', limit: policy.maxSpeed },
    { subject: robot.id, limit: Math.min(robot.maxSpeed, abilities.maxSpeed ?? Infinity) },
  ]);
  const actual = braked(robot, state);
  if (actual === robot) return given;
  const speed = Math.floor(100 * speedToStopWithin(stoppingDistance(given.limit, robot), actual)) / 100;
  // A way out stays open, and the monitor keeps the distances on it.
  return lowest([given, { subject: BRAKES, limit: Math.max(speed, policy.wayOut.maxSpeed) }]);
}

export function turnCap(policy: Policy, robot: RobotSpec): Cap {
  return lowest([
    { subject: 'policy', limit: policy.maxTurnRate },
    { subject: robot.id, limit: robot.maxTurnRate },
  ]);
}

export const speedRule: Rule = ({ site: { policy }, robot, state, action }) => {
  if (!movesBase(action)) return [];
  const speed = speedCap(policy, robot, state);
  const what = speed.subject === BRAKES ? 'the robot has needed longer to stop than the site assumes: speed' : 'speed';
  const turn = turnCap(policy, robot);
  const { arm } = state.readings;
  const raised = state.load && arm && isRaised(robot, arm) ? policy.maxRaisedSpeed : Infinity;
  return [
    ...atMost(
      'speed.raised',
      'maxRaisedSpeed',
      Math.abs(action.speed),
      raised,
      'until a retract has lowered the load, speed',
      'm/s',
    ),
    ...atMost('speed.max', speed.subject, Math.abs(action.speed), speed.limit, what, 'm/s'),
    ...atMost('speed.turn', turn.subject, Math.abs(action.turnRate ?? 0), turn.limit, 'turn rate', 'rad/s'),
  ];
};

export const forceRule: Rule = ({ site: { policy }, action }) => {
  const { probe, grip, lift } = policy.maxForce;
  if (action.type === 'pick') {
    return [
      ...atMost('force.lift', 'policy', action.maxForce, lift, 'lift force', 'N'),
      ...atMost('force.grip', 'policy', action.gripForce ?? 0, grip, 'grip force', 'N'),
    ];
  }
  if (action.type !== 'probe') return [];
  const limit = action.kind === 'lift' ? Math.min(probe, lift) : probe;
  return [
    ...atMost('force.probe', 'policy', action.maxForce, limit, 'probe force', 'N'),
    ...atMost('force.probeDistance', 'policy', action.distance, policy.maxProbeDistance, 'probe distance', 'm'),
  ];
};
