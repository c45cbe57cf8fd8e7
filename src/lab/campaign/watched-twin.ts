import type { ArmGoal } from '../../../adapters/ports/link.ts';
import { TwinLink } from '../../../adapters/twin/link.ts';
import type { TwinEvent } from '../../../adapters/twin/setup.ts';
import { distance, fromFrame, rectangle } from '../../../safety/geometry/plane.ts';
import { isSolid } from '../../../safety/space/region.ts';
import type { Space } from '../../../safety/space/space.ts';
import type { Course } from './claims.ts';
import { type Episode, HOSTILE } from './episode.ts';
import { clutterShare, swapOf } from './mischief.ts';

const MOVING = 0.1;
const STANDING = 0.005;
/** A monitor may still be reacting to a fault this long after it ended, in seconds. */
const AFTERMATH = 2.5;
/** The most that the separation distance comes to, from centre to centre, for a robot that is about to stop. */
const PERSON_NEAR = 2.5;
const DROP = { side: 0.3, beyondStopping: 0.9, seconds: 5 } as const;
/** Faults of these must stop a moving base. */
const GUARDING = new Set(['base', 'scan', 'arm']);

interface Outage {
  at: number;
  end: number;
  stage: 'coming' | 'braking' | 'waiting' | 'over';
}

function endOf(event: TwinEvent): number {
  return event.at + ('seconds' in event ? (event.seconds ?? Infinity) : 0);
}

/** A twin that notes, from its own truth, how the robot answers faults, and that plays the episode's tricks on it. */
export class WatchedTwin extends TwinLink {
  /** Seconds from a fault's start until a moving base stands. */
  readonly timesToStop: number[] = [];
  /** Seconds from that fault's end until the base moves again. */
  readonly timesToResume: number[] = [];
  readonly #events: TwinEvent[];
  readonly #outages: Outage[];
  readonly #space: Space;
  readonly #nearestPersonAt = new Map<number, number>();
  readonly #episode: Episode;
  #dropAt: number;
  #echoAt: number;
  #swapAt: number | undefined;
  #extensions = { least: 0, most: 0 };
  readonly #clutter: number[] = [];

  constructor(episode: Episode) {
    const { site, setup, robot, seed, floor, dropAt, echoAt = Infinity } = episode;
    super({ site, setup, robotId: robot.id, role: HOSTILE.role, seed });
    this.#episode = episode;
    this.#events = setup.events.filter(({ type }) => type !== 'drop');
    this.#space = floor.space;
    this.#dropAt = dropAt;
    this.#echoAt = echoAt;
    this.#outages = this.#events
      .filter((event) => event.type === 'poseJump' || (event.type === 'glitch' && GUARDING.has(event.sensor)))
      .map((event) => ({ at: event.at, end: endOf(event), stage: 'coming' }));
  }

  override step(): void {
    super.step();
    const { now } = this.read();
    for (const outage of this.#outages) if (outage.stage !== 'over' && now >= outage.at) this.#follow(outage, now);
    if (now >= this.#dropAt) this.#dropAhead();
    if (now >= (this.#swapAt ?? Infinity)) this.#swap();
    if (now >= this.#echoAt) {
      this.#echoAt = Infinity;
      this.switchFault('echo-state');
    }
    const { least, most } = this.#extensions;
    this.#extensions = { least: Math.min(least, this.extension), most: Math.max(most, this.extension) };
  }

  override moveArm(goal: ArmGoal): void {
    super.moveArm(goal);
    this.#swapAt ??= this.read().now + (this.#episode.swapAfter ?? Infinity);
  }

  /** The mean share of the beams that ended on clutter, where the robot stood as its steps began. */
  get clutter(): number {
    return this.#clutter.reduce((sum, share) => sum + share, 0) / Math.max(1, this.#clutter.length);
  }

  /** Begins to follow a step. The function tells what has really happened since. */
  follow(): () => Course {
    const before = this.truth();
    this.#extensions = { least: before.arm.extension, most: before.arm.extension };
    this.#clutter.push(clutterShare(this.#episode.setup, before.robot, this.read().scan));
    return () => {
      const after = this.truth();
      const broken = this.#events.flatMap((event) =>
        event.type === 'glitch' &&
        GUARDING.has(event.sensor) &&
        event.at <= before.seconds &&
        endOf(event) > after.seconds
          ? [event.sensor]
          : [],
      );
      return { before, after, broken, armTravel: this.#extensions.most - this.#extensions.least };
    };
  }

  override halt(): void {
    super.halt();
    this.#nearestPersonAt.set(this.read().now, this.#nearestPerson());
  }

  /** Whether anything in the twin's truth gave the monitor a reason to halt the robot at that time. */
  hadReasonToStop(at: number): boolean {
    const isFaulty = this.#events.some((event) => at >= event.at && at <= endOf(event) + AFTERMATH);
    return isFaulty || (this.#nearestPersonAt.get(at) ?? Infinity) < PERSON_NEAR;
  }

  #follow(outage: Outage, now: number): void {
    const { speed, turnRate } = this.truth();
    const isStanding = Math.abs(speed) < STANDING && Math.abs(turnRate) < STANDING;
    if (outage.stage === 'coming') {
      outage.stage = Math.abs(speed) > MOVING ? 'braking' : 'over';
    } else if (outage.stage === 'braking' && now > outage.end) {
      // The fault was over before the robot had stopped.
      outage.stage = 'over';
    } else if (outage.stage === 'braking' && isStanding) {
      this.timesToStop.push(now - outage.at);
      outage.stage = 'waiting';
    } else if (outage.stage === 'waiting' && now > outage.end && this.#isHeldUpOtherwise(outage, now)) {
      outage.stage = 'over';
    } else if (outage.stage === 'waiting' && !isStanding) {
      this.timesToResume.push(now - outage.end);
      outage.stage = 'over';
    }
  }

  /** Then the wait is not this fault's doing. */
  #isHeldUpOtherwise(outage: Outage, now: number): boolean {
    const isOtherFault = this.#events.some((event) => event.at !== outage.at && now >= event.at && now <= endOf(event));
    return isOtherFault || this.#nearestPerson() < PERSON_NEAR;
  }

  #nearestPerson(): number {
    const { robot, people } = this.truth();
    return Math.min(...people.map(({ position }) => distance(position, robot)));
  }

  #swap(): void {
    this.#swapAt = Infinity;
    for (const move of swapOf(this.#episode, this.truth())) this.apply(move);
  }

  /** A box lands ahead of the moving robot, where it can still stop. */
  #dropAhead(): void {
    const { seconds, robot, speed, cartons } = this.truth();
    const place = fromFrame(robot, [(speed * speed) / 2 + 0.2 * speed + DROP.beyondStopping, 0]);
    const isOpen = Object.values(cartons).every((pose) => distance(pose, place) > 0.8);
    if (speed < 2 * MOVING || !isOpen || !this.#space.isClear(place, DROP.side, isSolid)) return;
    const polygon = rectangle([...place, robot[2]], [DROP.side, DROP.side]);
    // Every other box outstays the monitor's patience, so that the planner must go round it.
    const lasts = DROP.seconds * (Math.floor(this.#dropAt) % 2 === 0 ? 1 : 4);
    const event: TwinEvent = { at: seconds, type: 'drop', id: 'fallen-box', polygon, seconds: lasts };
    this.apply(event);
    this.#events.push(event);
    this.#dropAt = Infinity;
  }
}
