import { computed, effect } from '@preact/signals';
import type { JSX } from 'preact';
import type { Me } from '../../server/contract.ts';
import { emergencyStop, stopNews } from '../link/stop.ts';
import { statusOf } from '../model/status.ts';
import {
  access,
  alerts,
  frame,
  isDrawing,
  isStale,
  may,
  me,
  openHistory,
  openLearned,
  sheet,
  site,
  state,
} from '../store.ts';
import { Icon, TONE_ICONS } from './icon.tsx';
import { CloseButton, plain } from './parts.tsx';

const isInside = computed(() => access.value.kind === 'granted');
const status = computed(() =>
  isInside.value && state.value ? statusOf(state.value, alerts.value, frame.value, isStale.value) : undefined,
);

const title = computed(() => [status.value?.word, me.value?.robot, 'pickbridge'].filter(Boolean).join(' · '));
effect(() => {
  document.title = title.value;
});

function StatusLight(): JSX.Element {
  const { tone = 'plain', word, detail, icon } = status.value ?? {};
  return (
    <div class={`status ${tone}`}>
      <Icon name={icon ?? TONE_ICONS[tone]} />
      <strong role="status" aria-label="Robot status">
        {word}
      </strong>
      {detail && <span title={plain(detail)}>{plain(detail)}</span>}
    </div>
  );
}

function Robot({ who }: { who: Me }): JSX.Element {
  return (
    <div class="fact">
      <strong>{plain(who.robot)}</strong>
      <span>
        {who.source === 'twin' ? 'Simulated twin' : 'ROS robot'}
        {who.shadow && ', shadow mode'}
        {site.value && ` · ${plain(site.value.name)}`}
      </span>
    </div>
  );
}

function audit(): void {
  sheet.value = { kind: 'audit', run: performance.now() };
}

function draw(): void {
  sheet.value = undefined;
  isDrawing.value = true;
}

function help(): void {
  sheet.value = { kind: 'help' };
}

function dismissFault(): void {
  stopNews.value = undefined;
}

export function Header(): JSX.Element {
  const who = me.value;
  return (
    <header class="top">
      <div class="bar">
        <h1>
          <span class="logo" /> <span class="name">pickbridge</span>
        </h1>
        {who && <Robot who={who} />}
        <div class="middle">{isInside.value && <StatusLight />}</div>
        {who && (
          <div class="fact who">
            <strong>{plain(who.identity.name)}</strong>
            <span>{who.identity.role === 'viewer' ? 'viewer: watch and stop' : who.identity.role}</span>
          </div>
        )}
        {isInside.value && (
          <button type="button" title="What the picker believes, remembers and trusts" onClick={openLearned}>
            <Icon name="bars" /> <span class="wordy">Beliefs</span>
          </button>
        )}
        {isInside.value && may('searchHistory') && (
          <button type="button" title="Past shifts, and a search of the whole log" onClick={openHistory}>
            <Icon name="clock" /> <span class="wordy">History</span>
          </button>
        )}
        {isInside.value && may('audit') && (
          <button type="button" title="Sign a checkpoint, and audit the running log" onClick={audit}>
            <Icon name="shield" /> <span class="wordy">Audit</span>
          </button>
        )}
        {isInside.value && may('siteDraft') && (
          <button type="button" class="square" aria-label="Draw the site" title="Draw the site" onClick={draw}>
            <Icon name="draw" />
          </button>
        )}
        {isInside.value && (
          <button type="button" class="square" aria-label="Keys and settings" title="Keys and settings" onClick={help}>
            <Icon name="help" />
          </button>
        )}
        {who && (
          <button
            type="button"
            class="stop"
            aria-keyshortcuts="Escape"
            // On the press, since a finger that slides off makes no click. A key's click has no detail.
            onPointerDown={() => void emergencyStop()}
            onClick={({ detail }) => detail === 0 && emergencyStop()}
          >
            <Icon name="stop" /> STOP <kbd>Esc</kbd>
          </button>
        )}
      </div>
      {stopNews.value && (
        <div class="alarm" role="alert">
          <Icon name="alert" />
          <p>{stopNews.value}</p>
          <CloseButton label="Dismiss the warning" onClick={dismissFault} />
        </div>
      )}
    </header>
  );
}
