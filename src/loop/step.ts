import { setImmediate } from 'node:timers/promises';
import type { Proposal, StepReport } from '../../adapters/ports/planner.ts';
import type { Effect, RobotPort } from '../../adapters/ports/robot.ts';
import type { Authority, Permit } from '../../safety/authority.ts';
import type { Decision } from '../../safety/decide.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import { type Identity, identitySchema } from '../../safety/schema/basics.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import type { RecordOf } from '../records/record.ts';
import type { Prediction } from '../records/step.ts';
import { observationOf } from '../world/observe.ts';
import { untilAborted } from './abort.ts';
import type { Journal } from './journal.ts';
import { actionEnding, type Ending, type Step } from './outcome.ts';
import { plainCopy } from './plain-copy.ts';
import { predictionOf } from './prediction.ts';
import { readBack } from './readback.ts';

export interface Escalation {
  proposal: number;
  proposer: Identity;
  action: unknown;
  reasons: Violation[];
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
}

/** Asks a second person. It resolves to who approved, whom the caller must have authenticated, or to nothing. */
export type Approver = (escalation: Escalation) => Promise<Identity | undefined>;

export interface Loop {
  journal: Journal;
  authority: Authority;
  robot: RobotPort;
  approver: Approver | undefined;
  /** Called whenever the robot stands and has looked around. */
  onRest(): void;
}

/** Whose proposal it is, and what for. */
export interface Origin {
  identity: Identity;
  planner: string;
  task?: number;
  context?: number;
  signal: AbortSignal;
}

export type TakenStep = StepReport & Step;

/** Seconds of looking: enough frames to average the camera's noise away where a carton is about to be touched. */
const LOOK = { glance: 0.24, close: 0.64, patience: 3 } as const;
const MOST_WHY = 2000;

export async function lookAround(loop: Loop, seconds: number = LOOK.glance): Promise<RecordOf<'observation'>> {
  const from = loop.robot.glance().now;
  const sighting = await loop.robot.observe(seconds);
  // The twin saves itself first, so that a crash in between never leaves it behind what is believed.
  loop.onRest();
  return loop.journal.record(observationOf(loop.journal.world, sighting, { from, seconds }));
}

/** Looks again while a sensor is quiet, since a readback without it could only say `unknown`. */
async function lookWithAllSensors(loop: Loop, seconds: number): Promise<RecordOf<'observation'>> {
  const { world } = loop.journal;
  const sensors = (['base', 'scan', 'arm', 'camera'] as const).filter(
    (each) => each === 'base' || each === 'scan' || loop.robot.abilities[each],
  );
  for (let looks = 1; ; looks += 1) {
    const seen = await lookAround(loop, seconds);
    const isWhole = sensors.every((sensor) => (seen.readings[sensor]?.at ?? -Infinity) > seen.at - seconds);
    if (isWhole || world.latch || seen.at - seen.look.from > LOOK.patience || looks * seconds > LOOK.patience)
      return seen;
  }
}

/** Looks at what came of a permit, and records how that compares with the prediction. */
export async function readBackPermit(
  loop: Loop,
  permit: RecordOf<'permit'>,
  prediction: Prediction,
  effect?: RecordOf<'effect'>,
): Promise<RecordOf<'readback'>> {
  const { terms } = permit;
  const after = await lookWithAllSensors(
    loop,
    terms.action.type === 'inspect' || terms.stroke ? LOOK.close : LOOK.glance,
  );
  const { site, robot } = loop.journal.world;
  const checks = readBack({ site, robot, hasCamera: loop.robot.abilities.camera, terms, prediction, effect, after });
  return loop.journal.record({
    type: 'readback',
    permit: permit.seq,
    ...(effect && { effect: effect.seq }),
    observation: after.seq,
    checks,
  });
}

interface Ruling {
  decision: Decision;
  record: RecordOf<'decision'>;
  permit: Permit | undefined;
}

function rule(
  { journal, authority, robot }: Loop,
  proposal: RecordOf<'proposal'>,
  approval?: RecordOf<'approval'>,
): Ruling {
  const { now, readings } = robot.glance();
  const state = journal.world.state(readings);
  const { identity, action } = proposal;
  const { decision, permit } = authority.authorize({ state, identity, action, now, ...(approval && { approval }) });
  const { verdict, violations, suggestion } = decision;
  const record = journal.record({
    type: 'decision',
    proposal: proposal.seq,
    ...(approval && { approval: approval.seq }),
    now,
    stateVersion: state.version,
    readings,
    verdict,
    violations: plainCopy(violations) as Violation[],
    ...(suggestion && { suggestion }),
  });
  return { decision, record, permit };
}

/** An approval does not carry the first decision over: the action is judged again, in the state as it is by then. */
async function ruleWithApproval(loop: Loop, proposal: RecordOf<'proposal'>, signal: AbortSignal): Promise<Ruling> {
  const first = rule(loop, proposal);
  if (first.decision.verdict !== 'escalate' || !loop.approver) return first;
  const by = await askApprover(loop.approver, proposal, first.decision.violations, signal);
  if (!by) return first;
  const approval = loop.journal.record({
    type: 'approval',
    decision: first.record.seq,
    by,
    proposer: proposal.identity.name,
    robot: loop.robot.id,
    action: actionSchema.parse(proposal.action),
    covers: first.decision.violations.map(({ subject }) => subject),
    at: loop.robot.glance().now,
  });
  await lookAround(loop);
  return rule(loop, proposal, approval);
}

async function askApprover(
  approver: Approver,
  proposal: RecordOf<'proposal'>,
  reasons: Violation[],
  signal: AbortSignal,
): Promise<Identity | undefined> {
  const asked = structuredClone({
    proposal: proposal.seq,
    proposer: proposal.identity,
    action: proposal.action,
    reasons,
  });
  const answer = await untilAborted(async () => approver({ ...asked, signal }), signal).catch(() => undefined);
  return identitySchema.safeParse(answer).data;
}

function refusal({ verdict, violations }: Decision): string {
  const why = violations.map(({ message }) => message).join('; ');
  return verdict === 'escalate' ? `it needs an approval, and nobody gave one: ${why}` : why;
}

/** One turn of the loop: propose, authorize, act, read back, record. */
export async function takeStep(loop: Loop, proposed: Proposal, { signal, ...origin }: Origin): Promise<TakenStep> {
  const { journal, robot } = loop;
  const { world } = journal;
  const action = plainCopy(proposed.action);
  // Planning may have kept the thread busy, so the readings that came in meanwhile get their turn first.
  await setImmediate();
  const prediction = predictionOf(
    action,
    proposed.forecast,
    world.site,
    world.robot,
    world.state(robot.glance().readings),
  );
  const why = typeof proposed.why === 'string' ? { why: proposed.why.slice(0, MOST_WHY) } : {};
  const proposal = journal.record({ type: 'proposal', ...origin, action, prediction, ...why });

  const { decision, record, permit } = await ruleWithApproval(loop, proposal, signal);
  const end = (ending: Ending, effect?: Effect, readback?: RecordOf<'readback'>): TakenStep => {
    journal.record({ type: 'outcome', proposal: proposal.seq, ...(readback && { readback: readback.seq }), ...ending });
    const { verdict, violations, suggestion } = decision;
    const carton = prediction.carton?.id;
    return {
      proposal: proposal.seq,
      action,
      verdict,
      violations,
      suggestion,
      effect,
      checks: readback?.checks,
      carton,
      ...ending,
    };
  };
  if (!permit) return end({ outcome: 'refused', reason: refusal(decision) });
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
  return end(actionEnding(effect, readback.checks), receipt, readback);
}
