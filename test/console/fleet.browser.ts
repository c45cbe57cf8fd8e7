import { expect, it } from 'vitest';
import { writeYaml } from '../adapters/ros/support/rig.ts';
import { HALL } from '../fleet/support.ts';
import { button, command, openReady, region, status, typeIntent } from './support/browser.ts';
import { serve } from './support/served.ts';

it('shows each robot of a fleet, and stops and resets one or all', async () => {
  const { link, call } = await serve(['--fleet', '--site', writeYaml('site.yaml', HALL), '--pace', '2']);
  const page = await openReady(link);
  const robots = region(page, 'Robots');
  const statuses = async () => (await call('listRobots')).robots.map((robot) => robot.status);
  await typeIntent(page, 'move C-2 to bay 2');
  await robots.getByText('move C-2 to bay-2').waitFor();
  await page.locator('.reserved path').first().waitFor({ state: 'attached' });
  expect(await page.locator('.robot-name').allTextContents()).toEqual(['r1', 'r2']);
  await robots.getByRole('button', { name: 'r2', exact: true }).click();
  await region(page, 'Timeline').getByText('Move C-2 to bay-2', { exact: true }).waitFor();
  await page.screenshot({ path: process.env.FLEET_SCREENSHOT });

  await button(robots, 'Stop: r1').click();
  await status(page, 'Needs attention');
  expect(await statuses()).toEqual(['latched', 'working']);
  await command(button(robots, 'Reset: r1'));
  // A command that is given on a view from before the reset would be refused.
  await region(page, 'Stopped and latched').waitFor({ state: 'detached' });
  await command(button(robots, 'Take out: r1'));
  await robots.getByText('out of service').waitFor();

  await page.keyboard.press('Escape');
  await status(page, 'Stopped');
  expect(await statuses()).toEqual(['latched', 'latched']);
  await command(button(robots, /^Reset all/));
  await region(page, 'Stopped and latched').first().waitFor({ state: 'detached' });
  // The stopped step may still be read back, but its task must not go on.
  await expect.poll(statuses).toEqual(['out-of-service', 'idle']);
  const { jobs } = await call('listIntents');
  expect(jobs).toMatchObject([{ outcome: 'failed', reason: 'stopped: emergency stop' }]);
});
