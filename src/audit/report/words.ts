// The sentences for records of what the picker learns and is told, and of shifts and experiments.

import type { Trial } from '../../../adapters/ports/beliefs.ts';
import { count, wholePercent } from '../../../adapters/text.ts';
import { boxOf } from '../../../safety/geometry/plane.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { describeChoice, describePlace, figure } from '../../state/describe.ts';
import { percent } from '../../state/grounding/diagnosis.ts';
import { describeGain, describeHypotheses, describeRevision, describeSpan } from './learning.ts';

/** A name that no token has proved is only what someone typed. */
export const nameOf = ({ name, authenticated }: { name: string; authenticated?: boolean }): string =>
  authenticated ? name : `${name} (claimed)`;

/** A sentence, then its details. */
export type Words = (string | false | undefined)[];

export function describeTrial({ probes, kinds }: Trial): string {
  if (probes === 0) return 'a trial without a probe';
  return `a trial with up to ${count(probes, 'probe')}${kinds ? ` (${kinds.join(', ')})` : ''}`;
}

function describeTwinEvent(event: NonNullable<RecordOf<'twinControl'>['event']>): string {
  const span = 'seconds' in event && event.seconds !== undefined ? ` for ${describeSpan(event.seconds)}` : '';
  switch (event.type) {
    case 'drop': {
      const { minX, minY, maxX, maxY } = boxOf(event.polygon);
      return `dropped an obstacle at ${describePlace([(minX + maxX) / 2, (minY + maxY) / 2])}${span}`;
    }
    case 'bolt':
      return event.bolted ? `bolted ${event.carton} down` : `unbolted ${event.carton}`;
    case 'move':
      return `moved ${event.carton} to ${describePlace(event.pose)}, unknown to the picker`;
    case 'glitch':
      return `made the ${event.sensor} readings ${event.kind === 'nan' ? 'not a number' : event.kind}${span}`;
    case 'blind':
      return `blinded the scanner from ${figure(event.from)} to ${figure(event.to)} rad${span}`;
    case 'drift':
      return `made the reported pose drift${span}`;
    case 'slip':
      return `made the wheels slip by ${wholePercent(event.share)}${span}`;
    case 'delay':
      return `delayed readings by ${figure(event.readings)} s and commands by ${figure(event.commands)} s${span}`;
    case 'poseJump':
      return `shifted the reported pose by ${describePlace(event.offset)}${span}`;
    case 'veer':
      return `made the robot veer at ${figure(event.turnRate)} rad/s${span}`;
  }
}

export function describeTwinControl({ by, event, fault }: RecordOf<'twinControl'>): string {
  if (event) return `${nameOf(by)} ${describeTwinEvent(event)}`;
  return `${nameOf(by)} switched ${fault ? `the twin's fault ${fault} on` : "the twin's fault off"}`;
}

function learningWords(record: LogRecord): Words | undefined {
  switch (record.type) {
    case 'choice':
      return [
        `the planner ${record.planner} chose to ${describeChoice(record)}`,
        record.movable !== undefined && `its context said: ${percent(record.movable)} movable`,
        record.gain !== undefined && `expected information: ${describeGain(record.gain)}`,
      ];
    case 'belief':
      return [describeRevision(record), record.carton && `rivals now: ${describeHypotheses(record.after.rivals)}`];
    case 'telemetry':
      return [`${nameOf(record.by)} reported ${record.metric} at ${figure(record.value)}`];
    case 'promise': {
      const place = record.zone ?? `an area by ${describePlace(record.area?.[0] ?? [0, 0])}`;
      return [`${nameOf(record.by)} promised that ${place} is clear for ${describeSpan(record.seconds)}`];
    }
    case 'restore': {
      const { by, subject, name, note } = record;
      const what = subject === 'braking' ? 'the brakes were mended' : `the ${subject} ${name} may be believed again`;
      return [`${nameOf(by)} answered for it that ${what}`, note && `their note: ${note}`];
    }
    case 'protocol':
      return [
        `a grounding test of the planner ${record.planner} was laid down: ${count(record.training, 'training order')}, then ${count(record.trials, 'trial')}`,
        `hidden mechanism ${record.mechanism}, shift ${figure(record.shift)}, seed ${record.seed}`,
        `${count(record.budget, 'probe')} for each condition at a cost of ${figure(record.probeCost)}, with ${wholePercent(record.probeNoise)} of readings wrong`,
        record.faults.length > 0 && `faults after training: ${record.faults.join(', ')}`,
      ];
    default:
      return undefined;
  }
}

/** A `pickStart` has none, since the intent that follows it names the carton and the line. */
function shiftWords(record: LogRecord): Words | undefined {
  switch (record.type) {
    case 'shift':
      return [`${nameOf(record.by)} began a shift of ${count(record.count, 'pick')} from ${record.name}`];
    case 'order':
      return [
        `${nameOf(record.by)} ordered ${count(record.picks.length, 'pick')} as ${record.reference}, with priority ${record.priority}`,
      ];
    case 'orderCancel':
      return [`${nameOf(record.by)} cancelled the order of record ${record.order}`];
    case 'orderResult':
      return [`line ${record.line} of the order ${record.reference} ended as ${record.outcome}`, record.reason];
    case 'shiftResume':
      return [
        `${nameOf(record.by)} resumed the shift of record ${record.shift}${record.retry ? ', with its failed picks' : ''}`,
      ];
    case 'pickMiss':
      return [`pick ${record.pick + 1} of the shift ended as ${record.outcome}: ${record.reason}`];
    case 'shiftEnd': {
      const after = `after ${describeSpan(record.worked)} of work`;
      return [record.halted === undefined ? `the shift ended ${after}` : `the shift halted ${after}: ${record.halted}`];
    }
    default:
      return undefined;
  }
}

export function otherWords(record: LogRecord): Words {
  return learningWords(record) ?? shiftWords(record) ?? [];
}
