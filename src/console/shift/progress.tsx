import type { JSX } from 'preact';
import type { ShiftView } from '../../server/contract.ts';
import { cancel } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import type { Tone } from '../model/status.ts';
import { Act } from '../panels/act.tsx';
import { plain, Result } from '../panels/parts.tsx';
import { may } from '../store.ts';
import { type Paged, Picks } from './picks.tsx';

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
          <Act key={id} act={() => call('collect', { params: { id } })}>
            Report {plain(id)} collected
          </Act>
        ))}
    </>
  );
}

export function Progress({ shift, ...paged }: Paged & { shift: ShiftView }): JSX.Element {
  const { text = '', status, reason, progress } = shift;
  const [tone, word] = standingOf(shift);
  if (!progress) return <Result tone={tone} title={word} text={`${text}: ${reason}`} />;
  const { picks, done, waitingFor, collectable, halted } = progress;
  const why = halted ?? (shift.seq === undefined ? reason : undefined);
  return (
    <section aria-label="Shift" class="stack">
      <Result tone={tone} title={word} text={why === undefined ? text : `${text}: ${why}`} />
      {waitingFor.length > 0 && <FullBays bays={waitingFor} cartons={collectable} />}
      {status !== 'done' && <progress aria-label="Picks done" max={picks} value={done} />}
      {status !== 'done' && may('cancelShift') && (
        <Act isSafe act={() => cancel(shift)}>
          Halt the shift
        </Act>
      )}
      <Picks progress={progress} {...paged} />
    </section>
  );
}
