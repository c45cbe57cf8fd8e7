import type { JSX } from 'preact';
import { SiteMap } from './map/map.tsx';
import { Approvals } from './panels/approvals.tsx';
import { Controls, hasControls } from './panels/controls.tsx';
import { Gate } from './panels/gate.tsx';
import { Header } from './panels/header.tsx';
import { Instruments } from './panels/instruments.tsx';
import { Sheet } from './panels/sheet.tsx';
import { Timeline } from './panels/timeline.tsx';
import * as store from './store.ts';

function Workplace(): JSX.Element {
  const [site, state] = [store.site.value, store.state.value];
  if (store.access.value.kind !== 'granted' || !site || !state) return <Gate />;
  return (
    <main class={hasControls() ? 'workplace' : 'workplace watching'}>
      {hasControls() && <Controls site={site} state={state} />}
      <SiteMap site={site} state={state} />
      <Instruments />
      <div class="side">
        <Approvals approvals={state.approvals} />
        <Timeline />
        <Sheet />
      </div>
    </main>
  );
}

export function App(): JSX.Element {
  return (
    <>
      <Header />
      <Workplace />
    </>
  );
}
