import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoggedShift, ShiftView } from '../../server/contract.ts';
import { call } from '../link/connection.ts';
import { plain } from '../panels/parts.tsx';
import { usePolled } from '../panels/use-answer.ts';
import { may, state } from '../store.ts';
import { PAGE } from './picks.tsx';
import { Progress } from './progress.tsx';
import { Unfinished } from './unfinished.tsx';
import { Upload } from './upload.tsx';

interface Shifts {
  latest: ShiftView | undefined;
  unfinished: LoggedShift[];
}

async function shiftsNow(from: number, signal: AbortSignal): Promise<Shifts> {
  const { jobs, unfinished } = await call('listShifts', { signal });
  const [job] = jobs;
  const latest = job && (await call('getShift', { params: { id: job.id }, query: { from, limit: PAGE }, signal }));
  return { latest, unfinished };
}

/** The shift under way or last worked, those that can be resumed, and the form for the next. */
export function Shift(): JSX.Element {
  const [from, setFrom] = useState(0);
  const active = state.value?.jobs.find(({ kind }) => kind === 'shift');
  const { value, error } = usePolled((signal) => shiftsNow(from, signal), `${from} ${active?.id}`);
  const { latest: shift, unfinished = [] } = value ?? {};
  return (
    <div class="stack">
      {!active && unfinished.length > 0 && <Unfinished shifts={unfinished} onResume={() => setFrom(0)} />}
      {!active && may('startShift') && <Upload onStart={() => setFrom(0)} />}
      {error && <p class="problem">{plain(error)}</p>}
      {shift && <Progress shift={shift} from={from} onPage={setFrom} />}
      {value && !shift && !may('startShift') && (
        <p class="empty">No shift has been worked since the server began. History has earlier ones.</p>
      )}
    </div>
  );
}
