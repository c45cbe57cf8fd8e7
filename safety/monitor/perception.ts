import { type Neighbour, robotsIn } from '../fleet/neighbours.ts';
import type { Shape } from '../geometry/shape.ts';
import { BlindBeams } from '../localization/blind-beams.ts';
import { isRefined, moved, REFINED_ERROR } from '../localization/doubt.ts';
import { Localizer } from '../localization/localizer.ts';
import { RefinedTracker } from '../localization/refined-tracker.ts';
import { bodyShape } from '../plan/body.ts';
import type { BaseReading, Readings, ScanReading, Sensor } from '../schema/readings.ts';
import type { RobotSpec, Site } from '../schema/site.ts';
import { Boxes } from './boxes.ts';
import { SeenFloor } from './floor.ts';
import { HiddenPeople } from './hidden-people.ts';
import { JointStandstill } from './joint-standstill.ts';
import { PoseTracker, type Tracker } from './pose-tracker.ts';
import { Repeats } from './repeats.ts';
import { soundReading } from './sensors.ts';
import { Speedometer } from './speedometer.ts';
import { ArmStandstill, BaseStandstill, isStill } from './standstill.ts';

export const SENSORS = ['base', 'arm', 'ownArm', 'force', 'scan', 'camera', 'people'] as const;
const MAX_GAP = 0.3;

/** Holds each sense against the others, from one action to the next. It must be given every reading. */
export class Perception {
  readonly tracker: Tracker;
  readonly localizer: Localizer;
  readonly floor = new SeenFloor();
  readonly hidden: HiddenPeople;
  readonly base: BaseStandstill;
  readonly arm = new ArmStandstill();
  readonly joints = new JointStandstill();
  /** The outline, with whatever load it has. */
  shape: Shape;
  /** Called when something moves that has no leave to. */
  onStray: ((what: string, now: number) => void) | undefined;
  /** In a fleet, the other robots nearby. */
  neighbours: readonly Neighbour[] = [];
  readonly #poseError: number;
  readonly #beams: BlindBeams;
  readonly #boxes: Boxes;
  readonly #speedometer = new Speedometer();
  readonly #repeats = Object.fromEntries(SENSORS.map((sensor) => [sensor, new Repeats(sensor)])) as {
    [S in Sensor]: Repeats<S>;
  };
  #raw: Omit<Readings, 'now'> = {};
  #vetted: Readings = { now: 0 };
  /** How far the wheels have taken the outline. */
  #odometer = 0;

  constructor(site: Site, robot: RobotSpec) {
    this.shape = bodyShape(robot, undefined, 0);
    this.#poseError = Math.min(robot.poseError, REFINED_ERROR);
    const { radius } = this.shape;
    const refined = isRefined(robot) ? new RefinedTracker(radius, site.policy, robot) : undefined;
    this.tracker = refined ?? new PoseTracker(radius, site.policy.monitor.maxPoseJump);
    this.localizer = new Localizer(site, robot, radius, refined);
    this.hidden = new HiddenPeople(site.policy.people.speed);
    this.base = new BaseStandstill(radius);
    this.#beams = new BlindBeams(this.localizer.chart);
    this.#boxes = new Boxes(this.localizer.chart);
  }

  /** The readings as they may be relied on: a frozen one has its true age, and a blind beam is NaN. */
  take(raw: Readings): Readings {
    const before = this.#vetted;
    const readings: Readings = { now: raw.now };
    if (raw.battery) readings.battery = raw.battery;
    const ifNew = <S extends Sensor>(sensor: S): Readings[S] | undefined => {
      const reading = raw[sensor];
      if (!reading) return undefined;
      const isKnown = reading.at === this.#raw[sensor]?.at;
      const vetted = isKnown ? before[sensor] : this.#repeats[sensor].vet(reading, this.#odometer);
      // A scan that is repeated keeps the marks on its blind beams.
      readings[sensor] = vetted?.isFrozen ? { ...(before[sensor] ?? vetted), at: vetted.at, isFrozen: true } : vetted;
      return isKnown || vetted?.isFrozen ? undefined : soundReading(readings, sensor);
    };
    const [base, arm, scan, people] = [
      ifNew('base'),
      ifNew('arm'),
      ifNew('scan'),
      ifNew('people'),
      ifNew('force'),
      ifNew('camera'),
    ];
    const strays = [
      base && this.#noteBase(base, readings),
      arm && this.arm.note(arm),
      scan && this.#noteScan(scan, readings),
    ];
    const ownArm = ifNew('ownArm');
    if (ownArm) strays.push(this.joints.note(ownArm));
    const pose = this.tracker.tracked?.pose;
    if (people && pose) this.hidden.note(people, pose);
    // A link may go on filling in the object that it has handed out.
    this.#raw = { ...raw };
    this.#vetted = readings;
    for (const what of strays) if (what) this.onStray?.(what, raw.now);
    return readings;
  }

  #noteBase(raw: BaseReading, readings: Readings): string | undefined {
    const base = this.#speedometer.vet(raw, this.base.isDriven);
    readings.base = base;
    const { tracker } = this;
    const { tracked: last, corrections } = tracker;
    tracker.update(base);
    const { tracked } = tracker;
    if (!tracked || tracked === last) return undefined;
    const isCorrection = tracker.corrections !== corrections;
    if (isCorrection) this.floor.forget();
    this.localizer.notePose(tracked, isCorrection);
    if (last && !isStill(base))
      this.#odometer +=
        (Math.abs(base.speed) + Math.abs(base.turnRate) * this.shape.radius) * Math.min(MAX_GAP, base.at - last.at);
    return this.base.noteWheels(base);
  }

  #noteScan(raw: ScanReading, readings: Readings): string | undefined {
    const { localizer } = this;
    const pose = localizer.baseAt(raw.at)?.pose;
    const fitted = localizer.fitAt(raw.at);
    readings.scan = this.#beams.vet(raw, fitted.status === 'contradicted' ? undefined : pose, localizer.walls);
    if (pose && this.neighbours.length > 0) {
      const robots = robotsIn(raw, moved(pose, fitted.offset), this.#poseError, this.neighbours);
      readings.scan = { ...readings.scan, robots };
    }
    const scan = soundReading(readings, 'scan');
    if (!scan || !pose) return undefined;
    this.floor.note(scan, pose, this.shape);
    // A detector of people leaves no need to tell them from pallets.
    if (!readings.people) readings.scan = { ...scan, boxes: this.#boxes.note(scan, pose) };
    if (this.tracker.hasJumped) return undefined;
    localizer.noteScan(scan, soundReading(readings, 'people')?.positions, this.base.isDriven);
    const fit = localizer.fitAt(scan.at);
    return fit.at === scan.at ? this.base.noteFit(scan, pose, fit) : undefined;
  }
}
