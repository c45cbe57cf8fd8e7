import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Site } from '../../../safety/schema/site.ts';
import { describeAction } from '../../report/describe.ts';
import { intentRequestSchema, type Job, type StateView } from '../../server/contract.ts';
import { attempt, cancel, messageOf, submitIntent } from '../link/commands.ts';
import { isStale } from '../store.ts';
import { Icon } from './icon.tsx';
import { Badge, plain } from './parts.tsx';

const STATUS_WORDS = { queued: 'queued', running: 'running', 'awaiting-approval': 'waiting', done: 'done' } as const;
const STATUS_TONES = { queued: 'plain', running: 'busy', 'awaiting-approval': 'warn', done: 'plain' } as const;

function Queue({ jobs }: { jobs: readonly Job[] }): JSX.Element {
  return (
    <ol class="queue" aria-label="Work in hand">
      {jobs.map((job) => {
        const text = plain(job.text ?? describeAction(job.action));
        return (
          <li key={job.id}>
            <Badge tone={STATUS_TONES[job.status]}>{STATUS_WORDS[job.status]}</Badge>
            <span title={text}>{text}</span>
            <button type="button" class="quiet" aria-label={`Cancel: ${text}`} onClick={() => attempt(cancel(job))}>
              Cancel
            </button>
          </li>
        );
      })}
    </ol>
  );
}

export function Move({ site, state }: { site: Site; state: StateView }): JSX.Element {
  const [text, setText] = useState('');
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
          placeholder={`move ${state.cartons[0]?.id ?? 'CARTON'} to ${site.bays.at(-1)?.id ?? 'BAY'}`}
          autocomplete="off"
          spellcheck={false}
          maxLength={intentRequestSchema.shape.text.maxLength ?? undefined}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button type="submit" class="primary" disabled={isStale.value || isSending || text.trim() === ''}>
          Send
        </button>
      </form>
      {problem === undefined ? (
        <p id="intent-note" class="hint">
          Or click a carton on the map, and then a bay.
        </p>
      ) : (
        <p id="intent-note" class="problem" role="alert">
          <Icon name="alert" /> {plain(problem)}
        </p>
      )}
      {state.jobs.length > 0 && <Queue jobs={state.jobs} />}
    </section>
  );
}
