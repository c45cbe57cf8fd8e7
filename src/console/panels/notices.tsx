import type { ComponentChildren, JSX } from 'preact';
import { count } from '../../../adapters/text.ts';
import type { LatchView, OrdersView, StateView } from '../../server/contract.ts';
import { figure } from '../../state/describe.ts';
import { attempt } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import { connected, frame, isStale, may, notice, silentSeconds } from '../store.ts';
import { Icon, type IconName } from './icon.tsx';
import { CloseButton, plain } from './parts.tsx';

interface BannerProps {
  tone: 'bad' | 'warn';
  icon?: IconName;
  title: string;
  text: string;
  children?: ComponentChildren;
}

function Banner({ tone, icon = 'alert', title, text, children }: BannerProps): JSX.Element {
  return (
    <section class={`banner floating ${tone}`} aria-label={title}>
      <Icon name={icon} />
      <div>
        <h2>
          <span role="alert">{title}</span>
        </h2>
        <p class="sentence">{plain(text)}</p>
      </div>
      {children}
    </section>
  );
}

function Staleness(): JSX.Element | null {
  const now = frame.value;
  if (!now) return null;
  if (isStale.value) {
    const cause = connected.value ? 'The server is silent' : 'The connection is lost, and is being tried again';
    const text = `${cause}. What you see is ${silentSeconds.value} s old, and the robot may have moved.`;
    return <Banner tone="warn" title="This view is stale" text={text} />;
  }
  if (!now.stale) return null;
  const text = now.age === null ? 'It reports no pose.' : `Its last pose is ${figure(now.age, 0)} s old.`;
  return <Banner tone="warn" title="The robot's readings are stale" text={`${text} No motion is allowed meanwhile.`} />;
}

/** Each has a button of its own, so that a click lifts only the latch whose reason stands beside it. */
function Latch({ seq, reason }: LatchView): JSX.Element {
  const reset = (): void => attempt(call('reset', { body: { latches: [seq] } }));
  return (
    <Banner tone="bad" icon="stop" title="Stopped and latched" text={reason}>
      {may('reset') ? (
        <button type="button" class="primary" disabled={isStale.value} onClick={reset}>
          Reset
        </button>
      ) : (
        <span class="muted">An operator can reset it.</span>
      )}
    </Banner>
  );
}

function HeldOrders({ open, held }: OrdersView): JSX.Element | null {
  if (held === undefined) return null;
  return (
    <Banner tone="warn" title={`${count(open, 'order')} on hold`} text={held}>
      {may('resumeOrders') ? (
        <button type="button" class="primary" disabled={isStale.value} onClick={() => attempt(call('resumeOrders'))}>
          Resume orders
        </button>
      ) : (
        <span class="muted">An operator can resume them.</span>
      )}
    </Banner>
  );
}

function dismiss(): void {
  notice.value = undefined;
}

/** What no one who looks at the map may miss. */
export function Notices({
  state: { latches, logFault, orders },
  isLow,
}: {
  state: StateView;
  isLow: boolean;
}): JSX.Element {
  return (
    <div class={isLow ? 'notices low' : 'notices'}>
      <Staleness />
      {logFault !== undefined && (
        <Banner tone="bad" title="The log cannot be written, so nothing moves" text={logFault} />
      )}
      {latches.map((latch) => (
        <Latch key={latch.seq} {...latch} />
      ))}
      {latches.length === 0 && <HeldOrders {...orders} />}
      {orders.waitingForRoom > 0 && (
        <Banner
          tone="warn"
          title="A bay is full"
          text={`${count(orders.waitingForRoom, 'order')} cannot go on until a carton is reported collected.`}
        />
      )}
      {notice.value !== undefined && (
        <Banner tone="warn" title="That did not work" text={notice.value}>
          <CloseButton label="Dismiss the message" onClick={dismiss} />
        </Banner>
      )}
    </div>
  );
}
