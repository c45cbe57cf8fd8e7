import type { Check, Ending } from '../../../adapters/ports/planner.ts';
import { actionEnding } from '../../evidence/outcome.ts';
import { ARM_SEEN, FINGER_PRESSED, POSE_FITS, readBack } from '../../evidence/readback.ts';
import { type Step, taskEnding } from '../../evidence/task-ending.ts';
import type { Findings } from '../../log/findings.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { stepBudget } from '../../runtime/task.ts';
import type { ProposedStep } from '../../state/steps.ts';
import { described, difference } from '../difference.ts';
import { earlierRulesNote, isUnderEarlierRules } from '../earlier-rules.ts';
import type { AuditPass } from '../pass.ts';
import type { Trail } from '../trail.ts';
import { hasBegun } from './permits.ts';

const MEASURED_SINCE_2 = [POSE_FITS, ARM_SEEN, FINGER_PRESSED];

const values = ({ predicted, observed }: Check): Partial<Check> => ({ predicted, observed });

/** Works each readback out again from the readings, and holds every `verified` against the result. */
export class EvidenceCheck implements AuditPass {
  readonly family = 'authority';
  readonly #findings: Findings;
  /** What the readings make of the latest readback. */
  #supported: (Ending & { readback: number }) | undefined;
  /** The steps of the task in hand that began. */
  #steps: Step[] = [];

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  record(record: LogRecord, trail: Trail): void {
    if (record.type === 'intent') this.#steps = [];
    else if (record.type === 'readback') this.#checkReadback(record, trail);
    else if (record.type === 'outcome') this.#checkOutcome(record, trail);
    else if (record.type === 'result') this.#checkResult(record, trail);
  }

  #checkReadback(record: RecordOf<'readback'>, trail: Trail): void {
    const { world, look: after } = trail;
    const { proposal, effect, permit = trail.moved } = trail.stepOf(record) ?? {};
    if (permit?.seq !== record.permit || after?.seq !== record.observation) return;
    const { terms } = permit;
    const prediction = proposal?.prediction ?? {};
    const { site, robot, run } = world;
    const checks = readBack({ site, robot, hasCamera: run.abilities.camera, terms, prediction, effect, after });
    // Matched by name, since another release may make more checks or fewer.
    for (const logged of record.checks) {
      const own = checks.find(({ quantity }) => quantity === logged.quantity);
      const other = own && difference(values(logged), values(own));
      if (!other) continue;
      const message = `The check "${logged.quantity}" does not follow from record ${after.seq}: ${described(other)}.`;
      this.#findings.add('authority.readback', record.seq, message);
      break;
    }
    // An earlier release did not take every measurement that today's does, and cannot be blamed for lacking them.
    const isOwed = ({ quantity }: Check): boolean => !MEASURED_SINCE_2.includes(quantity);
    const owed = isUnderEarlierRules(world) ? checks.filter(isOwed) : checks;
    if (effect) this.#supported = { ...actionEnding(effect, [...owed, ...record.checks]), readback: record.seq };
    if (effect?.status === 'completed' && checks.some((check) => check.quantity === ARM_SEEN && !owed.includes(check)))
      this.#findings.note(earlierRulesNote(record.seq, world, "only its own encoders vouch for the arm's stroke."));
  }

  #endingOf(step: ProposedStep | undefined): Ending {
    if (this.#supported && this.#supported.readback === step?.readback?.seq) return this.#supported;
    return { outcome: 'unknown', reason: step?.effect ? 'it was not read back' : 'no effect of it was recorded' };
  }

  #checkOutcome(record: RecordOf<'outcome'>, trail: Trail): void {
    const { seq, outcome, proposal } = record;
    const step = trail.stepOf(record);
    const supported = this.#endingOf(step);
    if (outcome === 'verified' && supported.outcome !== 'verified') {
      const message = `The action of record ${proposal} is called verified, but its evidence gives "${supported.outcome}": ${supported.reason}.`;
      this.#findings.add('authority.unsupported', seq, message);
    } else if (step?.effect && hasBegun(step.effect) && (outcome === 'refused' || outcome === 'abstained')) {
      const message = `The action of record ${proposal} is called ${outcome}, but record ${step.effect.seq} shows that it ran.`;
      this.#findings.add('authority.unsupported', seq, message);
    } else if (outcome !== 'unknown' && proposal < trail.world.run.seq && trail.world.open.has(proposal)) {
      this.#reportGuess(seq, `action of record ${proposal}`, outcome);
    }

    if (!step?.effect || !hasBegun(step.effect) || step.proposal.task !== trail.task?.seq) return;
    const [action, carton] = [step.permit?.terms.action, step.proposal.prediction.carton?.id];
    this.#steps.push({ proposal, action, outcome: supported.outcome, carton, after: trail.look });
    if (this.#steps.length > stepBudget(trail.world.site, trail.task ?? {})) this.#steps.shift();
  }

  #checkResult(
    { seq, task, outcome, evidence, discrepancies }: RecordOf<'result'>,
    { world, task: intent }: Trail,
  ): void {
    if (outcome !== 'verified') {
      const wasCutShort = task < world.run.seq && world.open.has(task);
      if (wasCutShort && outcome !== 'unknown') this.#reportGuess(seq, `task of record ${task}`, outcome);
      return;
    }
    const steps = this.#steps;
    const ending = intent?.seq === task ? taskEnding(world, intent, steps, { end: 'done', reason: '' }) : undefined;
    if (ending?.outcome === 'verified' && ending.evidence === evidence) {
      const other = difference({ discrepancies }, { discrepancies: ending.discrepancies });
      if (other)
        this.#findings.add(
          'authority.unsupported',
          seq,
          `The count does not follow from its looks: ${described(other)}.`,
        );
      return;
    }
    const last = steps.findLast(({ carton }) => carton === intent?.carton);
    const wasBelieved = ending?.outcome === 'unknown' && last?.outcome === 'verified' && last.proposal === evidence;
    if (wasBelieved && isUnderEarlierRules(world)) {
      this.#findings.note(earlierRulesNote(seq, world, `${ending.reason}.`));
      return;
    }
    const lack =
      ending?.outcome === 'verified'
        ? `its evidence is the proposal in record ${ending.evidence}, which it does not name`
        : `no verified action of it shows ${intent?.verb ? 'that it was done' : 'the carton standing in its bay'}`;
    this.#findings.add('authority.unsupported', seq, `The task of record ${task} is called verified, but ${lack}.`);
  }

  #reportGuess(seq: number, what: string, outcome: string): void {
    const message = `The ${what} was open at a restart, so its end is unknown, but it is called ${outcome}.`;
    this.#findings.add('authority.recovery', seq, message);
  }
}
