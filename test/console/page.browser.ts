import { describe, expect, it } from 'vitest';
import { TINY_SITE } from '../adapters/ros/support/rig.ts';
import { runCli } from '../support/cli.ts';
import { button, command, open, openReady, placeOf, region, status, typeIntent } from './support/browser.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

const CARTON = '[data-carton="C-104"]';
const heading = (page, name) => page.getByRole('heading', { name }).waitFor();

async function issue(name, ...flags) {
  const { stdout } = await runCli(['token', 'create', name, '--json', ...flags]);
  return JSON.parse(stdout).token;
}

describe('signing in', () => {
  it('takes the token out of the address bar, keeps it over a reload, and asks when it is missing or wrong', async () => {
    const { url, link } = await serve(['--site', smallSite()]);
    const page = await open(url);
    await heading(page, 'Sign in');
    await page.goto(`${url}/#token=wrong`);
    await heading(page, 'This token is not accepted');
    expect(await button(page, /^STOP/).count()).toBe(0);

    await page.getByLabel('Token or link').fill(link);
    await button(page, 'Sign in').click();
    await status(page, 'Ready');
    expect(page.url()).not.toContain('#');
    await page.reload();
    await status(page, 'Ready');

    await button(page, 'Keys and settings').click();
    await button(page, /^Sign out/).click();
    await heading(page, 'Sign in');
  });

  it('lets a viewer watch and stop, and nothing else, until the token is revoked', async () => {
    const token = await issue('wall', '--role', 'viewer');
    const { url } = await serve(['--site', smallSite()]);
    const page = await openReady(`${url}/#token=${token}`);
    expect(await region(page, /^(Move a carton|Try it|Drive by hand|Twin)$/).count()).toBe(0);
    await button(page, /^STOP/).click();
    expect(await region(page, 'Stopped and latched').innerText()).toContain('An operator can reset it');
    expect(await button(page, 'Reset').count()).toBe(0);

    await runCli(['token', 'revoke', 'wall']);
    await heading(page, 'This token is not accepted');
  });

  it('leaves the stop button to someone whose token is for another robot', async () => {
    const token = await issue('neighbour', '--role', 'operator', '--robot', 'picker-9');
    const { url, call } = await serve(['--site', smallSite()]);
    const page = await open(`${url}/#token=${token}`);
    await heading(page, 'This token may not watch this robot');
    await button(page, /^STOP/).click();
    await expect.poll(async () => (await call('state')).latch).toContain('neighbour');
    await page.getByText('The server has confirmed the stop').waitFor();
  });
});

describe('the view', () => {
  it('says that it is stale while the server is silent, and that a stop is unconfirmed', async () => {
    const { link, child } = await serve(['--site', smallSite()]);
    const page = await openReady(link);
    child.kill('SIGSTOP');
    await region(page, 'This view is stale').waitFor();
    await status(page, 'Stale');
    expect(await button(page, /Watch a whole move/).isDisabled()).toBe(true);
    await button(page, /^STOP/).click();
    const warning = page.getByText('The server has not confirmed the stop');
    await warning.waitFor();

    child.kill('SIGCONT');
    await status(page, 'Stopped');
    await warning.waitFor({ state: 'detached' });
  });

  it("says when the robot's own readings are stale", async () => {
    const { link, call } = await serve(['--site', smallSite()]);
    const page = await openReady(link);
    await call('twinEvent', { body: { type: 'glitch', sensor: 'base', kind: 'stale', seconds: 3600 } });
    await region(page, "The robot's readings are stale").waitFor();
  });

  it('starts afresh when the server comes back with another log', async () => {
    const env = { PICKBRIDGE_TOKEN: 'the-same-token-for-both-servers' };
    const first = await serve(['--site', smallSite()], env);
    const page = await openReady(`${first.url}/#token=${env.PICKBRIDGE_TOKEN}`);
    await command(button(page, /^Race/));
    await page.getByRole('alert', { name: 'Denial' }).waitFor();
    first.child.kill('SIGTERM');
    await first.done;
    await region(page, 'This view is stale').waitFor();

    await serve(['--site', smallSite({ name: 'second' }), '--port', new URL(first.url).port], env);
    await status(page, 'Ready');
    expect(await page.getByRole('banner').innerText()).toContain('second');
    expect(await region(page, 'Timeline').innerText()).not.toContain('denied');
  });

  it('pans and zooms by mouse, keys and touch', async () => {
    const { link } = await serve(['--site', smallSite()]);
    const page = await openReady(link, { hasTouch: true });
    const home = await placeOf(page, CARTON);
    const expectCarton = async (right, scale) => {
      const near = (value) => expect.closeTo(value, -1);
      await expect
        .poll(() => placeOf(page, CARTON))
        .toMatchObject({ x: near(home.x + right), width: near(home.width * scale) });
      await page.locator('#map').press('0');
      await expect.poll(() => placeOf(page, CARTON)).toEqual(home);
    };

    await page.mouse.move(home.x, home.y);
    await page.mouse.wheel(0, -350);
    await expectCarton(0, 2);
    await page.mouse.down();
    await page.mouse.move(home.x + 100, home.y, { steps: 3 });
    await page.mouse.up();
    await expectCarton(100, 1);
    await page.keyboard.press('ArrowLeft');
    await expectCarton(60, 1);

    const touch = await page.context().newCDPSession(page);
    const fingers = (spread) => [-spread, spread].map((by, id) => ({ id, x: home.x + by, y: home.y }));
    await touch.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: fingers(40) });
    await touch.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: fingers(120) });
    await touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await expectCarton(0, 3);
    expect(await region(page, 'Chosen carton').count()).toBe(0);
    await page.touchscreen.tap(home.x, home.y);
    expect(await region(page, 'Chosen carton').innerText()).toContain('C-104');
  });

  it('keeps the stop button in sight, and needs no sideways scrolling, at any size', async () => {
    const { link } = await serve(['--site', smallSite()]);
    const page = await openReady(link);
    await button(page, 'Audit').click();
    for (const size of ['1920x1080', '1280x720', '1024x768', '768x1024', '390x844', '844x390']) {
      const [width, height] = size.split('x').map(Number);
      await page.setViewportSize({ width, height });
      await button(page, /^STOP/).click({ trial: true });
      const box = await button(page, /^STOP/).boundingBox();
      expect([box.y >= 0, box.y + box.height <= height, box.x + box.width <= width], size).toEqual([true, true, true]);
      expect(await page.locator('main').evaluate((main) => main.scrollWidth), size).toBeLessThanOrEqual(width);
    }
  });

  it("shows users' text as text", async () => {
    const name = '<img src=x onerror=alert(1)>';
    const zones = [
      {
        id: name,
        kind: 'people',
        polygon: [
          [0, 0],
          [6, 0],
          [6, 2],
        ],
      },
    ];
    const { link, call } = await serve([
      '--site',
      smallSite({ name, zones, cartons: [{ ...TINY_SITE.cartons[0], id: name }] }),
    ]);
    const page = await openReady(link);
    await typeIntent(page, `move ${name}x to nowhere`);
    expect(await region(page, 'Move a carton').getByRole('alert').innerText()).toContain('<img');
    await call('submitAction', { body: { action: { type: name }, why: `${name}\u202e` } });
    await button(page, 'Open the receipt').click();
    await region(page, /^Receipt #/)
      .getByText(`${name}\\u202e`)
      .waitFor();
    expect(await page.locator('img').count()).toBe(0);
  });
});
