import type { JSX } from 'preact';
import { count } from '../../../adapters/text.ts';
import type { LoggedShift } from '../../server/contract.ts';
import { call } from '../link/connection.ts';
import { Act } from '../panels/act.tsx';
import { plain, Result } from '../panels/parts.tsx';
import { may } from '../store.ts';

interface UnfinishedProps {
  shifts: readonly LoggedShift[];
  onResume: () => void;
}

/** The shifts that the log has open picks for, from this run of the server or an earlier one. */
export function Unfinished({ shifts, onResume }: UnfinishedProps): JSX.Element {
  return (
    <section aria-label="Unfinished lists" class="stack">
      {shifts.map(({ shift: seq, name, picks, verified, open }) => (
        <div key={seq} class="stack close-set">
          <Result
            tone="warn"
            title="unfinished"
            text={`${name} (#${seq}): ${verified} of ${count(picks, 'pick')} verified, ${open} open`}
          />
          {may('resumeShift') && (
            <Act
              aria-label={`Resume ${plain(name)}`}
              act={() => call('resumeShift', { params: { seq } }).then(onResume)}
            >
              Resume
            </Act>
          )}
        </div>
      ))}
    </section>
  );
}
