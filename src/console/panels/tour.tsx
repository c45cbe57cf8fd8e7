import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Site } from '../../../safety/schema/site.ts';
import type { StateView } from '../../server/contract.ts';
import { attempt, moveCarton, propose } from '../link/commands.ts';
import { givenUp, mischiefFor, moveFor, type OfferedMove } from '../model/offers.ts';
import { isStale, timeline } from '../store.ts';
import { Icon, type IconName } from './icon.tsx';
import { plain } from './parts.tsx';

function Offer(props: { icon: IconName; title: string; note: string; onClick: () => void }): JSX.Element {
  return (
    <button type="button" class="offer" onClick={props.onClick}>
      <Icon name={props.icon} />
      <span>
        {plain(props.title)} <small>{props.note}</small>
      </span>
    </button>
  );
}

/** Ready things to try. They are offered on the twin only, since a real floor is no place to play. */
export function Tour({ site, state }: { site: Site; state: StateView }): JSX.Element | null {
  const offers = useMemo(() => {
    const pose = state.readings.base?.pose;
    if (!pose) return undefined;
    // One that has just resisted would make a poor first example.
    const stubborn = givenUp(timeline.peek());
    const cartons = state.cartons.filter(({ id }) => !stubborn.has(id));
    const offered = (needsApproval: boolean): OfferedMove | undefined =>
      state.abilities.arm || state.abilities.ownArm
        ? moveFor(site, { ...state, cartons }, pose, needsApproval)
        : undefined;
    return { usual: offered(false), guarded: offered(true), mischief: mischiefFor(site, pose) };
  }, [site, state]);
  if (!offers) return null;

  const move = (offered: OfferedMove | undefined, icon: IconName, note: string): JSX.Element | undefined =>
    offered && (
      <Offer
        icon={icon}
        title={`Move ${offered.carton} to ${offered.bay}`}
        note={note}
        onClick={() => attempt(moveCarton(offered.carton, offered.bay))}
      />
    );
  return (
    <section aria-label="Try it">
      <h2>Try it</h2>
      <fieldset class="offers" disabled={isStale.value || state.latch !== undefined}>
        {move(offers.usual, 'play', 'Watch a whole move')}
        {offers.mischief.map(({ title, action }, index) => (
          <Offer
            key={index}
            icon="alert"
            title={title}
            note="Unsafe: see it refused"
            onClick={() => attempt(propose(action, 'an unsafe example from the console'))}
          />
        ))}
        {move(offers.guarded, 'shield', 'Needs an approval')}
      </fieldset>
    </section>
  );
}
