import type { JSX } from 'preact';
import type { GroundingView } from '../../../adapters/ports/grounding.ts';
import { count } from '../../../adapters/text.ts';
import { figure } from '../../state/describe.ts';
import { Icon } from '../panels/icon.tsx';
import { plain } from '../panels/parts.tsx';
import { openReceipt } from '../store.ts';

function Item({ text, note, seq }: { text: string; note: string; seq: number }): JSX.Element {
  return (
    <li class="entry-row">
      <button type="button" class="step flush" onClick={() => openReceipt(seq)}>
        <span>{plain(text)}</span>
        <span class="line note">
          {plain(note)}
          <span class="seq">
            <Icon name="receipt" />#{seq}
          </span>
        </span>
      </button>
    </li>
  );
}

export function Memory({ memories, surprises }: Pick<GroundingView, 'memories' | 'surprises'>): JSX.Element {
  return (
    <>
      <section aria-label="Memories">
        <h3>Memories</h3>
        {memories.length === 0 && <p class="note">None yet. Important or repeated events become memories.</p>}
        <ol>
          {memories.map(({ subject, text, count: events, latest, replaces }) => (
            <Item
              key={subject}
              text={text}
              note={`From ${count(events, 'event')}${replaces ? `. It retired: ${replaces}` : ''}`}
              seq={latest}
            />
          ))}
        </ol>
      </section>
      <section aria-label="Surprises">
        <h3>Surprises</h3>
        {surprises.length === 0 && (
          <p class="note">None yet. Each reading that the picker did not expect shows here.</p>
        )}
        <ol>
          {surprises.map(({ record, kind, text, importance }, index) => (
            <Item key={index} text={text} note={`${kind} · importance ${figure(importance)}`} seq={record} />
          ))}
        </ol>
      </section>
    </>
  );
}
