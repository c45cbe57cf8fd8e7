import type { JSX } from 'preact';
import type { SuggestedProbe } from '../../../adapters/ports/beliefs.ts';
import { describeGain } from '../../audit/report/learning.ts';
import { describeAction } from '../../state/describe.ts';
import { plain } from '../panels/parts.tsx';

export function Bar({ name, part, text }: { name: string; part: number; text: string }): JSX.Element {
  return (
    <label class="measure">
      <span>{name}</span>
      <progress value={part} />
      <span>{text}</span>
    </label>
  );
}

export function Probes({ probes }: { probes: readonly SuggestedProbe[] }): JSX.Element {
  return (
    <ul class="stack close-set">
      {probes.map(({ action, gain, why }, index) => (
        <li key={index}>
          <span class="sentence">{plain(describeAction(action))}</span>
          <span class="note why">
            {plain(why)} · {describeGain(gain)}
          </span>
        </li>
      ))}
    </ul>
  );
}
