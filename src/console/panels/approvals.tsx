import type { JSX } from 'preact';
import type { ApprovalView } from '../../server/contract.ts';
import { describeAction } from '../../state/describe.ts';
import { attempt } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import { clock, isStale, may, me, site } from '../store.ts';
import { Icon } from './icon.tsx';
import { plain, Violations } from './parts.tsx';

function Countdown({ until }: { until: string }): JSX.Element {
  // Reading the clock's signal is what makes this tick.
  clock.value;
  return <span class="muted">{Math.max(0, Math.ceil((Date.parse(until) - Date.now()) / 1000))} s left</span>;
}

function Request({ approval }: { approval: ApprovalView }): JSX.Element {
  const { proposal: seq, proposer, action, reasons, expiresAt, mayApprove, whyNot } = approval;
  const answer = (operation: 'approve' | 'decline'): void => attempt(call(operation, { params: { seq } }));
  return (
    <section class="approval card" aria-label="Approval needed">
      <header>
        <h2>
          <Icon name="alert" /> <span role="alert">Approval needed</span>
        </h2>
        <Countdown until={expiresAt} />
      </header>
      <p>
        <strong>{plain(proposer.name)}</strong> asks to {plain(describeAction(action))}
        {site.value?.fleet && plain(`, with ${approval.robot}`)}
      </p>
      <Violations violations={reasons} most={reasons.length} />
      {!mayApprove && (
        <p class="hint sentence">
          {plain(whyNot ?? 'Someone else must approve this').replace(/\.?$/, '.')}
          {me.value?.source === 'twin' && ' The demo prints a supervisor link: open it in another tab.'}
        </p>
      )}
      {may('decline') && (
        <fieldset class="row even" disabled={isStale.value}>
          <button type="button" class="primary" disabled={!mayApprove} onClick={() => answer('approve')}>
            <Icon name="check" /> Approve
          </button>
          <button type="button" onClick={() => answer('decline')}>
            <Icon name="cross" /> Decline
          </button>
        </fieldset>
      )}
    </section>
  );
}

export function Approvals({ approvals }: { approvals: readonly ApprovalView[] }): JSX.Element {
  return (
    <>
      {approvals.map((approval) => (
        <Request key={approval.proposal} approval={approval} />
      ))}
    </>
  );
}
