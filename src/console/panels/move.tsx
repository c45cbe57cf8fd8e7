import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Site } from '../../../safety/schema/site.ts';
import { intentRequestSchema } from '../../server/contract.ts';
import { messageOf, submitIntent } from '../link/commands.ts';
import { cartons, isForChosen, isStale, may, me, openShift } from '../store.ts';
import { Icon } from './icon.tsx';
import { Choice, plain } from './parts.tsx';

export function Move({ site }: { site: Site }): JSX.Element {
  const [text, setText] = useState('');
  const [example] = useState(`move ${cartons.peek()[0]?.id ?? 'CARTON'} to ${site.bays.at(-1)?.id ?? 'BAY'}`);
  const [problem, setProblem] = useState<string>();
  const [isSending, setSending] = useState(false);
  const submit = (event: Event): void => {
    event.preventDefault();
    setProblem(undefined);
    setSending(true);
    submitIntent(text)
      .then(
        () => setText((now) => (now === text ? '' : now)),
        (error: unknown) => setProblem(messageOf(error)),
      )
      .finally(() => setSending(false));
  };
  return (
    <section aria-label="Move a carton">
      <h2>
        Move a carton <kbd>/</kbd>
      </h2>
      <form class="entry" onSubmit={submit}>
        <input
          id="intent"
          type="text"
          aria-label="Intent"
          aria-describedby="intent-note"
          aria-invalid={problem !== undefined}
          placeholder={example}
          autocomplete="off"
          spellcheck={false}
          maxLength={intentRequestSchema.shape.text.maxLength ?? undefined}
          value={text}
          onInput={({ currentTarget }) => {
            setText(currentTarget.value);
            setProblem(undefined);
          }}
        />
        <button type="submit" class="primary" disabled={isStale.value || isSending || text.trim() === ''}>
          Send
        </button>
      </form>
      {site.fleet && (
        <Choice
          label="By"
          options={[
            [false, 'any robot'],
            [true, plain(me.value?.robot ?? '')],
          ]}
          value={isForChosen.value}
          onChoose={(value) => {
            isForChosen.value = value;
          }}
        />
      )}
      {problem === undefined ? (
        <p id="intent-note" class="hint">
          Or click a carton on the map, and then a bay. “Go to” and “inspect” work too.{' '}
          {may('startShift') && (
            <button type="button" class="quiet inline" onClick={openShift}>
              Work a pick list
            </button>
          )}
        </p>
      ) : (
        <p id="intent-note" class="problem" role="alert">
          <Icon name="alert" /> {plain(problem)}
        </p>
      )}
    </section>
  );
}
