import type { SkillGoal } from '../../adapters/ports/skill.ts';
import type { SweepTerms } from '../../safety/plan/terms.ts';
import { required } from '../../safety/rules/case.ts';
import { type Controls, failure, Interruption } from './controls.ts';

const SKILLS = { pick: 'pick', place: 'place', retract: 'stow' } as const;
/** In seconds: how long the joints must be seen to stand, and how late the readings that show it may come. */
const REST = { shownFor: 0.3, awaited: 1 } as const;

function goalOf({ action, sweep: { carton, forces } }: SweepTerms): SkillGoal {
  const skill = SKILLS[action.type];
  return { skill, ...(skill !== 'stow' && { carton }), maxForce: forces.lift, gripForce: forces.grip };
}

async function runGoal(controls: Controls, terms: SweepTerms): Promise<void> {
  const skills = required(controls.link.skills, "the arm's servers");
  const { seconds } = terms.sweep.arm;
  const goal = goalOf(terms);
  const dueBy = controls.readings.now + seconds;
  controls.senses.perception.joints.release();
  skills.start(goal);
  do {
    await controls.tick();
    controls.clear({ kind: 'sweep', isRunning: true });
    if (controls.readings.now > dueBy)
      throw failure('goal', `the ${goal.skill} server gave no result within ownArm.seconds (${seconds} s)`);
  } while (!skills.isDone());
}

/** Whatever a server says of its goal, it is over only when fresh readings show the joints at rest. */
async function bringToRest(controls: Controls, stopsWithin: number): Promise<void> {
  const { senses, recorder, link } = controls;
  const { joints } = senses.perception;
  controls.halt();
  const haltedAt = senses.read().now;
  const restsFrom = haltedAt + controls.robot.reaction + stopsWithin;
  joints.expect(restsFrom);
  // A link that is lost latches for that.
  while (link.connected !== false) {
    controls.readings = await senses.tick();
    const { now, ownArm } = controls.readings;
    recorder.noteReadings(controls.readings, senses.tracker.tracked, { kind: 'sweep', isRunning: false });
    if (ownArm && ownArm.at - Math.max(haltedAt, joints.movedAt) >= REST.shownFor) return;
    if (joints.movedAt > restsFrom || now > restsFrom + REST.shownFor + REST.awaited) {
      const detail = `the arm's halt is not confirmed: its joints did not show it at rest within ${stopsWithin} s`;
      throw new Interruption({ status: 'unknown', endedBy: 'link', cause: 'lost', detail });
    }
  }
}

/** Has the robot's own server pick, place or stow. The monitor can delay the goal, and from then on only cancel it. */
export async function supervise(controls: Controls, terms: SweepTerms): Promise<void> {
  while (controls.clear({ kind: 'sweep', isRunning: false }) === 0) await controls.tick();
  try {
    await runGoal(controls, terms);
  } finally {
    await bringToRest(controls, terms.sweep.arm.stopsWithin);
  }
}
