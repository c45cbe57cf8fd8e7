import type { ArmReading, Readings } from '../../../safety/schema/readings.ts';
import type { ArmGoal } from '../../ports/link.ts';
import type { ArmProfile, Profile } from '../profile.ts';
import type { Channel } from '../wire/channel.ts';
import { type ArmMotion, armMotion, reachedCap } from './arm-motion.ts';
import type { Report } from './commander.ts';
import { Halt, type HaltOptions } from './halt.ts';
import { OtherJoints } from './other-joints.ts';
import { type ArmPosition, armDistance, STILL_WITHIN } from './standstill.ts';
import { between, Trajectories } from './trajectories.ts';

export interface DirectArmOptions extends Omit<HaltOptions, 'fresh' | 'trajectories' | 'joints'> {
  profile: Profile;
  arm: ArmProfile;
  latest: Pick<Readings, 'arm' | 'force'>;
  commands: Channel;
  report: Report;
}

/** The arm without the guard. A goal's caps hold until a halt or the next goal, however that goal has ended. */
export class DirectArm {
  private readonly others: OtherJoints;
  private readonly trajectories: Trajectories;
  private motion?: ArmMotion & { from: ArmPosition; startedAt: number };
  /** A goal waits here while an earlier goal, hold or cancel could still overtake it. */
  private waiting?: { goal: ArmGoal; since: number };
  private cancelledAt?: number;
  private halting?: Halt;
  /** Where the last halt was confirmed. */
  private rest?: ArmPosition;
  /** A goal has been sent since then. */
  private commanded = false;

  constructor(private readonly options: DirectArmOptions) {
    const { arm, commands, clock, version } = options;
    this.others = new OtherJoints(arm, commands, clock);
    this.trajectories = new Trajectories(arm, version, this.others);
  }

  move(goal: ArmGoal): void {
    this.waiting = { goal, since: this.options.clock.now() };
    this.cancel();
    this.sendWaiting();
  }

  halt(): void {
    this.waiting = undefined;
    this.bringToRest();
  }

  /** Also ends goals that an earlier connection sent. */
  haltLeftovers(): void {
    this.options.strokes.cancelAll();
    this.halt();
  }

  release(): void {
    this.halting?.hurry();
  }

  busy(): boolean {
    return this.motion !== undefined || this.waiting !== undefined;
  }

  doubt(): string | undefined {
    const [missing] = this.others.missing();
    return missing && `${this.options.arm.jointStates} has no joint "${missing}". Correct arm.otherJoints`;
  }

  pulse(): void {
    this.options.strokes.pulse();
    this.options.holds.pulse();
    this.watch();
    this.sendWaiting();
    this.pursueHalt();
  }

  watch(): void {
    const obstacle = this.motion && (this.joints().isFresh ? this.obstacle(this.motion) : 'joint');
    if (obstacle === undefined) return;
    // The goal that waits has caps of its own, and one that has ended cannot fail any more.
    if (this.waiting === undefined && this.options.strokes.running()) this.reportBlindness(obstacle);
    this.bringToRest();
  }

  private sendWaiting(): void {
    const { strokes, holds, clock, profile, report } = this.options;
    if (this.waiting === undefined) return;
    const { goal, since } = this.waiting;
    const { arm, isFresh } = this.joints();
    if (clock.now() - since > profile.deadlines.goal) {
      this.halt();
      const cause = isFresh ? 'the one before it did not end' : 'the joint reading is stale';
      report({ kind: 'goal', message: `the arm's goal was not sent, since ${cause}` });
    } else if (strokes.running()) {
      if (clock.now() - since > profile.deadlines.fresh) this.bringToRest();
    } else if (!holds.isFree()) holds.cancel();
    else if (strokes.isFree() && isFresh) this.send(goal, arm);
  }

  private send(goal: ArmGoal, from: ArmPosition): void {
    const { strokes, clock, report } = this.options;
    const motion = { ...armMotion(goal, from), from, startedAt: clock.now() };
    const obstacle = this.obstacle(motion);
    this.waiting = undefined;
    if (obstacle !== undefined) {
      this.reportBlindness(obstacle);
      this.bringToRest();
      return;
    }
    [this.motion, this.halting, this.commanded] = [motion, undefined, true];
    strokes.send(this.trajectories.stroke(from, goal, motion.seconds), motion.seconds, (fault) => {
      if (fault === undefined) return;
      report({ kind: 'goal', message: fault });
      this.halt();
    });
  }

  private bringToRest(): void {
    const { clock, profile } = this.options;
    const { motion, rest, trajectories } = this;
    this.motion = undefined;
    this.cancel();
    // A second halt sends nothing, unless something else has moved the arm since the first.
    const rests = !this.commanded && rest !== undefined && armDistance(this.joints().arm, rest) <= STILL_WITHIN;
    if (this.halting !== undefined || rests) return;
    const setpoint = motion && between(motion.from, motion.goal, (clock.now() - motion.startedAt) / motion.seconds);
    const { fresh } = profile.deadlines;
    const options = { ...this.options, fresh, trajectories, joints: () => this.joints() };
    this.halting = new Halt(options, setpoint, this.cancelledAt);
    this.pursueHalt();
  }

  /** A controller that takes the cancel holds by its own reading, which is newer than ours. */
  private cancel(): void {
    const { strokes, clock } = this.options;
    if (strokes.running()) this.cancelledAt = clock.now();
    strokes.cancel();
  }

  private pursueHalt(): void {
    const { halting } = this;
    if (halting === undefined) return;
    const rest = halting.pursue();
    if (rest !== undefined) [this.halting, this.rest, this.commanded] = [undefined, rest, false];
    else if (halting.overdue()) {
      this.halting = undefined;
      // An arm that stands and was never told to move needs no controller.
      if (!this.commanded && !halting.seenMoving) return;
      const { trajectoryAction, jointStates } = this.options.arm;
      const cause = `${trajectoryAction} did not hold it, or ${jointStates} does not show it at rest`;
      this.options.report({ kind: 'lost', message: `the arm's halt is not confirmed: ${cause}` });
    }
  }

  /** A robot without a force sensor has no cap to keep: the authority refuses it whatever needs one. */
  private obstacle(motion: ArmMotion): 'cap' | 'force' | undefined {
    const { latest, profile } = this.options;
    if (profile.force === undefined || !motion.capped) return undefined;
    if (latest.force === undefined || !this.isFresh(latest.force.at)) return 'force';
    return reachedCap(motion, latest.force) && 'cap';
  }

  private reportBlindness(obstacle: 'cap' | 'force' | 'joint'): void {
    if (obstacle === 'cap') return;
    this.options.report({ kind: 'goal', message: `the arm's goal was halted, since the ${obstacle} reading is stale` });
  }

  private joints(): { arm: ArmReading; isFresh: boolean } {
    const { arm } = this.options.latest;
    if (arm === undefined) throw new Error('the arm is commanded before its first reading');
    return { arm, isFresh: this.isFresh(Math.min(arm.at, this.others.at())) };
  }

  private isFresh(at: number): boolean {
    return this.options.clock.now() - at <= this.options.profile.deadlines.fresh;
  }
}
