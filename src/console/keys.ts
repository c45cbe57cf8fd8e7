import { emergencyStop } from './link/stop.ts';
import { me, openHistory, openLearned, sheet, type Tab, tab } from './store.ts';

function goTo(id: string, inTab?: Tab): void {
  if (inTab) tab.value = inTab;
  // After the tab has been drawn.
  setTimeout(() => document.getElementById(id)?.focus());
}

const SHORTCUTS: Record<string, () => void> = {
  '/': () => goTo('intent', 'move'),
  k: () => goTo('drive-forward', 'drive'),
  b: openLearned,
  h: openHistory,
  m: () => goTo('map'),
  t: () => {
    sheet.value = undefined;
    goTo('timeline');
  },
  x: () => {
    sheet.value = undefined;
  },
  '?': () => {
    sheet.value = { kind: 'help' };
  },
};

export function hasModifier({ ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey;
}

function onKey(event: KeyboardEvent): void {
  if (!me.value) return;
  if (event.key === 'Escape') {
    event.preventDefault();
    if (!event.repeat) void emergencyStop();
    return;
  }
  const isTyping =
    event.target instanceof HTMLInputElement && !['radio', 'checkbox', 'range'].includes(event.target.type);
  const shortcut = event.key?.length === 1 ? SHORTCUTS[event.key.toLowerCase()] : undefined;
  if (!shortcut || isTyping || hasModifier(event)) return;
  event.preventDefault();
  shortcut();
}

/** In the capture phase, so that nothing on the page can swallow the stop key. */
export function listenForKeys(): void {
  addEventListener('keydown', onKey, { capture: true });
}
