import { effect, signal } from '@preact/signals';
import { storage } from './storage.ts';

const KEY = 'pickbridge.theme';

export const THEMES = ['dark', 'light'] as const;

const kept = storage('localStorage');
export const theme = signal(THEMES.find((name) => name === kept?.getItem(KEY)) ?? 'dark');

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  kept?.setItem(KEY, theme.value);
});
