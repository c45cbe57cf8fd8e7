import { turnCap } from '../rules/limits.ts';
import { slowTo } from './braking.ts';
import type { Check, DriveDemand, DriveMoment } from './moment.ts';

/** Wheels that pull to one side add this much turn, in rad/s, before any reading can show it. */
const PULL = 0.1;

/** The share of the demand that keeps a limit on turning. A base that travels leaves room for a pull. */
export function turnScale(limit: number, { speed, turnRate }: DriveDemand): number {
  return (speed === 0 ? limit : limit - Math.min(PULL, limit / 2)) / Math.abs(turnRate);
}

export const checkTurning: Check<DriveMoment> = (moment) => {
  const { policy, robot, demand } = moment;
  const scale = demand.speed === 0 ? 1 : turnScale(turnCap(policy, robot).limit, demand);
  return slowTo(scale, moment, 'speed', 'a curve is driven a little below the limit on turning');
};
