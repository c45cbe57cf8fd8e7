import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { call } from '../link/connection.ts';
import { Choice, plain } from '../panels/parts.tsx';
import { usePolled } from '../panels/use-answer.ts';
import { chosenCarton } from '../store.ts';
import { Beliefs } from './beliefs.tsx';
import { Calibration } from './calibration.tsx';
import { Memory } from './memory.tsx';
import { Trust } from './trust.tsx';

const PARTS = ['Cartons', 'Memory', 'Calibration', 'Trust'] as const;

/** Outside the component, so that it outlasts a look at a receipt. */
export const learnedPart = signal<(typeof PARTS)[number]>('Cartons');

export function Learned(): JSX.Element {
  const [part, carton] = [learnedPart.value, chosenCarton.value];
  const { value, error } = usePolled((signal) => call('grounding', { query: { carton }, signal }), carton);
  return (
    <div class="stack">
      <Choice
        label="What the picker has learned"
        options={PARTS.map((name) => [name, name] as const)}
        value={part}
        onChoose={(chosen) => {
          learnedPart.value = chosen;
        }}
      />
      {!value && <p class="empty">{error ? plain(error) : 'Asking the picker…'}</p>}
      {value && part === 'Cartons' && <Beliefs cartons={value.cartons} self={value.self} />}
      {value && part === 'Memory' && <Memory memories={value.memories} surprises={value.surprises} />}
      {value && part === 'Calibration' && <Calibration calibration={value.experience.calibration} />}
      {value && part === 'Trust' && <Trust experience={value.experience} />}
    </div>
  );
}
