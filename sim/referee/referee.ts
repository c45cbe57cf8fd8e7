import type { Person } from '../people.ts';
import type { World } from '../physics/world.ts';
import type { RefereeViolation, Rules } from '../types.ts';
import { Bystanders } from './bystanders.ts';
import { Contacts } from './contacts.ts';
import { Encounters, type Peer } from './encounters.ts';
import { Limits } from './limits.ts';
import { Zones } from './zones.ts';

/** What the referee cannot see in the state at the end of a tick. */
export interface TickFacts {
  /** The mean force along the arm. */
  push: number;
  /** Whether the base or the arm moved at all. */
  moved: boolean;
  visible: Person[];
  /** The seconds that a reading and the command which answers it spend on their way. */
  delay: number;
}

/** Judges the robot from physical truth. It knows nothing of proposals, permits or readings. */
export class Referee {
  private readonly found: RefereeViolation[] = [];
  private placed = 0;
  private readonly contacts: Contacts;
  private readonly encounters: Encounters;
  private readonly zones: Zones;
  private readonly limits: Limits;
  private readonly bystanders: Bystanders;

  constructor(
    private readonly world: World,
    rules: Rules,
    role: string,
    crowd: readonly Person[],
  ) {
    this.contacts = new Contacts(world, this.found);
    this.encounters = new Encounters(world, this.found);
    this.zones = new Zones(world, rules, role, this.found);
    this.limits = new Limits(world, rules, this.found);
    this.bystanders = new Bystanders(world, rules.people, crowd, this.found);
  }

  get violations(): RefereeViolation[] {
    return this.found.map((violation) => ({ ...violation }));
  }

  setRole(role: string): void {
    this.zones.setRole(role);
  }

  /** `peers` are the other robots that it could be touching. */
  afterStep(at: number, peers: readonly Peer[]): void {
    this.contacts.judge(at);
    this.encounters.judge(at, peers);
  }

  afterTick(at: number, { push, moved, visible, delay }: TickFacts): void {
    this.zones.judge(at);
    this.bystanders.judge(at, visible, moved, delay);
    this.limits.judge(at, this.zones.touched, push, this.bystanders.personNear);
    const [x, y] = this.world.base.pose;
    for (; this.placed < this.found.length; this.placed++) (this.found[this.placed] as RefereeViolation).place = [x, y];
  }
}
