import { distance } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Gesture } from './camera.ts';

/** A finger that strays less than this is tapping. */
const TAP_PIXELS = 8;
const WHEEL_PIXELS_PER_DOUBLING = 350;
const PIXELS_PER_LINE = 30;

export interface GestureHandlers {
  move(gesture: Gesture): void;
  tap(offset: Point): void;
  hover(offset: Point): void;
}

/** Drag, pinch, wheel and tap, for mouse, pen and touch alike. It listens until the signal aborts. */
export function watchGestures(element: HTMLElement, { move, tap, hover }: GestureHandlers, signal: AbortSignal): void {
  const pointers = new Map<number, Point>();
  let isTap = false;

  const offsetOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  };
  const grip = (): { middle: Point; span: number } => {
    const [a, b = a] = [...pointers.values()] as [Point, Point?];
    return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], span: Math.max(1, distance(a, b)) };
  };
  const on = <K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void): void =>
    element.addEventListener(type, listener, { signal, passive: false });

  on('pointerdown', (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, offsetOf(event));
    isTap = pointers.size === 1;
  });
  on('pointermove', (event) => {
    hover(offsetOf(event));
    const last = pointers.get(event.pointerId);
    if (!last || (isTap && distance(last, offsetOf(event)) < TAP_PIXELS)) return;
    isTap = false;
    const before = grip();
    pointers.set(event.pointerId, offsetOf(event));
    const after = grip();
    move({ from: before.middle, to: after.middle, factor: after.span / before.span });
  });
  on('pointerup', (event) => {
    if (pointers.delete(event.pointerId) && isTap) tap(offsetOf(event));
  });
  on('pointercancel', (event) => pointers.delete(event.pointerId));
  on('wheel', (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    move({ from: offsetOf(event), to: offsetOf(event), factor: 2 ** (-pixels / WHEEL_PIXELS_PER_DOUBLING) });
  });
}
