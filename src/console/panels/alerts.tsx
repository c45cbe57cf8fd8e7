import type { JSX } from 'preact';
import { isMove } from '../../../adapters/ports/task.ts';
import { moveCarton, propose } from '../link/commands.ts';
import { call, switchTo } from '../link/connection.ts';
import type { Alert, Remedy } from '../model/alerts.ts';
import { alerts, chooseCarton, may, me, openShift, state } from '../store.ts';
import { Act } from './act.tsx';
import { Icon, TONE_ICONS } from './icon.tsx';
import { plain } from './parts.tsx';
import { useAnswer } from './use-answer.ts';

/** The log knows where it was going, also after a restart. */
async function destinationOf(carton: string, signal: AbortSignal): Promise<string | undefined> {
  const { hits } = await call('searchHistory', { query: { text: carton }, signal });
  const tasks = hits.flatMap(({ record }) => (record.type === 'intent' && isMove(record) ? [record] : []));
  return tasks.find((task) => task.carton === carton)?.bay;
}

function WaysOn({ robot, carton, isLatched }: { robot: string; carton: string; isLatched: boolean }): JSX.Element {
  const { value: bay } = useAnswer((signal) => destinationOf(carton, signal), carton);
  const choose = (isCorrecting: boolean): void => {
    if (robot !== me.peek()?.robot) switchTo(robot);
    chooseCarton(carton, isCorrecting);
  };
  return (
    <>
      {bay !== undefined && (
        <Act class="primary" disabled={isLatched} act={() => moveCarton(carton, bay)}>
          Finish the move to {plain(bay)}
        </Act>
      )}
      <button type="button" disabled={isLatched} onClick={() => choose(false)}>
        Set it down…
      </button>
      <button type="button" onClick={() => choose(true)}>
        It was taken off…
      </button>
    </>
  );
}

function Offer({ remedy, isLatched }: { remedy: Remedy; isLatched: boolean }): JSX.Element {
  switch (remedy.kind) {
    // Each has a button of its own, so that a click lifts only the latch whose reason stands beside it.
    case 'reset':
      return (
        <Act class="primary" act={() => call('reset', { body: { latches: [remedy.latch] } })}>
          Reset
        </Act>
      );
    case 'load':
      return <WaysOn {...remedy} isLatched={isLatched} />;
    case 'retract':
      return (
        <Act disabled={isLatched} act={() => propose({ type: 'retract' }, 'asked for in the console')}>
          Bring the arm in
        </Act>
      );
    case 'orders':
      return (
        <Act disabled={isLatched} act={() => call('resumeOrders')}>
          Resume orders
        </Act>
      );
    case 'fault':
      return <Act act={() => call('setTwin', { body: { fault: null } })}>Switch it off</Act>;
    case 'shift':
      return (
        <button type="button" onClick={openShift}>
          Open the shift
        </button>
      );
  }
}

function Row({ tone, title, robot, text, who, remedy }: Alert): JSX.Element {
  const { robot: own } = me.value ?? {};
  const isLatched = alerts.value.some((other) => other.remedy?.kind === 'reset' && other.robot === (robot ?? own));
  return (
    <section class={`alert ${tone}`} aria-label={title}>
      <Icon name={remedy?.kind === 'reset' ? 'stop' : TONE_ICONS[tone]} />
      <div>
        <h2>
          <span role="alert">{plain(robot && state.peek()?.fleet ? `${robot}: ${title}` : title)}</span>
        </h2>
        <p class="sentence">{plain(text)}</p>
        <p class="note">{plain(who)}</p>
        {remedy && may('reset') && (
          <div class="row">
            <Offer remedy={remedy} isLatched={isLatched} />
          </div>
        )}
      </div>
    </section>
  );
}

/** An approval has a card of its own, just above. */
export function Alerts(): JSX.Element {
  const listed = alerts.value.filter(({ word }) => word !== 'Needs approval');
  return (
    <>
      {listed.map((alert) => (
        <Row key={`${alert.title} ${alert.robot} ${JSON.stringify(alert.remedy)}`} {...alert} />
      ))}
    </>
  );
}
