import type { JSX } from 'preact';
import type { ExperienceView, SourceTrust } from '../../../adapters/ports/experience.ts';
import { wholePercent } from '../../../adapters/text.ts';
import { describeSpan } from '../../audit/report/learning.ts';
import { figure } from '../../state/describe.ts';
import { call } from '../link/connection.ts';
import { Act } from '../panels/act.tsx';
import { Badge, plain } from '../panels/parts.tsx';
import { may, me, site } from '../store.ts';
import { Bar, Probes } from './parts.tsx';

const mayRestoreTrust = (): boolean =>
  may('restore') && (site.value?.policy.approval.roles.some((role) => role === me.value?.identity.role) ?? false);

function Source({ source: { kind, name, trust, reliability, isLow, summary } }: { source: SourceTrust }): JSX.Element {
  return (
    <li class="stack close-set">
      <p>
        <strong>{plain(name)}</strong> <span class="muted">{kind}</span> {isLow && <Badge tone="bad">low trust</Badge>}
      </p>
      <Bar name="trust" part={trust} text={wholePercent(trust)} />
      <Bar name="reliability" part={reliability} text={wholePercent(reliability)} />
      <p class="note sentence">{plain(summary)}</p>
      {isLow && mayRestoreTrust() && (
        <Act act={() => call('restore', { body: { subject: kind, name } })}>Believe it again</Act>
      )}
    </li>
  );
}

function Telemetry({
  telemetry: { metrics, anomalies },
  probes,
}: Pick<ExperienceView, 'telemetry' | 'probes'>): JSX.Element {
  return (
    <section aria-label="Telemetry" class="stack close-set">
      <h3>Telemetry, by importance</h3>
      {metrics.length === 0 && <p class="note">No reading yet.</p>}
      {metrics.map(({ metric, value, unit, importance }) => (
        <Bar key={metric} name={plain(metric)} part={importance} text={`${figure(value, 1)} ${unit}`} />
      ))}
      {anomalies.map(({ metric, text, finding }) => (
        <p key={metric}>
          <Badge tone={finding === 'failed' ? 'bad' : 'warn'}>anomaly</Badge> {plain(text)}
        </p>
      ))}
      <Probes probes={probes} />
    </section>
  );
}

export function Trust({ experience }: { experience: ExperienceView }): JSX.Element {
  const { trust, promises, braking, telemetry, probes } = experience;
  return (
    <>
      <section aria-label="Sources" class="stack">
        <h3>Sources</h3>
        {trust.length === 0 && <p class="note">No claim of a planner, an operator or a feed has been tested yet.</p>}
        <ol class="stack">
          {trust.map((source) => (
            <Source key={`${source.kind} ${source.name}`} source={source} />
          ))}
        </ol>
        {promises.map(({ record, by, text, secondsLeft }) => (
          <p key={record} class="note">
            {plain(`Open promise by ${by}: ${text}`)} ({describeSpan(secondsLeft)} left)
          </p>
        ))}
      </section>
      <section aria-label="Brakes" class="stack close-set">
        <h3>Brakes</h3>
        <p>{plain(braking.summary)}</p>
        {braking.isReduced && may('restore') && (
          <Act act={() => call('restore', { body: { subject: 'braking' } })}>Report the brakes mended</Act>
        )}
      </section>
      <Telemetry telemetry={telemetry} probes={probes} />
    </>
  );
}
