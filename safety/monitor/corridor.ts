import { poseAlong } from '../geometry/motion.ts';
import { boundaryGap, type Edge } from '../geometry/plane.ts';
import { isCorridor, lineOf } from '../plan/corridor.ts';
import type { Leg } from '../plan/terms.ts';
import { StoppingPath, slowTo } from './braking.ts';
import { checkFloor } from './floor.ts';
import { type Check, type DriveMoment, type Objection, stop, strictest } from './moment.ts';
import { checkObstacles } from './obstacles.ts';
import { checkZones } from './zones.ts';

/** The robot is to stand this far inside the edge, which covers the way by which it outruns its tracked pose. */
const SPARE = 0.03;
const STEP = 0.01;
/** A robot that is nearer to the edge already may drive along it, to within this, but not creep on outward. */
const ALONG = 0.002;
/** Slower than this, in m/s, the measured velocity is mostly noise. */
const ROLLING = 0.05;

/** The centre line, from this leg on for at least `span` beyond it. */
function linesFrom(legs: readonly Leg[], first: number, span: number): Edge[] {
  const lines: Edge[] = [];
  for (let index = first, left = span; left > 0; index += 1) {
    const leg = legs[index];
    if (!isCorridor(leg)) break;
    lines.push(lineOf(leg));
    if (index > first) left -= leg.motion.distance;
  }
  return lines;
}

/** Slows the robot so that it can stand inside the corridor. */
function checkEdge(moment: DriveMoment, width: number): Objection | undefined {
  const { terms, pose, readings, demand } = moment;
  const path = new StoppingPath(moment, readings.now - readings.base.at, pose);
  const span = Math.abs(path.motion.distance);
  const lines = linesFrom(terms.legs, demand.leg, span + width);
  const offAt = (share: number): number => {
    const [x, y] = poseAlong(path.motion, share);
    return boundaryGap([x, y], lines);
  };
  const limit = Math.max(width - SPARE, offAt(0), Math.min(offAt(0) + ALONG, width - SPARE / 2));
  const steps = Math.ceil(span / STEP);
  for (let step = 0; step < steps; step += 1) {
    if (offAt((step + 1) / steps) > limit)
      return slowTo(
        path.scaleFor(step / steps),
        moment,
        'corridor',
        'the robot is heading for the edge of its corridor',
      );
  }
  return undefined;
}

/**
 * A stack may change its curve faster than the wheels can follow, so the curve that they are on must be free too. So
 * must the way straight on, since many bases stop turning sooner than they stop.
 */
function checkRolling(moment: DriveMoment, width: number): Objection | undefined {
  const { speed, turnRate } = moment.readings.base;
  if (Math.abs(speed) <= ROLLING) return undefined;
  const objection = strictest(
    [turnRate, 0].flatMap((turning) => {
      const rolling = { ...moment, demand: { ...moment.demand, speed, turnRate: turning } };
      return [checkEdge(rolling, width), checkObstacles(rolling), checkFloor(rolling), checkZones(rolling)];
    }),
  );
  if (!objection) return undefined;
  const { scale, cause, detail } = objection;
  return slowTo(scale * Math.abs(speed / moment.demand.speed), moment, cause, detail);
}

/** Where the robot would have to wait at the edge of its corridor, the action ends. */
export const checkCorridor: Check<DriveMoment> = (moment) => {
  const { leg, demand } = moment;
  if (!isCorridor(leg) || demand.speed === 0) return undefined;
  const objection = strictest([checkEdge(moment, leg.corridor), checkRolling(moment, leg.corridor)]);
  return objection?.verdict === 'hold' && objection.cause === 'corridor'
    ? stop('corridor', 'the robot was being steered out of its corridor')
    : objection;
};
