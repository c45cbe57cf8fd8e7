import { setImmediate } from 'node:timers/promises';
import { Agent, type AgentStep } from '../lab/environment/agent/agent.ts';
import type { Focus } from '../lab/environment/agent/attention.ts';
import type { Finding } from '../lab/environment/agent/mind.ts';
import type { AgentReport, Score } from '../lab/environment/agent/scores.ts';
import type { Environment } from '../lab/environment/environment.ts';

const REASONS: Record<Focus['reason'], string> = {
  surprise: 'it was a surprise',
  whereabouts: 'is it still there?',
  movable: 'does it move?',
  effect: 'what will happen?',
};

const UPSETS: Record<Finding['claim'], [ifFalse: string, ifTrue: string]> = {
  'in view': ['is not in view', 'has come into view'],
  'in place': ['is not where it was believed to be', 'is back'],
  moves: ['did not move', 'moved'],
};

function describeStep({ action, info, self: { step, attention, confidence, surprises } }: AgentStep): string {
  const focus = attention ? `${attention.item ?? 'the scene'}: ${REASONS[attention.reason]}` : 'nothing is in doubt';
  return [
    `${step}. ${action}  [${focus}]  confidence ${confidence.toFixed(2)}`,
    ...info.message.split('\n'),
    ...surprises.map(({ name, claim, observed }) => `Surprise: ${name} ${UPSETS[claim][Number(observed)]}.`),
  ].join('\n   ');
}

function describeReport(report: AgentReport): string {
  const row = (label: string, { score, right, of }: Score, more = ''): string =>
    label.padEnd(24) + (score === null ? 'nothing to measure' : `${score.toFixed(2)}  ${right} of ${of}${more}`);
  const { violationDetection: violations, confidence } = report;
  return [
    row('Object permanence', report.objectPermanence),
    row('Predicted on reveal', report.predictedOnReveal),
    row('Violations detected', violations, `; missed ${violations.missed}, false alarms ${violations.falseAlarms}`),
    row('Attention drove action', report.attentionDroveAction),
    row('Coherence', report.coherence),
    `${'Confidence'.padEnd(24)}${confidence.stated?.toFixed(2)} stated, ${confidence.borneOut?.toFixed(2)} borne out`,
  ].join('\n');
}

/** Lets the agent take its steps, and tells of each. */
export async function watch(
  environment: Environment,
  { steps: most, memory }: { steps: number; memory: boolean },
  tell: (text: string) => void,
  interrupt: AbortSignal,
): Promise<{ steps: AgentStep[]; report: AgentReport }> {
  const agent = new Agent(environment, { memory });
  const steps: AgentStep[] = [];
  tell(environment.observe());
  while (steps.length < most && !steps.at(-1)?.done && !interrupt.aborted) {
    const step = await agent.step();
    steps.push(step);
    tell(describeStep(step));
    // The text world never waits for anything, so a signal would not get its turn.
    await setImmediate();
  }
  const report = agent.report();
  if (steps.length > 0) tell(`\n${describeReport(report)}`);
  return { steps, report };
}
