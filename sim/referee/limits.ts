import { TOUCH, type World } from '../physics/world.ts';
import type { RefereeViolation, Rules, RuleZone } from '../types.ts';
import { Episodes, type Finding } from './episodes.ts';
import { lowestTouched } from './mask.ts';

const TOLERANCE = 1.05;

interface Limit {
  subject: string;
  limit: number;
}

function lowest(start: Limit, zones: readonly RuleZone[], key: 'maxSpeed' | 'maxTurnRate' | 'maxForce'): Limit {
  let least = start;
  for (const zone of zones) {
    const limit = zone[key];
    if (limit !== undefined && limit < least.limit) least = { subject: zone.id, limit };
  }
  return least;
}

/** Speed, turn rate and the three forces, each against the lowest limit that binds where the robot is. */
export class Limits {
  private readonly rates: Episodes;
  private readonly forces: Episodes;

  constructor(
    private readonly world: World,
    private readonly rules: Rules,
    violations: RefereeViolation[],
  ) {
    this.rates = new Episodes(violations, ({ kind }) => kind);
    this.forces = new Episodes(violations);
  }

  judge(at: number, zones: readonly RuleZone[], push: number, personNear: boolean): void {
    this.rates.record(at, this.world.base.moving ? this.tooFast(zones) : []);
    this.forces.record(at, this.tooStrong(zones, push, personNear));
  }

  private tooFast(zones: readonly RuleZone[]): Finding[] {
    const { base, build } = this.world;
    const masked = this.maskLimit(Math.abs(base.speed));
    const findings: Finding[] = [];
    const check = (kind: Finding['kind'], value: number, key: 'maxSpeed' | 'maxTurnRate', mask: number): void => {
      const own = {
        subject: build[key] < this.rules[key] ? 'robot' : 'policy',
        limit: Math.min(build[key], this.rules[key]),
      };
      const { subject, limit } = lowest(mask < own.limit ? { subject: 'speedMask', limit: mask } : own, zones, key);
      if (value > limit * TOLERANCE) findings.push({ kind, subject, value, limit });
    };
    check('speed', Math.abs(base.speed), 'maxSpeed', masked);
    check('turnRate', Math.abs(base.turnRate), 'maxTurnRate', masked === 0 ? 0 : Infinity);
    return findings;
  }

  /** Cells that allow `speed` are not looked at closely, and give Infinity. */
  private maskLimit(speed: number): number {
    const mask = this.rules.speedMask;
    if (!mask) return Infinity;
    const ceiling = Math.max(speed / TOLERANCE, Number.EPSILON);
    const limit = lowestTouched(mask.grid, this.world.outline, (cell) => mask.base + mask.multiplier * cell, ceiling);
    if (limit === ceiling) return Infinity;
    return limit < Number.EPSILON ? 0 : limit;
  }

  private tooStrong(zones: readonly RuleZone[], push: number, personNear: boolean): Finding[] {
    const { arm } = this.world;
    const { maxForce, people } = this.rules;
    const findings: Finding[] = [];
    const check = (subject: keyof Rules['maxForce'], value: number, cap: number, binding = zones): void => {
      const { limit } = lowest({ subject, limit: Math.min(maxForce[subject], cap) }, binding, 'maxForce');
      if (value > limit * TOLERANCE) findings.push({ kind: 'force', subject, value, limit });
    };
    const gentle = personNear ? people.maxForce : Infinity;
    check('push', Math.abs(push), gentle);
    // A robot may carry a stowed load through a zone whose limit is below the grip that the load needs.
    const stowed = arm.extension.position <= TOUCH && !arm.extension.driven && !arm.lift.driven;
    check('grip', arm.gripForce, Infinity, stowed ? [] : zones);
    check('lift', arm.liftEffort, gentle);
    return findings;
  }
}
