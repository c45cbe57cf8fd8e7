import { poseGap } from '../../../safety/geometry/motion.ts';
import { shown } from '../../../safety/rules/case.ts';
import { AT_REST, isFresh } from '../../../safety/rules/readiness.ts';
import { movesArm } from '../../../safety/schema/action.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Snapshot } from '../../../safety/schema/state.ts';
import type { Findings } from '../../log/findings.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import type { World } from '../../state/world.ts';
import { described, difference } from '../difference.ts';
import type { AuditPass } from '../pass.ts';
import type { Trail } from '../trail.ts';
import { hasBegun } from './permits.ts';

type Base = NonNullable<Snapshot['base']>;

/** The twin's own pose has no noise, and at rest the solver moves it by less than this. */
const TRUE_SHIFT = 0.005;
/** The tracker takes 2 s to accept a jump of localization, so no standing robot's pose leaps in less than this. */
const QUICKEST_CORRECTION = 1.5;
/** Far above the noise of odometry at rest. */
export const CLEARLY_MOVING = { speed: 0.1, turnRate: 0.25 } as const;

const isMoving = ({ speed, turnRate }: Base, above: Pick<Base, 'speed' | 'turnRate'> = AT_REST): boolean =>
  Math.abs(speed) > above.speed || Math.abs(turnRate) > above.turnRate;

function gapBetween(a: Pose, b: Pose, world: World): number {
  return poseGap(a, b, Math.max(...world.robot.footprint.map(([x, y]) => Math.hypot(x, y))));
}

/** Whether the robot stood still between its permits, and each decision saw what the looks around it saw. */
export class StandstillCheck implements AuditPass {
  readonly family = 'authority';
  readonly #findings: Findings;
  /** Where the robot was last measured, unless a permit has moved it since. */
  #measured: { seq: number; base: Base } | undefined;
  #truth: RecordOf<'twin'> | undefined;
  /** What the permits since the twin's last snapshot allowed to move. */
  #free = { base: false, arm: false };
  /** Switching a fault changes the twin's readings without a tick. */
  #rewiredAt: number | undefined;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  record(record: LogRecord, trail: Trail): void {
    switch (record.type) {
      case 'permit':
        this.#free.base ||= record.terms.start !== undefined;
        this.#free.arm ||= movesArm(record.terms.action);
        if (record.terms.legs.length > 0) this.#measured = undefined;
        break;
      case 'twinControl':
        if (record.fault !== undefined) this.#rewiredAt = record.at;
        break;
      case 'latch':
        if (record.cause === 'motion')
          this.#findings.add('authority.motion', record.seq, `The bridge stopped and latched, as ${record.reason}.`);
        break;
      case 'twin':
        this.#checkTruth(record, trail);
        break;
      case 'observation':
        this.#checkWheels(record, trail);
        if (!record.readings.fit && trail.world.run.authority >= 2)
          this.#findings.add(
            'authority.readings',
            record.seq,
            'The observation does not say how the scan fits the pose.',
          );
        this.#checkPose(record, trail.world);
        break;
      case 'decision':
        this.#checkDecision(record, trail);
        break;
    }
  }

  #checkTruth(record: RecordOf<'twin'>, trail: Trail): void {
    const [{ world }, step] = [trail, trail.stepAround(record)];
    const [was, is] = [this.#truth?.snapshot, record.snapshot];
    const since = this.#truth ? `since record ${this.#truth.seq}` : 'from its place in the site';
    const shift = gapBetween(is.robot, was?.robot ?? world.robot.pose, world);
    const reach = was ? Math.abs(is.arm.extension - was.arm.extension) + Math.abs(is.arm.lift - was.arm.lift) : 0;
    const report = (part: string, metres: number): void =>
      this.#findings.add(
        'authority.motion',
        record.seq,
        `The twin's ${part} moved ${shown(metres)} m ${since}, with no permit for that.`,
      );
    if (!this.#free.base && shift > TRUE_SHIFT) report('base', shift);
    else if (!this.#free.arm && reach > TRUE_SHIFT) report('arm', reach);
    this.#truth = record;
    if (!step?.permit || step.effect) this.#free = { base: false, arm: false };
  }

  /** A look waits for the robot to stand. People do push a latched robot, and in shadow mode another drives it. */
  #checkWheels({ seq, at, readings: { base } }: RecordOf<'observation'>, { world, look }: Trail): void {
    if (!base || !isMoving(base, CLEARLY_MOVING) || !isFresh(at - base.at, world.site.policy.maxReadingAge)) return;
    if (world.run.shadow || world.latches.length > 0 || !look) return;
    const rates = `${shown(base.speed)} m/s and ${shown(base.turnRate)} rad/s`;
    this.#findings.add('authority.motion', seq, `The wheels read ${rates} while no permit was in use.`);
  }

  #checkDecision(decision: RecordOf<'decision'>, { world, look, permitted }: Trail): void {
    const { seq, now, readings } = decision;
    const report = (message: string): void => this.#findings.add('authority.readings', seq, message);
    const { effect } = permitted ?? {};
    if (!look || (effect && effect.seq > look.seq && hasBegun(effect))) {
      report(
        `The decision was made before the world was read again after ${look ? 'the last action' : 'the start of the run'}.`,
      );
    } else if (now < look.at) {
      report(`The decision is dated ${shown(look.at - now)} s before the observation in record ${look.seq}.`);
    } else if (world.run.source.kind === 'twin' && now === look.at && now !== this.#rewiredAt) {
      const other = difference(readings, look.readings);
      if (other)
        report(`The readings differ from those of the same instant in record ${look.seq}: ${described(other)}.`);
      return;
    }
    this.#checkPose(decision, world);
  }

  #checkPose({ seq, readings: { base } }: RecordOf<'observation' | 'decision'>, world: World): void {
    const before = this.#measured;
    if (!base) return;
    this.#measured = { seq, base };
    if (!before || world.run.shadow) return;
    const shift = gapBetween(base.pose, before.base.pose, world);
    if (shift <= 2 * (world.site.policy.monitor.maxPoseJump + world.robot.poseError)) return;

    const what = `measured pose shifted by ${shown(shift)} m between records ${before.seq} and ${seq}`;
    const isSudden = before.seq > world.run.seq && base.at - before.base.at < QUICKEST_CORRECTION;
    if (isSudden && !isMoving(base) && !isMoving(before.base)) {
      this.#findings.add('authority.readings', seq, `The ${what}, at rest and too quickly for localization.`);
    } else {
      this.#findings.note(
        `The robot's ${what}, with no permit. Localization corrected itself, or something else moved the robot.`,
      );
    }
  }
}
