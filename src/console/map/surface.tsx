// What can be panned, zoomed and tapped. The live map and the editor share its camera.

import { computed, signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Box } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { extentOf } from '../../planning/built-in/field.ts';
import { hasModifier } from '../keys.ts';
import { Icon, type IconName } from '../panels/icon.tsx';
import * as store from '../store.ts';
import { type Camera, fitted, type Gesture, moved, pointAt, type Viewport, visibleBox } from './camera.ts';
import { watchGestures } from './gestures.ts';

const PAN_PIXELS = 60;
const ZOOM_STEP = 1.4;

export const viewport = signal<Viewport>({ width: 1, height: 1 });
/** Absent until the person pans or zooms, so that the whole site fits whatever the window's size. */
export const chosenCamera = signal<Camera>();
export const isFollowing = signal(false);
const floor = computed(() => (store.site.value ? extentOf(store.site.value) : { minX: 0, minY: 0, maxX: 1, maxY: 1 }));
export const camera = computed(() => chosenCamera.value ?? fitted(floor.value, viewport.value));
export const inView = computed(() => visibleBox(camera.value, viewport.value));
export const viewBoxOf = ({ minX, minY, maxX, maxY }: Box): string => `${minX} ${-maxY} ${maxX - minX} ${maxY - minY}`;
export const viewBox = computed(() => viewBoxOf(inView.value));
/** In metres. */
export const labelHeightAt = ({ scale }: Camera): number => (viewport.value.width > 900 ? 12 : 10.5) / scale;
export const labelHeight = computed(() => labelHeightAt(camera.value));

function move(gesture: Gesture): void {
  if (gesture.factor === 1) isFollowing.value = false;
  chosenCamera.value = moved(camera.value, gesture, floor.value, viewport.value);
}

const pan = (right: number, down: number): void =>
  move({ from: [right * PAN_PIXELS, down * PAN_PIXELS], to: [0, 0], factor: 1 });
export const zoom = (factor: number): void => move({ from: [0, 0], to: [0, 0], factor });

function showAll(): void {
  isFollowing.value = false;
  chosenCamera.value = undefined;
}

type Keys = Record<string, () => void>;

const KEYS: Keys = {
  ArrowLeft: () => pan(-1, 0),
  ArrowRight: () => pan(1, 0),
  ArrowUp: () => pan(0, -1),
  ArrowDown: () => pan(0, 1),
  '+': () => zoom(ZOOM_STEP),
  '=': () => zoom(ZOOM_STEP),
  '-': () => zoom(1 / ZOOM_STEP),
  '0': showAll,
};

export function Tool(props: { icon: IconName; label: string; onClick: () => void; isOn?: boolean }): JSX.Element {
  const { icon, label, onClick, isOn } = props;
  return (
    <button type="button" class="square" aria-label={label} title={label} aria-pressed={isOn} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function ZoomTools(): JSX.Element {
  return (
    <>
      <Tool icon="minus" label="Zoom out" onClick={() => zoom(1 / ZOOM_STEP)} />
      <Tool icon="plus" label="Zoom in" onClick={() => zoom(ZOOM_STEP)} />
      <Tool icon="fit" label="Show the whole site" onClick={showAll} />
    </>
  );
}

export function Layer({ children, viewBox: own }: { children: ComponentChildren; viewBox?: string }): JSX.Element {
  return (
    <svg class="layer drawing" viewBox={own ?? viewBox.value} aria-hidden="true">
      <g transform="scale(1 -1)">{children}</g>
    </svg>
  );
}

interface SurfaceProps {
  label: string;
  look: string;
  keys: Keys;
  /** `scale` is in pixels to a metre. */
  tap(point: Point, scale: number): void;
  hover?(point: Point): void;
  children: ComponentChildren;
}

export function Surface({ label, look, keys, tap, hover, children }: SurfaceProps): JSX.Element {
  const surface = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = surface.current as HTMLDivElement;
    const gone = new AbortController();
    const at = (offset: Point): Point => pointAt(camera.value, offset);
    watchGestures(
      element,
      { move, tap: (offset) => tap(at(offset), camera.value.scale), hover: (offset) => hover?.(at(offset)) },
      gone.signal,
    );
    const observer = new ResizeObserver(() => {
      viewport.value = { width: element.clientWidth, height: element.clientHeight };
    });
    observer.observe(element);
    return () => {
      gone.abort();
      observer.disconnect();
    };
  }, []);

  const onKey = (event: KeyboardEvent): void => {
    const all = { ...KEYS, ...keys };
    const act = all[event.key] ?? all[event.key.toLowerCase()];
    if (!act || hasModifier(event)) return;
    event.preventDefault();
    act();
  };
  return (
    <div
      id="map"
      ref={surface}
      class={`surface ${look}`}
      role="application"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys, which is what its role says.
      tabIndex={0}
      onKeyDown={onKey}
    >
      {children}
    </div>
  );
}
