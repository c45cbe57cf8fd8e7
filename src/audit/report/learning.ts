// What the picker believes, in the words that the report and the console share.

import type { CartonBelief, Hypotheses, HypothesisName } from '../../../adapters/ports/beliefs.ts';
import type { SituationView } from '../../../adapters/ports/experience.ts';
import { count } from '../../../adapters/text.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { describePlace, figure } from '../../state/describe.ts';
import { describeReading, percent } from '../../state/grounding/diagnosis.ts';

export const HYPOTHESIS_NAMES: Record<HypothesisName, string> = {
  free: 'free',
  highFriction: 'high friction',
  heavy: 'too heavy',
  wedged: 'wedged',
  bolted: 'bolted',
  actuatorFailed: 'arm failed',
  sensorMissed: 'sensor missed it',
};

const WORTH_NAMING = 0.05;
const SOURCES = { inventory: 'Listed by the inventory', camera: 'Seen by the camera', person: 'Put by a person' };

export const describeGain = (bits: number): string => `${bits.toFixed(2)} bits`;

export function likeliestFirst(rivals: Hypotheses): [HypothesisName, number][] {
  return (Object.entries(rivals) as [HypothesisName, number][]).sort(([, a], [, b]) => b - a);
}

export function describeHypotheses(rivals: Hypotheses): string {
  const named = likeliestFirst(rivals).filter(([, chance]) => chance >= WORTH_NAMING);
  return named.map(([rival, chance]) => `${HYPOTHESIS_NAMES[rival]} ${percent(chance)}`).join(', ');
}

export function describeSpan(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${figure(seconds / 3600, 1)} h`;
}

export function describeObserved({ source, pose, secondsAgo }: CartonBelief['observed']): string {
  return `${SOURCES[source]} at ${describePlace(pose)}, ${describeSpan(secondsAgo)} ago`;
}

export function describeSituation({ action, cartonClass, zone }: SituationView): string {
  return `${action}${cartonClass ? `, ${cartonClass} carton` : ''}${zone ? `, in ${zone}` : ''}`;
}

export function describeCalibration(predictions: number, stated: number, corrected: number): string {
  return `${count(predictions, 'prediction')}. Calibration error ${figure(stated)} as stated, ${figure(corrected)} once corrected.`;
}

export function describeRevision({ carton, reading, before, after }: RecordOf<'belief'>): string {
  const isOfArm = carton === undefined || reading?.probe === 'stroke' || reading?.result === 'limp';
  const [was, is] = [before, after].map(({ movable, rivals }) => percent(isOfArm ? rivals.actuatorFailed : movable));
  if (!reading) return `no reading was taken in, and ${isOfArm ? 'the belief stays' : `${carton} stays ${is} movable`}`;
  const change = was === is ? `stays at ${is}` : `goes from ${was} to ${is}`;
  return isOfArm
    ? `${describeReading(reading)}, so the chance that it has failed ${change}`
    : `${carton} ${describeReading(reading)}, so the chance that it is movable ${change}`;
}
