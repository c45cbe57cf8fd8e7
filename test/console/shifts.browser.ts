import { expect, it } from 'vitest';
import { TINY_SITE } from '../adapters/ros/support/rig.ts';
import { button, command, openReady, placeOf, region, status } from './support/browser.ts';
import { serve } from './support/served.ts';
import { smallSite } from './support/sites.ts';

it('offers only what no list needs from a full bay, and resumes a halted shift without its file', async () => {
  const bays = [4.5, 1.5].map((y, at) => ({ id: `bay-${at + 1}`, pose: [2, y, 0], size: [0.55, 0.55] }));
  const cartons = [...TINY_SITE.cartons, ...bays.map(({ pose }, at) => ({ id: `D-${at + 1}`, pose, mass: 3 }))];
  const { link, call } = await serve(['--site', smallSite({ bays, cartons, zones: [] }), '--pace', '10']);
  const page = await openReady(link);
  await button(page, 'Work a pick list').click();
  await call('startShift', { body: Buffer.from('carton,bay\nC-104,1\nD-1,2\n'), query: { name: 'night.csv' } });
  const shift = region(page, /^Shift$/);
  await shift.getByText('waiting for room').waitFor();
  await status(page, 'Bay full');
  expect(await region(page, 'A bay is full').innerText()).toMatch(/room in bay-1.*An operator must/s);
  expect(await button(shift, /^Report/).allInnerTexts()).toEqual(['Report D-2 collected']);

  await command(button(shift, 'Halt the shift'));
  const unfinished = region(page, 'Unfinished lists');
  await unfinished.getByText('0 of 2 picks verified, 2 open').waitFor();
  const prompt = region(page, 'Chosen carton');
  const choose = async (id) => {
    const { x, y } = await placeOf(page, `[data-carton="${id}"]`);
    await page.mouse.click(x, y);
  };
  await choose('D-1');
  await prompt.getByText('A pick list has yet to deliver it').waitFor();
  expect(await button(prompt, 'Report it collected').count()).toBe(0);
  await button(prompt, 'Choose no carton').click();
  await choose('D-2');
  await button(prompt, 'Report it collected').waitFor();
  await button(prompt, 'Choose no carton').click();

  await command(button(unfinished, 'Resume night.csv'));
  await command(button(shift, 'Report D-2 collected'));
  await shift.getByText('all verified').waitFor();
  await unfinished.waitFor({ state: 'detached' });
});
