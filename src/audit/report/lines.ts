import type { Check } from '../../../adapters/ports/planner.ts';
import { holds } from '../../../adapters/ports/planner.ts';
import { count } from '../../../adapters/text.ts';
import { isCorridor } from '../../../safety/plan/corridor.ts';
import type { Terms } from '../../../safety/plan/terms.ts';
import type { LogRecord } from '../../log/records/record.ts';
import type { Source } from '../../log/records/run.ts';
import {
  clipped,
  describeAction,
  describeEffect,
  describeLimits,
  describePlace,
  describeTask,
  figure,
} from '../../state/describe.ts';
import { percent } from '../../state/grounding/diagnosis.ts';
import { INCIDENT_NAMES } from './incidents.ts';
import { describeTrial, describeTwinControl, nameOf, otherWords, type Words } from './words.ts';

/** One record in words. */
export interface Line {
  seq: number;
  time: string;
  robot: string;
  type: LogRecord['type'];
  text: string;
  details: string[];
}

const MAX_DETAILS = 20;

export function describeReading(value: Check['observed']): string {
  if (value === null) return 'no reading';
  return typeof value === 'boolean' ? (value ? 'yes' : 'no') : figure(value, Math.abs(value) < 1 ? 3 : 2);
}

export function describeAgreement(check: Check): string {
  if (holds(check)) return 'agrees';
  return `${check.observed === null ? 'not shown' : 'differs'}${check.binding ? '' : ', not binding'}`;
}

function describeCheck(check: Check): string {
  const { quantity, source, predicted, observed, tolerance } = check;
  const expected = `${describeReading(predicted)}${tolerance > 0 ? ` ± ${describeReading(tolerance)}` : ''}`;
  return `${describeAgreement(check)}: ${quantity}: predicted ${expected}, observed ${describeReading(observed)} by ${source}`;
}

function describeTerms({ legs, stroke, wayOut, issuedAt, finishBy }: Terms): string {
  const parts = [];
  const speed = legs.reduce((most, leg) => Math.max(most, leg.speed), 0);
  if (legs.length > 0) parts.push(`${wayOut ? 'a way out at ' : ''}up to ${figure(speed)} m/s`);
  const corridor = legs.find(isCorridor)?.corridor;
  if (corridor) parts.push(`a corridor of ${figure(corridor)} m to each side`);
  if (stroke) {
    const { push, lift, grip } = stroke.forces;
    parts.push(`push ${figure(push, 1)} N, lift ${figure(lift, 1)} N, grip ${figure(grip, 1)} N`);
  }
  return `${parts.join(', ') || 'no motion'}, to end within ${figure(finishBy - issuedAt, 0)} s`;
}

export function describeSource(source: Source): string {
  if (source.kind === 'desk') return 'no robot, to record what a person did';
  if (source.kind === 'robot') return 'a connected robot';
  return `the twin with seed ${source.seed}${source.fault ? ` and the fault ${source.fault}` : ''}`;
}

