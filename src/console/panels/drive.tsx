import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { hasModifier } from '../keys.ts';
import { type Direction, driver } from '../link/driver.ts';
import { driveStatus, isStale } from '../store.ts';
import { Icon } from './icon.tsx';
import { Badge, Choice, plain } from './parts.tsx';

/** By position, so that they lie the same on any layout. */
const KEYS: Record<string, Direction> = {
  ArrowUp: 'forward',
  KeyW: 'forward',
  ArrowDown: 'back',
  KeyS: 'back',
  ArrowLeft: 'left',
  KeyA: 'left',
  ArrowRight: 'right',
  KeyD: 'right',
};
const BUTTONS: [Direction, string][] = [
  ['forward', 'Drive forward'],
  ['left', 'Turn left'],
  ['back', 'Drive back'],
  ['right', 'Turn right'],
];
const TONES = { moving: 'busy', stopped: 'warn', refused: 'bad' } as const;
const SPEEDS = [0.1, 0.3, 0.6].map((speed) => [speed, String(speed)] as const);

function directionOf({ code }: KeyboardEvent, own: Direction): Direction | undefined {
  return code === 'Space' || code === 'Enter' ? own : KEYS[code];
}

function PadButton({ direction, label }: { direction: Direction; label: string }): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    // With a modifier down, some systems never report that a key came up.
    if (hasModifier(event)) driver.release();
    const pressed = hasModifier(event) ? undefined : directionOf(event, direction);
    if (!pressed) return;
    event.preventDefault();
    if (!event.repeat) driver.press(pressed);
  };
  const onKeyUp = (event: KeyboardEvent): void => {
    const lifted = directionOf(event, direction);
    if (lifted) driver.lift(lifted);
  };
  const onPointerDown = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    // Focus first, as it ends whatever another button of the pad was driving.
    (event.currentTarget as HTMLElement).focus();
    driver.press(direction);
  };
  const lift = (): void => driver.lift(direction);
  return (
    <button
      type="button"
      id={`drive-${direction}`}
      class={direction}
      aria-label={label}
      aria-pressed={driver.held.value.has(direction)}
      aria-disabled={isStale.value}
      onKeyDown={onKeyDown}
      onKeyUp={onKeyUp}
      onBlur={() => driver.release()}
      onPointerDown={onPointerDown}
      onPointerUp={lift}
      onPointerLeave={({ buttons }) => buttons !== 0 && lift()}
      onPointerCancel={lift}
      onContextMenu={(event) => event.preventDefault()}
      onTouchStart={(event) => event.preventDefault()}
    >
      <Icon name={direction} />
    </button>
  );
}

function Report({ hasFocus }: { hasFocus: boolean }): JSX.Element {
  const { status, reason = '' } = driveStatus.value ?? {};
  // A refusal stays to be read after the key is up.
  if (status === 'refused' || (status && driver.held.value.size > 0)) {
    return (
      <>
        <Badge tone={TONES[status]}>{status}</Badge> {plain(reason)}
        {status === 'stopped' && '. Press again to go on.'}
      </>
    );
  }
  return (
    <>{hasFocus ? 'Hold an arrow key, or W A S D. Let go to stop.' : 'Hold a button, or press K to use the keys.'}</>
  );
}

export function Drive(): JSX.Element {
  const [hasFocus, setFocus] = useState(false);
  useEffect(() => () => driver.release(), []);
  return (
    <section aria-label="Drive by hand">
      <h2>
        Drive by hand <kbd>K</kbd>
      </h2>
      <div class="driving">
        <fieldset
          class="pad"
          aria-label="Drive pad"
          onFocusIn={() => setFocus(true)}
          onFocusOut={() => setFocus(false)}
        >
          {BUTTONS.map(([direction, label]) => (
            <PadButton key={direction} direction={direction} label={label} />
          ))}
        </fieldset>
        <Choice
          label="Speed in m/s"
          options={SPEEDS}
          value={driver.speed.value}
          onChoose={(speed) => {
            driver.speed.value = speed;
          }}
        />
      </div>
      <p class="hint" role="status" aria-label="Drive status">
        <Report hasFocus={hasFocus} />
      </p>
    </section>
  );
}
