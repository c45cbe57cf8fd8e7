import type { Grant } from '../authority.ts';
import type { Capsule } from '../fleet/capsule.ts';
import type { Shape } from '../geometry/shape.ts';
import { bodyShape } from '../plan/body.ts';
import { sweptShape } from '../plan/own-arm.ts';
import { isFresh, sensorsFor } from '../rules/readiness.ts';
import type { Readings, Sensor } from '../schema/readings.ts';
import type { RobotSpec, Site } from '../schema/site.ts';
import { type Space, spaceOf } from '../space/space.ts';
import { checkBlindCorners } from './blind-corners.ts';
import { checkCorridor } from './corridor.ts';
import { checkArmEnvelope, checkDriveEnvelope } from './envelope.ts';
import { checkFloor } from './floor.ts';
import {
  type ArmMoment,
  type Check,
  type Demand,
  type DriveMoment,
  hold,
  type Objection,
  type SweepMoment,
  stop,
  strictest,
  type WatchedReadings,
} from './moment.ts';
import { checkArmPath, checkObstacles } from './obstacles.ts';
import { checkAreaClear, checkOwnArmStowed, checkPeopleNearSweep, checkSweepEnvelope } from './own-arm.ts';
import { checkPeople, checkPeopleNearArm } from './people.ts';
import type { Perception } from './perception.ts';
import { checkReserved } from './reserved.ts';
import { checkSensors } from './sensors.ts';
import { checkBrakes, type ShownBrakes } from './shown-brakes.ts';
import { checkTurning } from './turning.ts';
import { checkZones } from './zones.ts';

const DRIVE_CHECKS: readonly Check<DriveMoment>[] = [
  checkDriveEnvelope,
  checkCorridor,
  checkPeople,
  checkObstacles,
  checkTurning,
  checkZones,
  checkBlindCorners,
  checkFloor,
  checkBrakes,
  checkOwnArmStowed,
  checkReserved,
];
const ARM_CHECKS: readonly Check<ArmMoment>[] = [checkArmEnvelope, checkPeopleNearArm, checkArmPath];
const SWEEP_CHECKS: readonly Check<SweepMoment>[] = [checkSweepEnvelope, checkPeopleNearSweep, checkAreaClear];

/** A hold ends only after the way has been clear this long, so that noise cannot make the robot stutter forward. */
const CLEAR_FOR = 0.2;

type Senses = Pick<Perception, 'tracker' | 'floor' | 'hidden'> & { localizer: Pick<Perception['localizer'], 'fitAt'> };
type Brakes = Pick<ShownBrakes, 'robot' | 'topSpeed'>;

const isWatched = (readings: Readings): readings is WatchedReadings => Boolean(readings.base && readings.scan);

/** Watches one permitted motion, from the sensors alone. */
export class Monitor {
  /** In a fleet, the space that the robot must stay in. Each grant replaces it. */
  reserved: readonly Capsule[] | undefined;
  readonly #site: Site;
  readonly #brakes: Brakes;
  /** As the site has it. */
  readonly #braking: number;
  readonly #grant: Grant;
  readonly #senses: Senses;
  readonly #corrections: number;
  readonly #space: Space;
  readonly #sensors: Sensor[];
  readonly #drivingShape: Shape;
  #held: { since: number; last: number; objection: Objection } | undefined;

  /** The senses must have taken each reading before `check` sees it. */
  constructor(site: Site, brakes: Brakes, grant: Grant, senses: Senses) {
    const { state, terms } = grant;
    this.reserved = terms.reserved;
    this.#site = site;
    this.#brakes = brakes;
    this.#braking = (site.robots.find(({ id }) => id === terms.robot) as RobotSpec).braking;
    this.#grant = grant;
    this.#senses = senses;
    this.#corrections = senses.tracker.corrections;
    this.#space = spaceOf(site, state);
    this.#sensors = sensorsFor(terms.action, state.abilities);
    this.#drivingShape = bodyShape(brakes.robot, state.load, state.readings.arm?.extension ?? 0);
  }

