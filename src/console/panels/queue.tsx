import type { JSX } from 'preact';
import type { Job } from '../../server/contract.ts';
import { describeAction } from '../../state/describe.ts';
import { cancel } from '../link/commands.ts';
import type { Tone } from '../model/status.ts';
import { may, openShift } from '../store.ts';
import { Act } from './act.tsx';
import { Badge, plain } from './parts.tsx';

const STATUSES: Record<Job['status'], [Tone, string]> = {
  queued: ['plain', 'queued'],
  running: ['busy', 'running'],
  'awaiting-approval': ['warn', 'waiting'],
  done: ['plain', 'done'],
};

export function Queue({ jobs }: { jobs: readonly Job[] }): JSX.Element {
  return (
    <ol class="queue" aria-label="Work in hand">
      {jobs.map((job) => {
        const text = plain(`${job.robot ? `${job.robot}: ` : ''}${job.text ?? describeAction(job.action)}`);
        const [tone, word] = STATUSES[job.status];
        return (
          <li key={job.id} class="job">
            <Badge tone={tone}>{word}</Badge>
            <span class="job-text" title={`${text}, for ${plain(job.by)}`}>
              {text}
            </span>
            {job.kind === 'shift' && (
              <button type="button" class="quiet" onClick={openShift}>
                Progress
              </button>
            )}
            {may(job.kind === 'shift' ? 'cancelShift' : 'cancelIntent') && (
              <Act isSafe class="quiet" aria-label={`Cancel: ${text}`} act={() => cancel(job)}>
                Cancel
              </Act>
            )}
          </li>
        );
      })}
    </ol>
  );
}
