import { FINGER_HEIGHT } from '../physics/arm.ts';
import type { Carton } from '../physics/carton.ts';
import { type Gap, TOUCH, type World } from '../physics/world.ts';
import type { RefereeViolation } from '../types.ts';
import { Episodes, type Finding } from './episodes.ts';

/** Two things that touched have parted once they are this far apart, so that a rattle is one contact. */
const PARTED = 0.005;
/** What rests on a shelf is this little below its top at most. */
const SAG = 0.002;

/** Judged after every physics step, since a carton that is struck may be gone by the end of the tick. */
export class Contacts {
  private readonly episodes: Episodes;
  /** The solid that the robot started inside of. */
  private readonly buriedIn?: string;
  /** What the load touched when it was gripped, and has not left since. */
  private neighbours: string[] = [];
  private held?: Carton;
  private version = -1;

  constructor(
    private readonly world: World,
    violations: RefereeViolation[],
  ) {
    this.episodes = new Episodes(violations);
    this.buriedIn = world.solids.around([world.base.pose[0], world.base.pose[1]]);
  }

  judge(at: number): void {
    const { world } = this;
    if (world.version === this.version) return;
    this.version = world.version;
    const gaps = world.clearance > PARTED ? [] : world.gaps(PARTED);
    this.trackNeighbours(gaps);
    const findings = gaps
      .filter((gap) => this.offends(gap))
      .map(({ subject }): Finding => ({ kind: 'contact', subject }));
    if (!world.racks.isEmpty) findings.push(...this.shelvesMet());
    if (this.buriedIn !== undefined) findings.push({ kind: 'contact', subject: this.buriedIn });
    this.episodes.record(at, findings);
  }

  private shelvesMet(): Finding[] {
    const { arm, loads, racks } = this.world;
    const lift = arm.lift.position;
    return [
      ...racks.cutting(arm.polygon, lift + SAG, lift + FINGER_HEIGHT),
      ...loads.flatMap((load) => racks.cutting(load.polygon, load.height + SAG, load.top)),
    ].map(({ id }) => ({ kind: 'contact', subject: `a shelf of ${id}` }));
  }

  private trackNeighbours(gaps: Gap[]): void {
    const { held } = this.world.arm;
    if (held === this.held && this.neighbours.length === 0) return;
    const beside = gaps.filter(({ part }) => part === 'load');
    if (held && held !== this.held) {
      this.neighbours = beside.filter(({ distance }) => distance <= TOUCH).map(({ subject }) => subject);
    }
    this.neighbours = this.neighbours.filter((neighbour) => beside.some(({ subject }) => subject === neighbour));
    this.held = held;
  }

  private offends({ part, subject, isCarton, distance }: Gap): boolean {
    if (distance > TOUCH && !this.episodes.isOpen(subject)) return false;
    if (part === 'load') return !this.neighbours.includes(subject);
    return part === 'base' || !isCarton || this.world.base.driven;
  }
}
