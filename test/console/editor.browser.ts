import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { workbook } from '../adapters/files/workbooks.ts';
import { scratchDir } from '../support/files.ts';
import { button, endOf, openReady, region, typeIntent } from './support/browser.ts';
import { serve } from './support/served.ts';

const EMPTY_HALL = `# The north hall.
version: 1
bounds: [[0, 0], [12, 8]]
robots:
  - { id: picker-1, pose: [2, 4, 0] } # parked here
policy: { people: { presence: none } }
`;

it('draws two racks and a bay, stocks them from a spreadsheet, and works the saved site', async () => {
  const path = join(scratchDir(), 'hall.yaml');
  writeFileSync(path, EMPTY_HALL);
  const first = await serve(['--site', path]);
  const page = await openReady(first.link);
  await button(page, 'Draw the site').click();
  const [editor, lint] = [region(page, 'Site editor'), region(page, 'Lint')];
  await lint.getByText('0 errors').waitFor();
  const draw = async (tool, ...corners) => {
    await editor.getByText(tool, { exact: true }).click();
    for (const [x, y] of corners) {
      const pixel = await page
        .locator('#map svg.drawing > g')
        .first()
        .evaluate(
          (layer, point) => {
            const { x, y } = new DOMPoint(...point).matrixTransform(layer.getScreenCTM());
            return [x, y];
          },
          [x, y],
        );
      await page.mouse.click(...pixel);
      expect(await page.getByLabel('Coordinates').innerText()).toBe(`x ${x.toFixed(2)} m, y ${y.toFixed(2)} m`);
    }
  };
  const type = async (label, text) => {
    await editor.getByLabel(label).fill(text);
    await page.keyboard.press('Enter');
  };

  await draw('Rack', [1, 3.7], [3.4, 4.3]);
  await lint.getByText('Error, picker-1').waitFor();
  await page.keyboard.press('Control+z');
  await lint.getByText('0 errors').waitFor();
  await draw('Rack', [5, 2], [7.4, 2.6]);
  await draw('Rack', [5, 5], [7.4, 5.6]);
  await button(editor, 'Turn round').click();
  await type('Centre y', 'north');
  await editor.getByText('"north" is not a number.').waitFor();
  await type('Centre y', '5,5');
  await draw('Bay', [1, 6], [2.2, 7]);
  await draw('Zone', [10, 0], [12, 2], [12, 2]);

  const rows = [
    ['Carton', 'Location', 'Weight (kg)'],
    ['K-1', 'a 2 2', 3],
    ['K-2', 'B-05-3', 2],
  ];
  const upload = (buffer) =>
    editor.getByLabel('Stock file').setInputFiles({ name: 'stock.xlsx', mimeType: 'application/octet-stream', buffer });
  const stock = Buffer.from(workbook({ Stock: rows }));
  await upload(stock);
  await lint.getByText(/stock\.xlsx: line 3: .*B-05-3/).waitFor();
  await draw('Choose', [6, 5.5]);
  await type('Length', '3');
  await type('Slots', '5');
  await lint.getByText('0 errors, 0 warnings, 2 cartons').waitFor();
  if (process.env.SHOT) await page.screenshot({ path: process.env.SHOT });

  const download = page.waitForEvent('download');
  await button(editor, 'Save the site file').click();
  const text = readFileSync(await (await download).path(), 'utf8');
  expect(text.startsWith(EMPTY_HALL)).toBe(true);
  expect(parse(text)).toMatchObject({
    racks: [
      { id: 'A', pose: [6.2, 2.3, 0], size: [2.4, 0.6], slots: 4, levels: [0.1, 0.6, 1.1] },
      { id: 'B', pose: [6.2, 5.5, expect.closeTo(Math.PI)], size: [3, 0.6], slots: 5 },
    ],
    bays: [{ id: 'bay-1', pose: [1.6, 6.5, 0], size: [1.2, 1] }],
    zones: [{ id: 'zone-1', kind: 'keepout' }],
  });
  expect(readFileSync(path, 'utf8')).toBe(EMPTY_HALL);
  expect(await first.call('site')).toMatchObject({ bays: [], zones: [] });

  const saved = join(scratchDir(), 'hall.yaml');
  writeFileSync(saved, text);
  writeFileSync(join(dirname(saved), 'stock.xlsx'), stock);
  const second = await serve(['--site', saved, '--pace', '10', '--fresh']);
  const working = await openReady(second.link);
  for (const [intent, carton] of [
    ['move A-02-2 to bay 1', 'K-1'],
    ['move K-2 to A-04-1', 'K-2'],
  ]) {
    await typeIntent(working, intent);
    expect(await endOf(working, `.*${carton}`)).toContain('verified');
  }
});
