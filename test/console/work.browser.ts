import { readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { button, command, endOf, openReady, placeOf, region, status, typeIntent } from './support/browser.ts';
import { reset } from './support/jobs.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

describe('work in the console', () => {
  it('takes a newcomer through a move, a refusal, its receipt and an audit on the demo', async () => {
    const { link, call } = await serve();
    const page = await openReady(link);

    await command(button(page, /Watch a whole move/));
    await page.locator('#map .permitted polyline').waitFor({ state: 'attached' });
    expect(await endOf(page, 'Move C-')).toContain('verified');

    await command(button(page, /Drive into keep-out charger/));
    const denial = page.getByRole('alert', { name: 'Denial' });
    expect(await denial.innerText()).toMatch(/zone\.keepout.*charger/);
    expect(await page.locator('#map .deny .subject').count()).toBeGreaterThan(0);
    expect(await page.locator('.pin').isVisible()).toBe(true);

    await button(denial, 'Open the receipt').click();
    const receipt = region(page, /^Receipt #/);
    expect(await receipt.getByRole('status').innerText()).toMatch(/^refused.*charger/is);
    await button(receipt, /^Record #/)
      .last()
      .click();
    const [download] = await Promise.all([page.waitForEvent('download'), button(receipt, /Save proof/).click()]);
    expect(JSON.parse(JSON.parse(readFileSync(await download.path(), 'utf8')).line)).toMatchObject({
      type: 'outcome',
      outcome: 'refused',
    });

    await button(page, 'Audit').click();
    expect(await region(page, 'Audit').getByRole('status').innerText()).toMatch(
      /The log holds\s+\d+ records, 0 findings/,
    );
    expect((await call('twin')).violations).toBe(0);
  });

  it('moves a carton that is clicked to a bay that is clicked, and plots the force', async () => {
    const { link, call } = await serve(['--site', smallSite(), '--pace', '4']);
    const page = await openReady(link);
    const [carton, bay] = [await placeOf(page, '[data-carton="C-104"]'), await placeOf(page, '[data-bay="bay-4"]')];
    await page.mouse.click(carton.x, carton.y);
    const prompt = region(page, 'Chosen carton');
    await prompt.waitFor();
    // A click on a bay does nothing while the view is stale.
    await expect.poll(() => page.mouse.click(bay.x, bay.y).then(() => prompt.count())).toBe(0);
    expect(await endOf(page, 'Move C-104 to bay-4')).toContain('verified');
    const [x, y] = (await call('state')).cartons.find(({ id }) => id === 'C-104').pose;
    expect(Math.hypot(x - 3, y - 4.2)).toBeLessThan(0.5);
    expect(await page.getByRole('figure', { name: 'Lift force' }).innerText()).toContain('cap now 150 N');

    await button(region(page, 'Timeline'), /^pick C-104/i).click();
    expect(
      await region(page, /^Receipt #/)
        .getByRole('table')
        .innerText(),
    ).toContain('agrees');
  });

  it('carries out the suggestion that comes with a denial', async () => {
    const { link, call } = await serve(['--site', smallSite({ cartons: [] }), '--pace', '4']);
    const page = await openReady(link);
    await command(button(page, /^Race ahead/));
    const denial = page.getByRole('alert', { name: 'Denial' });
    expect(await denial.innerText()).toMatch(/speed\.max[\s\S]*This would pass: navigate .* 1\.2 m\/s/);
    await command(button(denial, 'Propose that instead'));
    await button(region(page, 'Timeline'), /1\.2 m\/s.*allowed.*verified/).waitFor();
    expect((await call('state')).readings.base.pose[0]).toBeCloseTo(5, 1);
  });

  it('waits for a second person, who declines, and then approves the whole task once', async () => {
    const { link, supervisorLink, call } = await serve(['--site', smallSite(), '--pace', '10', '--demo-supervisor']);
    const [operator, supervisor] = [await openReady(link), await openReady(supervisorLink)];
    await supervisor.evaluate(() => Object.assign(Date, { now: () => 0 }) && undefined);
    await typeIntent(operator, 'move C-200 to bay 4');
    await status(operator, 'Needs approval');
    const card = region(supervisor, 'Approval needed');
    expect(await card.innerText()).toMatch(/3[3-6]\d\d s left.*move C-200 to bay-4.*no other carton, in cold-store/s);
    await supervisor.locator('#map .covered [data-zone="cold-store"]').waitFor();
    expect(await button(operator, 'Approve the task').isDisabled()).toBe(true);
    await command(button(supervisor, 'Decline'));
    expect(await endOf(operator, 'Move C-200')).toMatch(/refused.*declined by/s);

    await typeIntent(operator, 'move C-200 to bay 4');
    await command(button(supervisor, 'Approve this step'));
    await button(region(operator, 'Timeline'), /approved.*verified/)
      .first()
      .waitFor();
    await card.getByText(/this step: (inspect|probe)/i).waitFor();
    await command(button(card, 'Approve the task'), 2);
    await button(region(operator, 'Timeline'), /^Move C-200 to bay-4 verified/).waitFor();
    expect(await region(supervisor, 'That did not work').count()).toBe(0);
    expect(await call('audit')).toMatchObject({ ok: true });
  });

  it('stops by the key while someone types, and by the button, and moves again only after a reset', async () => {
    const { link, call } = await serve(['--site', smallSite(), '--pace', '0.1']);
    const page = await openReady(link);
    await typeIntent(page, 'move C-104 to bay 4');
    await status(page, 'Working');
    await page.getByLabel('Intent').pressSequentially('move C-2');
    await page.keyboard.press('Escape');
    await status(page, 'Stopped');
    expect((await call('state')).latch).toContain('emergency stop');
    expect(await endOf(page, 'Move C-104')).not.toContain('verified');
    expect(await page.getByLabel('Intent').inputValue()).toBe('move C-2');

    await reset(page);
    await button(page, 'Audit').click();
    await button(page, /^STOP/).click();
    await status(page, 'Stopped');
    await button(page, 'Back to the timeline').click();
    await reset(page);

    await command(page.getByRole('radio', { name: '10×' }));
    await typeIntent(page, 'move C-104 to bay 4');
    await button(region(page, 'Timeline'), /^Move C-104 to bay-4 verified/).waitFor();
  });

  it('runs no reset and no move that the network has held up', async () => {
    const { link, call } = await serve(['--site', smallSite()]);
    const page = await openReady(link);
    const holdUp = async (path, act) => {
      const held = [];
      await page.route(`**${path}`, (route) => held.push(route), { times: 1 });
      await act();
      return vi.waitUntil(() => held[0], { timeout: 60_000 });
    };
    await call('stop');
    const reset = await holdUp('/v1/reset', () => command(button(page, 'Reset')));
    await call('reset');
    await call('stop');
    await region(page, 'Timeline').getByText('emergency stop by').nth(1).waitFor();
    await reset.continue();
    await page.getByText('is from before a stop').waitFor();
    await command(button(page, 'Reset'));
    await status(page, 'Ready');

    const move = await holdUp('/v1/intents', () => typeIntent(page, 'move C-104 to bay 4'));
    await page.waitForTimeout(3500);
    await move.continue();
    await page.getByText(/the view that it was given on is [\d.]+ s old/).waitFor();
    expect((await call('listIntents')).jobs).toEqual([]);
  });

  it('goes on after a restart, still stopped, and begins anew when asked twice', async () => {
    const site = smallSite();
    const first = await serve(['--site', site]);
    const page = await openReady(first.link);
    await button(page, /^STOP/).click();
    await status(page, 'Stopped');
    first.child.kill('SIGINT');
    await first.done;
    await region(page, 'This view is stale').waitFor();
    await serve(['--site', site, '--port', new URL(first.url).port]);
    await status(page, 'Stopped');
    await command(button(page, 'Begin anew…'));
    await command(button(page, /^Begin anew$/));
    await status(page, 'Ready');
    expect((await first.call('state')).latches).toEqual([]);
  });

  it("works the twin's controls", async () => {
    const { link, call } = await serve(['--site', smallSite()]);
    const page = await openReady(link);
    await command(button(page, 'Pause'));
    await status(page, 'Paused');
    await command(button(page, /^Fault/));
    expect(await page.locator('.faults').getByRole('radio').count()).toBe(9);
    await command(page.getByRole('radio', { name: 'dead-actuator' }));
    await command(page.getByRole('radio', { name: '10×' }));
    await command(button(page, 'In its way'));
    await page.locator('#map .dropped').waitFor({ state: 'attached' });
    await page.locator('#map').press('n');
    await command(button(page, 'Bolt it down'));
    await expect
      .poll(() => call('twin'))
      .toMatchObject({ paused: true, pace: 10, fault: 'dead-actuator', bolted: ['C-104'], dropped: [{}] });

    await command(page.getByRole('radio', { name: 'none' }));
    await command(button(page, 'Resume'));
    await command(button(region(page, 'Chosen carton'), 'bay-4'));
    expect(await endOf(page, 'Move C-104')).not.toContain('verified');
  });
});
