import type { Frame, StateView } from '../../server/contract.ts';
import type { Alert, Tone } from './alerts.ts';

export type { Tone };

export interface Status {
  tone: Tone;
  word: string;
  detail?: string;
  /** Where the tone's own shape would say less. */
  icon?: 'stop' | 'pause';
}

const OBJECTIONS = { hold: 'Holding', stop: 'Braking' } as const;

/** The one thing to know about the robot from across the room. The gravest comes first. */
export function statusOf(
  state: StateView,
  alerts: readonly Alert[],
  frame: Frame | undefined,
  isStale: boolean,
): Status {
  const job = state.jobs.find(({ robot = state.robot }) => robot === state.robot);
  if (!frame) return { tone: 'plain', word: 'Connecting' };
  if (isStale) return { tone: 'warn', word: 'Stale', detail: 'the robot may have moved' };
  const urgent = alerts.filter(({ tone }) => tone !== 'plain');
  const isOwn = ({ robot = state.robot }: Alert): boolean => robot === state.robot;
  const alert = urgent.find((each) => each.tone === urgent[0]?.tone && isOwn(each)) ?? urgent[0];
  if (frame.stale && alert?.tone !== 'bad') return { tone: 'warn', word: 'No readings' };
  if (alert && !isOwn(alert))
    return { tone: 'warn', word: 'Needs attention', detail: `${alert.robot}: ${alert.title}. ${alert.who}` };
  if (alert)
    return {
      tone: alert.tone,
      word: alert.word,
      detail: alert.who,
      ...(alert.remedy?.kind === 'reset' && { icon: 'stop' }),
    };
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
