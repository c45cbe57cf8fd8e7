import type { Reading } from '../../../adapters/ports/beliefs.ts';
import type { Effect, Touch } from '../../../adapters/ports/robot.ts';
import { intoFrame, poseFromFrame } from '../../../safety/geometry/plane.ts';
import { soundPose } from '../../../safety/localization/doubt.ts';
import { isFor, type Terms, type TermsOf } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { Observation } from '../../log/records/observation.ts';
import { tidy } from './feedback.ts';

/** Why a receipt grounds no claim about the action's target. */
export interface Break {
  code: 'no-effect' | 'unspecific';
  stage: 'actuator' | 'target' | 'sensor' | 'receipt';
  why: string;
}

/** An action that was stopped on its way has neither a reading nor a break. */
export interface Shown {
  reading?: Reading;
  broken?: Break;
}

export interface Receipt {
  robot: RobotSpec;
  terms: Terms;
  effect: Effect;
  after: Observation;
}

type Touching = TermsOf<'probe' | 'pick'>;

const TIGHT_GAP = 0.06;
/** The encoders' noise swamps a shorter probe. */
const SHORTEST = 0.001;
/** A push that the camera can tell from its noise. */
const SEEN_PUSH = 0.012;

const broken = (code: Break['code'], stage: Break['stage'], why: string): Break => ({ code, stage, why });

/** Whether what the arm felt belongs to another carton or another time. */
export function misattribution(
  target: string,
  { reached, touch, status, startedAt, endedAt }: Effect,
): Break | undefined {
  if (reached !== undefined && reached !== target)
    return broken('no-effect', 'target', `the arm went to ${reached}, and not to ${target}`);
  if (!touch)
    return status === 'completed' ? broken('unspecific', 'receipt', 'the receipt holds no reading of it') : undefined;
  if (touch.at !== undefined && !(touch.at >= startedAt && touch.at <= endedAt))
    return broken('unspecific', 'receipt', `its reading was taken at ${tidy(touch.at)} s, outside the action`);
  if (touch.carton !== undefined && touch.carton !== target)
    return broken('unspecific', 'sensor', `its readings are of ${touch.carton}, and not of ${target}`);
  return undefined;
}

/** A carton too light to stop the feeling finger is pushed ahead of it. */
function wasSeenPushed({ start, stroke: { target } }: Touching, { cartons, readings }: Observation): boolean {
  const seen = cartons.find(({ id }) => id === target.id);
  const base = soundPose(readings);
  if (!seen || !base) return false;
  const ahead = (pose: Pose): number => intoFrame(start)(pose)[0];
  return ahead(poseFromFrame(base, seen.pose)) - ahead(target.pose) > SEEN_PUSH;
}

function hasMoved(action: Touching['action'], { moved = 0, seenRise, force = 0 }: Touch, most: number): boolean {
  if (action.type === 'pick') return moved > 0.03;
  if (moved < action.distance / 2) return false;
  // Near its cap a lift may only be bending the wall or sliding up it, so there the camera decides.
  return action.kind !== 'lift' || force < 0.9 * most || (seenRise ?? moved) > action.distance / 2;
}

function contact({ robot, effect, after }: Receipt, terms: Touching): Shown {
  const { action } = terms;
  const { touch, status, cause, peak } = effect;
  const { forces } = terms.stroke;
  const probe = action.type === 'pick' ? 'pick' : (action.kind ?? 'tap');
  const force = tidy(probe === 'tap' ? forces.push : Math.min(forces.lift, 2 * robot.arm.padFriction * forces.grip));
  const read = (result: 'moved' | 'stayed' | 'limp'): Shown => ({ reading: { probe, force, result } });
  const limp = (why: string): Shown => ({ ...read('limp'), broken: broken('no-effect', 'actuator', why) });

  const foreign = misattribution(action.target, effect);
  if (foreign) return { broken: foreign };
  if ((cause === 'arm' || cause === 'goal') && touch?.moved === undefined)
    return limp(effect.detail ?? 'the arm failed');
  // An arm that is slow to halt at its cap is stopped by the monitor, and that is the carton resisting.
  const wasCapped = cause === 'force' && touch !== undefined;
  if (!touch || (touch.moved === undefined && !wasCapped && status !== 'completed' && cause !== 'missed')) return {};
  if (!(probe === 'tap' ? touch.felt : touch.gripped)) {
    if (probe === 'tap' && wasSeenPushed(terms, after)) return read('moved');
    return wasCapped ? {} : { broken: broken('no-effect', 'target', `the arm did not meet ${action.target}`) };
  }
  if (action.type === 'probe' && action.distance < SHORTEST) return {};
  if (hasMoved(action, touch, force)) return read('moved');
  const applied = touch.force ?? (probe === 'tap' ? peak.push : peak.lift);
  return applied >= force / 2 ? read('stayed') : limp(`the arm applied only ${Math.round(applied)} of ${force} N`);
}

/** What an effect receipt says about its carton or about the arm. The loop and the audit both ask here. */
export function readingOf(receipt: Receipt): Shown {
  const { action } = receipt.terms;
  const { status, cause, sideGap } = receipt.effect;
  if (isFor(receipt.terms, 'probe', 'pick')) return contact(receipt, receipt.terms);
  if (action.type === 'inspect' && action.side && sideGap !== undefined)
    return { reading: { probe: 'look', side: action.side, result: sideGap < TIGHT_GAP ? 'tight' : 'clear' } };
  if (action.type !== 'selfCheck' || action.subject !== 'arm') return {};
  if (status === 'completed') return { reading: { probe: 'stroke', result: 'moved' } };
  if (cause !== 'arm' && cause !== 'goal') return {};
  const why = receipt.effect.detail ?? 'the arm failed';
  return { reading: { probe: 'stroke', result: 'limp' }, broken: broken('no-effect', 'actuator', why) };
}
