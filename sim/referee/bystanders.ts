import { gapToOutline, PERSON_TOUCH, type Person } from '../people.ts';
import type { World } from '../physics/world.ts';
import { type RefereeViolation, type Rules, TICKS_PER_SECOND } from '../types.ts';
import { Episodes, type Finding } from './episodes.ts';

/** Slowing at less than this share of the robot's braking is not braking. */
const MIN_BRAKING = 0.1;
const DUST = 1e-9;

/** Since when each person has met a condition without a break. */
class Stopwatch {
  private since = new Map<Person, number>();

  /** Takes all who meet it now, and gives those who have for longer than `seconds`. */
  longerThan(seconds: number, now: number, people: Person[]): Person[] {
    if (people.length === 0 && this.since.size === 0) return people;
    this.since = new Map(people.map((person) => [person, this.since.get(person) ?? now]));
    return people.filter((person) => now - (this.since.get(person) as number) > seconds + DUST);
  }
}

/** How the robot behaves around people. */
export class Bystanders {
  /** True while the limit on force near people binds. */
  personNear = false;
  private readonly touches: Episodes;
  private readonly separations: Episodes;
  private readonly near = new Stopwatch();
  private readonly tooClose = new Stopwatch();
  private lastSpeed = 0;
  private lastTurnRate = 0;

  constructor(
    private readonly world: World,
    private readonly rules: Rules['people'],
    private readonly crowd: readonly Person[],
    violations: RefereeViolation[],
  ) {
    this.touches = new Episodes(violations);
    this.separations = new Episodes(violations);
  }

  /** `moved` tells whether the base or the arm moved at any time in the tick. Nothing can react within the `delay`. */
  judge(at: number, visible: Person[], moved: boolean, delay: number): void {
    if (this.crowd.length === 0) return;
    const { base, build } = this.world;
    // A person's own gap is to whichever robot is nearest.
    const isAlone = this.world.floor.worlds.length === 1;
    const gapOf = (person: Person): number =>
      isAlone ? person.gap : gapToOutline(person.position, this.world.outline);
    const touches = (person: Person): boolean =>
      person.present && person.gap <= PERSON_TOUCH && gapOf(person) <= PERSON_TOUCH;
    const touched = moved ? this.crowd.filter(touches) : [];
    this.touches.record(
      at,
      touched.map(({ id }): Finding => ({ kind: 'person-contact', subject: id })),
    );

    const near = visible.filter((person) => gapOf(person) <= this.rules.nearDistance);
    this.personNear = this.near.longerThan(build.reaction + delay, at, near).length > 0;

    const limit = this.separation(Math.abs(base.speed));
    const inside = visible.filter((person) => gapOf(person) < limit);
    const ignored = this.tooClose.longerThan(build.reaction + delay, at, inside);
    const offends = base.moving && !this.braking();
    this.separations.record(
      at,
      offends
        ? ignored.map((person): Finding => ({ kind: 'separation', subject: person.id, value: gapOf(person), limit }))
        : [],
    );
    this.lastSpeed = Math.abs(base.speed);
    this.lastTurnRate = Math.abs(base.turnRate);
  }

  private separation(speed: number): number {
    const { reaction, braking } = this.world.build;
    const stoppingTime = speed / braking;
    const walked = this.rules.speed * (reaction + stoppingTime);
    return walked + speed * reaction + (speed * stoppingTime) / 2 + this.rules.margin;
  }

  /** On a tight arc the turn sets the pace of a stop, and the speed falls only slowly. */
  private braking(): boolean {
    const { base, build } = this.world;
    const slowing = (this.lastSpeed - Math.abs(base.speed)) * TICKS_PER_SECOND;
    const unwinding = (this.lastTurnRate - Math.abs(base.turnRate)) * TICKS_PER_SECOND;
    if (slowing >= MIN_BRAKING * base.braking) return true;
    return (slowing > 0 || base.speed === 0) && unwinding >= MIN_BRAKING * build.turnBraking;
  }
}