/** The sentence for a record, then its details. Nothing for a record that tells no story. */
function wordsFor(record: LogRecord): Words {
  switch (record.type) {
    case 'run':
      return [
        `${record.robot} began a run on ${describeSource(record.source)}${record.shadow ? ', in shadow mode' : ''}`,
      ];
    case 'recovery':
      return ['the last run had not closed its log; what it left open is recorded as unknown'];
    case 'intent':
      if (record.trial)
        return [
          `${nameOf(record.identity)} asked whether ${record.carton} is movable, in ${describeTrial(record.trial)}`,
        ];
      return [`${nameOf(record.identity)} asked to ${describeTask(record)}`, `in the words: ${record.text}`];
    case 'proposal':
      return [
        describeAction(record.action),
        `by the planner ${record.planner}, for ${nameOf(record.identity)} as ${record.identity.role}`,
        record.why && `its reason: ${record.why}`,
        record.prediction.confidence !== undefined && `its confidence: ${percent(record.prediction.confidence)}`,
      ];
    case 'decision':
      return [
        record.verdict,
        ...new Set(record.violations.map(({ rule, message }) => `${rule}: ${message}`)),
        record.suggestion && `this would pass: ${describeAction(record.suggestion)}`,
      ];
    case 'approval':
      return [
        `by ${nameOf(record.by)} as ${record.by.role}, for ${record.covers.join(', ')}`,
        record.forTask && "also for the task's later steps there",
        record.under !== undefined && `under the approval of the task in record ${record.under}`,
      ];
    case 'decline':
      return [`${record.by ? `by ${nameOf(record.by)}: ` : ''}${record.reason}`];
    case 'refusal':
      return [
        `${describeAction(record.action)} never reached the authority: ${record.reason}`,
        `by the planner ${record.planner}, for ${nameOf(record.identity)}`,
      ];
    case 'twinControl':
      return [describeTwinControl(record)];
    case 'permit':
      return [describeTerms(record.terms)];
    case 'effect':
      return [
        describeEffect(record),
        describeLimits(record),
        record.closest !== undefined && `closest approach ${figure(record.closest)} m`,
        ...Object.entries(record.slowed).map(([cause, seconds]) => `slowed for ${figure(seconds, 1)} s (${cause})`),
      ];
    case 'readback': {
      const agreeing = `${record.checks.filter(holds).length} of ${record.checks.length} readings agree`;
      return [
        `${agreeing}${record.effect === undefined ? ', after a restart' : ''}`,
        ...record.checks.map(describeCheck),
      ];
    }
    case 'outcome':
    case 'result':
      return [`${record.outcome}: ${record.reason}`];
    case 'incident':
      return [`the readings around ${INCIDENT_NAMES[record.cause]} were kept: ${record.detail}`];
    case 'latch':
      return [record.reason];
    case 'reset':
      return [
        `${nameOf(record.by)} lifted the latch${record.latches ? ` of record ${record.latches.join(' and ')}` : ''}`,
      ];
    case 'service':
      return [
        `${nameOf(record.by)} ${record.inService ? `brought ${record.robot} back into` : `took ${record.robot} out of`} service`,
      ];
    case 'stocked':
      return [`${nameOf(record.by)} put ${record.carton.id} at ${describePlace(record.carton.pose)}`];
    case 'collected':
      return [`${nameOf(record.by)} took ${record.carton} from ${record.bay}`];
    case 'reconcile':
      return [
        record.pose
          ? `${nameOf(record.by)} put ${record.carton} at ${describePlace(record.pose)}`
          : `${nameOf(record.by)} took ${record.carton} out of the warehouse`,
        record.note && `their note: ${record.note}`,
      ];
    case 'observation':
      return [record.setDown && `${record.setDown.id} stands at ${describePlace(record.setDown.pose)}`];
    default:
      return otherWords(record);
  }
}

export function linesOf(record: LogRecord | undefined): Line[] {
  if (!record) return [];
  const [text, ...details] = wordsFor(record)
    .filter((words): words is string => Boolean(words))
    .map(clipped);
  if (details.length > MAX_DETAILS) details.splice(MAX_DETAILS, Infinity, `and ${details.length - MAX_DETAILS} more`);
  const { seq, time, robot, type } = record;
  return text === undefined ? [] : [{ seq, time, robot, type, text, details }];
}

/** For records that a story leaves out, but that a receipt must show. */
export function asideOn(record: LogRecord): string | undefined {
  if (record.type === 'observation')
    return `the robot looked around, and saw ${count(record.cartons.length, 'carton')}`;
  if (record.type === 'grant') return `it was granted its line from ${figure(record.from)} m to ${figure(record.to)} m`;
  if (record.type === 'pickStart') return `${record.carton} was chosen for pick ${record.pick + 1} of the shift`;
  if (record.type !== 'context') return undefined;
  return `the planner was shown ${record.cartons === 'all' ? 'all cartons' : count(record.cartons.length, 'carton')}`;
}
