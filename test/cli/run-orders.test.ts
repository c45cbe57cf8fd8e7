import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { workbook } from '../adapters/files/workbooks.ts';
import { runCli, startCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

const SITE = `version: 1
bounds: [[0, 0], [4.5, 5]]
bays: [{ id: bay-1, pose: [1, 1, 0], size: [0.55, 0.55] }]
robots: [{ id: picker-1, pose: [2.9, 2, 0] }]
cartons:
  - { id: C-1, sku: "007", pose: [3.9, 2, 0], mass: 2 }
  - { id: C-2, sku: "007", pose: [3.9, 3, 0], mass: 2 }
  - { id: C-3, sku: "007", pose: [3.9, 4, 0], mass: 2 }
`;

function setUp(list) {
  const [site, orders, log] = ['site.yaml', 'orders.csv', 'log'].map((name) => join(scratchDir(), name));
  writeFileSync(site, SITE);
  writeFileSync(orders, list);
  return { log, run: ['run', '--site', site, '--orders', orders, '--log', log] };
}

describe('run --orders', () => {
  it('checks the example list against the demo site', async () => {
    const { code, stdout } = await runCli(['run', '--orders', 'examples/orders.csv', '--dry-run']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^line 2, C-104 to bay-4\n.*7 picks\. Nothing has moved\.\n$/s);
  });

  it('names each bad line, and makes no log', async () => {
    const { run, log } = setUp('carton,bay\nC-1,1\nC-9,1\nC-2,\x1b[2J7');
    const { code, stderr } = await runCli(run);
    expect([code, existsSync(log)]).toEqual([2, false]);
    expect(stderr).toMatch(/^error: .*orders\.csv: line 3: .*\n.*line 4: There is no bay "\\u001b.*\n$/);
  });

  it('reads the named sheet of a workbook, once its count is mapped', async () => {
    const head = ['sku', 'bay', 'Antal'];
    const { run } = setUp(workbook({ Early: [head, ['007', 1, 1]], Late: [head, ['007', 1, 3]] }));
    const args = [...run, '--dry-run', '--sheet', 'Late'];
    expect(await runCli(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(/line 2: the column "Antal"/) });
    const { code, stdout } = await runCli([...args, '--column', 'quantity=Antal']);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/\n3 picks\./)]);
  });

  it('with --partial, passes over rows that describe the columns', async () => {
    const { run } = setUp('about,sku,qty,bay\nRequired,Yes,No,Yes\nKind,Link,Float,Link\n,007,2.0,1\n,007,1.0,1\n');
    const { picks, warnings } = JSON.parse((await runCli([...run, '--partial', '--dry-run', '--json'])).stdout);
    expect([picks.map(({ line }) => line), warnings.length]).toEqual([[4, 4, 5], 2]);
  });

  it('with --partial, ends a line that has no quantity as refused', async () => {
    const { code, stdout } = await runCli([...setUp('sku,quantity,bay\n007,,1\n007,1,1\n').run, '--partial']);
    expect(code).toBe(1);
    expect(stdout).toMatch(/^REFUSED line 2, SKU 007 to 1: the quantity is empty.*\nVERIFIED line 3, C-1 /);
  });

  it('refuses an option for lists without one', async () => {
    expect(await runCli(['run', 'move C-104 to bay 4', '--retry'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/--retry goes with --orders/),
    });
  });

  it('goes on after kill -9, and asks for a full bay to be emptied', async () => {
    const { run } = setUp('Item;PCS\n7;2');
    const args = [...run, '--column', 'sku=item', '--column', 'quantity=PCS', '--bay', '1', '--full-bay', 'ask'];
    const first = startCli(args);
    await vi.waitUntil(() => first.output.stderr.includes('Take C-1 out of bay-1'), { timeout: 120_000 });
    first.child.kill('SIGKILL');
    await first.done;

    const unanswered = await runCli(args);
    expect(unanswered.code).toBe(1);
    expect(unanswered.stdout).toMatch(
      /^VERIFIED line 2, C-1 .*\nREFUSED .*bay-1 is full.*\nShift: 1 of 2 .* picks per hour/,
    );

    const { code, stdout, stderr } = await runCli([...args, '--json'], { input: '\n' });
    expect(code).toBe(0);
    expect(stderr).toMatch(/\[2\/2\] verified/);
    const { tasks, shift, truth } = JSON.parse(stdout);
    expect(tasks).toMatchObject(['C-1', 'C-2'].map((carton) => ({ carton, bay: 'bay-1', outcome: 'verified' })));
    expect(shift).toMatchObject({ resumed: true, picksPerHour: expect.any(Number) });
    expect(truth).toMatchObject({ cartons: { 'C-3': [3.9, 4, 0] }, violations: [] });
  });
});
