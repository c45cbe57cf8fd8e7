import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../adapters/text.ts';
import { call } from '../link/connection.ts';
import { Icon } from '../panels/icon.tsx';
import { plain, Time } from '../panels/parts.tsx';
import { useAnswer } from '../panels/use-answer.ts';
import { PAGE, Picks } from '../shift/picks.tsx';

/** Outside the component, so that it outlasts a look at a receipt. */
const unfolded = signal<number>();

function Results({ seq }: { seq: number }): JSX.Element {
  const [from, setFrom] = useState(0);
  const { value, error } = useAnswer(
    (signal) => call('pastShift', { params: { seq }, query: { from, limit: PAGE }, signal }),
    from,
  );
  if (!value) return <p class="empty">{error ? plain(error) : 'Reading the log…'}</p>;
  return <Picks progress={value.progress} from={from} onPage={setFrom} />;
}

export function PastShifts(): JSX.Element {
  const { value, error } = useAnswer((signal) => call('pastShifts', { signal }));
  if (!value?.shifts.length)
    return <p class="empty">{error ? plain(error) : value ? 'No shift has been worked.' : 'Reading the log…'}</p>;
  return (
    <ol aria-label="Past shifts">
      {value.shifts.map(({ shift, name, by, startedAt, picks, verified, open }) => (
        <li key={shift} class="belief stack close-set">
          <button
            type="button"
            class="fold"
            aria-expanded={unfolded.value === shift}
            onClick={() => {
              unfolded.value = unfolded.value === shift ? undefined : shift;
            }}
          >
            <Icon name="fold" /> <strong>{plain(name)}</strong> <Time at={startedAt} hasDate />
          </button>
          <p class="note">
            {plain(`By ${by}: ${verified} of ${count(picks, 'pick')} verified${open > 0 ? `, ${open} open` : ''}`)}
          </p>
          {unfolded.value === shift && <Results seq={shift} />}
        </li>
      ))}
    </ol>
  );
}
