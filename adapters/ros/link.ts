import type { Abilities } from '../../safety/schema/abilities.ts';
import type { Readings } from '../../safety/schema/readings.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import { type ArmGoal, type GripGoal, type LinkFault, type RobotLink, TICK } from '../ports/link.ts';
import type { CameraImage } from '../ports/robot.ts';
import type { Skills } from '../ports/skill.ts';
import { type Route, type StackReport, WAITING } from '../ports/stack.ts';
import { type Cancel, type Clock, nextBeat, sleep } from './clock.ts';
import type { Commander } from './command/commander.ts';
import { abilitiesOf, type Profile } from './profile.ts';
import type { SensorOptions } from './sense/sensors.ts';
import { Session } from './session.ts';
import { weakerPromises } from './warnings.ts';
import type { Dropped } from './wire/channel.ts';
import type { RosVersion } from './wire/dialect.ts';
import type { Dial } from './wire/socket.ts';

const FIRST_RETRY = 0.25;
const MAX_RETRY = 5;

export interface LinkOptions extends Pick<SensorOptions, 'frames' | 'cartonIds'> {
  /** Without credentials. */
  url: string;
  profile: Profile;
  robot: RobotSpec;
  shadow: boolean;
  clock: Clock;
  dial: Dial;
}

export interface RosDescription {
  url: string;
  profile: string;
  rosVersion: RosVersion;
  guard: boolean;
}

/** A robot behind rosbridge. docs/ros.md says what it promises with the guard and without. */
export class RosLink implements RobotLink {
  readonly steppedClock = false;
  readonly dropped: Dropped = { malformed: 0, oversized: 0, invalid: 0 };
  readonly skills: Skills = {
    start: (goal) => this.commanderFor([]) && this.session.skills?.start(goal),
    isDone: () => this.session.skills?.isDone() === true,
  };
  abilities: Abilities;
  warnings: string[] = [];
  description: RosDescription;
  private readonly latest: SensorOptions['latest'] = {};
  /** The session that is live, or the one that is being dialled. */
  private session: Session;
  private live = false;
  private closed = false;
  private fault?: LinkFault;
  private stopRetry?: Cancel;
  private closing: Promise<unknown> = Promise.resolve();
  private tickedAt = Number.NEGATIVE_INFINITY;

  private constructor(private readonly options: LinkOptions) {
    const { url, profile } = options;
    this.abilities = abilitiesOf(profile, false);
    this.description = { url, profile: profile.name, rosVersion: 1, guard: profile.guard };
    this.session = this.newSession();
  }

  static async open(options: LinkOptions): Promise<RosLink> {
    const link = new RosLink(options);
    link.description.rosVersion = await link.session.start();
    link.live = true;
    const { connection } = link.session;
    const guardSpeed = options.profile.guard ? connection.guard.status?.limits.speed : undefined;
    link.abilities = abilitiesOf(options.profile, link.latest.people !== undefined);
    link.abilities.camera &&= link.latest.camera !== undefined;
    if (guardSpeed !== undefined && guardSpeed < (link.abilities.maxSpeed ?? options.robot.maxSpeed)) {
      link.abilities.maxSpeed = guardSpeed;
    }
    link.warnings = weakerPromises(connection);
    return link;
  }

  get connected(): boolean {
    return this.live;
  }

  /** For how long the robot is driven on what was last heard. */
  get freshSeconds(): number {
    return this.options.profile.deadlines.fresh;
  }

  /** Takes over from a link that ended without a word, as if that one had connected again. */
  resume(abilities: Abilities): void {
    this.abilities = abilities;
    this.session.stopLeftovers();
  }

  read(): Readings {
    const { image: _image, ...readings } = this.latest;
    return { ...readings, now: this.options.clock.now() };
  }

  image(): CameraImage | undefined {
    return this.latest.image;
  }

  tick(): Promise<void> {
    const { clock } = this.options;
    this.tickedAt = nextBeat(this.tickedAt, TICK, clock.now());
    return sleep(clock, this.tickedAt - clock.now());
  }

  drive(speed: number, turnRate: number): void {
    this.commanderFor([speed, turnRate])?.drive(speed, turnRate);
  }

  askStack(route: Route): StackReport {
    const commander = this.commanderFor(route.flat());
    return commander?.stack?.follow(route, commander.admit(commander.stack.action)) ?? WAITING;
  }

  moveArm(goal: ArmGoal): void {
    this.commanderFor([...Object.values(goal), 1 / Math.max(goal.speed, 0)], 'arm')?.moveArm(goal);
  }

  grip(goal: GripGoal): void {
    // To a gripper controller, an effort of zero or less means no limit.
    this.commanderFor([...Object.values(goal), 1 / Math.max(goal.force, 0)], 'arm')?.grip(goal);
  }

  halt(): void {
    if (!this.live) return;
    this.session.commander?.halt();
    this.session.skills?.halt();
  }

  takeTrouble(): LinkFault | undefined {
    const { fault } = this;
    this.fault = undefined;
    return fault;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.live = false;
    this.stopRetry?.();
    await Promise.all([this.session.close(), this.closing]);
  }

  /** Until the loop has heard of a loss, its commands belong to the action that the loss cut short. */
  private commanderFor(values: number[], needs?: 'arm'): Commander | undefined {
    if (!this.live || this.fault?.kind === 'lost') return undefined;
    const unable = needs !== undefined && !this.abilities.arm;
    if (!unable && values.every(Number.isFinite)) return this.session.commander;
    this.halt();
    const cause = unable ? this.abilities.armNote : 'it holds a number that is out of range';
    this.report({ kind: 'goal', message: `a command was not sent: ${cause}` });
    return undefined;
  }

  private newSession(): Session {
    const { latest, dropped } = this;
    const session: Session = new Session({
      ...this.options,
      latest,
      dropped,
      report: (fault) => {
        if (this.live && this.session === session) this.report(fault);
      },
    });
    return session;
  }

  private report(fault: LinkFault): void {
    if (this.fault === undefined || (fault.kind === 'lost' && this.fault.kind !== 'lost')) this.fault = fault;
    if (fault.kind !== 'lost') return;
    this.live = false;
    this.closing = this.session.close();
    this.retry(FIRST_RETRY);
  }

  private retry(delay: number): void {
    if (this.closed) return;
    this.stopRetry = this.options.clock.after(delay, () => {
      this.session = this.newSession();
      this.session.start().then(
        () => {
          this.live = !this.closed;
          // A goal outlives its socket, and our last stop may have gone into a link that was dead already.
          this.session.stopLeftovers();
        },
        () => this.retry(Math.min(2 * delay, MAX_RETRY)),
      );
    });
  }
}
