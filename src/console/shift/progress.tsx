import type { JSX } from 'preact';
import { count } from '../../../adapters/text.ts';
import { describeSpan } from '../../audit/report/learning.ts';
import { breakdown } from '../../audit/report/text.ts';
import type { PickView, ShiftView } from '../../server/contract.ts';
import { figure } from '../../state/describe.ts';
import { attempt, cancel } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import type { Tone } from '../model/status.ts';
import { Badge, OUTCOME_TONES, plain, Result } from '../panels/parts.tsx';
import { may, openReceipt } from '../store.ts';

export const PAGE = 50;

export function describePick({ carton, sku, bay }: Partial<Pick<PickView, 'carton' | 'sku' | 'bay'>>): string {
  if (bay === undefined) return 'withheld';
  return plain(`${carton ?? (sku ? `SKU ${sku}` : 'nothing named')} to ${bay || 'no bay'}`);
}

function standingOf({ status, outcome, progress }: ShiftView): [Tone, string] {
  if (status === 'queued') return ['plain', 'queued'];
  if (status !== 'done') return progress?.waitingFor.length ? ['warn', 'waiting for room'] : ['busy', 'under way'];
  if (progress?.halted !== undefined || outcome === 'refused') return ['warn', 'halted'];
  return outcome === 'verified' ? ['good', 'all verified'] : ['bad', 'ended with misses'];
}

function FullBays({ bays, cartons }: { bays: readonly string[]; cartons: readonly string[] }): JSX.Element {
  const advice =
    cartons.length > 0
      ? 'The shift goes on once a carton has been taken away.'
      : 'No carton there is ready for collection. Halt the shift, then finish the list that needs them or move one to another bay.';
  return (
    <>
      <p>{plain(`No room in ${bays.join(', ')}. ${advice}`)}</p>
      {may('collect') &&
        cartons.map((id) => (
          <button type="button" key={id} onClick={() => attempt(call('collect', { params: { id } }))}>
            Report {plain(id)} collected
          </button>
        ))}
    </>
  );
}

function Row({ result }: { result: PickView }): JSX.Element {
  const { line, outcome, reason, task } = result;
  return (
    <tr>
      <td class="whole">{line}</td>
      <td>
        {task === undefined ? (
          describePick(result)
        ) : (
          <button type="button" class="quiet inline" title="Open its receipt" onClick={() => openReceipt(task)}>
            {describePick(result)}
          </button>
        )}
        {reason && outcome !== 'verified' && <small>{plain(reason)}</small>}
      </td>
      <td class="whole">
        <Badge tone={outcome ? OUTCOME_TONES[outcome] : 'plain'}>{outcome ?? 'open'}</Badge>
      </td>
    </tr>
  );
}

interface ProgressProps {
  shift: ShiftView;
  from: number;
  onPage: (from: number) => void;
}

export function Progress({ shift, from, onPage }: ProgressProps): JSX.Element {
  const { text = '', status, reason, progress } = shift;
  const [tone, word] = standingOf(shift);
  if (!progress) return <Result tone={tone} title={word} text={`${text}: ${reason}`} />;
  const { picks, done, outcomes, seconds, picksPerHour, waitingFor, collectable, halted, results } = progress;
  const why = halted ?? (shift.seq === undefined ? reason : undefined);
  return (
    <section aria-label="Shift" class="stack">
      <Result tone={tone} title={word} text={why === undefined ? text : `${text}: ${why}`} />
      {waitingFor.length > 0 && <FullBays bays={waitingFor} cartons={collectable} />}
      {status !== 'done' && <progress aria-label="Picks done" max={picks} value={done} />}
      <p>
        <strong>{status === 'done' ? count(picks, 'pick') : `${done} of ${count(picks, 'pick')}`}</strong>
        {done > 0 && `: ${breakdown(outcomes)}`}
        {picksPerHour > 0 && (
          <span class="note sentence">
            {figure(picksPerHour, 0)} picks per hour, over {describeSpan(seconds)}
          </span>
        )}
      </p>
      {status !== 'done' && may('cancelShift') && (
        <button type="button" onClick={() => attempt(cancel(shift))}>
          Halt the shift
        </button>
      )}
      <table>
        <thead>
          <tr>
            <th>Line</th>
            <th>Pick</th>
            <th>Result</th>
          </tr>
        </thead>
        <tbody>
          {results.map((result) => (
            <Row key={result.pick} result={result} />
          ))}
        </tbody>
      </table>
      {(picks > PAGE || from > 0) && (
        <div class="row even">
          <button type="button" disabled={from === 0} onClick={() => onPage(from - PAGE)}>
            Earlier lines
          </button>
          <button type="button" disabled={from + PAGE >= picks} onClick={() => onPage(from + PAGE)}>
            Later lines
          </button>
        </div>
      )}
    </section>
  );
}
