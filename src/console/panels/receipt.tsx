import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Check } from '../../../adapters/ports/planner.ts';
import { holds } from '../../../adapters/ports/planner.ts';
import { asideOn, describeAgreement, describeReading, linesOf } from '../../audit/report/lines.ts';
import type { LogRecord } from '../../log/records/record.ts';
import { describeJog } from '../../state/describe.ts';
import { Replay } from '../history/replay.tsx';
import { call } from '../link/connection.ts';
import type { Tone } from '../model/status.ts';
import { isLetGo, type Step, timelineOf } from '../model/timeline.ts';
import { records, replayed } from '../store.ts';
import { Act } from './act.tsx';
import { Icon, TONE_ICONS } from './icon.tsx';
import { OUTCOME_TONES, plain, Result, saveFile, Time } from './parts.tsx';
import { useAnswer } from './use-answer.ts';

const VERDICT_TONES = { allow: 'good', deny: 'bad', escalate: 'warn' } as const;

function toneOf(record: LogRecord): Tone {
  if (record.type === 'decision') return VERDICT_TONES[record.verdict];
  return record.type === 'outcome' || record.type === 'result' ? OUTCOME_TONES[record.outcome] : 'plain';
}

function Checks({ checks }: { checks: readonly Check[] }): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          <th>Reading</th>
          <th>Predicted</th>
          <th>Observed</th>
        </tr>
      </thead>
      <tbody>
        {checks.map((check, index) => (
          <tr key={index}>
            <td>
              {plain(check.quantity)} <small>{check.source}</small>
            </td>
            <td>
              {describeReading(check.predicted)}
              {check.tolerance > 0 && <small>± {describeReading(check.tolerance)}</small>}
            </td>
            <td>
              {describeReading(check.observed)}
              <small class={holds(check) ? 'toned good' : 'toned bad'}>{describeAgreement(check)}</small>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

async function saveProof(seq: number): Promise<void> {
  saveFile(`proof-${seq}.json`, JSON.stringify(await call('proof', { params: { seq } }), null, 2));
}

function Stored({ record }: { record: LogRecord }): JSX.Element {
  return (
    <>
      <pre>{JSON.stringify(record, null, 1).split('\n').map(plain).join('\n')}</pre>
      <Act isSafe act={() => saveProof(record.seq)}>
        <Icon name="download" /> Save proof that the signed log holds it
      </Act>
    </>
  );
}

function Link({ record, step }: { record: LogRecord; step: Step | undefined }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const [line] = linesOf(record);
  const tone = toneOf(record);
  const aside = asideOn(record);
  return (
    <li class="link">
      <span class={`knot ${tone}`}>{tone !== 'plain' && <Icon name={TONE_ICONS[tone]} />}</span>
      <div class="line">
        <h3>{record.type}</h3>
        <Time at={record.time} />
      </div>
      {line && <p class={`title toned ${tone}`}>{plain(line.text)}</p>}
      {aside && <p class="note">{plain(aside)}</p>}
      {record.type === 'readback' && record.checks.length > 0 ? (
        <Checks checks={record.checks} />
      ) : (
        line?.details.map((detail, index) => (
          <p key={index} class="note">
            {plain(detail)}
          </p>
        ))
      )}
      {step && <Replay step={step} />}
      <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name="fold" /> Record #{record.seq}, after <code>{record.prev.slice(0, 10)}</code>
      </button>
      {isOpen && <Stored record={record} />}
    </li>
  );
}

export function Receipt({ seq }: { seq: number }): JSX.Element {
  const [completeAt, setCompleteAt] = useState<number>();
  const head = completeAt ?? records.value.at(-1)?.seq;
  const { value, error } = useAnswer(async (signal) => {
    const receipt = await call('receipt', { params: { seq }, signal });
    if (receipt.complete) setCompleteAt(head);
    return receipt;
  }, head);
  const steps = useMemo(() => [...timelineOf(value?.records ?? []).steps.values()], [value]);
  const own = steps.find(({ proposal }) => proposal.seq === value?.subject);
  // The map shows it even if it is older than the timeline.
  useEffect(() => {
    replayed.value = own && { step: own, seconds: 0 };
    return () => {
      replayed.value = undefined;
    };
  }, [own]);
  if (!value) return <p class="empty">{error ? plain(error) : 'Reading the log…'}</p>;
  const ending = value.records.find(
    (record) =>
      (record.type === 'outcome' && record.proposal === value.subject) ||
      (record.type === 'result' && record.task === value.subject),
  );
  return (
    <>
      {own?.effect && isLetGo(own) ? (
        <Result tone="plain" title="ended by the driver" text={`It ${describeJog(own.effect)}.`} />
      ) : (
        ending &&
        'outcome' in ending && (
          <Result tone={OUTCOME_TONES[ending.outcome]} title={ending.outcome} text={ending.reason} />
        )
      )}
      <ol>
        {value.records.map((record) => (
          <Link key={record.seq} record={record} step={steps.find(({ effect }) => effect === record)} />
        ))}
      </ol>
      <p class="hint">
        {value.complete
          ? 'Each record names the hash of the line before it. Audit checks the whole chain.'
          : 'This is still under way.'}
      </p>
    </>
  );
}
