import type { JSX } from 'preact';
import { TASK_APPROVAL_LASTS } from '../../../safety/rules/task-approval.ts';
import type { ApprovalView } from '../../server/contract.ts';
import { describeAction, describeTask, listed } from '../../state/describe.ts';
import { call } from '../link/connection.ts';
import { frame, may, me, site } from '../store.ts';
import { Act } from './act.tsx';
import { Icon } from './icon.tsx';
import { plain, Violations } from './parts.tsx';

/** By the server's clock, which the device's may not match. */
function Countdown({ until }: { until: string }): JSX.Element {
  const left = Date.parse(until) - (frame.value?.time ?? Date.parse(until));
  return <span class="muted">{Math.max(0, Math.ceil(left / 1000))} s left</span>;
}

function whatMayFollow({ task, zones }: ApprovalView): string {
  const handling = task?.carton === undefined ? '' : `, handle ${task.carton} and no other carton,`;
  const minutes = TASK_APPROVAL_LASTS / 60;
  return `Approving the task lets it drive${handling} in ${listed(zones)} until it ends, for up to ${minutes} minutes. Each step is still judged, and anything else is asked again.`;
}

function Request({ approval }: { approval: ApprovalView }): JSX.Element {
  const { proposal: seq, proposer, action, reasons, task, zones, expiresAt, mayApprove, whyNot } = approval;
  const approve = (forTask: boolean): Promise<unknown> => call('approve', { params: { seq }, body: { forTask } });
  return (
    <section class="approval card" aria-label="Approval needed">
      <header>
        <h2>
          <Icon name="alert" /> <span role="alert">Approval needed</span>
        </h2>
        <Countdown until={expiresAt} />
      </header>
      <p>
        <strong>{plain(proposer.name)}</strong> asks to {plain(task ? describeTask(task) : describeAction(action))}
        {site.value?.fleet && plain(`, with ${approval.robot}`)}
        {task && <span class="note sentence">{plain(`this step: ${describeAction(action)}`)}</span>}
      </p>
      <Violations violations={reasons} most={reasons.length} />
      {zones.length > 0 && <p class="hint">{plain(whatMayFollow(approval))}</p>}
      {!mayApprove && (
        <p class="hint sentence">
          {plain(whyNot ?? 'Someone else must approve this').replace(/\.?$/, '.')}
          {me.value?.source === 'twin' && ' The demo prints a supervisor link: open it in another tab.'}
        </p>
      )}
      {may('decline') && (
        <div class="row">
          {zones.length > 0 && (
            <Act class="primary" disabled={!mayApprove} act={() => approve(true)}>
              <Icon name="check" /> Approve the task
            </Act>
          )}
          <Act class={zones.length > 0 ? '' : 'primary'} disabled={!mayApprove} act={() => approve(false)}>
            Approve this step
          </Act>
          <Act isSafe act={() => call('decline', { params: { seq } })}>
            <Icon name="cross" /> Decline
          </Act>
        </div>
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
