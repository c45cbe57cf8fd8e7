import type { JSX } from 'preact';
import { signIn } from '../link/token.ts';
import { me } from '../store.ts';
import { THEMES, theme } from '../theme.ts';
import { Choice, plain } from './parts.tsx';

const KEYS: [string, [string[], string][]][] = [
  [
    'Anywhere',
    [
      [['Esc'], 'Stop the robot, even while you type'],
      [['/'], 'Type an intent'],
      [['K'], 'Drive by keyboard'],
      [['B'], 'See what the picker believes'],
      [['H'], 'Search the history'],
      [['M'], 'Go to the map'],
      [['T'], 'Go to the timeline'],
      [['X'], 'Close what covers the timeline'],
    ],
  ],
  [
    'On the drive pad',
    [
      [['↑', '↓', 'W', 'S'], 'Forward and back, while held'],
      [['←', '→', 'A', 'D'], 'Turn, while held'],
    ],
  ],
  [
    'On the map',
    [
      [['←', '↑', '↓', '→'], 'Pan'],
      [['+', '−'], 'Zoom'],
      [['0'], 'Show the whole site'],
      [['F'], 'Follow the robot'],
      [['N', 'P'], 'Choose the next or the previous carton'],
    ],
  ],
];

export function Help(): JSX.Element {
  return (
    <div class="stack">
      {KEYS.map(([place, keys]) => (
        <section key={place}>
          <h3>{place}</h3>
          <dl class="keys">
            {keys.map(([names, does]) => (
              <div key={does}>
                <dt>
                  {names.map((name) => (
                    <kbd key={name}>{name}</kbd>
                  ))}
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
      <Choice
        label="Theme"
        options={THEMES.map((name) => [name, name] as const)}
        value={theme.value}
        onChoose={(chosen) => {
          theme.value = chosen;
        }}
      />
      <button type="button" onClick={() => signIn('')}>
        Sign out {plain(me.value?.identity.name ?? '')}
      </button>
      <p class="hint">
        pickbridge {me.value?.version}. The stop button here goes over the network, and does not replace the one on the
        robot.
      </p>
    </div>
  );
}
