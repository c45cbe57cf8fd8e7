import type { JSX } from 'preact';
import { clamp } from '../../../safety/geometry/plane.ts';
import { describeAction } from '../../state/describe.ts';
import { attempt, propose } from '../link/commands.ts';
import { breachOf } from '../model/paths.ts';
import { Icon } from '../panels/icon.tsx';
import { CloseButton, plain, Violations } from '../panels/parts.tsx';
import { freshDenial, isStale, may, openReceipt, sheet, shownStep, timeline } from '../store.ts';
import { type Camera, offsetOf, type Viewport } from './camera.ts';

const MAX_SHOWN = 3;
const PIN_MARGIN = 18;

/** A pin where the limit is first broken, and a card with the reasons on the side of the map that the pin leaves free. */
export function Denial({ camera, viewport }: { camera: Camera; viewport: Viewport }): JSX.Element | null {
  const step = shownStep.value;
  if (step?.decision?.verdict !== 'deny') return null;
  const { seq, action } = step.proposal;
  const { violations, suggestion } = step.decision;
  const breach = breachOf(step);
  const [right, down] = breach ? offsetOf(camera, [breach[0], breach[1]]) : [0, 0];
  const within = (offset: number, side: number): number => clamp(side / 2 + offset, PIN_MARGIN, side - PIN_MARGIN);
  const isOpen = sheet.value?.kind === 'receipt' && sheet.value.seq === seq;
  // A suggestion was worked out from where the robot then stood.
  const canFollow = suggestion && may('submitAction') && step === timeline.value.latest;
  const dismiss = (): void => {
    freshDenial.value = undefined;
    if (isOpen) sheet.value = undefined;
  };
  return (
    <>
      {breach && (
        <div
          class="pin"
          style={{ left: `${within(right, viewport.width)}px`, top: `${within(down, viewport.height)}px` }}
        >
          <Icon name="cross" />
        </div>
      )}
      <section class={`denial floating ${right > 0 ? 'on-left' : 'on-right'}`} role="alert" aria-label="Denial">
        <header>
          <h2>
            <Icon name="cross" /> Denied
          </h2>
          <CloseButton label="Dismiss the denial" onClick={dismiss} />
        </header>
        <p class="sentence">{plain(describeAction(action))}</p>
        <Violations violations={violations} most={MAX_SHOWN} />
        {suggestion && (
          <p class="suggestion">
            <strong>This would pass:</strong> {plain(describeAction(suggestion))}
          </p>
        )}
        <div class="row">
          {!isOpen && (
            <button type="button" class="primary" onClick={() => openReceipt(seq)}>
              <Icon name="receipt" /> Open the receipt
            </button>
          )}
          {canFollow && (
            <button
              type="button"
              disabled={isStale.value}
              onClick={() => attempt(propose(suggestion, `the suggestion for #${seq}`))}
            >
              Propose that instead
            </button>
          )}
        </div>
      </section>
    </>
  );
}
