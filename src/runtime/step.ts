import { setImmediate } from 'node:timers/promises';
import type { Ending, Proposal, StepReport } from '../../adapters/ports/planner.ts';
import type { Effect } from '../../adapters/ports/robot.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { actionEnding } from '../evidence/outcome.ts';
import { predictionOf } from '../evidence/prediction.ts';
import type { Step } from '../evidence/task-ending.ts';
import type { RecordOf } from '../log/records/record.ts';
import { whyOf } from './choice.ts';
import { storedAction } from './excerpt.ts';
import { learnFrom } from './learn.ts';
import type { Loop } from './loop.ts';
import { readBackPermit } from './observe.ts';
import { plainCopy } from './plain-copy.ts';
import { refusal, ruleWithApproval } from './ruling.ts';

/** Whose proposal it is, and what for. */
export interface Origin {
  identity: Identity;
  planner: string;
  task?: number;
  context?: number;
  signal: AbortSignal;
}

export type TakenStep = StepReport & Step;

/** One turn of the loop: propose, authorize, act, read back, learn, record. */
export async function takeStep(loop: Loop, chosen: Proposal, { signal, ...origin }: Origin): Promise<TakenStep> {
  const { journal, robot } = loop;
  const { world } = journal;
  const proposed = loop.faultHooks.proposal(chosen);
  const action = plainCopy(proposed.action);
  const stored = storedAction(action);
  // Planning may have kept the thread busy, so the readings that came in meanwhile get their turn first.
  await setImmediate();
  // Another thread may bring new readings at any moment, and the prediction and the decision must share theirs.
  const present = robot.snapshot();
  const prediction = predictionOf(stored.action, proposed.forecast, world, present.readings);
  const proposal = journal.record({ type: 'proposal', ...origin, ...stored, prediction, ...whyOf(proposed) });

  const ruling = await ruleWithApproval(loop, proposal, action, present, signal);
  const { decision, record, permit } = ruling;
  const end = (ending: Ending, effect?: Effect, readback?: RecordOf<'readback'>): TakenStep => {
    journal.record({ type: 'outcome', proposal: proposal.seq, ...(readback && { readback: readback.seq }), ...ending });
    const { verdict, violations, suggestion } = decision;
    const carton = prediction.carton?.id;
    return {
      proposal: proposal.seq,
      action: proposal.action,
      verdict,
      violations,
      suggestion,
      effect,
      checks: readback?.checks,
      carton,
      ...(readback && { after: world.observation }),
      ...ending,
    };
  };
  if (!permit) return end({ outcome: 'refused', reason: refusal(ruling) });
  if (world.run.shadow) return end({ outcome: 'refused', reason: 'it was allowed, but shadow mode sends nothing' });

  const issued = journal.record({ type: 'permit', proposal: proposal.seq, decision: record.seq, terms: permit.terms });
  const diskFault = await journal.log.sync().then(() => undefined, String);
  if (diskFault) return end({ outcome: 'refused', reason: `the decision could not be made durable: ${diskFault}` });
  if (signal.aborted) return end({ outcome: 'refused', reason: `it was stopped before it began: ${signal.reason}` });

  const receipt = await robot.execute(permit);
  const effect = journal.record({ type: 'effect', permit: issued.seq, ...receipt });
  if (effect.cause === 'lost')
    journal.record({ type: 'latch', cause: 'link', at: effect.endedAt, reason: `the link was lost: ${effect.detail}` });
  const readback = await readBackPermit(loop, issued, prediction, effect);
  learnFrom(loop, issued, effect);
  return end(actionEnding(effect, readback.checks), receipt, readback);
}
