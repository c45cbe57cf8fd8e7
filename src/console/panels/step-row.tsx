import type { JSX } from 'preact';
import { describeAction, describeEffect, describeJog } from '../../state/describe.ts';
import { percent } from '../../state/grounding/diagnosis.ts';
import type { Tone } from '../model/status.ts';
import { isLetGo, type Step } from '../model/timeline.ts';
import { openReceipt } from '../store.ts';
import { Icon } from './icon.tsx';
import { Badge, OUTCOME_TONES, plain, Time, Violations } from './parts.tsx';

type Stage = [Tone, string];

const MAX_VIOLATIONS = 2;
/** A smaller change of a belief is left to the receipt. */
const MIN_REVISION = 0.03;
const EFFECT_TONES = { completed: 'good', failed: 'bad', stopped: 'warn', refused: 'bad', unknown: 'warn' } as const;

function verdictOf({ decision, approval }: Step): Stage {
  if (!decision) return ['busy', 'judging'];
  if (decision.verdict === 'allow') return ['good', approval ? 'approved' : 'allowed'];
  return decision.verdict === 'deny' ? ['bad', 'denied'] : ['warn', 'escalated'];
}

/** Verdict, effect and outcome, as far as the step has come. */
function stagesOf(step: Step): Stage[] {
  const { permit, effect, outcome } = step;
  const stages = [verdictOf(step)];
  if (effect) stages.push([EFFECT_TONES[effect.status], effect.status]);
  else if (permit) stages.push(outcome ? ['warn', 'no record'] : ['busy', 'running']);
  else if (outcome) stages.push(['plain', 'not run']);
  if (outcome) stages.push([OUTCOME_TONES[outcome.outcome], outcome.outcome]);
  else if (effect) stages.push(['busy', 'reading back']);
  return isLetGo(step) ? [verdictOf(step), ['plain', 'ended by the driver']] : stages;
}

function revisionOf({ before, after }: NonNullable<Step['belief']>): string | undefined {
  if (Math.abs(after.movable - before.movable) < MIN_REVISION) return undefined;
  return `Believed movable: ${percent(before.movable)} → ${percent(after.movable)}`;
}

export function StepRow({ step }: { step: Step }): JSX.Element {
  const { proposal, decision, effect, belief, outcome } = step;
  const violations = decision?.violations ?? [];
  const needsReason = outcome && outcome.outcome !== 'verified' && decision?.verdict !== 'deny';
  const letGo = isLetGo(step) && effect && describeJog(effect);
  const note = letGo ? undefined : needsReason ? outcome.reason : effect ? describeEffect(effect) : proposal.why;
  const revision = belief && revisionOf(belief);
  return (
    <button type="button" class="step" onClick={() => openReceipt(proposal.seq)}>
      <span class="line">
        <span class="sentence title">{plain(letGo || describeAction(proposal.action))}</span>
        <Time at={proposal.time} />
      </span>
      <span class="stages">
        {stagesOf(step).map(([tone, word], index) => (
          <Badge key={index} tone={tone}>
            {word}
          </Badge>
        ))}
        <span class="seq">
          <Icon name="receipt" />#{proposal.seq}
        </span>
      </span>
      {violations.length > 0 && <Violations violations={violations} most={MAX_VIOLATIONS} />}
      {note && decision?.verdict !== 'deny' && <span class="note sentence">{plain(note)}</span>}
      {revision && <span class="note revision">{revision}</span>}
    </button>
  );
}
