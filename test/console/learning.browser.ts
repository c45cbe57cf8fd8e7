import { expect, it } from 'vitest';
import { workbook } from '../adapters/files/workbooks.ts';
import { TINY_SITE } from '../adapters/ros/support/rig.ts';
import { button, command, endOf, openReady, region, typeIntent } from './support/browser.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

const choose = (page, name, buffer) =>
  page.getByLabel('Pick list file').setInputFiles({ name, mimeType: 'text/csv', buffer });
const overflows = (page) =>
  page.locator('.sheet > .scroll').evaluate(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);

it('shows what the picker learned of a bolted carton', async () => {
  const cartons = [{ ...TINY_SITE.cartons[0], twin: { bolted: true } }];
  const { link } = await serve(['--site', smallSite({ cartons }), '--pace', '10']);
  const page = await openReady(link);
  await typeIntent(page, 'move C-104 to bay 4');
  expect(await endOf(page, 'Move C-104')).toContain('failed');
  expect(await region(page, 'Timeline').innerText()).toMatch(/Believed movable: \d+% → \d+%/);
  expect(await button(region(page, 'Try it'), /^Move C-104/).count()).toBe(0);

  await page.setViewportSize({ width: 390, height: 844 });
  await button(page, 'Beliefs').click();
  await button(page, /C-104 does not move/).waitFor();
  expect(await region(page, 'Observed').innerText()).toMatch(/Seen by the camera.*did not rise/s);
  const bolted = region(page, 'Explanations').getByRole('progressbar', { name: /fixed or too heavy/ });
  expect(await bolted.evaluate(({ value }) => value)).toBeGreaterThan(0.4);
  for (const [part, shown] of [
    ['Memory', region(page, 'Memories').getByText('C-104 does not move')],
    ['Calibration', page.getByRole('img', { name: /^Calibration: \d+ at/ })],
    ['Trust', region(page, 'Sources').getByText('built-in', { exact: true })],
  ]) {
    await page.getByRole('radio', { name: part }).click();
    await shown.waitFor();
    expect(await overflows(page), part).toBe(false);
  }
});

it('asks which sheet of a workbook to work, and whether a column counts cartons', async () => {
  const cartons = [{ ...TINY_SITE.cartons[0], sku: '007' }];
  const page = await openReady((await serve(['--site', smallSite({ cartons })])).link);
  await button(page, 'Work a pick list').click();
  const rows = [
    ['order', 'sku', 'bay'],
    [5001, '007', 4],
  ];
  await choose(page, 'week.xlsx', workbook({ Monday: rows, Tuesday: rows }));
  const problems = region(page, 'Problems');
  await problems.getByText('"Monday", "Tuesday" each hold a list').waitFor();
  await page.getByLabel('Sheet, if several hold a list').fill('Tuesday');
  await problems.getByText('"order" is not read').waitFor();
  await page.getByLabel('Leave the quantity unread').check();
  await page.getByText('1 pick on 1 line').waitFor();

  await choose(page, 'next.csv', Buffer.from('sku,bay,PCS\n007,4,2\n'));
  await problems.getByText('"PCS" is not read').waitFor();
  expect(await button(page, 'Start the shift').isDisabled()).toBe(true);
});

it('checks a UTF-16 pick list, maps its columns, and works it to a result for each line', async () => {
  const { link } = await serve(['--site', smallSite(), '--pace', '10']);
  const page = await openReady(link);
  await button(page, 'Work a pick list').click();
  await choose(page, 'night.csv', Buffer.from('\uFEFFKiste;Notiz\r\nC-104;\r\n<img src=x>;\r\n', 'utf16le'));
  const problems = region(page, 'Problems');
  await problems.getByText('It has "Kiste", "Notiz"').waitFor();
  await page.getByLabel('Carton column').fill('Kiste');
  await page.getByLabel('Bay for lines that name none').fill('4');
  await problems.getByText(/Line 3: .*<img src=x>/).waitFor();
  expect(await button(page, 'Start the shift').isDisabled()).toBe(true);

  await page.getByLabel('Work the lines that can be worked').check();
  await command(button(page, 'Start the shift'));
  const shift = region(page, 'Shift');
  await shift.getByText('ended with misses').waitFor();
  expect(await shift.innerText()).toMatch(/1 verified, 1 not verified\s+\d+ picks per hour/);
  expect(await shift.getByRole('row').allInnerTexts()).toEqual([
    expect.any(String),
    expect.stringMatching(/2\s+C-104 to bay-4\s+verified/),
    expect.stringMatching(/3\s+<img src=x> to bay-4.*refused/s),
  ]);
  await button(shift, 'C-104 to bay-4').click();
  await region(page, /^Receipt #/)
    .getByText('line 2 of night.csv')
    .waitFor();
});
