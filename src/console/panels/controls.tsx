import type { JSX } from 'preact';
import type { Site } from '../../../safety/schema/site.ts';
import { may, partOfState, type Tab, tab } from '../store.ts';
import { Drive } from './drive.tsx';
import { Move } from './move.tsx';
import { Tour } from './tour.tsx';
import { Twin } from './twin.tsx';

const twin = partOfState('twin');

export const hasControls = (): boolean => may('submitIntent');

/** A wide screen shows every panel. A narrow one shows the panel whose tab is chosen. */
export function Controls({ site }: { site: Site }): JSX.Element {
  const panels: [Tab, string, JSX.Element | false | undefined][] = [
    [
      'move',
      'Move',
      <>
        <Move site={site} />
        {twin.value && <Tour site={site} />}
      </>,
    ],
    ['drive', 'Drive', may('drive') && <Drive />],
    ['twin', 'Twin', may('setTwin') && twin.value && <Twin twin={twin.value} />],
  ];
  const offered = panels.filter(([, , content]) => content);
  const chosen = offered.some(([name]) => name === tab.value) ? tab.value : 'move';
  return (
    <div class="controls card">
      <nav class="tabs" aria-label="Controls">
        {offered.map(([name, title]) => (
          <button
            type="button"
            key={name}
            aria-pressed={name === chosen}
            onClick={() => {
              tab.value = name;
            }}
          >
            {title}
          </button>
        ))}
      </nav>
      {offered.map(([name, , content]) => (
        <div key={name} class={name === chosen ? 'panel chosen' : 'panel'}>
          {content}
        </div>
      ))}
    </div>
  );
}
