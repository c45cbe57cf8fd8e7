// Runs in the report. html/script.ts bundles it.
import { blockOf, byId, isTrouble, steps } from './page.ts';
import { goTo, wireTimeline } from './timeline.ts';

function follow(hash: string): void {
  const index = steps.findIndex(({ seq }) => `#a${seq}` === hash);
  if (index < 0) return;
  goTo(index);
  byId('replay').scrollIntoView();
  byId('now').focus({ preventScroll: true });
}

function wireLinks(): void {
  for (const block of steps.map(blockOf)) {
    const link = { className: 'jump', href: `#${block.id}`, textContent: 'Show on the map' };
    block.querySelector('.body')?.append(Object.assign(document.createElement('a'), link));
  }
  document.addEventListener('click', (event) => {
    const hash = (event.target as Element).closest('a')?.hash ?? '';
    if (!/^#a\d+$/.test(hash)) return;
    event.preventDefault();
    history.pushState(null, '', hash);
    follow(hash);
  });
  addEventListener('hashchange', () => follow(location.hash));
}

function sift(): void {
  const words = byId<HTMLInputElement>('words').value.toLowerCase();
  const isOnlyTrouble = byId<HTMLInputElement>('only').checked;
  for (const step of steps) {
    const block = blockOf(step);
    block.hidden = (isOnlyTrouble && !isTrouble(step)) || !block.textContent.toLowerCase().includes(words);
  }
  byId('sifted').textContent = `${steps.filter((step) => !blockOf(step).hidden).length} of ${steps.length}`;
}

if (steps.length > 0) {
  wireTimeline();
  wireLinks();
  byId('sift').addEventListener('input', sift);
  goTo(steps.findIndex(({ hasFinding }) => hasFinding));
  follow(location.hash);
}
