import type { JSX } from 'preact';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { slotAt } from '../../../safety/space/racks.ts';
import type { StateView } from '../../server/contract.ts';
import { isInBay } from '../../state/cartons.ts';
import { learnedPart } from '../learned/learned.tsx';
import { attempt, submitIntent } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import { CloseButton, plain } from '../panels/parts.tsx';
import { usePolled } from '../panels/use-answer.ts';
import { chosenCarton, isDropping, isStale, may, openLearned } from '../store.ts';
import { sendChosenTo } from './choosing.ts';

const MAX_BAY_BUTTONS = 8;

function forget(): void {
  chosenCarton.value = undefined;
  isDropping.value = false;
}

function choose(id: string): void {
  chosenCarton.value = id;
}

function putAway(id: string): void {
  attempt(submitIntent(`put away ${id}`));
  forget();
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
    <button type="button" class="quiet" onClick={() => attempt(call('collect', { params: { id } }))}>
      Report it collected
    </button>
  );
}

/** Says what the next click on the map will do, and offers the same as buttons. */
export function Prompt({ site, state }: { site: Site; state: StateView }): JSX.Element | null {
  if (isDropping.value) {
    return (
      <section class="prompt" aria-label="Drop an obstacle">
        <p class="prompt-text">Click the floor to drop the obstacle there.</p>
        <CloseButton label="Drop nothing" onClick={forget} />
      </section>
    );
  }
  const carton = state.cartons.find(({ id }) => id === chosenCarton.value);
  if (!carton) return null;
  const { id, sku, color, mass } = carton;
  const bay = site.bays.find((each) => isInBay(each, carton));
  const slot = slotAt(site, carton);
  // From above, the levels of a slot lie on one another.
  const stacked = slot
    ? state.cartons.filter((each) => each !== carton && distance(each.pose, carton.pose) < slot.size[0] / 2)
    : [];
  const isBolted = state.twin?.bolted.includes(id);
  const facts = [
    color,
    mass && `${mass} kg`,
    sku && `SKU ${sku}`,
    (bay ?? slot) && `in ${(bay ?? slot)?.id}`,
    isBolted && 'bolted',
  ];
  return (
    <section class="prompt" aria-label="Chosen carton">
      <p class="prompt-text" aria-live="polite">
        <strong>{plain(id)}</strong> <span class="muted">{plain(facts.filter(Boolean).join(' · '))}</span>
        {may('submitIntent') && <span class="sentence">Click a bay to move it there.</span>}
      </p>
      <fieldset class="row" disabled={isStale.value}>
        {may('submitIntent') &&
          site.bays.length <= MAX_BAY_BUTTONS &&
          site.bays.map((each) => (
            <button type="button" key={each.id} disabled={each === bay} onClick={() => sendChosenTo(each.id)}>
              {plain(each.id)}
            </button>
          ))}
        {stacked.map((other) => (
          <button type="button" class="quiet" key={other.id} onClick={() => choose(other.id)}>
            {plain(`${other.id} in ${slotAt(site, other)?.id ?? 'the same slot'}`)}
          </button>
        ))}
        {site.racks && !slot && may('submitIntent') && (
          <button type="button" class="quiet" onClick={() => putAway(id)}>
            Put it away
          </button>
        )}
        <button type="button" class="quiet" onClick={showBelief}>
          What is believed
        </button>
        {bay && may('collect') && <Collect key={id} id={id} />}
        {may('twinEvent') && (
          <button
            type="button"
            class="quiet"
            onClick={() => attempt(call('twinEvent', { body: { type: 'bolt', carton: id, bolted: !isBolted } }))}
          >
            {isBolted ? 'Unbolt it' : 'Bolt it down'}
          </button>
        )}
      </fieldset>
      <CloseButton label="Choose no carton" onClick={forget} />
    </section>
  );
}
