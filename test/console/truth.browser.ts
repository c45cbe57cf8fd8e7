// The header and the alerts say what is wrong, and a stop gets through.
import { expect, it } from 'vitest';
import { TINY_SITE } from '../adapters/ros/support/rig.ts';
import { button, command, openReady, region, status } from './support/browser.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

const header = (page) => page.getByRole('banner').innerText();

it('says that a fault is on, and that the pose is contradicted, and who must act', async () => {
  const { link, call } = await serve(['--site', smallSite()]);
  const page = await openReady(link);
  await call('setTwin', { body: { fault: 'dead-actuator' } });
  await status(page, 'Fault on');
  expect(await header(page)).toContain('An operator can switch it off');
  await command(button(region(page, 'A fault is switched on'), 'Switch it off'));
  await status(page, 'Ready');

  await call('twinEvent', { body: { type: 'drift', rate: [0.1, 0.1, 0.03], seconds: 8 } });
  await call('setTwin', { body: { pace: 4 } });
  await status(page, 'Pose is wrong');
  expect(await region(page, 'The pose is contradicted').innerText()).toContain('Someone at the robot must');
  await region(page, 'Timeline').getByText('made the reported pose drift for 8 s').waitFor();
});

it('says that the battery is low', async () => {
  const robots = [{ ...TINY_SITE.robots[0], battery: { runtime: 12, reserve: 0.5 } }];
  const { link, call } = await serve(['--site', smallSite({ robots, cartons: [] }), '--pace', '4']);
  const page = await openReady(link, {}, /Ready|Battery low/);
  await call('submitIntent', { body: { text: 'go to 6, 3' } });
  await status(page, 'Battery low');
  expect(await region(page, 'The battery is low').innerText()).toMatch(/is at \d+%/);
});

it("says what, where and when the referee's violation was, and tells of a dropped obstacle in a sentence", async () => {
  const { link, call } = await serve(['--site', smallSite(), '--pace', '4']);
  const page = await openReady(link);
  await command(button(page, 'In its way'));
  await region(page, 'Timeline')
    .getByText(/dropped an obstacle at \(4\.8\d?, [23][.\d]*\) for (60 s|1 min)/)
    .waitFor();
  // Someone puts a carton against the robot, which then turns into it.
  await call('twinEvent', { body: { type: 'move', carton: 'C-104', pose: [3.5, 3, 0] } });
  await call('submitAction', { body: { action: { type: 'navigate', path: [[2, 3]], speed: 0.3 } } });
  expect(await region(page, /^The referee saw/).innerText()).toMatch(
    /a contact with C-104 at \([\d., ]+\), [\d.]+ s into/,
  );
});

it('goes by the age of frames that keep coming, but late', async () => {
  const { link } = await serve(['--site', smallSite()]);
  const page = await openReady(link);
  let delay = 0;
  await page.routeWebSocket(/stream/, (socket) => {
    socket.connectToServer().onMessage((text) => setTimeout(() => socket.send(text), delay));
  });
  delay = 3000;
  await page.reload();
  await region(page, 'This view is stale').waitFor();
  const twoFrames = async () =>
    new Set([
      await page.locator('#map .scan').getAttribute('d'),
      await page.waitForTimeout(500),
      await page.locator('#map .scan').getAttribute('d'),
    ]).size;
  await expect.poll(twoFrames).toBe(3);
  expect(await region(page, 'This view is stale').innerText()).toMatch(/is [2-9] s old/);
  await status(page, 'Stale');
});

it('sends a stop again until it is confirmed, and then clears its alarm', async () => {
  const { link, call } = await serve(['--site', smallSite()]);
  const page = await openReady(link);
  let isCut = false;
  await page.routeWebSocket(/stream/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((text) => isCut || server.send(text));
  });
  await page.route('**/v1/stop', (route) => (isCut ? route.abort() : route.continue()));
  await page.reload();
  await status(page, 'Ready');
  isCut = true;
  await page.keyboard.press('Escape');
  const alarm = page.getByText('The server has not confirmed the stop');
  await alarm.waitFor();
  expect((await call('state')).latches).toEqual([]);
  isCut = false;
  await status(page, 'Stopped');
  await alarm.waitFor({ state: 'detached' });
});
