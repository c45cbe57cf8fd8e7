// An operator's main jobs at three sizes, by keyboard alone, and on a ROS robot, with axe-core as the judge of each view.
import axe from 'axe-core';
import { expect, it } from 'vitest';
import { TINY_SITE, writeYaml } from '../adapters/ros/support/rig.ts';
import { patientProfile, startSim } from '../adapters/ros/support/served.ts';
import { button, command, endOf, openReady, region, status } from './support/browser.ts';
import { upload } from './support/jobs.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

async function expectAccessible(page) {
  if (process.env.CONSOLE_SHOTS)
    await page.screenshot({ path: `${process.env.CONSOLE_SHOTS}/${page.viewportSize().width}-${Date.now()}.png` });
  await page.evaluate(axe.source);
  const serious = async () => {
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ['violations'] }));
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`));
  };
  // A view that is stale for a moment is greyed on purpose.
  await expect.poll(serious, { timeout: 20_000 }).toEqual([]);
  expect(await page.locator('main').evaluate((main) => main.scrollWidth <= main.clientWidth)).toBe(true);
}

/** Reaches a control by Tab alone, and presses Enter on it. */
async function byKeys(control) {
  const page = control.page();
  await control.click({ trial: true });
  for (let tabs = 0; !(await control.evaluate((element) => element === document.activeElement)); tabs += 1) {
    expect(tabs, 'presses of Tab').toBeLessThan(300);
    await page.keyboard.press('Tab');
  }
  await control.evaluate((element) =>
    element.addEventListener('click', () => Object.assign(globalThis, { wasPressed: true }), { once: true }),
  );
  await page.keyboard.press('Enter');
  // A view that went stale just then has disabled it.
  if (!(await page.evaluate(() => [globalThis.wasPressed, delete globalThis.wasPressed][0]))) await byKeys(control);
}

async function intend(page, press, text) {
  if ((await page.locator('#intent:focus').count()) === 0) await page.keyboard.press('/');
  await page.locator('#intent:focus').waitFor();
  await page.keyboard.type(text);
  await press(button(page, 'Send'));
}

async function stopAndLookBack(page, press) {
  await page.keyboard.press('Escape');
  await status(page, 'Stopped');
  await expectAccessible(page);
  await press(button(page, /^Reset$/));
  await status(page, 'Ready');
  await press(button(page, 'History'));
  await press(button(region(page, 'History'), /move C-104/).first());
  await press(button(page, /^Replay$/).first());
  await page.locator('#map .ghost.then').waitFor({ state: 'attached' });
  await expectAccessible(page);
  await press(button(page, 'Back to the timeline'));
}

it.each([
  [390, 844, 'touch', command],
  [820, 1180, 'touch', command],
  [1440, 900, 'keyboard', byKeys],
])('works at %i × %i px, by %s', async (width, height, input, press) => {
  const bays = [{ id: 'bay-4', pose: [3, 4.6, 0], size: [2, 1] }];
  const cartons = [
    ...TINY_SITE.cartons,
    { id: 'C-200', pose: [0.6, 1, 0], mass: 2 },
    { id: 'C-300', pose: [6, 1, 0], mass: 2 },
  ];
  const { link, supervisorLink } = await serve([
    '--site',
    smallSite({ bays, cartons }),
    '--pace',
    '20',
    '--demo-supervisor',
  ]);
  const options = { viewport: { width, height }, hasTouch: input === 'touch' };
  const page = await openReady(link, options);
  const pose = page.locator('[data-reading="Pose"]');
  await intend(page, press, 'move C-104 to bay 4');
  expect(await endOf(page, 'Move C-104')).toContain('verified');
  const fitsLongPose = (element) => {
    element.firstChild.data = '123.4, 45.6, -179°';
    return element.scrollWidth <= element.clientWidth;
  };
  expect(await pose.evaluate(fitsLongPose)).toBe(true);

  await press(button(page, /Drive into keep-out/));
  const denial = page.getByRole('alert', { name: 'Denial' });
  await denial.waitFor();
  const [card, map] = [await denial.boundingBox(), await page.locator('#map').boundingBox()];
  expect(width < 1000 ? card.y - (map.y + map.height) : map.width / 2 - card.width).toBeGreaterThanOrEqual(0);
  await expectAccessible(page);
  await press(button(page, 'Dismiss the denial'));

  await intend(page, press, 'move C-200 to bay 4');
  const supervisor = await openReady(supervisorLink, options, 'Needs approval');
  await expectAccessible(supervisor);
  await press(button(supervisor, 'Approve the task'));
  expect(await endOf(page, 'Move C-200')).toContain('verified');
  await supervisor.close();

  await press(button(page, 'Work a pick list'));
  await upload(page, 'carton,bay\nC-300,4\n');
  await press(button(page, 'Start the shift'));
  await page.getByText('all verified').waitFor();
  await expectAccessible(page);
  await press(button(page, 'Back to the timeline'));
  await stopAndLookBack(page, press);
});

it('works a list, a stop and the history on a ROS robot, in the light theme', async () => {
  // The bay lies straight ahead, and the limits leave room for a test machine that is busy.
  const site = writeYaml('site.yaml', {
    ...TINY_SITE,
    bays: [{ id: 'bay-4', pose: [4.9, 3, 0] }],
    policy: { ...TINY_SITE.policy, maxReadingAge: 2, permitStartsWithin: 20 },
  });
  const sim = await startSim(['--site', site, '--lease-timeout', '2', '--json']);
  const { link } = await serve(['--site', site, '--connect', sim.url, '--profile', patientProfile()]);
  const page = await openReady(link);
  expect(await page.getByRole('banner').innerText()).toContain('ROS robot');
  expect(await region(page, /^(Twin|Try it)$/).count()).toBe(0);
  await button(page, 'Keys and settings').click();
  await page.getByRole('radio', { name: 'light' }).click();

  await button(page, 'Work a pick list').click();
  await upload(page, 'carton,bay\nC-104,4\n');
  await command(button(page, 'Start the shift'));
  await page.getByText('all verified').waitFor();
  await stopAndLookBack(page, command);
  const { truth } = JSON.parse((await sim.stop()).stdout);
  expect(truth.violations).toEqual([]);
  expect(truth.cartons['C-104'][0]).toBeCloseTo(4.9, 0);
  await region(page, 'Stopped and latched').waitFor();
});
