import type { ArmReading } from '../../../safety/schema/readings.ts';

/** The arm stands if it stays within this many metres for this many seconds, as in the guard. */
export const STILL_WITHIN = 0.001;
export const STILL_FOR = 0.25;

export type ArmPosition = Pick<ArmReading, 'extension' | 'lift'>;

export function armDistance(first: ArmPosition, second: ArmPosition): number {
  return Math.max(Math.abs(first.extension - second.extension), Math.abs(first.lift - second.lift));
}

/** Tells from the joints alone whether the arm has come to rest. */
export class Standstill {
  private first?: ArmReading;

  /** To be given every reading. Time before `since` does not count. */
  hasStood(arm: ArmReading, since = Number.NEGATIVE_INFINITY): boolean {
    if (this.first === undefined || armDistance(arm, this.first) > STILL_WITHIN) this.first = arm;
    return arm.at - Math.max(this.first.at, since) >= STILL_FOR;
  }
}
