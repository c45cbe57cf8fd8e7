import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../link/commands.ts';

export interface Answer<T> {
  value?: T;
  error?: string;
}

/** Asks again whenever `version` changes, and keeps the last answer on show meanwhile. */
export function useAnswer<T>(ask: (signal: AbortSignal) => Promise<T>, version?: unknown): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  useEffect(() => {
    const outdated = new AbortController();
    const take = (next: Answer<T>): void => {
      if (!outdated.signal.aborted) setAnswer(next);
    };
    ask(outdated.signal).then(
      (value) => take({ value }),
      (error: unknown) => take({ error: messageOf(error) }),
    );
    return () => outdated.abort();
  }, [version]);
  return answer;
}

const POLL_MS = 1000;

/** Rejects if the signal has aborted by its end. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/** As `useAnswer`, and asks again a while after each answer, so that a slow server is never asked twice at once. */
export function usePolled<T>(ask: (signal: AbortSignal) => Promise<T>, version?: string): Answer<T> {
  const [round, setRound] = useState(0);
  const answer = useAnswer(ask, `${round} ${version}`);
  useEffect(() => {
    if (!('value' in answer || 'error' in answer)) return undefined;
    const timer = setTimeout(() => setRound((last) => last + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [answer]);
  return answer;
}
