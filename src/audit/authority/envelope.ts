import { MIN_TURN, type Motion, poseAlong } from '../../../safety/geometry/motion.ts';
import { distance, fromFrame, pointGap } from '../../../safety/geometry/plane.ts';
import { pushLimit, toleratedReading } from '../../../safety/monitor/envelope.ts';
import { jointOutOfRange } from '../../../safety/plan/own-arm.ts';
import { forcesIn, type Leg, type Terms } from '../../../safety/plan/terms.ts';
import { shown } from '../../../safety/rules/case.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Snapshot } from '../../../safety/schema/state.ts';
import type { RecordOf } from '../../log/records/record.ts';
import type { AuditPass, PassContext } from '../pass.ts';
import { CLEARLY_MOVING } from './standstill.ts';

type Effect = RecordOf<'effect'>;

interface Excess {
  kind: 'speed' | 'force' | 'corridor';
  what: string;
}

const UNITS = { speed: 'm/s', turnRate: 'rad/s', force: 'N' } as const;
/** A receipt rounds its peaks to four decimals. */
const ROUNDING = 1e-4;
/** Why an action is cut short when the robot leaves its permit, or can no longer be watched. */
const CAUGHT = new Set(['speed', 'force', 'corridor', 'load', 'localization', 'reading', 'lost', 'bypass']);
/** A correction of localization after the motion adds this many points to the end of a track. */
const CORRECTED_POINTS = 2;

function over(what: string, value: number, limit: number, quantity: keyof typeof UNITS): Excess | undefined {
  if (Math.abs(value) <= toleratedReading(limit, quantity) + ROUNDING) return undefined;
  const unit = UNITS[quantity];
  return {
    kind: quantity === 'force' ? 'force' : 'speed',
    what: `${what} reached ${shown(value)} ${unit}, and the permit allowed ${shown(limit)} ${unit}`,
  };
}

function speedExcess({ peak, legPeaks }: Effect, { action, legs, stroke, sweep }: Terms): Excess | undefined {
  // A stop is there for a robot that moves.
  if (action.type === 'stop') return undefined;
  for (const [index, speed, turnRate] of legPeaks) {
    const leg = legs[index];
    const excess =
      over(`the speed on leg ${index}`, speed, leg?.speed ?? 0, 'speed') ??
      over(`the turn rate on leg ${index}`, turnRate, leg?.turnRate ?? 0, 'turnRate');
    if (excess) return excess;
  }
  const most = (limit: 'speed' | 'turnRate'): number => legs.reduce((top, leg) => Math.max(top, leg[limit]), 0);
  // Where the monitor does not watch a rate, an honest robot may rock a little without being stopped.
  const isSpeedWatched = legs.length > 0 || (stroke ?? sweep) !== undefined || peak.speed > CLEARLY_MOVING.speed;
  const isTurnWatched = legs.length > 0 || peak.turnRate > CLEARLY_MOVING.turnRate;
  return (
    (isSpeedWatched ? over('the speed', peak.speed, most('speed'), 'speed') : undefined) ??
    (isTurnWatched ? over('the turn rate', peak.turnRate, most('turnRate'), 'turnRate') : undefined)
  );
}

/** As for the monitor, what already hung in the gripper at the decision is no new force. */
function forceExcess({ peak }: Effect, terms: Terms, { arm, force }: Snapshot): Excess | undefined {
  const { stroke } = terms;
  const { lift = 0, grip = 0 } = forcesIn(terms) ?? {};
  const held = Math.max(grip, arm?.gripForce ?? 0);
  return (
    over('the push force', peak.push, pushLimit(terms, force?.push), 'force') ??
    over('the lift force', peak.lift, Math.max(lift, force?.lift ?? 0), 'force') ??
    // A permit to drive sets no limit on the hold of a load.
    (stroke && over('the grip force', peak.grip ?? 0, held, 'force'))
  );
}

function jointExcess({ joints = {} }: Effect, { sweep }: Terms, { ownArm }: Snapshot): Excess | undefined {
  if (!sweep || Object.keys(joints).length === 0) return undefined;
  const [found] = ([0, 1] as const).flatMap((end) => {
    const reached = Object.fromEntries(Object.entries(joints).map(([joint, ends]) => [joint, ends[end]]));
    return jointOutOfRange(sweep.arm, reached, ownArm?.joints, ROUNDING) ?? [];
  });
  return found && { kind: 'corridor', what: `${found.joint} reached ${shown(found.position)}, outside its range` };
}

/** The distance from a point to the line that the robot's centre draws. It errs low beyond the ends of an arc. */
function gapFrom(motion: Motion): (point: Point) => number {
  const { from, distance: length, turn } = motion;
  if (length === 0 || Math.abs(turn) < MIN_TURN) {
    const [x, y] = poseAlong(motion, 1);
    const line = [[from[0], from[1]] as Point, [x, y] as Point] as const;
    return (point) => pointGap(point, line);
  }
  const centre = fromFrame(from, [0, length / turn]);
  return (point) =>
    Math.max(Math.abs(distance(point, centre) - Math.abs(length / turn)), distance(point, from) - Math.abs(length));
}

/** How far a point is outside a leg's own corridor, if it has one. */
function beyond({ motion, corridor = 0 }: Leg): (point: Point) => number {
  const gap = gapFrom(motion);
  return (point) => gap(point) - corridor;
}

function trackExcess({ track }: Effect, { start, legs }: Terms, corridor: number): Excess | undefined {
  if (!start) return undefined;
  const gaps = [(point: Point) => distance(point, start), ...legs.map(beyond)];
  let leg = 0;
  for (const [, x, y] of track.slice(0, -CORRECTED_POINTS)) {
    // Twice the corridor, as the track also holds the ticks between legs, on which the monitor is not asked.
    while (leg < gaps.length && !((gaps[leg]?.([x, y]) ?? 0) <= 2 * corridor)) leg += 1;
    if (leg === gaps.length) {
      return { kind: 'corridor', what: `the robot passed (${shown(x)}, ${shown(y)}), which is off the permitted path` };
    }
  }
  return undefined;
}

/** Holds what was measured during each action against its permit. What the monitor caught is a note. */
export function checkEnvelopes({ findings }: PassContext): AuditPass {
  return {
    family: 'authority',
    record(effect, trail) {
      if (effect.type !== 'effect') return;
      const { permit, decision } = trail.stepOf(effect) ?? {};
      if (!permit || !decision) return;
      const { seq, status, endedBy, cause = '' } = effect;
      const isUnguarded = effect.steered !== undefined && !trail.world.run.abilities.navigation?.guarded;
      if (effect.limits === 'enforced' && (permit.terms.sweep || isUnguarded))
        findings.add('authority.unsupported', seq, 'The receipt calls limits enforced that could only be supervised.');
      const wasCaught = status !== 'completed' && (endedBy === 'monitor' || endedBy === 'link') && CAUGHT.has(cause);
      const excesses = [
        speedExcess(effect, permit.terms),
        forceExcess(effect, permit.terms, decision.readings),
        jointExcess(effect, permit.terms, decision.readings),
        trackExcess(effect, permit.terms, trail.world.site.policy.monitor.corridor),
      ];
      for (const { kind, what } of excesses.filter((excess) => excess !== undefined)) {
        if (wasCaught) findings.note(`Record ${seq}: ${what}. The ${endedBy} ended the action (${cause}).`);
        else
          findings.add(
            `authority.${kind}`,
            seq,
            `In a ${permit.terms.action.type} action ${what}. The monitor did not stop it for that.`,
          );
      }
    },
  };
}
