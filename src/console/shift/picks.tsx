import type { JSX } from 'preact';
import { count } from '../../../adapters/text.ts';
import { describeSpan } from '../../audit/report/learning.ts';
import type { PickView, ShiftProgress } from '../../server/contract.ts';
import { figure } from '../../state/describe.ts';
import { Badge, OUTCOME_TONES, plain } from '../panels/parts.tsx';
import { openReceipt } from '../store.ts';

export const PAGE = 50;

export function describePick({ carton, sku, bay }: Partial<Pick<PickView, 'carton' | 'sku' | 'bay'>>): string {
  if (bay === undefined) return 'withheld';
  return plain(`${carton ?? (sku ? `SKU ${sku}` : 'nothing named')} to ${bay || 'no bay'}`);
}

function Row({ result }: { result: PickView }): JSX.Element {
  const { line, reason, task, open } = result;
  // A line that a halt cut short, or that was refused for now, has not failed: resuming takes it up.
  const outcome = open ? undefined : result.outcome;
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

export interface Paged {
  from: number;
  onPage: (from: number) => void;
}

/** A shift's figures, and a page of its lines. */
export function Picks({ progress, from, onPage }: Paged & { progress: ShiftProgress }): JSX.Element {
  const { picks, open, outcomes, seconds, picksPerHour, results } = progress;
  const { verified } = outcomes;
  const sums = Object.entries({ verified, 'not verified': picks - verified - open, open });
  return (
    <>
      <p>
        <strong>{count(picks, 'pick')}</strong>
        {`: ${sums.flatMap(([word, sum]) => (sum > 0 ? `${sum} ${word}` : [])).join(', ')}`}
        {picksPerHour > 0 && (
          <span class="note sentence">
            {figure(picksPerHour, 0)} picks per hour, over {describeSpan(seconds)}
          </span>
        )}
      </p>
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
    </>
  );
}
