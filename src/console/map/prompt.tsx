import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Bay, Carton, Site } from '../../../safety/schema/site.ts';
import { slotAt } from '../../../safety/space/racks.ts';
import { isInBay } from '../../state/cartons.ts';
import { learnedPart } from '../learned/learned.tsx';
import { attempt, submitIntent } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import { Act } from '../panels/act.tsx';
import { CloseButton, plain } from '../panels/parts.tsx';
import { usePolled } from '../panels/use-answer.ts';
import {
  cartons,
  chooseCarton,
  chosenCarton,
  correctedPlace,
  isDropping,
  may,
  openLearned,
  partOfState,
} from '../store.ts';
import { sendChosenTo } from './choosing.ts';
import { Correction } from './correction.tsx';

const MAX_BAY_BUTTONS = 8;

const [load, twin] = [partOfState('load'), partOfState('twin')];

const forget = (): void => chooseCarton(undefined);

function putAway(id: string): Promise<unknown> {
  forget();
  return submitIntent(`put away ${id}`);
}

function showBelief(): void {
  learnedPart.value = 'Cartons';
  openLearned();
}

/** A carton that a list has yet to deliver is not offered, since collecting it would cost that list its line. */
function Collect({ id }: { id: string }): JSX.Element | null {
  const { value } = usePolled((signal) => call('carton', { params: { id }, signal }));
  if (!value?.bay) return null;
  if (!value.collectable) return <span class="muted">A pick list has yet to deliver it.</span>;
  return (
    <Act class="quiet" act={() => call('collect', { params: { id } })}>
      Report it collected
    </Act>
  );
}

/** A button for each of a few bays, and a field for any other or a rack's location. */
function Destinations({ site, own }: { site: Site; own: Bay | undefined }): JSX.Element {
  const [typed, setTyped] = useState('');
  const isFew = site.bays.length <= MAX_BAY_BUTTONS;
  const submit = (event: Event): void => {
    event.preventDefault();
    if (typed.trim() !== '') void attempt(sendChosenTo(typed));
  };
  return (
    <>
      {isFew &&
        site.bays.map((bay) => (
          <Act key={bay.id} disabled={bay === own} act={() => sendChosenTo(bay.id)}>
            {plain(bay.id)}
          </Act>
        ))}
      {(!isFew || site.racks) && (
        <form onSubmit={submit}>
          <input
            type="text"
            aria-label="Bay or location"
            placeholder="Bay or location, then Enter"
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          />
        </form>
      )}
    </>
  );
}

function Standing({ site, carton }: { site: Site; carton: Carton }): JSX.Element {
  const { id, sku, color, mass } = carton;
  const bay = site.bays.find((each) => isInBay(each, carton));
  const slot = slotAt(site, carton);
  // From above, the levels of a slot lie on one another.
  const stacked = slot
    ? cartons.value.filter((each) => each !== carton && distance(each.pose, carton.pose) < slot.size[0] / 2)
    : [];
  const isBolted = twin.value?.bolted.includes(id);
  const facts = [
    color,
    mass && `${mass} kg`,
    sku && `SKU ${sku}`,
    (bay ?? slot) && `in ${(bay ?? slot)?.id}`,
    isBolted && 'bolted',
  ];
  return (
    <>
      <p class="prompt-text" aria-live="polite">
        <strong>{plain(id)}</strong> <span class="muted">{plain(facts.filter(Boolean).join(' · '))}</span>
        {may('submitIntent') && <span class="sentence">Click a bay to move it there.</span>}
      </p>
      <div class="row">
        {may('submitIntent') && <Destinations site={site} own={bay} />}
        {stacked.map((other) => (
          <button type="button" class="quiet" key={other.id} onClick={() => chooseCarton(other.id)}>
            {plain(`${other.id} in ${slotAt(site, other)?.id ?? 'the same slot'}`)}
          </button>
        ))}
        {site.racks && !slot && may('submitIntent') && (
          <Act class="quiet" act={() => putAway(id)}>
            Put it away
          </Act>
        )}
        <button type="button" class="quiet" onClick={showBelief}>
          What is believed
        </button>
        {bay && may('collect') && <Collect key={id} id={id} />}
        {may('reconcile') && (
          <button type="button" class="quiet" onClick={() => chooseCarton(id, true)}>
            It is elsewhere…
          </button>
        )}
        {may('twinEvent') && (
          <Act class="quiet" act={() => call('twinEvent', { body: { type: 'bolt', carton: id, bolted: !isBolted } })}>
            {isBolted ? 'Unbolt it' : 'Bolt it down'}
          </Act>
        )}
      </div>
    </>
  );
}

function Carried({ site, id }: { site: Site; id: string }): JSX.Element {
  const row = useRef<HTMLDivElement>(null);
  // It is opened from the list of alerts, which is far away for a keyboard and on a phone.
  useLayoutEffect(() => row.current?.querySelector<HTMLElement>('button, input')?.focus(), []);
  return (
    <>
      <p class="prompt-text">
        <strong>{plain(id)}</strong> is on the deck. Click a bay to set it down there.
      </p>
      <div class="row" ref={row}>
        <Destinations site={site} own={undefined} />
      </div>
    </>
  );
}

function contentFor(site: Site, id: string): JSX.Element | undefined {
  const carton = cartons.value.find((each) => each.id === id);
  if (correctedPlace.value !== undefined) return <Correction id={id} />;
  if (load.value?.id === id) return <Carried site={site} id={id} />;
  return carton && <Standing site={site} carton={carton} />;
}

/** Says what the next click on the map will do, and offers the same as buttons. */
export function Prompt({ site }: { site: Site }): JSX.Element | null {
  if (isDropping.value) {
    return (
      <section class="prompt" aria-label="Drop an obstacle">
        <p class="prompt-text">Click the floor to drop the obstacle there.</p>
        <CloseButton label="Drop nothing" onClick={forget} />
      </section>
    );
  }
  const content = chosenCarton.value !== undefined && contentFor(site, chosenCarton.value);
  if (!content) return null;
  return (
    <section class="prompt" aria-label="Chosen carton">
      {content}
      <CloseButton label="Choose no carton" onClick={forget} />
    </section>
  );
}
