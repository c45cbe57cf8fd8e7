import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { clamp } from '../../../safety/geometry/plane.ts';
import { describeAction } from '../../state/describe.ts';
import { propose } from '../link/commands.ts';
import { breachOf } from '../model/paths.ts';
import { Act } from '../panels/act.tsx';
import { Icon } from '../panels/icon.tsx';
import { CloseButton, plain, Violations } from '../panels/parts.tsx';
import { freshDenial, may, openReceipt, sheet, shownStep, timeline } from '../store.ts';
import { offsetOf } from './camera.ts';
import { camera, viewport } from './surface.tsx';

const MAX_SHOWN = 3;
const PIN_MARGIN = 18;

const denied = computed(() => (shownStep.value?.decision?.verdict === 'deny' ? shownStep.value : undefined));
const breach = computed(() => denied.value && breachOf(denied.value));
const offset = computed(() => breach.value && offsetOf(camera.value, [breach.value[0], breach.value[1]]));

/** Where the limit is first broken. */
export function DenialPin(): JSX.Element | null {
  if (!offset.value) return null;
  const [[right, down], { width, height }] = [offset.value, viewport.value];
  const within = (by: number, side: number): string => `${clamp(side / 2 + by, PIN_MARGIN, side - PIN_MARGIN)}px`;
  return (
    <div class="pin" style={{ left: within(right, width), top: within(down, height) }}>
      <Icon name="cross" />
    </div>
  );
}

/** The reasons, on the side of the map that the pin leaves free, or under a map that is small. */
export function Denial(): JSX.Element | null {
  const step = denied.value;
  if (!step?.decision) return null;
  const { seq, action } = step.proposal;
  const { violations, suggestion } = step.decision;
  const [right = 0] = offset.value ?? [];
  const isOpen = sheet.value?.kind === 'receipt' && sheet.value.seq === seq;
  // A suggestion was worked out from where the robot then stood.
  const canFollow = suggestion && may('submitAction') && seq === timeline.value.latest?.proposal.seq;
  const dismiss = (): void => {
    freshDenial.value = undefined;
    if (isOpen) sheet.value = undefined;
  };
  return (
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
        {canFollow && <Act act={() => propose(suggestion, `the suggestion for #${seq}`)}>Propose that instead</Act>}
      </div>
    </section>
  );
}
