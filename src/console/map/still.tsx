import { computed, effect, signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { Site } from '../../../safety/schema/site.ts';
import { cartons, site as shownSite } from '../store.ts';
import { offsetOf, visibleBox } from './camera.ts';
import { Ground } from './ground.tsx';
import { MAX_SHAPES, Stock } from './stock.tsx';
import { camera, Layer, labelHeightAt, viewBoxOf, viewport } from './surface.tsx';
import { Labels, Things } from './things.tsx';

const SETTLE_MS = 200;
const MANY_RACKS = 100;

const isLarge = computed(() => cartons.value.length > MAX_SHAPES || (shownSite.value?.racks?.length ?? 0) > MANY_RACKS);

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
      {all.length > MAX_SHAPES && <Stock cartons={all} camera={drawn} viewport={size} />}
      <Layer viewBox={viewBoxOf(view)}>
        <Things site={site} cartons={all.length > MAX_SHAPES ? [] : all} />
        <Labels site={site} cartons={all} view={view} height={labelHeightAt(drawn)} />
      </Layer>
    </>
  );
}

/** All that seldom changes: the ground, the cartons and their names. */
export function Still({ site }: { site: Site }): JSX.Element {
  const [drawn, now] = [drawnCamera.value, camera.value];
  const [right, down] = offsetOf(now, drawn.centre);
  return (
    <div class="layer" style={{ transform: `translate(${right}px, ${down}px) scale(${now.scale / drawn.scale})` }}>
      <Drawing site={site} />
    </div>
  );
}
