import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type CartonBelief, HYPOTHESES } from '../../../adapters/ports/beliefs.ts';
import type { GroundingView } from '../../../adapters/ports/grounding.ts';
import { wholePercent } from '../../../adapters/text.ts';
import { describeObserved, HYPOTHESIS_NAMES } from '../../audit/report/learning.ts';
import { describeReading, percent } from '../../state/grounding/diagnosis.ts';
import { SURE } from '../../state/grounding/posterior.ts';
import type { Tone } from '../model/status.ts';
import { Icon } from '../panels/icon.tsx';
import { Badge, plain } from '../panels/parts.tsx';
import { openReceipt } from '../store.ts';
import { Bar, Probes } from './parts.tsx';

function verdictOn({ presence, movable, evidence }: CartonBelief): [Tone, string] {
  if (presence < 0.5) return ['warn', 'not found'];
  if (evidence.length === 0) return ['plain', 'untouched'];
  if (movable >= SURE) return ['good', 'movable'];
  return movable <= 1 - SURE ? ['bad', 'does not move'] : ['warn', 'unsure'];
}

function Explanations({ belief: { rivals, movable, probes } }: { belief: CartonBelief }): JSX.Element {
  // No permitted force tells these two apart, so the split between them would only repeat the prior.
  const isMerged = (rival: string): boolean => movable <= 1 - SURE && (rival === 'bolted' || rival === 'heavy');
  const bars: (readonly [string, number])[] = [
    ...(isMerged('bolted') ? [['fixed or too heavy', rivals.bolted + rivals.heavy] as const] : []),
    ...HYPOTHESES.filter((rival) => !isMerged(rival)).map((rival) => [HYPOTHESIS_NAMES[rival], rivals[rival]] as const),
  ];
  return (
    <>
      <section aria-label="Explanations">
        <h3>Explanations</h3>
        {bars.map(([name, part]) => (
          <Bar key={name} name={name} part={part} text={percent(part)} />
        ))}
      </section>
      <section aria-label="Suggested probes">
        <h3>Suggested probes</h3>
        {probes.length > 0 ? <Probes probes={probes} /> : <p class="note">None is worth its cost.</p>}
      </section>
    </>
  );
}

function Details({ belief }: { belief: CartonBelief }): JSX.Element {
  const { observed, presence, movable, evidence, summary } = belief;
  const isMissing = presence < 0.5;
  return (
    <div class="stack belief-details">
      <p>{plain(summary)}.</p>
      <section aria-label="Observed">
        <h3>Observed</h3>
        <p>{describeObserved(observed)}</p>
        {evidence.map(({ record, reading }) => (
          <button type="button" class="fold reading" key={record} onClick={() => openReceipt(record)}>
            It {describeReading(reading)}
            <span class="seq">
              <Icon name="receipt" />#{record}
            </span>
          </button>
        ))}
      </section>
      <section aria-label="Believed">
        <h3>Believed</h3>
        <Bar name="still there" part={presence} text={percent(presence)} />
        {!isMissing && <Bar name="movable" part={movable} text={percent(movable)} />}
      </section>
      {!isMissing && <Explanations belief={belief} />}
    </div>
  );
}

function Belief({ belief, isFirst }: { belief: CartonBelief; isFirst: boolean }): JSX.Element {
  const [isUnfolded, setUnfolded] = useState<boolean>();
  const isOpen = isUnfolded ?? isFirst;
  const [tone, word] = verdictOn(belief);
  return (
    <li class="belief">
      <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setUnfolded(!isOpen)}>
        <Icon name="fold" />
        <strong>{plain(belief.id)}</strong>
        <Badge tone={tone}>{word}</Badge>
      </button>
      {isOpen && <Details belief={belief} />}
    </li>
  );
}

export function Beliefs({ cartons, self }: Pick<GroundingView, 'cartons' | 'self'>): JSX.Element {
  return (
    <>
      <p class="hint">The cartons last touched or seen. Click any other on the map.</p>
      <ol aria-label="Beliefs about cartons">
        {cartons.map((belief, index) => (
          <Belief key={belief.id} belief={belief} isFirst={index === 0} />
        ))}
      </ol>
      <h3>Of itself</h3>
      <p class="sentence">
        {self.summary}, and {wholePercent(self.misread)} of probe readings are taken to be wrong.
      </p>
    </>
  );
}
