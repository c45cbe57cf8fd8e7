import type { CartonBelief, HypothesisName, Reading } from '../../../adapters/ports/beliefs.ts';
import { wholePercent } from '../../../adapters/text.ts';
import { ARM } from './arm.ts';
import { isContact, SURE } from './posterior.ts';

type Believed = Pick<CartonBelief, 'id' | 'movable' | 'rivals' | 'evidence' | 'prior'>;

const MAX_READINGS = 5;
/** A rival below this share is left unsaid. */
const WORTH_SAYING = 0.1;

const HYPOTHESIS_WORDS: Record<HypothesisName, string> = {
  free: 'free',
  highFriction: 'on a grippy base',
  heavy: 'too heavy',
  wedged: 'wedged',
  bolted: 'bolted down',
  actuatorFailed: 'untried because the arm has failed',
  sensorMissed: 'free, with its motion missed by our sensors',
};

/** Never 0% or 100%, since no belief here is certain. */
export function percent(chance: number): string {
  return chance < 0.01 ? 'under 1%' : chance > 0.99 ? 'over 99%' : wholePercent(chance);
}

export function describeReading(reading: Reading): string {
  if (reading.probe === 'look') return `had ${reading.result === 'tight' ? 'no room' : 'room'} on its ${reading.side}`;
  if (reading.probe === 'stroke')
    return `the arm ${reading.result === 'moved' ? 'made' : 'did not make'} a stroke in free air`;
  const force = `${Math.round(reading.force)} N`;
  if (reading.result === 'limp') return `the arm did not bring a ${reading.probe} of ${force} to bear`;
  if (reading.probe === 'tap')
    return `${reading.result === 'moved' ? 'slid' : 'did not slide'} under a cap of ${force}`;
  return `${reading.result === 'moved' ? 'rose' : 'did not rise'} under a cap of ${force}`;
}

export function describeArm(works: number): string {
  if (works <= ARM.failed) return `the robot's arm is at fault (${percent(1 - works)})`;
  return works < ARM.sound
    ? `the robot's arm may be at fault (${percent(1 - works)}), or something is in its way`
    : `the arm is taken to work (${percent(works)})`;
}

function explanations({ rivals }: Believed): string {
  return (Object.entries(rivals) as [HypothesisName, number][])
    .filter(([, chance]) => chance >= WORTH_SAYING)
    .sort(([, a], [, b]) => b - a)
    .map(([rival, chance]) => `${HYPOTHESIS_WORDS[rival]} (${percent(chance)})`)
    .join(' or ');
}

function whyItStays(belief: Believed): string {
  const { bolted, heavy, wedged } = belief.rivals;
  const wedge = wedged >= WORTH_SAYING ? `; or it is wedged (${percent(wedged)})` : '';
  if (bolted < WORTH_SAYING / 2) return `it is ${explanations(belief)}`;
  return `it may be fixed in place or too heavy (${percent(bolted + heavy)}), and no permitted probe tells those apart${wedge}`;
}

/** What is known of a carton and what is not, in no stronger words than the readings allow. */
export function diagnosis(belief: Believed): string {
  const { id, movable, rivals, evidence } = belief;
  const readings = evidence.map(({ reading }) => reading).filter((each) => isContact(each) || each.probe === 'look');
  if (rivals.actuatorFailed > 1 - ARM.sound && movable > 1 - SURE)
    return `${describeArm(1 - rivals.actuatorFailed)}; that says nothing about ${id}`;
  if (!readings.some(isContact))
    return `${id} has not been touched; by its looks and the inventory it is movable with a chance of ${percent(movable)}`;
  const seen = `it ${[...new Set(readings.map(describeReading))].slice(-MAX_READINGS).join(', ')}`;
  if (movable >= SURE) return `${id} is movable (${percent(movable)}): ${seen}`;
  const stays =
    rivals.bolted < WORTH_SAYING / 2 && readings.some(({ result }) => result === 'moved')
      ? 'cannot be lifted'
      : 'does not move';
  if (movable <= 1 - SURE) return `${id} ${stays} within the force limits: ${seen}; ${whyItStays(belief)}`;
  return `whether ${id} can be moved is open (${percent(movable)}): ${seen}; it may be ${explanations(belief)}`;
}
