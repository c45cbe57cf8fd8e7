import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { Editor } from './editor/editor.tsx';
import { SiteMap } from './map/map.tsx';
import { Alerts } from './panels/alerts.tsx';
import { Approvals } from './panels/approvals.tsx';
import { Controls, hasControls } from './panels/controls.tsx';
import { FleetPanel } from './panels/fleet.tsx';
import { Gate } from './panels/gate.tsx';
import { Header } from './panels/header.tsx';
import { Instruments } from './panels/instruments.tsx';
import { Sheet } from './panels/sheet.tsx';
import { Timeline } from './panels/timeline.tsx';
import * as store from './store.ts';

const [approvals, fleet, jobs] = [
  store.partOfState('approvals'),
  store.partOfState('fleet'),
  store.partOfState('jobs'),
];
const hasState = computed(() => store.state.value !== undefined);

function Side(): JSX.Element {
  return (
    <div class="side">
      <div class="attention">
        <Approvals approvals={approvals.value ?? []} />
        <Alerts />
      </div>
      {fleet.value && <FleetPanel fleet={fleet.value} />}
      <div class="story">
        <Timeline jobs={jobs.value ?? []} />
        <Sheet />
      </div>
    </div>
  );
}

function Workplace(): JSX.Element {
  const site = store.site.value;
  if (store.access.value.kind !== 'granted' || !site || !hasState.value) return <Gate />;
  if (store.isDrawing.value && !store.sheet.value) return <Editor site={site} />;
  return (
    <main class={hasControls() ? 'workplace' : 'workplace watching'}>
      {hasControls() && <Controls site={site} />}
      <SiteMap site={site} />
      <Instruments />
      <Side />
    </main>
  );
}

/** A fault in drawing must not take the stop button with it, nor leave a frozen map that looks live. */
function Guarded(): JSX.Element {
  const [error, retry] = useErrorBoundary((thrown) => reportError(thrown));
  if (!error) return <Workplace />;
  return (
    <main class="gate">
      <section class="card" role="alert">
        <h2>The console cannot draw this view</h2>
        <p class="muted">The robot may be moving. The stop button still works.</p>
        <button type="button" onClick={retry}>
          Try again
        </button>
      </section>
    </main>
  );
}

export function App(): JSX.Element {
  return (
    <>
      <Header />
      <Guarded />
    </>
  );
}
