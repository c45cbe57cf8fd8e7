import type { LoadedSite } from '../../../adapters/files/site.ts';
import { boxOf } from '../../../safety/geometry/plane.ts';
import { REFINED_ERROR } from '../../../safety/localization/doubt.ts';
import { shown } from '../../../safety/rules/case.ts';
import { mayUse } from '../../../safety/rules/identity.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Obstacle, RobotSpec, Site } from '../../../safety/schema/site.ts';
import { extentOf } from '../../planning/built-in/field.ts';
import { listed } from '../../state/describe.ts';
import { error, type Flaw, type Subject, setting, warning } from './finding.ts';
import { unlikelyLimits } from './unlikely.ts';

/** A lift limit a little above what the pads hold is headroom, as in the defaults. Far above, it misleads. */
const MIN_GRIP_SHARE = 0.8;
/** Sums of decimals, such as 0.07 + 0.03, may come out a hair below what they are. */
const ROUNDING = 1e-9;

/** The weight that two pads hold by friction. */
export const heldBy = (robot: RobotSpec, grip: number): number => 2 * robot.arm.padFriction * grip;

function* robotFlaws({ policy }: Site, robot: RobotSpec, index: number): Generator<Flaw> {
  const { clearance, monitor, maxForce } = policy;
  const { id, arm } = robot;
  // The scan refines a coarser pose, and where it cannot, the authority and the monitor widen their margins.
  const poseError = Math.min(robot.poseError, REFINED_ERROR);
  const budget = monitor.corridor + poseError;
  if (budget >= clearance - ROUNDING) {
    yield error(
      'limit.budget',
      setting('policy.clearance'),
      `${id} may stray ${monitor.corridor} m (monitor.corridor) and be misplaced by ${poseError} m (poseError). Together that is ${shown(budget)} m, which uses up the clearance of ${clearance} m, so it could touch things unnoticed.`,
      `Raise clearance above ${shown(budget)}, or narrow monitor.corridor.`,
    );
  }
  if (monitor.stopMargin + poseError >= clearance - ROUNDING) {
    yield (monitor.stopMargin >= clearance ? error : warning)(
      'limit.stopMargin',
      setting('policy.monitor.stopMargin'),
      `The monitor stops ${id} ${monitor.stopMargin} m from anything, but with a pose error of ${poseError} m a permitted route comes nearer: the clearance is ${clearance} m.`,
      `Keep stopMargin plus poseError below clearance.`,
    );
  }
  const held = heldBy(robot, maxForce.grip);
  if (held < MIN_GRIP_SHARE * maxForce.lift) {
    yield warning(
      'limit.grip',
      setting('policy.maxForce.grip'),
      `With a grip of ${maxForce.grip} N the pads of ${id} slip at ${shown(held)} N, far below the lift limit of ${maxForce.lift} N.`,
      `Raise the grip limit to ${Math.ceil(maxForce.lift / heldBy(robot, 1))}, or lower the lift limit to ${Math.floor(held)}.`,
    );
  }
  if (arm.deckHeight > arm.maxLift) {
    yield error(
      'limit.deck',
      { subject: id, key: ['robots', index, 'arm'] },
      `Its lift goes to ${arm.maxLift} m, and a load clears its deck only at ${arm.deckHeight} m.`,
      'Correct arm.maxLift or arm.deckHeight.',
    );
  }
}

function areaSubject(list: 'zones' | 'obstacles', index: number, { id, polygon }: Obstacle): Subject {
  return { subject: id, key: [list, index], at: polygon[0] as Point };
}

