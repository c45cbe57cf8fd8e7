import { expect } from 'vitest';
import { button, command, region, typeIntent } from './browser.ts';

/** Starts a move, and ends it with the carton on the deck. `end` is how. */
export async function strand(page, call, end) {
  await call('setTwin', { body: { pace: 4 } });
  await typeIntent(page, 'move C-104 to bay 4');
  await expect.poll(async () => (await call('state')).load?.id, { interval: 20 }).toBe('C-104');
  await end();
  return region(page, 'A carton is left on the deck');
}

export async function reset(page) {
  await command(button(page, /^Reset$/));
  await region(page, 'Stopped and latched').waitFor({ state: 'detached' });
}

export async function upload(page, text, name = 'night.csv') {
  await page.getByLabel('Pick list file').setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
}
