import { type RobotLink, TICK } from '../../adapters/ports/link.ts';
import type { Sighting } from '../../adapters/ports/robot.ts';
import { Perception, SENSORS } from '../../safety/monitor/perception.ts';
import type { Tracker } from '../../safety/monitor/pose-tracker.ts';
import { faultOf, soundReading } from '../../safety/monitor/sensors.ts';
import { isStill } from '../../safety/monitor/standstill.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { CameraReading, Readings, ScanReading } from '../../safety/schema/readings.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Fit, Snapshot } from '../../safety/schema/state.ts';
import { Deadbands } from './deadband.ts';
import { steadyDetections } from './detections.ts';
import { Lag } from './lag.ts';

const MAX_SETTLING = 4;
const MISSED_FOR = 0.5;

export function rounded(value: number): number {
  return Math.round(value * 1e4) / 1e4 || 0;
}

/** A tenth of a millimetre is finer than any scan, and keeps the log short. */
function roundedFit({ offset, correction, error, doubt, disputed, motion, ...fit }: Fit): Fit {
  const each = <T extends Record<string, number>>(numbers: T): T =>
    Object.fromEntries(Object.entries(numbers).map(([key, value]) => [key, rounded(value)])) as T;
  return {
    ...fit,
    offset: offset.map(rounded) as Pose,
    ...(correction && { correction: correction.map(rounded) as Pose }),
    doubt: each(doubt),
    motion: each(motion),
    ...each({ error, disputed }),
  };
}

/** Reads a link, and passes every reading through the checks of one sense against another. */
export class Senses {
  readonly link: RobotLink;
  readonly perception: Perception;
  readonly tracker: Tracker;
  /** What the base has shown of how it follows commands. */
  readonly deadbands = new Deadbands();
  readonly lag = new Lag();
  /** Called after every tick, as a live view needs. */
  onTick: ((readings: Readings) => void) | undefined;
  #ticking: Promise<Readings> | undefined;

  constructor(link: RobotLink, robot: RobotSpec, site: Site) {
    this.link = link;
    this.perception = new Perception(site, robot);
    this.tracker = this.perception.tracker;
  }

  read(): Readings {
    return this.perception.take(this.link.read());
  }

  /** Whoever asks while a tick is under way shares it, so that the clock never runs at double speed. */
  tick(): Promise<Readings> {
    this.#ticking ??= this.#tickOnce();
    return this.#ticking;
  }

  async #tickOnce(): Promise<Readings> {
    await this.link.tick().finally(() => {
      this.#ticking = undefined;
    });
    return this.take();
  }

  /** Takes in the readings of a tick that has passed. */
  take(): Readings {
    const readings = this.read();
    this.onTick?.(readings);
    return readings;
  }

  snapshot(readings: Readings): Snapshot {
    const [arm, force, scan] = [
      soundReading(readings, 'arm'),
      soundReading(readings, 'force'),
      soundReading(readings, 'scan'),
    ];
    const [camera, people] = [soundReading(readings, 'camera'), soundReading(readings, 'people')];
    // While localization disagrees with the wheels, the robot does not know where it is.
    const base = soundReading(readings, 'base') && !this.tracker.hasJumped ? this.tracker.tracked : undefined;
    const faults = SENSORS.flatMap((sensor) => {
      const fault = faultOf(readings, sensor);
      return fault ? [[sensor, fault]] : [];
    });
    const own = soundReading(readings, 'ownArm');
    const { gripForce } = arm ?? {};
    const { fingertip } = camera ?? {};
    const { battery } = readings;
    return {
      ...(base && { base: { at: base.at, pose: base.pose, speed: base.speed, turnRate: base.turnRate } }),
      ...(arm && {
        arm: {
          at: arm.at,
          extension: arm.extension,
          lift: arm.lift,
          opening: arm.opening,
          ...(Number.isFinite(gripForce) && { gripForce }),
        },
      }),
      ...(own && {
        ownArm: {
          at: own.at,
          joints: own.joints,
          ...(own.isLoaded !== undefined && { isLoaded: own.isLoaded }),
          ...(own.barcode !== undefined && { barcode: own.barcode }),
        },
      }),
      ...(force && { force: { at: force.at, push: force.push, lift: force.lift } }),
      ...(scan && { scan: { at: scan.at } }),
      ...(camera && {
        camera: {
          at: camera.at,
          inView: camera.cartons.map(({ id }) => id),
          ...(fingertip !== undefined && { fingertip }),
        },
      }),
      ...(people && { people: { at: people.at, ...(own && { positions: people.positions }) } }),
      ...(battery && Number.isFinite(battery.charge) && { battery: { ...battery, charge: rounded(battery.charge) } }),
      fit: roundedFit(this.perception.localizer.fitAt(readings.now)),
      ...(faults.length > 0 && { faults: Object.fromEntries(faults) }),
    };
  }

  /** Ticks until a new reading shows the base at rest and localized, or for a few seconds if none does. */
  async settle(onReading?: (readings: Readings) => void): Promise<void> {
    const since = this.read().now;
    for (let ticks = 0; ticks * TICK < MAX_SETTLING; ticks += 1) {
      const readings = await this.tick();
      onReading?.(readings);
      const base = soundReading(readings, 'base');
      if (base && isStill(base) && base.at >= since && !this.tracker.hasJumped) return;
    }
  }

  /** Only what is measured after the call counts, so that an old reading never passes for evidence. */
  async observe(seconds: number): Promise<Sighting> {
    await this.settle();
    let readings = this.read();
    const since = readings.now;
    const frames = new Map<number, CameraReading>();
    const scans = new Map<number, ScanReading>();
    const { camera: hasCamera } = this.link.abilities;
    const { localizer } = this.perception;
    const isFitted = (): boolean => localizer.fitAt(readings.now).at > since;
    // A slow sensor gets some extra time to report at all, and so does a scan that leaves the pose in question.
    const isWaiting = (waited: number): boolean =>
      waited < seconds ||
      (waited < seconds + 1 && (!isFitted() || localizer.isUndecided || (hasCamera && frames.size === 0)));
    let lastDue = -Infinity;
    // A carton that the last frame lacks gets a moment to come back, as a detector misses some frames.
    const isInDoubt = (waited: number): boolean =>
      waited < seconds + MISSED_FOR &&
      steadyDetections([...frames.values()], lastDue).length < steadyDetections([...frames.values()]).length;
    for (let ticks = 0; isWaiting(ticks * TICK) || isInDoubt(ticks * TICK); ticks += 1) {
      const isDue = isWaiting(ticks * TICK);
      // The fit belongs with the pose at the look's end, through which its sightings are placed.
      if ((ticks + 1) * TICK >= seconds) localizer.hurry();
      readings = await this.tick();
      const [camera, scan] = [soundReading(readings, 'camera'), soundReading(readings, 'scan')];
      if (camera && camera.at > since) frames.set(camera.at, camera);
      if (camera && isDue) lastDue = camera.at;
      if (scan && scan.at > since) scans.set(scan.at, scan);
    }
    return {
      at: readings.now,
      readings: this.snapshot(readings),
      cartons: steadyDetections([...frames.values()], lastDue),
      people: soundReading(readings, 'people')?.positions ?? [],
      scans: [...scans.values()].filter((_, index) => index === 0 || index === scans.size - 1),
    };
  }
}
