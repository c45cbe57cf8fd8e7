// No state is a dead end, and no control acts twice.
import { describe, expect, it } from 'vitest';
import { TINY_SITE } from '../adapters/ros/support/rig.ts';
import { button, command, endOf, openReady, placeOf, region, status, typeIntent } from './support/browser.ts';
import { reset, strand, upload } from './support/jobs.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

const FAR_BAYS = [
  { id: 'bay-4', pose: [1, 5, 0] },
  { id: 'bay-5', pose: [5, 1, 0] },
];
const cartonIn = async (call, id) => (await call('state')).cartons.find((each) => each.id === id);

describe('with a carton left on the deck', () => {
  const stranded = async (end) => {
    const served = await serve(['--site', smallSite({ bays: FAR_BAYS })]);
    const page = await openReady(served.link);
    return { ...served, page, alert: await strand(page, served.call, () => end(served.call)) };
  };
  const cancel = async (call) => call('cancelIntent', { params: { id: (await call('state')).jobs[0].id } });

  it('by a stop, its move is finished after a reset and a reload', async () => {
    const { page, alert, call } = await stranded((call) => call('stop'));
    expect(await button(alert, 'Finish the move to bay-4').isDisabled()).toBe(true);
    await page.reload();
    await reset(page);
    await status(page, 'Load on deck');
    await command(button(alert, 'Finish the move to bay-4'));
    await button(region(page, 'Timeline'), /^Move C-104 to bay-4 verified/).waitFor();
    expect((await call('carton', { params: { id: 'C-104' } })).bay).toBe('bay-4');
    await status(page, 'Ready');
  });

  it('by a cancel, it is set down in another bay', async () => {
    const { page, alert } = await stranded(cancel);
    await button(alert, 'Set it down…').click();
    await command(button(region(page, 'Chosen carton'), 'bay-5'));
    expect(await endOf(page, 'Move C-104 to bay-5')).toContain('verified');
  });

  it('a person takes it off, and says where it is', async () => {
    const { page, alert, call } = await stranded(cancel);
    await button(alert, 'It was taken off…').click();
    await page.getByLabel('Its place').fill('7, 2');
    await command(button(page, 'It is there'));
    await alert.waitFor({ state: 'detached' });
    expect([(await cartonIn(call, 'C-104')).pose, (await call('state')).load]).toEqual([[7, 2, 0], undefined]);
  });
});

it('brings in an arm that a stop has left out', async () => {
  const { link, call } = await serve(['--site', smallSite()]);
  const page = await openReady(link);
  await call('submitAction', { body: { action: { type: 'pick', target: 'C-104', maxForce: 70 } } });
  await expect.poll(async () => (await call('state')).readings.arm.extension, { interval: 20 }).toBeGreaterThan(0.05);
  await call('stop');
  await reset(page);
  await status(page, /Arm out|Load on deck/);
  await command(button(page, 'Bring the arm in'));
  await button(region(page, 'Timeline'), /^retract.*verified/i).waitFor();
});

it('sends an offer and a suggestion once on a double click, and follows a suggestion to where it can turn', async () => {
  const { link, call } = await serve(['--site', smallSite({ cartons: [] }), '--pace', '10']);
  const page = await openReady(link);
  const sent = async () => (await call('listActions')).jobs;
  await command(button(page, /Drive into keep-out/), 3);
  await command(button(page, 'Propose that instead'), 3);
  await button(region(page, 'Timeline'), /allowed.*verified/).waitFor();
  expect(await sent()).toHaveLength(2);
  expect(await region(page, 'That did not work').count()).toBe(0);
  const { verdict } = await call('dryRun', { body: { action: { type: 'navigate', path: [[3, 3]], speed: 0.3 } } });
  expect(verdict).toBe('allow');
});

it.each([
  ['its name', (page) => placeOf(page, '.labels text:text-is("bay-4")')],
  ['a carton in it', (page) => placeOf(page, '[data-carton="D-1"]')],
])('moves the chosen carton to a bay that is clicked by %s', async (_, find) => {
  const bays = [{ id: 'bay-4', pose: [3, 4.8, 0], size: [1.6, 1] }];
  const cartons = [...TINY_SITE.cartons, { id: 'D-1', pose: [3, 4.8, 0], mass: 3 }];
  const { link, call } = await serve(['--site', smallSite({ bays, cartons })]);
  const page = await openReady(link);
  const [carton, bay] = [await placeOf(page, '[data-carton="C-104"]'), await find(page)];
  await page.mouse.click(carton.x, carton.y);
  const prompt = region(page, 'Chosen carton');
  await prompt.waitFor();
  await expect.poll(() => page.mouse.click(bay.x, bay.y).then(() => prompt.count())).toBe(0);
  await expect.poll(async () => (await call('listIntents')).jobs).toMatchObject([{ carton: 'C-104', bay: 'bay-4' }]);
});

it('calls the lines of a halted shift open, and a finished list finished, and keeps its columns over a reload', async () => {
  const { link, call } = await serve(['--site', smallSite({ zones: [] }), '--pace', '0.5']);
  const page = await openReady(link);
  const list = 'box\nC-104\nC-200\n';
  await button(page, 'Work a pick list').click();
  await upload(page, list);
  await page.getByLabel('Carton column').fill('box');
  await page.getByLabel('Bay for lines that name none').fill('bay 4');
  await command(button(page, 'Start the shift'));
  const shift = region(page, /^Shift$/);
  await shift.getByText('under way').waitFor();
  await command(button(shift, 'Halt the shift'));
  await shift.getByText('2 picks: 2 open').waitFor();
  expect(await shift.locator('tbody .badge').allInnerTexts()).toEqual(['open', 'open']);

  await call('setTwin', { body: { pace: 20 } });
  await page.reload();
  await button(region(page, 'A shift is unfinished'), 'Open the shift').click();
  await command(button(page, 'Resume night.csv'));
  await shift.getByText('all verified').waitFor();
  await upload(page, list);
  await page.getByText('Already finished').waitFor();
  expect(await button(page, 'Resume the shift').isDisabled()).toBe(true);
});

it('understands people, names the true cause, and clears it again', async () => {
  const { link } = await serve(['--site', smallSite(), '--pace', '20']);
  const page = await openReady(link);
  const problem = region(page, 'Move a carton').getByRole('alert');
  await typeIntent(page, 'move C-104 from bay 4 to bay 4');
  expect(await problem.innerText()).toContain('bay-4 holds no carton, so C-104 is not there');
  await page.getByLabel('Intent').fill('I need');
  await problem.waitFor({ state: 'detached' });
  await typeIntent(page, 'I need c104 in bay 4');
  expect(await endOf(page, 'Move C-104 to bay-4')).toContain('verified');
  await button(region(page, 'Timeline'), /^Move C-104/).click();
  await region(page, /^Receipt #/)
    .getByRole('table')
    .first()
    .waitFor();
  expect(await page.locator('main').innerText()).not.toMatch(/\d\.\d{4}/);
});
