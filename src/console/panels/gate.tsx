import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { signIn } from '../link/token.ts';
import { type Access, access } from '../store.ts';
import { plain } from './parts.tsx';

const WORDS: Record<Access['kind'], [string, string]> = {
  connecting: ['Connecting…', ''],
  granted: ['Connecting…', ''],
  unreachable: ['The server does not answer', 'This page keeps trying, and opens as soon as it does.'],
  'no-token': [
    'Sign in',
    'Paste a token, or the link that "pickbridge serve" printed. "pickbridge token create NAME" makes a token.',
  ],
  refused: ['This token is not accepted', 'It is mistyped, revoked, or from another server. Paste another one here.'],
  forbidden: ['This token may not watch this robot', 'You can still stop it, or paste another token here.'],
};

/** The page for anyone who cannot see the robot. */
export function Gate(): JSX.Element {
  const [text, setText] = useState('');
  const now = access.value;
  const [heading, advice] = WORDS[now.kind];
  const submit = (event: Event): void => {
    event.preventDefault();
    signIn(text);
  };
  return (
    <main class="gate">
      <section class="card">
        <h2>{heading}</h2>
        {now.kind === 'forbidden' && <p>{plain(now.why)}</p>}
        <p class="muted">{advice}</p>
        {['no-token', 'refused', 'forbidden'].includes(now.kind) && (
          <form class="entry" onSubmit={submit}>
            <input
              type="password"
              aria-label="Token or link"
              placeholder="Token or link"
              autocomplete="off"
              value={text}
              onInput={({ currentTarget }) => setText(currentTarget.value)}
            />
            <button type="submit" class="primary" disabled={text.trim() === ''}>
              Sign in
            </button>
          </form>
        )}
      </section>
    </main>
  );
}
