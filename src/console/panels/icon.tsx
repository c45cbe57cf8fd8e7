import type { JSX } from 'preact';
import type { Tone } from '../model/status.ts';

/** Strokes on a grid of 24. */
const ICONS = {
  check: 'M5 12.5l5 5L19 7',
  cross: 'M6 6l12 12M18 6L6 18',
  alert: 'M12 3.5L22 20H2zM12 10v4M12 17v.1',
  busy: 'M12 4a8 8 0 1 1-8 8',
  dash: 'M8 12h8',
  plus: 'M5 12h14M12 5v14',
  minus: 'M5 12h14',
  fit: 'M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5',
  follow: 'M12 6a6 6 0 1 0 .01 0M12 2v4M12 18v4M2 12h4M18 12h4M12 12v.1',
  forward: 'M12 19V5M6 11l6-6 6 6',
  back: 'M12 5v14M6 13l6 6 6-6',
  left: 'M18 19v-4a6 6 0 0 0-6-6H5M9 5L5 9l4 4',
  right: 'M6 19v-4a6 6 0 0 1 6-6h7M15 5l4 4-4 4',
  play: 'M8 5l11 7-11 7z',
  pause: 'M8 5v14M16 5v14',
  stop: 'M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM8 12h8',
  receipt: 'M6 3h12v18l-3-2-3 2-3-2-3 2zM9.5 8h5M9.5 12h5',
  shield: 'M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6zM8.5 12l2.5 2.5 4.5-5',
  help: 'M8.5 9a3.5 3.5 0 1 1 5.2 3c-1.1.7-1.7 1.3-1.7 2.5M12 18.5v.1',
  download: 'M12 4v11M7 11l5 5 5-5M5 20h14',
  bars: 'M4 6h15M4 12h9M4 18h4',
  list: 'M9 6h11M9 12h11M9 18h11M4.5 6v.1M4.5 12v.1M4.5 18v.1',
  clock: 'M12 3a9 9 0 1 0 .01 0M12 7v5l3.5 2',
  draw: 'M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  fold: 'M9 6l6 6-6 6',
} as const;

export type IconName = keyof typeof ICONS;

/** Every tone has a shape of its own, so that none rests on colour. */
export const TONE_ICONS: Record<Tone, IconName> = {
  good: 'check',
  bad: 'cross',
  warn: 'alert',
  busy: 'busy',
  plain: 'dash',
};

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}
