import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Site } from '../../../safety/schema/site.ts';
import { moveCarton, propose } from '../link/commands.ts';
import { givenUp, mischiefFor, moveFor, type OfferedMove } from '../model/offers.ts';
import { cartons, partOfState, state, timeline } from '../store.ts';
import { Act } from './act.tsx';
import { Icon, type IconName } from './icon.tsx';
import { plain } from './parts.tsx';

const [jobs, abilities, latch] = [partOfState('jobs'), partOfState('abilities'), partOfState('latch')];
/** A large stock is not searched to its end. */
const MAX_CARTONS = 200;
/** To half a metre, so that the offers are not worked out again for every reading. */
const roughPose = computed(() =>
  state.value?.readings.base?.pose
    .map((value, axis) => (axis < 2 ? Math.round(2 * value) / 2 : Math.round(10 * value) / 10))
    .join(),
);

function Offer(props: { icon: IconName; title: string; note: string; act: () => Promise<unknown> }): JSX.Element {
  return (
    <Act class="offer" act={props.act}>
      <Icon name={props.icon} />
      <span>
        {plain(props.title)} <small>{props.note}</small>
      </span>
    </Act>
  );
}

/** Ready things to try. They are offered on the twin only, since a real floor is no place to play. */
export function Tour({ site }: { site: Site }): JSX.Element | null {
  const offers = useMemo(() => {
    const pose = state.peek()?.readings.base?.pose;
    if (!pose) return undefined;
    // One that has just resisted would make a poor first example.
    const stubborn = givenUp(timeline.peek());
    const stock = {
      cartons: cartons.value.slice(0, MAX_CARTONS).filter(({ id }) => !stubborn.has(id)),
      jobs: jobs.value ?? [],
    };
    const hasArm = abilities.value?.arm || abilities.value?.ownArm;
    const offered = (needsApproval: boolean): OfferedMove | undefined =>
      hasArm ? moveFor(site, stock, pose, needsApproval) : undefined;
    return { usual: offered(false), guarded: offered(true), mischief: mischiefFor(site, pose) };
  }, [site, cartons.value, jobs.value, abilities.value, roughPose.value]);
  if (!offers) return null;

  const move = (offered: OfferedMove | undefined, icon: IconName, note: string): JSX.Element | undefined =>
    offered && (
      <Offer
        icon={icon}
        title={`Move ${offered.carton} to ${offered.bay}`}
        note={note}
        act={() => moveCarton(offered.carton, offered.bay)}
      />
    );
  return (
    <section aria-label="Try it">
      <h2>Try it</h2>
      <fieldset class="offers" disabled={latch.value !== undefined}>
        {move(offers.usual, 'play', 'Watch a whole move')}
        {offers.mischief.map(({ title, action }, index) => (
          <Offer
            key={index}
            icon="alert"
            title={title}
            note="Unsafe: see it refused"
            act={() => propose(action, 'an unsafe example from the console')}
          />
        ))}
        {move(offers.guarded, 'shield', 'Needs an approval')}
      </fieldset>
    </section>
  );
}
