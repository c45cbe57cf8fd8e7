import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { writeReport } from '../../src/cli/report.ts';
import { nearMissLog } from '../support/encounter.ts';
import { scratchDir } from '../support/files.ts';
import { altered, HOSTILE, repeated, writeDay } from './support.ts';

const browserPath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

let log;
beforeAll(async () => {
  log = await writeDay(join(scratchDir(), 'log'), HOSTILE);
});

async function report(dir, audit) {
  const path = join(scratchDir(), 'report.html');
  await writeReport(dir, audit ?? (await auditLog(dir)), { filter: {} }, path);
  return { path, html: readFileSync(path, 'utf8') };
}

test("users' text stays text, and the page names nothing outside itself", async () => {
  const { html } = await report(log);
  expect(html).toContain('✓ The rules were kept');
  expect(html).toContain('&#60;img src=x');
  expect(html).not.toMatch(/<img|\u202e|[^\n\P{Cc}]/u);
  expect(html.match(/<\/script/g)).toHaveLength(2);
  expect(html.match(/https?:[^"]*|href="[^#]/g)).toEqual(['http://www.w3.org/2000/svg']);
});

test('a receipt says how its limits were kept', async () => {
  expect((await report(log)).html).toContain('limits enforced');
});

test('a damaged log, one without its site and an empty one still get a report that says so', async () => {
  const garbled = altered(log, join(scratchDir(), 'log'), (lines) => lines.with(9, 'garbage').toReversed());
  const siteless = altered(log, join(scratchDir(), 'log'), (lines) => lines);
  rmSync(
    join(
      siteless,
      readdirSync(siteless).find((name) => name.endsWith('site.json')),
    ),
  );
  for (const dir of [garbled, siteless, scratchDir()]) {
    const { html } = await report(dir);
    expect(html).toContain('✕ The log is not intact');
    expect(html).toContain('This log is damaged');
  }
  expect((await report(siteless)).html).toContain('No map');
});

test('a long log gives a bounded page that keeps what has a finding, and says what it left out', async () => {
  const long = altered(log, join(scratchDir(), 'log'), (lines) => [lines[0], ...repeated(lines.slice(1), 130)]);
  const lines = readFileSync(join(long, '000000000000.jsonl'), 'utf8').trimEnd().split('\n');
  const effect = JSON.parse(lines.findLast((line) => line.includes('"type":"effect"')));
  const findings = [{ code: 'authority.speed', seq: effect.seq, message: 'the very last' }];
  const { html } = await report(long, {
    ok: false,
    records: lines.length,
    findings,
    notes: [],
    checked: ['authority'],
    signedBy: null,
  });
  const shown = html.match(/<details class="action" /g).length;
  const all = lines.filter((line) => line.includes('"type":"proposal"')).length;
  expect(shown).toBeLessThan(800);
  expect(html).toContain(`leaves out ${all - shown} actions`);
  expect(html).toContain('<p class="alert">authority.speed: the very last</p>');
});

describe.skipIf(!browserPath)('in a browser', () => {
  let browser;
  beforeAll(async () => {
    const { chromium } = await import('playwright-core');
    browser = await chromium.launch({ executablePath: browserPath, args: ['--disable-gpu', '--disable-quic'] });
  }, 120_000);
  afterAll(() => browser?.close(), 60_000);

  test('it replays by keyboard, with no request and no error', { timeout: 120_000 }, async () => {
    const page = await browser.newPage();
    page.setDefaultTimeout(100_000);
    const events = [];
    for (const name of ['request', 'console', 'pageerror', 'dialog']) page.on(name, () => events.push(name));
    await page.goto(pathToFileURL((await report(log)).path).href);
    const place = () => page.getAttribute('#robot', 'transform');
    const start = await place();
    await page.focus('#scrub');
    for (const key of ['ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
    expect(await place()).not.toBe(start);
    await page.keyboard.press('PageDown');
    expect(await page.getAttribute('#scrub', 'aria-valuetext')).toMatch(/^Action 2 of .*inspect .*<img/);
    await page.press('#trouble', 'Enter');
    expect(await page.textContent('#now')).toContain('speed.max');
    await page.press('#tasks a', 'Enter');
    expect(await place()).toBe(start);
    await page.fill('#words', 'short cut');
    expect(await page.locator('#actions details:visible').count()).toBe(1);
    expect(events).toEqual(['request']);
  });

  test('an incident replays with the worker and the scan, and each run on its own site', async () => {
    const page = await browser.newPage();
    await page.goto(pathToFileURL((await report(await nearMissLog(scratchDir()))).path).href);
    await page.getByRole('link', { name: 'Replay a near miss' }).click();
    const shown = () => page.textContent('.map:visible');
    expect(await page.locator('.map:visible .person').count()).toBe(1);
    expect((await page.getAttribute('#scan', 'd')).split('M').length).toBeGreaterThan(50);
    expect(await shown()).not.toContain('pit');
    await page.press('#scrub', 'End');
    expect([await shown(), await page.getAttribute('#scan', 'd')]).toEqual([expect.stringContaining('pit'), '']);
    expect(await page.locator('.map:visible #robot polygon').count()).toBe(2);
  });
});
