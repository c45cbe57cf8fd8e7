import type { ComponentChildren, JSX } from 'preact';
import { figure } from '../../state/describe.ts';
import { Icon } from '../panels/icon.tsx';
import { CloseButton, plain } from '../panels/parts.tsx';
import { connected, frame, isStale, notice, silentSeconds, tell } from '../store.ts';

function Banner({ title, text, children }: { title: string; text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <section class="banner floating warn" aria-label={title}>
      <Icon name="alert" />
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
    const cause = connected.value ? 'The server is silent or late' : 'The connection is lost, and is being tried again';
    const text = `${cause}. What you see is ${silentSeconds.value} s old, and the robot may have moved.`;
    return <Banner title="This view is stale" text={text} />;
  }
  if (!now.stale) return null;
  const text = now.age === null ? 'It reports no pose.' : `Its last pose is ${figure(now.age, 0)} s old.`;
  return <Banner title="The robot's readings are stale" text={`${text} No motion is allowed meanwhile.`} />;
}

/** What is wrong with the map itself, or with the last command. They lie over it, so that no control moves. */
export function Notices({ isLow }: { isLow: boolean }): JSX.Element {
  return (
    <div class={isLow ? 'notices low' : 'notices'}>
      <Staleness />
      {notice.value !== undefined && (
        <Banner title="That did not work" text={notice.value}>
          <CloseButton label="Dismiss the message" onClick={() => tell(undefined)} />
        </Banner>
      )}
    </div>
  );
}
