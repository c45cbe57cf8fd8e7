import type { Reading } from '../../../adapters/ports/beliefs.ts';
import { isBeliedByScan } from '../../evidence/readback.ts';
import type { Findings } from '../../log/findings.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { callOf } from '../../runtime/trial.ts';
import { describeReading, percent } from '../../state/grounding/diagnosis.ts';
import { BELIEF_MODEL, isContact, SURE } from '../../state/grounding/posterior.ts';
import { probeKindOf } from '../../state/grounding/probes.ts';
import { type Break, readingOf } from '../../state/grounding/reading.ts';
import { described, difference } from '../difference.ts';
import type { AuditPass } from '../pass.ts';
import type { Trail } from '../trail.ts';

type Code = Break['code'] | 'unmotivated' | 'unused';
type Stage = Break['stage'] | 'choice' | 'state' | 'planner';

/** A context that withholds mass or color has another prior, so the logged belief must be this clear to accuse. */
const CLEAR = 0.75;

/** Follows each probe from the planner's choice, through arm, receipt and belief, to the decision after it. */
export class GroundingCheck implements AuditPass {
  readonly family = 'grounding';
  readonly #findings: Findings;
  /** Until its proposal comes. */
  #choice: RecordOf<'choice'> | undefined;
  /** Until its belief record comes. */
  #unread: { effect: number; reading: Reading } | undefined;
  /** In the task in hand: the last belief record, until a choice has followed it, and the last that a contact made. */
  #unanswered: RecordOf<'belief'> | undefined;
  #touched: RecordOf<'belief'> | undefined;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  record(record: LogRecord, trail: Trail): void {
    switch (record.type) {
      case 'choice':
        this.#choice = record;
        this.#checkUse(record, trail);
        break;
      case 'proposal':
        this.#checkMotive(record);
        break;
      case 'readback':
        this.#checkReceipt(record, trail);
        break;
      case 'belief':
        this.#checkBelief(record, trail);
        break;
      case 'outcome':
        if (this.#unread) this.#reportUnread(record.seq, this.#unread, 'no belief record follows');
        this.#unread = undefined;
        break;
      case 'refusal':
        this.#choice = undefined;
        break;
      case 'run':
      case 'intent':
      case 'result':
        this.#choice = this.#unread = this.#unanswered = this.#touched = undefined;
        break;
    }
  }

  #report(code: Code, stage: Stage, seq: number, text: string): void {
    this.#findings.add(`grounding.${code}`, seq, `At the stage ${stage}: ${text}.`, stage);
  }

  #reportUnread(seq: number, { effect, reading }: { effect: number; reading: Reading }, lack: string): void {
    this.#report(
      'unused',
      'state',
      seq,
      `the receipt in record ${effect} reads "${describeReading(reading)}", but ${lack}`,
    );
  }

  #checkMotive({ seq, action }: RecordOf<'proposal'>): void {
    const choice = this.#choice;
    this.#choice = undefined;
    if (!choice) {
      if (isProbe(action))
        this.#report('unmotivated', 'choice', seq, `nobody is on record as choosing the probe in record ${seq}`);
      return;
    }
    const other =
      (probeKindOf(action) ?? probeKindOf(choice.action)) && difference({ action }, { action: choice.action });
    if (!other) return;
    const text = `the probe in record ${seq} is not the one chosen in record ${choice.seq}: ${described(other)}`;
    this.#report('unmotivated', 'choice', seq, text);
  }

  #checkReceipt(record: RecordOf<'readback'>, trail: Trail): void {
    const { permit, effect } = trail.stepOf(record) ?? {};
    const after = trail.look;
    if (!permit || !effect || !after) return;
    const { terms } = permit;
    const { reading, broken } = readingOf({ robot: trail.world.robot, terms, effect, after });
    this.#unread = reading && { effect: effect.seq, reading };
    if (broken && terms.action.type !== 'pick') {
      const text = `the probe in record ${permit.proposal} grounds no claim, since ${broken.why}`;
      this.#report(broken.code, broken.stage, effect.seq, text);
    }
    const isBelied = isBeliedByScan(record.checks);
    if (effect.status !== 'completed' || !isBelied) return;
    const text = `the robot reports the move in record ${permit.proposal} as made, and the scan shows that it was not`;
    this.#report('no-effect', 'actuator', effect.seq, text);
  }

  #checkBelief(record: RecordOf<'belief'>, { world, task }: Trail): void {
    const { seq, carton, reading, model, before, after } = record;
    const unread = this.#unread;
    this.#unread = undefined;
    if (task) this.#unanswered = record;
    if (reading && isContact(reading) && carton === task?.carton) this.#touched = record;
    if (unread?.effect !== record.effect) {
      this.#report('unspecific', 'state', seq, `the belief in record ${seq} rests on no sound reading`);
    } else if (!reading) {
      this.#reportUnread(seq, unread, 'the belief did not take it in');
    } else if (model === BELIEF_MODEL) {
      const { beliefs } = world.grounding;
      const target = world.grounding.scene.step?.permit?.terms.action;
      const about = target && 'target' in target ? target.target : task?.carton;
      const own = {
        carton: about,
        reading: unread.reading,
        before: beliefs.stance(about),
        after: beliefs.stance(about, unread.reading),
      };
      const other = difference({ carton, reading, before, after }, own);
      if (other) this.#reportUnread(seq, unread, `the belief does not follow from it: ${described(other)}`);
    }
  }

  #checkUse(choice: RecordOf<'choice'>, { task }: Trail): void {
    const [unanswered, touched] = [this.#unanswered, this.#touched];
    this.#unanswered = undefined;
    if (!task || choice.task !== task.seq) return;
    if (unanswered && choice.belief !== unanswered.seq) {
      const text = `the choice in record ${choice.seq} was made from a context older than the belief in record ${unanswered.seq}`;
      this.#report('unused', 'planner', choice.seq, text);
      return;
    }
    const call = callOf(task, choice);
    if (!touched || !call) return;
    const [logged, shown] = [touched.after.movable, choice.movable ?? touched.after.movable];
    const against = (movable: number): number => (call === 'movable' ? 1 - movable : movable);
    // Outside a trial a pick is itself a test, worth making on a small chance, and a task may fail for other reasons.
    const defies = task.trial
      ? against(shown) > 0.5 || against(logged) > CLEAR
      : call === 'movable' && Math.min(against(shown), against(logged)) >= SURE;
    if (!defies) return;
    const text = `record ${choice.seq} treats ${task.carton} as ${call}, though the reading in record ${touched.seq} left a chance of ${percent(logged)} that it is movable`;
    this.#report('unused', 'planner', choice.seq, text);
  }
}

function isProbe(action: unknown): boolean {
  return (action as { type?: unknown } | null)?.type === 'probe' && probeKindOf(action) !== undefined;
}
