import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ShiftView } from '../../server/contract.ts';
import { call } from '../link/connection.ts';
import { plain } from '../panels/parts.tsx';
import { usePolled } from '../panels/use-answer.ts';
import { may, state } from '../store.ts';
import { PAGE, Progress } from './progress.tsx';
import { Upload } from './upload.tsx';

async function latestShift(from: number, signal: AbortSignal): Promise<ShiftView | null> {
  const [job] = (await call('listShifts', { signal })).jobs;
  return job ? call('getShift', { params: { id: job.id }, query: { from, limit: PAGE }, signal }) : null;
}

/** The shift under way or last worked, and the form for the next. */
export function Shift(): JSX.Element {
  const [from, setFrom] = useState(0);
  const active = state.value?.jobs.find(({ kind }) => kind === 'shift');
  const { value: shift, error } = usePolled((signal) => latestShift(from, signal), `${from} ${active?.id}`);
  return (
    <div class="stack">
      {!active && may('startShift') && <Upload onStart={() => setFrom(0)} />}
      {error && <p class="problem">{plain(error)}</p>}
      {shift && <Progress shift={shift} from={from} onPage={setFrom} />}
      {shift === null && !may('startShift') && <p class="empty">No shift has been worked since the server began.</p>}
    </div>
  );
}