  /** The strictest objection to what the robot wants to do on this tick. None means go. */
  check(readings: Readings, demand: Demand): Objection | undefined {
    const { now } = readings;
    const objection = this.#objection(readings, demand);
    if (objection?.verdict === 'stop') return objection;
    // A goal cannot be paused.
    if (objection && demand.kind === 'sweep' && demand.isRunning) return stop(objection.cause, objection.detail);
    // A wait for another robot is the traffic planner's to end, or the permit's.
    const heldSince = objection?.cause === 'reserved' ? now : (this.#held?.since ?? now);
    if (objection?.verdict === 'hold') this.#held = { since: heldSince, last: now, objection };
    else if (this.#held && now - this.#held.last >= CLEAR_FOR) this.#held = undefined;
    if (!this.#held) return objection;
    const { since, objection: reason } = this.#held;
    const { maxHold } = this.#site.policy.monitor;
    return now - since > maxHold ? stop(reason.cause, `${reason.detail}, and stayed so for ${maxHold} s`) : reason;
  }

  #objection(readings: Readings, demand: Demand): Objection | undefined {
    const { policy } = this.#site;
    const { terms, state } = this.#grant;
    const { tracker, localizer, floor } = this.#senses;
    const fit = localizer.fitAt(readings.now);
    if (!(readings.now <= terms.finishBy)) return stop('expired', 'the permit has run out');
    if (tracker.corrections !== this.#corrections) return stop('localization', 'localization has jumped for good');
    if (fit.status === 'contradicted') return stop('localization', fit.reason);
    const unwatched = checkSensors(readings, this.#sensors, policy.maxReadingAge);
    if (unwatched) return unwatched;
    if (tracker.hasJumped) return hold('localization', 'localization has jumped');
    const { tracked } = tracker;
    // The tracker ignores all that is older than its last reading, even if that one's stamp was wrong.
    if (!tracked || !isFresh(readings.now - tracked.at, policy.maxReadingAge))
      return hold('localization', 'the tracked pose is out of date');
    if (fit.status === 'unknown') return hold('localization', 'no recent scan has been held against the pose');

    const { robot, topSpeed } = this.#brakes;
    const { pose } = tracked;
    const { arm } = readings;
    const space = this.#space;
    const hidden = this.#senses.hidden.around(pose);
    const leg = demand.kind === 'drive' && terms.legs[demand.leg];
    // Each is one literal, since spreading objects is slow and this runs on every tick.
    if (leg && isWatched(readings)) {
      const shape = this.#drivingShape;
      const moment = {
        policy,
        robot,
        topSpeed,
        terms,
        state,
        space,
        pose,
        fit,
        floor,
        hidden,
        readings,
        shape,
        demand,
        leg,
        reserved: this.reserved,
      };
      return strictest(DRIVE_CHECKS.map((check) => check(moment)));
    }
    if (demand.kind === 'arm' && terms.stroke && arm && isWatched(readings)) {
      // What the wheels have yet to show says nothing of how the arm stops.
      const braked = { ...robot, braking: this.#braking };
      const shape = bodyShape(robot, terms.stroke.load, arm.extension);
      const moment = {
        policy,
        robot: braked,
        topSpeed,
        terms,
        state,
        space,
        pose,
        fit,
        floor,
        hidden,
        readings,
        shape,
        demand,
        arm,
      };
      return strictest(ARM_CHECKS.map((check) => check(moment)));
    }
    if (demand.kind === 'sweep' && terms.sweep && isWatched(readings)) {
      const shape = sweptShape(robot, terms.sweep);
      const moment = {
        policy,
        robot,
        topSpeed,
        terms,
        state,
        space,
        pose,
        fit,
        floor,
        hidden,
        readings,
        shape,
        demand,
      };
      return strictest(SWEEP_CHECKS.map((check) => check(moment)));
    }
    return stop('corridor', 'the permit does not cover this motion');
  }
}