/** Limits that a lower one keeps from ever binding. */
function* idleLimits({ policy, zones }: Site): Generator<Flaw> {
  const { approval, people, wayOut } = policy;
  const speed = [policy.maxSpeed, 'm/s'] as const;
  const force = [Math.max(...Object.values(policy.maxForce)), 'N'] as const;
  const limits: [Subject, string, number | undefined, number, string][] = [
    [setting('policy.wayOut.maxSpeed'), 'maxSpeed', wayOut.maxSpeed, ...speed],
    [setting('policy.people.creepSpeed'), 'creepSpeed', people.creepSpeed, ...speed],
    [setting('policy.people.maxForce'), 'maxForce', people.maxForce, ...force],
    [setting('policy.approval.speedAbove'), 'speedAbove', approval.speedAbove, ...speed],
    [setting('policy.approval.forceAbove'), 'forceAbove', approval.forceAbove, ...force],
  ];
  for (const [index, zone] of zones.entries()) {
    if (zone.kind !== 'limit') continue;
    const about = areaSubject('zones', index, zone);
    limits.push(
      [about, 'maxSpeed', zone.maxSpeed, ...speed],
      [about, 'maxTurnRate', zone.maxTurnRate, policy.maxTurnRate, 'rad/s'],
      [about, 'maxForce', zone.maxForce, ...force],
    );
  }
  for (const [about, name, value = 0, most, unit] of limits) {
    // A threshold for approval is passed only by more than itself.
    if (name.endsWith('Above') ? value < most : value <= most) continue;
    yield warning(
      'limit.idle',
      about,
      `Its ${name} of ${value} ${unit} never binds: the policy allows at most ${most} ${unit} anywhere.`,
      `Lower it below ${most}, and check that it is in ${unit}.`,
    );
  }
}

function* approvalFlaws({ policy: { approval }, zones, operators, robots }: Site): Generator<Flaw> {
  const needs = [
    ...approval.actions,
    ...(['speedAbove', 'forceAbove'] as const).filter((name) => approval[name] !== undefined),
    ...zones.filter(({ kind }) => kind === 'approval').map(({ id }) => id),
  ];
  const approvers = operators.filter(({ role }) => approval.roles.some((each) => each === role));
  const unserved = robots.filter(({ id }) => !approvers.some((approver) => mayUse(approver, id))).map(({ id }) => id);
  if (needs.length === 0 || unserved.length === 0) return;
  const roles = approval.roles.join(' or ');
  yield warning(
    'approval.nobody',
    setting('operators'),
    `Approval is needed (${listed(needs)}), and the site lists nobody who may give it for ${listed(unserved)}.`,
    `Add someone with the role ${roles} to operators.`,
  );
}

function* peopleFlaws({ site, twin }: Pick<LoadedSite, 'site' | 'twin'>): Generator<Flaw> {
  const { presence } = site.policy.people;
  const about = setting('policy.people.presence');
  const zones = site.zones.filter(({ kind }) => kind === 'people').map(({ id }) => id);
  if (presence === 'zones' && zones.length === 0) {
    yield error(
      'people.noZone',
      about,
      'It is "zones", and no zone has the kind "people", so no blind corner slows the robot.',
      'Add a people zone, or set presence to "anywhere". If nobody is ever there, say "none".',
    );
  }
  if (presence !== 'zones' && zones.length > 0) {
    yield warning(
      'people.unusedZone',
      about,
      `It is "${presence}", so the people zones (${listed(zones)}) change nothing.`,
      'Set presence to "zones", or remove them.',
    );
  }
  if (presence === 'none' && twin.people.length > 0) {
    yield warning(
      'people.unexpected',
      about,
      `It is "none", so no blind corner slows the robot, but the twin has people (${listed(twin.people.map(({ id }) => id))}).`,
      'Set presence to "anywhere" or "zones".',
    );
  }
}

function* strayAreas(site: Site): Generator<Flaw> {
  const floor = extentOf(site);
  for (const list of ['zones', 'obstacles'] as const) {
    for (const [index, area] of site[list].entries()) {
      const box = boxOf(area.polygon);
      if (box.minX <= floor.maxX && box.maxX >= floor.minX && box.minY <= floor.maxY && box.maxY >= floor.minY)
        continue;
      yield warning(
        'area.outside',
        areaSubject(list, index, area),
        'It lies wholly outside the site, so it changes nothing.',
        "Check that its points are in metres and in the map's frame.",
      );
    }
  }
}

/** Settings that contradict each other, or do nothing. */
export function limitFlaws(loaded: Pick<LoadedSite, 'site' | 'twin'>): Flaw[] {
  const { site } = loaded;
  return [
    ...site.robots.flatMap((robot, index) => [...robotFlaws(site, robot, index)]),
    ...idleLimits(site),
    ...unlikelyLimits(site),
    ...approvalFlaws(site),
    ...peopleFlaws(loaded),
    ...strayAreas(site),
  ];
}
