import { clamp, norm } from './geometry.ts';
import { type BatteryBuild, type Pose, TICKS_PER_SECOND } from './types.ts';

/** A robot that stands uses this share of what one at work does. */
const STANDBY = 0.2;
/** A robot that stands within this many metres of a charger is on it. */
const CONTACT = 0.25;

export class Battery {
  charge: number;
  isCharging = false;

  constructor(
    private readonly build: BatteryBuild,
    charge = build.charge,
  ) {
    this.charge = charge;
  }

  tick(pose: Pose, hasMoved: boolean): void {
    const { chargers, runtime, chargeTime } = this.build;
    this.isCharging = !hasMoved && chargers.some(([x, y]) => norm(x - pose[0], y - pose[1]) <= CONTACT);
    const rate = this.isCharging ? 1 / chargeTime : -(hasMoved ? 1 : STANDBY) / runtime;
    this.charge = clamp(this.charge + rate / TICKS_PER_SECOND, 0, 1);
  }
}
