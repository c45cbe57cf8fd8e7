import type { Step } from '../html/steps.ts';
import { drawMap } from './map.ts';
import { blockOf, byId, isTrouble, steps } from './page.ts';

const FRAME = { seconds: 0.25, milliseconds: 40 } as const;

let current = -1;
let timer: number | undefined;

const scrub = (): HTMLInputElement => byId('scrub');
const isAtEnd = (): boolean => scrub().value === scrub().max;

function choose(index: number): void {
  const step = steps[index] as Step;
  document.querySelector('.route.current')?.classList.remove('current');
  document.querySelector(`#r${step.seq}`)?.classList.add('current');
  const copyOf = (part: string): Node => (blockOf(step).querySelector(part) as Element).cloneNode(true);
  const heading = document.createElement('h3');
  heading.append(...['.seq', '.what', '.how'].flatMap((part) => [copyOf(part), ' ']));
  byId('now').replaceChildren(heading, copyOf('.body'));
  byId('now').querySelector('.jump')?.remove();
  current = index;
}

function show(time: number): void {
  scrub().valueAsNumber = time;
  const now = scrub().valueAsNumber;
  const index = steps.findLastIndex(({ start }) => start <= now);
  const seconds = now - (steps[index] as Step).start;
  if (index !== current) choose(index);
  drawMap(index, seconds);
  for (const end of ['x1', 'x2']) byId('cursor').setAttribute(end, `${(100 * now) / Number(scrub().max)}%`);
  const clock = `Action ${index + 1} of ${steps.length}, ${Math.floor(seconds)} s in`;
  byId('clock').textContent = clock;
  scrub().setAttribute('aria-valuetext', `${clock}: ${byId('now').firstChild?.textContent}`);
}

export const goTo = (index: number): void => show(steps[Math.max(0, index)]?.start ?? Number(scrub().max));
const advance = (seconds: number): void => show(scrub().valueAsNumber + seconds);
const previous = (): void => goTo(current - 1);
const next = (): void => goTo(current + 1);

function playOrPause(): void {
  if (timer === undefined && isAtEnd()) show(0);
  const tick = (): void => (isAtEnd() ? playOrPause() : advance(FRAME.seconds));
  window.clearInterval(timer);
  timer = timer === undefined ? window.setInterval(tick, FRAME.milliseconds) : undefined;
  byId('play').textContent = timer === undefined ? 'Play' : 'Pause';
}

function nextTrouble(): void {
  const later = steps.findIndex((step, index) => index > current && isTrouble(step));
  goTo(later < 0 ? steps.findIndex(isTrouble) : later);
}

const KEYS: Record<string, () => void> = {
  ArrowRight: () => advance(1),
  ArrowLeft: () => advance(-1),
  PageDown: next,
  PageUp: previous,
};

export function wireTimeline(): void {
  for (const id of ['scrub', 'close']) byId(id).addEventListener('input', () => advance(0));
  scrub().addEventListener('keydown', (event) => {
    const act = KEYS[event.key];
    if (!act || event.altKey) return;
    event.preventDefault();
    act();
  });
  byId('strip').addEventListener('click', ({ clientX }) => {
    const { left, width } = byId('strip').getBoundingClientRect();
    show(((clientX - left) / width) * Number(scrub().max));
  });
  for (const [id, act] of Object.entries({ play: playOrPause, previous, next, trouble: nextTrouble }))
    byId(id).addEventListener('click', act);
  byId<HTMLButtonElement>('trouble').disabled = !steps.some(isTrouble);
}
