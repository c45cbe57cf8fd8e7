import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { Choice } from '../panels/parts.tsx';
import { PastShifts } from './past-shifts.tsx';
import { Search } from './search.tsx';

const PARTS = ['Search', 'Shifts'] as const;
const part = signal<(typeof PARTS)[number]>('Search');

export function History(): JSX.Element {
  return (
    <div class="stack">
      <Choice
        label="From the whole log"
        options={PARTS.map((name) => [name, name] as const)}
        value={part.value}
        onChoose={(chosen) => {
          part.value = chosen;
        }}
      />
      {part.value === 'Search' ? <Search /> : <PastShifts />}
    </div>
  );
}
