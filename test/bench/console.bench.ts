// The console on a slow device. After `npm run build`: npx tsx test/bench/console.bench.ts [ROBOTS] [CARTONS]
import './home.ts';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { packagedFile } from '../../adapters/package.ts';
import { apiClient } from '../../src/server/client.ts';
import { firstLine } from '../console/support/first-line.ts';
import { siteWith } from './stock-site.ts';

const [ROBOTS = 30, CARTONS = 20_000] = process.argv.slice(2).map(Number);
const [SLOWDOWN, SECONDS, STOPS] = [4, 10, 20];

const columns = Array.from({ length: ROBOTS }, (_, index) => 8 + 6 * index);
const site = siteWith(CARTONS, {
  robots: columns.map((x, index) => ({ id: `r${index}`, pose: [x, 4, 0] })),
  bays: columns.map((x, index) => ({ id: `bay-${index}`, pose: [x, 1.2, 0] })),
  policy: { people: { presence: 'none' } },
});
const server = spawn(process.execPath, [
  packagedFile('dist', 'cli.js'),
  'serve',
  '--fleet',
  '--site',
  site,
  '--port',
  '0',
  '--pace',
  '1',
  '--json',
]);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  args: ['--disable-gpu'],
});

/** Counts the page's animation frames while `meanwhile` runs. */
async function frames(page, what, meanwhile) {
  const counted = page.evaluate(async (seconds) => {
    const times = [];
    while (times.length < 2 || times.at(-1) - times[0] < 1000 * seconds)
      times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, index) => time - times[index]);
  }, SECONDS);
  const [gaps] = await Promise.all([counted, meanwhile(performance.now() + 1000 * SECONDS)]);
  console.log(
    `${what}: ${(gaps.length / SECONDS).toFixed(1)} frames a second, longest gap ${Math.max(...gaps).toFixed(0)} ms`,
  );
}

try {
  const { url, link } = JSON.parse(await firstLine(server));
  const call = apiClient(url, new URLSearchParams(new URL(link).hash.slice(1)).get('token'));
  const page = await browser.newPage({ viewport: { width: 1180, height: 820 } });
  page.setDefaultTimeout(120_000);
  // A stop is timed from the press to the socket, and kept from the server so that the robots go on working.
  await page.route('**/v1/stop', (route) => route.fulfill({ json: { latch: '', durable: true } }));
  await page.addInitScript(`
    const send = WebSocket.prototype.send;
    let pressedAt = 0;
    globalThis.stops = [];
    addEventListener('pointerdown', ({ timeStamp }) => { pressedAt = timeStamp; }, true);
    WebSocket.prototype.send = function (text) {
      if (text.includes('"stop"')) stops.push(performance.now() - pressedAt);
      else send.call(this, text);
    };`);
  await page.goto(link);
  await page.getByRole('status', { name: 'Robot status' }).filter({ hasText: 'Ready' }).waitFor();
  for (const [index, x] of columns.entries()) {
    const text = `move C-${84 * Math.floor((x - 7) / 10.4) + 3 * (index % 14)} to bay-${index}`;
    if (index > 0) await call('submitIntent', { body: { text }, robot: `r${index}` });
  }
  await page.getByRole('button', { name: 'Drive', exact: true }).click();
  await page.getByRole('radio', { name: '0.1', exact: true }).click();
  const [map, pad, stop] = await Promise.all(
    ['#map', '#drive-forward', 'button.stop'].map((each) => page.locator(each).boundingBox()),
  );
  await sleep(5000);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: SLOWDOWN });

  await frames(page, 'watching', async () => {});
  await frames(page, 'dragging the map', async (until) => {
    await page.mouse.move(map.x + map.width / 2, map.y + map.height / 2);
    await page.mouse.down();
    for (; performance.now() < until; await sleep(15))
      await page.mouse.move(map.x + map.width / 2 + 100 * Math.sin(performance.now() / 500), map.y + map.height / 2);
    await page.mouse.up();
  });
  await sleep(1000);
  await page.mouse.move(pad.x + pad.width / 2, pad.y + pad.height / 2);
  await page.mouse.down();
  await frames(page, 'holding the drive pad', async () => {});
  console.log(`  the pad then says: ${await page.getByRole('status', { name: 'Drive status' }).innerText()}`);
  await page.mouse.up();
  for (let press = 0; press < STOPS; press += 1)
    await page.mouse.click(stop.x + 20, stop.y + 20).then(() => sleep(237));
  const times = (await page.evaluate('stops')).toSorted((a, b) => a - b);
  console.log(
    `STOP, ${times.length} presses: median ${times[times.length >> 1].toFixed(0)} ms, worst ${times.at(-1).toFixed(0)} ms`,
  );
  const { robots } = await call('listRobots');
  console.log(`${robots.filter(({ status }) => status === 'working').length} of ${ROBOTS} robots were still at work`);
  if (process.env.CONSOLE_SHOTS) await page.screenshot({ path: `${process.env.CONSOLE_SHOTS}/large.png` });
} finally {
  await browser.close();
  server.kill('SIGKILL');
  await once(server, 'close');
}
