import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { linesOf } from '../../audit/report/lines.ts';
import type { Hit } from '../../server/contract.ts';
import { call } from '../link/connection.ts';
import { Badge, OUTCOME_TONES, plain, Time } from '../panels/parts.tsx';
import { pause, useAnswer } from '../panels/use-answer.ts';
import { openReceipt, site } from '../store.ts';

const TYPING_MS = 300;

/** Outside the component, so that it outlasts a look at a receipt. */
const typed = signal('');

function Row({ record, outcome }: Hit): JSX.Element {
  const robot = site.value?.fleet ? `${record.robot}: ` : '';
  return (
    <li class="entry-row">
      <button type="button" class="step" onClick={() => openReceipt(record.seq)}>
        <span class="line">
          <span>
            {plain(
              `${robot}${record.type === 'approval' ? 'approved ' : ''}${linesOf(record)[0]?.text ?? record.type}`,
            )}
          </span>
          {outcome && <Badge tone={OUTCOME_TONES[outcome]}>{outcome}</Badge>}
        </span>
        <span class="line note">
          <span>#{record.seq}</span>
          <Time at={record.time} hasDate />
        </span>
      </button>
    </li>
  );
}

/** One call's worth, and a button that adds the next. */
function Page({ text, before }: { text: string; before?: number }): JSX.Element {
  const [wantsMore, setWantsMore] = useState(false);
  const { value, error } = useAnswer(async (signal) => {
    if (before === undefined) await pause(TYPING_MS, signal);
    return call('searchHistory', { query: { text, before }, signal });
  });
  if (!value) return <li class="empty">{error ? plain(error) : 'Searching the log…'}</li>;
  return (
    <>
      {value.hits.map((hit) => (
        <Row key={hit.record.seq} {...hit} />
      ))}
      {value.before === null ? (
        <li class="empty">{value.hits.length > 0 || before ? 'That is all.' : 'Nothing in the log has that name.'}</li>
      ) : wantsMore ? (
        <Page text={text} before={value.before} />
      ) : (
        <li class="empty">
          <button type="button" onClick={() => setWantsMore(true)}>
            Search before record {value.before}
          </button>
        </li>
      )}
    </>
  );
}

export function Search(): JSX.Element {
  const text = typed.value.trim();
  const [, digits] = /^#?(\d{1,15})$/.exec(text) ?? [];
  return (
    <section aria-label="Search" class="stack">
      <input
        type="search"
        aria-label="Carton, order, person or record number"
        placeholder="Carton, order, person or record number"
        maxLength={200}
        value={typed.value}
        onInput={({ currentTarget }) => {
          typed.value = currentTarget.value;
        }}
      />
      {digits && (
        <button type="button" onClick={() => openReceipt(Number(digits))}>
          Open record #{digits}
        </button>
      )}
      <ol class="entries">
        <Page key={text} text={text} />
      </ol>
    </section>
  );
}
