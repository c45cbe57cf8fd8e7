import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { attempt } from '../link/commands.ts';
import { isStale } from '../store.ts';

/** Longer than the gap within a double tap. */
const REST_MS = 600;

type ActProps = Omit<JSX.IntrinsicElements['button'], 'onClick'> & {
  act(): Promise<unknown>;
  /** For what is safe to do on a stale view. */
  isSafe?: boolean;
};

/**
 * A button that sends a command, once however it is clicked. The second click of a pair counts for no button, since
 * by then another offer or approval may stand in its place.
 */
export function Act({ act, isSafe = false, disabled, ...button }: ActProps): JSX.Element {
  const [isResting, setResting] = useState(false);
  const isBusy = useRef(false);
  const onClick = async ({ detail }: MouseEvent): Promise<void> => {
    if (isBusy.current || detail > 1) return;
    isBusy.current = true;
    setResting(true);
    await Promise.all([attempt(act()), new Promise((resolve) => setTimeout(resolve, REST_MS))]);
    isBusy.current = false;
    setResting(false);
  };
  return (
    <button
      type="button"
      {...button}
      disabled={disabled || (!isSafe && isStale.value)}
      // Unlike `disabled`, this leaves the keyboard's focus where it is.
      aria-disabled={isResting || undefined}
      onClick={onClick}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
    />
  );
}
