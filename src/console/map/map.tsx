import { computed, effect, signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { extentOf } from '../../planning/built-in/field.ts';
import type { StateView } from '../../server/contract.ts';
import { hasModifier } from '../keys.ts';
import { Icon, type IconName } from '../panels/icon.tsx';
import { Notices } from '../panels/notices.tsx';
import * as store from '../store.ts';
import { type Camera, fitted, type Gesture, moved, offsetOf, pointAt, type Viewport, visibleBox } from './camera.ts';
import { chooseNext, tapAt } from './choosing.ts';
import { Denial } from './denial.tsx';
import { watchGestures } from './gestures.ts';
import { Ground } from './ground.tsx';
import { Legend } from './legend.tsx';
import { Live } from './live.tsx';
import { Prompt } from './prompt.tsx';
import { StepMarks } from './step-marks.tsx';
import { Labels, Things } from './things.tsx';

const PAN_PIXELS = 60;
const ZOOM_STEP = 1.4;
/** The share of the view in which a followed robot may roam before the view moves. */
const ROAMING = 0.6;

const viewport = signal<Viewport>({ width: 1, height: 1 });
/** Absent until the person pans or zooms, so that the whole site fits whatever the window's size. */
const chosenCamera = signal<Camera>();
const isFollowing = signal(false);
const floor = computed(() => (store.site.value ? extentOf(store.site.value) : { minX: 0, minY: 0, maxX: 1, maxY: 1 }));
const camera = computed(() => chosenCamera.value ?? fitted(floor.value, viewport.value));

function move(gesture: Gesture): void {
  if (gesture.factor === 1) isFollowing.value = false;
  chosenCamera.value = moved(camera.value, gesture, floor.value, viewport.value);
}

const pan = (right: number, down: number): void =>
  move({ from: [right * PAN_PIXELS, down * PAN_PIXELS], to: [0, 0], factor: 1 });
const zoom = (factor: number): void => move({ from: [0, 0], to: [0, 0], factor });

function showAll(): void {
  isFollowing.value = false;
  chosenCamera.value = undefined;
}

function keepInView([x, y]: Pose, share: number): void {
  const { width, height } = viewport.peek();
  const [right, down] = offsetOf(camera.peek(), [x, y]);
  if (Math.abs(right) <= (share * width) / 2 && Math.abs(down) <= (share * height) / 2) return;
  chosenCamera.value = { centre: [x, y], scale: camera.peek().scale };
}

function toggleFollowing(): void {
  isFollowing.value = !isFollowing.value;
  const pose = store.frame.value?.pose;
  if (!isFollowing.value || !pose) return;
  if (!chosenCamera.value) zoom(2);
  keepInView(pose, 0);
}

effect(() => {
  const pose = isFollowing.value ? store.frame.value?.pose : undefined;
  if (pose) keepInView(pose, ROAMING);
});

function choose(by: 1 | -1): void {
  const carton = chooseNext(by);
  if (carton) keepInView(carton.pose, 1);
}

const KEYS: Record<string, () => void> = {
  ArrowLeft: () => pan(-1, 0),
  ArrowRight: () => pan(1, 0),
  ArrowUp: () => pan(0, -1),
  ArrowDown: () => pan(0, 1),
  '+': () => zoom(ZOOM_STEP),
  '=': () => zoom(ZOOM_STEP),
  '-': () => zoom(1 / ZOOM_STEP),
  '0': showAll,
  f: toggleFollowing,
  n: () => choose(1),
  p: () => choose(-1),
};

function onKey(event: KeyboardEvent): void {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!act || hasModifier(event)) return;
  event.preventDefault();
  act();
}

function Tool(props: { icon: IconName; label: string; onClick: () => void; isOn?: boolean }): JSX.Element {
  const { icon, label, onClick, isOn } = props;
  return (
    <button type="button" class="square" aria-label={label} title={label} aria-pressed={isOn} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

function Layer({ viewBox, children }: { viewBox: string; children: ComponentChildren }): JSX.Element {
  return (
    <svg class="layer drawing" viewBox={viewBox} aria-hidden="true">
      <g transform="scale(1 -1)">{children}</g>
    </svg>
  );
}

/** Notices keep to the half of the map that the robot is not in. The margin keeps noise from tossing them about. */
const isRobotHigh = signal(false);
effect(() => {
  const pose = store.frame.value?.pose;
  const share = pose ? offsetOf(camera.value, [pose[0], pose[1]])[1] / viewport.value.height : 0;
  if (Math.abs(share) > 0.1) isRobotHigh.value = share < 0;
});

const isOutdated = computed(() => store.isStale.value || store.frame.value?.stale === true);

export function SiteMap({ site, state }: { site: Site; state: StateView }): JSX.Element {
  const surface = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = surface.current as HTMLDivElement;
    const gone = new AbortController();
    const tap = (offset: Point): void => tapAt(pointAt(camera.value, offset), camera.value.scale);
    watchGestures(element, { move, tap }, gone.signal);
    const observer = new ResizeObserver(() => {
      viewport.value = { width: element.clientWidth, height: element.clientHeight };
    });
    observer.observe(element);
    return () => {
      gone.abort();
      observer.disconnect();
    };
  }, []);

  const view = visibleBox(camera.value, viewport.value);
  const viewBox = `${view.minX} ${-view.maxY} ${view.maxX - view.minX} ${view.maxY - view.minY}`;
  const pixel = 1 / camera.value.scale;
  const labelPixels = viewport.value.width > 900 ? 12 : 10.5;
  return (
    <section class="map card" aria-label="Map">
      <div class="stage">
        <div
          id="map"
          ref={surface}
          class={`surface ${isOutdated.value ? 'outdated' : ''} ${store.isDropping.value ? 'aiming' : ''}`}
          role="application"
          aria-label="Live map. Arrows pan, plus and minus zoom, N and P choose a carton"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys, which is what its role says.
          tabIndex={0}
          onKeyDown={onKey}
        >
          <Ground site={site} viewBox={viewBox} />
          <Layer viewBox={viewBox}>
            <Things site={site} state={state} pixel={pixel} />
            <StepMarks site={site} state={state} pixel={pixel} />
            <Labels site={site} state={state} view={view} height={labelPixels * pixel} />
          </Layer>
          <Layer viewBox={viewBox}>
            <Live site={site} pixel={pixel} />
          </Layer>
        </div>
        <Denial camera={camera.value} viewport={viewport.value} />
        <Notices state={state} isLow={isRobotHigh.value} />
      </div>
      <Prompt site={site} state={state} />
      <footer>
        <Legend site={site} scale={camera.value.scale} />
        <div class="tools">
          <Tool icon="minus" label="Zoom out" onClick={() => zoom(1 / ZOOM_STEP)} />
          <Tool icon="plus" label="Zoom in" onClick={() => zoom(ZOOM_STEP)} />
          <Tool icon="fit" label="Show the whole site" onClick={showAll} />
          <Tool icon="follow" label="Follow the robot" onClick={toggleFollowing} isOn={isFollowing.value} />
        </div>
      </footer>
    </section>
  );
}
