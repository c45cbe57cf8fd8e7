import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { repoRoot } from '../../support/files.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const PATIENCE_MS = 180_000;

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).flatMap((dir) => NAMES.map((name) => join(dir, name)));
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error('These tests need Chromium. Put it on the PATH, or give its path in CHROMIUM.');
  return found;
}

let browser = null;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
});
afterAll(() => browser?.close());

/** Opens a link in a window of its own. The test fails if the page throws, breaks the CSP or asks another host. */
export async function open(link, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1600, height: 900 },
    reducedMotion: 'reduce',
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  const noteOutsider = (url) => {
    if (/^(http|ws)/.test(url) && new URL(url).host !== new URL(link).host) faults.push(`asked for ${url}`);
  };
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('request', (request) => noteOutsider(request.url()));
  page.on('websocket', (socket) => noteOutsider(socket.url()));
  await page.exposeFunction('noteFault', (fault) => faults.push(fault));
  await page.addInitScript(`addEventListener('securitypolicyviolation', (event) =>
    noteFault('CSP: ' + event.violatedDirective + ' ' + event.blockedURI))`);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail' && !page.isClosed()) {
      mkdirSync(join(repoRoot, 'reports'), { recursive: true });
      await page.screenshot({ path: join(repoRoot, 'reports', `console-${task.id}-${Date.now()}.png`) });
    }
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(link);
  return page;
}

export const button = (scope, name) => scope.getByRole('button', { name });
export const region = (page, name) => page.getByRole('region', { name });

/**
 * Clicks a control that a stale view disables. On a busy machine that can happen between Playwright's check and its
 * click, so the last check and the click are one step in the page.
 */
export async function command(control, clicks = 1) {
  await control.click({ trial: true });
  const clickIfEnabled = (element, times) => {
    const isEnabled = element.matches(':enabled:not([aria-disabled=true])');
    for (let click = 0; isEnabled && click < times; click += 1) element.click();
    return isEnabled;
  };
  while (!(await control.evaluate(clickIfEnabled, clicks))) await control.click({ trial: true });
}

/** Waits until the header says this of the robot. */
export function status(page, word) {
  return page.getByRole('status', { name: 'Robot status' }).filter({ hasText: word }).waitFor();
}

/** Opens a link, and waits until the view is live. */
export async function openReady(link, options, word = 'Ready') {
  const page = await open(link, options);
  await status(page, word);
  return page;
}

export async function typeIntent(page, text) {
  await page.getByLabel('Intent').fill(text);
  await command(button(page, 'Send'));
}

/** Waits for the newest task with this title to end, and gives all that its row says. */
export async function endOf(page, title) {
  const task = button(region(page, 'Timeline'), new RegExp(`^${title}`)).first();
  await task.filter({ hasNotText: 'under way' }).waitFor();
  return task.innerText();
}

/** The middle of something on the map, in pixels. */
export async function placeOf(page, selector) {
  const { x, y, width, height } = await page.locator(`#map ${selector}`).boundingBox();
  return { x: x + width / 2, y: y + height / 2, width };
}
