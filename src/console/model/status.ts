import type { Frame, StateView } from '../../server/contract.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

export interface Status {
  tone: Tone;
  word: string;
  detail?: string;
  /** Where the tone's own shape would say less. */
  icon?: 'stop' | 'pause';
}

const OBJECTIONS = { hold: 'Holding', stop: 'Braking' } as const;

/** The one thing to know about the robot from across the room. The gravest comes first. */
export function statusOf(state: StateView, frame: Frame | undefined, isStale: boolean): Status {
  const job = state.jobs.find(({ robot = state.robot }) => robot === state.robot);
  const ailing = state.fleet?.filter(({ status }) => status === 'latched' || status === 'lost') ?? [];
  if (!frame) return { tone: 'plain', word: 'Connecting' };
  if (isStale) return { tone: 'warn', word: 'Stale', detail: 'the robot may have moved' };
  if (state.logFault !== undefined) return { tone: 'bad', word: 'Log fault', detail: state.logFault };
  if (state.latch !== undefined) return { tone: 'bad', icon: 'stop', word: 'Stopped', detail: 'until it is reset' };
  if (ailing.length > 0)
    return {
      tone: 'warn',
      word: 'Needs attention',
      detail: ailing.map(({ id, status }) => `${id} is ${status}`).join(', '),
    };
  if (frame.stale) return { tone: 'warn', word: 'No readings' };
  if (state.approvals.length > 0) return { tone: 'warn', word: 'Needs approval', detail: job?.text };
  if (frame.paused) return { tone: 'plain', icon: 'pause', word: 'Paused', detail: job?.text };
  const { objection } = frame;
  if (objection && objection.verdict !== 'slow') {
    return { tone: 'warn', word: OBJECTIONS[objection.verdict], detail: objection.detail };
  }
  // Slowing is routine, and would make the light flicker.
  const doing = (what: string | undefined): string =>
    [what, objection && `slowed: ${objection.detail}`].filter(Boolean).join(' · ');
  if (state.driver !== undefined) return { tone: 'busy', word: 'Driven by hand', detail: doing(state.driver) };
  if (job) return { tone: 'busy', word: 'Working', detail: doing(job.text) };
  return { tone: 'good', word: 'Ready' };
}
