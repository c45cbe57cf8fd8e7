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
