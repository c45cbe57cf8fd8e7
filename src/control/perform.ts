import type { Effect } from '../../adapters/ports/robot.ts';
import type { Grant } from '../../safety/authority.ts';
import type { Stroke } from '../../safety/plan/terms.ts';
import type { Policy } from '../../safety/schema/policy.ts';
import type { ArmReading } from '../../safety/schema/readings.ts';
import { checkReadings, inspectSide } from './checks.ts';
import { type Controls, type Ending, Interruption } from './controls.ts';
import { drive } from './drive.ts';
import { Handling } from './handling.ts';

async function runSkill(controls: Controls, { terms, state }: Grant, policy: Policy): Promise<void> {
  const { action } = terms;
  const handling = (): Handling =>
    new Handling(controls, terms.stroke as Stroke, state.readings.arm as ArmReading, state.load !== undefined);
  switch (action.type) {
    case 'navigate':
    case 'jog':
      return drive(controls, terms.legs);
    case 'inspect':
      return inspectSide(controls, action, state);
    case 'probe':
      return handling().probe(action);
    case 'pick':
      return handling().pick(action);
    case 'place':
      return handling().place();
    case 'retract':
      return handling().retract();
    case 'selfCheck':
      return action.subject === 'arm'
        ? handling().strokeInFreeAir()
        : checkReadings(controls, action.subject, policy.maxReadingAge);
    case 'stop':
      return;
  }
}

/** Runs an action's skill to its end, however that comes, brings the robot to rest, and gives the receipt. */
export async function perform(controls: Controls, grant: Grant, policy: Policy): Promise<Effect> {
  const { link, senses, recorder } = controls;
  const startedAt = controls.readings.now;
  let ending: Ending & Pick<Effect, 'interruptedAt'> = { status: 'completed', endedBy: 'skill' };
  const { localizer, arm } = senses.perception;
  localizer.beginAction();
  if (grant.terms.stroke) arm.release();
  try {
    await runSkill(controls, grant, policy);
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    ending = { ...error.ending, interruptedAt: controls.readings.now };
  } finally {
    controls.halt();
    arm.expect(controls.readings.now);
  }
  await senses.settle((readings) => recorder.noteReadings(readings, senses.tracker.tracked));
  const trouble = link.takeTrouble();
  if (trouble?.kind === 'lost')
    ending = { ...ending, status: 'unknown', endedBy: 'link', cause: 'lost', detail: trouble.message };
  return { ...ending, startedAt, endedAt: senses.read().now, ...recorder.measured(), ...controls.findings };
}
