import { judge } from '../../../safety/judge.ts';
import { GiveUp, type Job, type Steps } from './job.ts';

/** Makes the self-checks that anomalous telemetry calls for. A robot that fails one is given no carton to carry. */
export async function* checkAnomalies(job: Job): Steps<void> {
  for (const { action, why } of job.context.grounding.experience.probes) {
    for (;;) {
      const { site, state, identity, now } = job.context;
      const isArm = action.type === 'selfCheck' && action.subject === 'arm';
      // With a load, or with no room for a stroke, the check waits for the next task.
      if (isArm && judge(site, { state, identity, now, action }).verdict !== 'allow') break;
      const { outcome, effect, reason } = yield* job.act({ action, why });
      // Without a camera that sees the arm, a stroke that went well is still `unknown`, and another would be no better.
      if (
        outcome === 'verified' ||
        outcome === 'refused' ||
        (isArm && outcome === 'unknown' && effect?.status === 'completed')
      )
        break;
      const finding = `${why}, and the self-check that this called for failed: ${reason}`;
      if (effect?.cause === 'arm') throw new GiveUp('failed', finding);
      job.setback(finding);
    }
  }
}
