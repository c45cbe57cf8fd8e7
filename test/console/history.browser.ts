import { expect, it } from 'vitest';
import { TINY_SITE } from '../adapters/ros/support/rig.ts';
import { runCli } from '../support/cli.ts';
import { button, command, endOf, openReady, placeOf, region, typeIntent } from './support/browser.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

it('gives a viewer the shifts, tasks and steps of an earlier run', async () => {
  const site = smallSite({ zones: [] });
  const first = await serve(['--site', site, '--pace', '100']);
  const body = Buffer.from('carton,bay\nC-104,4\nC-200,4\n');
  const { id } = await first.call('startShift', { body, query: { name: 'night.csv' } });
  await expect.poll(async () => (await first.call('getShift', { params: { id } })).outcome).toBe('verified');
  // More records than the timeline reads.
  for (let value = 0; value < 250; value += 1)
    await first.call('reportTelemetry', { body: { metric: 'cpu', value: 5 } });
  first.child.kill('SIGINT');
  await first.done;
  const { token } = JSON.parse((await runCli(['token', 'create', 'wall', '--role', 'viewer', '--json'])).stdout);
  const page = await openReady(`${(await serve(['--site', site])).url}/#token=${token}`);

  await page.keyboard.press('h');
  const history = region(page, 'History');
  await history.getByRole('radio', { name: 'Shifts' }).click();
  await button(history, /night\.csv/).click();
  await history.getByText('2 picks: 2 verified').waitFor();

  await history.getByRole('radio', { name: 'Search' }).click();
  await history.getByRole('searchbox').fill('c200');
  await expect
    .poll(() => history.locator('.step').allInnerTexts())
    .toEqual([expect.stringMatching(/move C-200 to bay-4\s+verified/)]);
  await history.locator('.step').click();
  const receipt = region(page, /^Receipt #/);
  const slider = receipt.getByRole('slider').first();
  await slider.press('ArrowRight');
  const start = await placeOf(page, '.ghost.then');
  await slider.press('End');
  await expect.poll(async () => start.x - (await placeOf(page, '.ghost.then')).x).toBeGreaterThan(50);

  await button(page, 'History').click();
  await history.getByRole('searchbox').fill('#0');
  await button(history, 'Open record #0').click();
  await region(page, 'Receipt #0').getByRole('heading', { name: 'run' }).waitFor();
});

it('shows beliefs that agree with the reason of a task', async () => {
  const cartons = [
    { ...TINY_SITE.cartons[0], mass: 4, twin: { mass: 40 } },
    { id: 'C-108', pose: [1, 3, 0], mass: 3, twin: { missing: true } },
  ];
  const { link } = await serve(['--site', smallSite({ cartons, zones: [] }), '--pace', '20']);
  const page = await openReady(link);
  await typeIntent(page, 'move C-104 to bay 4');
  const [, chance] = /fixed in place or too heavy \((.*?)\)/.exec(await endOf(page, 'Move C-104'));
  await typeIntent(page, 'move C-108 to bay 4');
  expect(await endOf(page, 'Move C-108')).toContain('is not where the inventory has it');
  await button(page, 'Beliefs').click();
  const beliefOn = async (id) => {
    const belief = page.locator('.belief').filter({ has: button(page, new RegExp(`^${id}`)) });
    const fold = belief.locator('> .fold');
    if ((await fold.getAttribute('aria-expanded')) === 'false') await command(fold);
    await belief.getByText('still there').waitFor();
    return belief.innerText();
  };
  expect(await beliefOn('C-104')).toMatch(new RegExp(`^fixed or too heavy\\s+${chance}`, 'm'));
  expect(await beliefOn('C-108')).toMatch(/^C-108\s+not found\s+C-108 was not found(?!.*movable)/s);
});
