import type { Effect } from '../../adapters/ports/robot.ts';
import type { Grant } from '../../safety/authority.ts';
import { isCorridor } from '../../safety/plan/corridor.ts';
import { type ArmTerms, isFor } from '../../safety/plan/terms.ts';
import { required } from '../../safety/rules/case.ts';
import { movesBase } from '../../safety/schema/action.ts';
import type { Site } from '../../safety/schema/site.ts';
import type { State } from '../../safety/schema/state.ts';
import { checkReadings, inspectSide } from './checks.ts';
import { type Controls, type Ending, Interruption } from './controls.ts';
import { Handling } from './handling.ts';
import { supervise } from './own-arm.ts';
import { driveCourse } from './stack-drive.ts';
import { type Helm, steer } from './steering.ts';

function runArmSkill(controls: Controls, terms: ArmTerms, { readings, load }: State): Promise<void> {
  const handling = new Handling(
    controls,
    terms.stroke,
    required(readings.arm, "the arm's reading"),
    load !== undefined,
  );
  if (isFor(terms, 'probe')) return handling.probe(terms.action);
  if (isFor(terms, 'pick')) return handling.pick(terms.action, terms.stroke.load);
  if (isFor(terms, 'place')) return handling.place(terms.stroke.load);
  return terms.action.type === 'retract' ? handling.retract() : handling.strokeInFreeAir();
}

async function runSkill(controls: Controls, { terms, state }: Grant, site: Site, helm: Helm): Promise<void> {
  const { action } = terms;
  if (terms.sweep) return supervise(controls, terms);
  if (terms.stroke) return runArmSkill(controls, terms, state);
  if (action.type === 'jog' && isCorridor(terms.legs[0])) return steer(controls, terms.legs[0], helm);
  if (movesBase(action)) return driveCourse(controls, terms.legs);
  if (action.type === 'inspect') return inspectSide(controls, action, state, site);
  if (action.type === 'selfCheck' && action.subject !== 'arm')
    return checkReadings(controls, action.subject, site.policy.maxReadingAge);
}

/** Runs an action's skill to its end, however that comes, brings the robot to rest, and gives the receipt. */
export async function perform(controls: Controls, grant: Grant, site: Site, helm: Helm): Promise<Effect> {
  const { link, senses, recorder } = controls;
  const startedAt = controls.readings.now;
  let ending: Ending & Pick<Effect, 'interruptedAt'> = { status: 'completed', endedBy: 'skill' };
  const { localizer, arm } = senses.perception;
  localizer.beginAction();
  if (grant.terms.stroke) arm.release();
  try {
    await runSkill(controls, grant, site, helm);
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    ending = { ...error.ending, interruptedAt: controls.readings.now };
  } finally {
    controls.halt();
    arm.expect(controls.readings.now);
  }
  await senses.settle((readings) => recorder.noteReadings(readings, senses.tracker.tracked));
  const fault = link.takeTrouble();
  if (fault?.kind === 'lost')
    ending = { ...ending, status: 'unknown', endedBy: 'link', cause: 'lost', detail: fault.message };
  const limits = grant.terms.start && { limits: grant.terms.sweep ? ('supervised' as const) : ('enforced' as const) };
  const measured = { ...recorder.measured(), ...(limits && recorder.people.measured()) };
  return { ...ending, ...limits, startedAt, endedAt: senses.read().now, ...measured, ...controls.findings };
}
