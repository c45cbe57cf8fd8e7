import { describe, expect, it } from 'vitest';
import { button, openReady, region, status } from './support/browser.ts';
import { serve } from './support/served.ts';
import { longFloor, smallSite } from './support/sites.ts';

const baseOf = async (call) => (await call('state')).readings.base;
const reportOf = (page) => page.getByRole('status', { name: 'Drive status' }).innerText();

/** A busy machine may delay a frame or a command, which rightly ends the drive. The key is then pressed anew. */
async function holdUntil(page, key, isDone) {
  await page.keyboard.press('k');
  await page.locator('#drive-forward:focus').waitFor();
  await expect
    .poll(async () => {
      const hasLapsed = (await reportOf(page)).includes('stopped coming');
      if (hasLapsed || (await page.locator('.pad [aria-pressed="true"]').count()) === 0) {
        await page.keyboard.up(key);
        await page.keyboard.down(key);
      }
      return isDone();
    })
    .toBe(true);
}

async function driveOff(page, call) {
  const [from] = (await baseOf(call)).pose;
  await holdUntil(page, 'ArrowUp', async () => (await baseOf(call)).pose[0] > from + 0.1);
}

/** The robot comes to rest, and stays there while the key, which is still down, repeats. */
async function expectStandstill(page, call) {
  await expect.poll(() => call('state')).toSatisfy(({ driver, readings }) => !driver && readings.base.speed === 0);
  const { at, pose } = await baseOf(call);
  await expect
    .poll(async () => {
      await page.keyboard.down('ArrowUp');
      return (await baseOf(call)).at;
    })
    .toBeGreaterThan(at + 1.5);
  expect((await baseOf(call)).pose[0]).toBeCloseTo(pose[0], 1);
}

describe('driving by keyboard', () => {
  it('goes through the authority while the key is down, and ends with the key', async () => {
    const { link, call } = await serve(['--site', longFloor()]);
    const page = await openReady(link);
    await driveOff(page, call);
    await page.keyboard.up('ArrowUp');
    await expect.poll(() => call('state')).toSatisfy(({ driver, readings }) => !driver && readings.base.speed === 0);
    await button(region(page, 'Timeline'), /^drove [\d.]+ m in.*allowed.*ended by the driver/i).waitFor();

    await holdUntil(page, 'a', async () => (await baseOf(call)).pose[2] > 0.2);
  });

  it('ends when the focus leaves the pad', async () => {
    const { link, call } = await serve(['--site', longFloor()]);
    const page = await openReady(link);
    await driveOff(page, call);
    await page.getByLabel('Intent').focus();
    await page.locator('#drive-forward').focus();
    await expectStandstill(page, call);
  });

  it('ends when the connection drops, and does not resume with it', async () => {
    const { link, call } = await serve(['--site', longFloor()]);
    const page = await openReady(link);
    const sockets = [];
    await page.routeWebSocket(/stream/, (socket) => sockets.push(socket, socket.connectToServer()));
    await page.reload();
    await status(page, 'Ready');
    await driveOff(page, call);

    await Promise.all(sockets.splice(0).map((socket) => socket.close()));
    await expect.poll(() => sockets.length).toBeGreaterThan(0);
    await status(page, 'Ready');
    await expectStandstill(page, call);
  });

  it('is refused before it reaches a carton, and says why', async () => {
    const { link, call } = await serve(['--site', smallSite()]);
    const page = await openReady(link);
    await holdUntil(page, 'w', async () => /refused.*C-104/s.test(await reportOf(page)));
    expect((await call('twin')).violations).toBe(0);
  });
});
