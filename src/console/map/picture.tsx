import { computed, effect, signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { Site } from '../../../safety/schema/site.ts';
import { LARGE_STOCK } from '../model/stock.ts';
import { cartons, site as shownSite } from '../store.ts';
import { offsetOf, visibleBox } from './camera.ts';
import { Ground } from './ground.tsx';
import { Live } from './live.tsx';
import { StepMarks } from './step-marks.tsx';
import { StockPicture } from './stock.tsx';
import { camera, Layer, labelHeightAt, viewBoxOf, viewport } from './surface.tsx';
import { Labels, Things } from './things.tsx';
import { WorkMarks } from './work-marks.tsx';

const SETTLE_MS = 300;
const MANY_RACKS = 100;

const isLarge = computed(
  () => cartons.value.length > LARGE_STOCK || (shownSite.value?.racks?.length ?? 0) > MANY_RACKS,
);

/** A large site is drawn anew only once the view has come to rest. Until then its picture is moved. */
const settled = signal(camera.peek());
effect(() => {
  const latest = camera.value;
  const timer = setTimeout(() => {
    settled.value = latest;
  }, SETTLE_MS);
  return () => clearTimeout(timer);
});
const drawnCamera = computed(() => (isLarge.value ? settled.value : camera.value));

function Drawing({ site }: { site: Site }): JSX.Element {
  const [drawn, size, all] = [drawnCamera.value, viewport.value, cartons.value];
  const view = visibleBox(drawn, size);
  return (
    <>
      <Ground site={site} viewBox={viewBoxOf(view)} />
      {all.length > LARGE_STOCK && <StockPicture cartons={all} camera={drawn} viewport={size} />}
      <Layer viewBox={viewBoxOf(view)}>
        <Things site={site} cartons={all.length > LARGE_STOCK ? [] : all} />
        <Labels site={site} cartons={all} view={view} height={labelHeightAt(drawn)} />
      </Layer>
      <Layer viewBox={viewBoxOf(view)}>
        <WorkMarks site={site} pixel={1 / drawn.scale} />
        <StepMarks site={site} pixel={1 / drawn.scale} />
      </Layer>
      <Layer viewBox={viewBoxOf(view)}>
        <Live site={site} pixel={1 / drawn.scale} />
      </Layer>
    </>
  );
}

/** The layers of the map, from what never moves to what changes with every frame. */
export function Picture({ site }: { site: Site }): JSX.Element {
  const [drawn, now] = [drawnCamera.value, camera.value];
  const [right, down] = offsetOf(now, drawn.centre);
  return (
    <div
      class={isLarge.value ? 'layer large' : 'layer'}
      style={{ transform: `translate(${right}px, ${down}px) scale(${now.scale / drawn.scale})` }}
    >
      <Drawing site={site} />
    </div>
  );
}
