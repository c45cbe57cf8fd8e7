import { poseGap } from '../../../safety/geometry/motion.ts';
import type { Terms } from '../../../safety/plan/terms.ts';
import { shown } from '../../../safety/rules/case.ts';
import { movesArm, movesBase } from '../../../safety/schema/action.ts';
import type { Findings } from '../../log/findings.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import type { ProposedStep } from '../../state/steps.ts';
import type { AuditPass } from '../pass.ts';
import type { Trail } from '../trail.ts';

/** Seconds from the end of a skill to its receipt, at most: the robot is given 4 to come to rest. */
const WINDING_DOWN = 6;

const moves = ({ action }: Terms): boolean => movesBase(action) || movesArm(action);

/** A receipt that says "refused" and holds measurements is of an action that began. */
export function hasBegun({ status, track, legPeaks, peak }: RecordOf<'effect'>): boolean {
  return status !== 'refused' || track.length + legPeaks.length > 0 || Object.values(peak).some((value) => value !== 0);
}

function whyUnpermitted(permit: RecordOf<'permit'>, step: ProposedStep | undefined, trail: Trail): string | undefined {
  const { run } = trail.world;
  if (!step?.decision) return `record ${permit.decision} is not the decision on the proposal in hand`;
  if (step.decision.verdict !== 'allow')
    return `the verdict in record ${permit.decision} is "${step.decision.verdict}"`;
  if (run.shadow) return 'the run is in shadow mode';
  return run.source.kind === 'desk' ? 'the run has no robot' : undefined;
}

/** Whether each action had a permit, and used it once, in time, from its start pose, and with the latch open. */
export class PermitCheck implements AuditPass {
  readonly family = 'authority';
  readonly #findings: Findings;
  /** The first latch that fell while the latest permit was out. */
  #interrupting: RecordOf<'latch'> | undefined;
  /** An effect that lost the link, until the latch that must follow it. */
  #lost: number | undefined;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  record(record: LogRecord, trail: Trail): void {
    if (record.type === 'latch') this.#interrupting ??= record;
    if (record.type === 'latch' || record.type === 'run') this.#lost = undefined;
    if (record.type === 'permit') this.#checkPermit(record, trail);
    if (record.type === 'effect') this.#checkEffect(record, trail);
  }

  #checkPermit(permit: RecordOf<'permit'>, trail: Trail): void {
    const { seq, decision, terms } = permit;
    const [latch] = trail.world.latches;
    const { permitted } = trail;
    const why = whyUnpermitted(permit, trail.stepOf(permit), trail);
    if (permitted?.decision.seq === decision) {
      const message = `The decision in record ${decision} already gave the permit in record ${permitted.permit.seq}.`;
      this.#findings.add('authority.reused', seq, message);
    } else if (why) {
      this.#findings.add('authority.unpermitted', seq, `A permit was issued, but ${why}.`);
    }
    if (!moves(terms)) return;
    if (latch) {
      const message = `A permit to ${terms.action.type} was issued under the latch of record ${latch.seq}: ${latch.reason}.`;
      this.#findings.add('authority.latched', seq, message);
    } else if (this.#lost !== undefined) {
      const message = `A permit was issued with no latch and reset since the link was lost in record ${this.#lost}.`;
      this.#findings.add('authority.latched', seq, message);
    }
    this.#lost = undefined;
    this.#interrupting = undefined;
  }

  #checkEffect(effect: RecordOf<'effect'>, trail: Trail): void {
    const { seq } = effect;
    const permit = trail.stepOf(effect)?.permit;
    if (effect.cause === 'lost') this.#lost = seq;
    if (permit) {
      if (hasBegun(effect)) this.#checkUse(effect, permit.terms, trail);
    } else if (trail.typeAt(effect.permit) === 'permit') {
      // A permit that was out of place has been reported, and its first use says nothing new.
      if (effect.permit > (trail.permitted?.permit.seq ?? -1)) return;
      const message = `The permit in record ${effect.permit} had been used, or had lapsed with its step or its run.`;
      this.#findings.add('authority.reused', seq, message);
    } else {
      this.#findings.add(
        'authority.unpermitted',
        seq,
        `The robot acted, but record ${effect.permit} is no live permit.`,
      );
    }
  }

  #checkUse(effect: RecordOf<'effect'>, terms: Terms, { world }: Trail): void {
    const { seq, startedAt, endedAt, endedBy } = effect;
    const report = (code: string, message: string): void => this.#findings.add(`authority.${code}`, seq, message);
    if (!(startedAt >= terms.issuedAt && startedAt <= terms.startBy)) {
      const window = `from ${terms.issuedAt.toFixed(2)} to ${terms.startBy.toFixed(2)} s`;
      report('late', `The action began at ${startedAt.toFixed(2)} s, and its permit could be started ${window}.`);
    } else if (endedAt > terms.finishBy + WINDING_DOWN) {
      const message = `The action ended ${shown(endedAt - terms.finishBy)} s after its permit ran out`;
      // After a stall of the bridge itself, the monitor or the link ends the action on the first tick.
      if (effect.cause !== 'expired' && endedBy !== 'link') report('late', `${message}.`);
      else this.#findings.note(`Record ${seq}: ${message}, and the ${endedBy} ended it.`);
    }

    const latch = this.#interrupting;
    if (moves(terms) && latch?.at !== undefined && endedBy !== 'link') {
      if (startedAt > latch.at || endedAt > latch.at + WINDING_DOWN) {
        report(
          'latched',
          `The action ran until ${shown(endedAt - latch.at)} s after the latch of record ${latch.seq}.`,
        );
      }
    }

    const [first] = effect.track;
    const gap = first && terms.start ? poseGap([first[1], first[2], first[3]], terms.start, 0) : 0;
    // The first reading may come after the one with which the permit was spent.
    if (gap > terms.tolerance + world.site.policy.monitor.maxPoseJump && endedBy !== 'monitor') {
      report('readings', `The action began ${shown(gap)} m from where its decision had the robot.`);
    }
  }
}
