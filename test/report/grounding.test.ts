import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parsePickList } from '../../adapters/files/pick-list.ts';
import { openBridge } from '../../src/app/open.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { linesOf } from '../../src/audit/report/lines.ts';
import { readLog } from '../../src/audit/report/reading.ts';
import { writeReport } from '../../src/cli/report.ts';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { box, hall, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { HOSTILE, recordsIn } from './support.ts';

const TASK = { carton: 'C-1', bay: 'bay-1' };

async function logOf(work, { twin, fault } = {}) {
  const cartons = [
    { id: 'C-1', pose: [2.9, 2, 0], mass: 3, twin },
    { id: 'C-2', pose: [7, 5, 0], mass: 3, twin: { bolted: true } },
  ];
  const log = scratchDir();
  const bridge = await openBridge({ site: hall({ cartons, policy: { people: { presence: 'none' } } }), log, fault });
  await work(bridge);
  await bridge.close();
  return log;
}

async function reportOn(log, change = (audit) => audit, options = {}) {
  const path = join(scratchDir(), 'report.html');
  await writeReport(log, change(await auditLog(log, options)), { filter: {} }, path);
  const html = readFileSync(path, 'utf8');
  const section = (id) => html.match(new RegExp(`<section id="${id}">.*?</section>`, 's'))[0];
  const claims = section('claims').match(/<details.*?<\/details>/gs) ?? [];
  return { html, section, claims, links: (claim) => claim.match(/<li.*?<\/li>/gs) };
}

let bolted;
beforeAll(async () => {
  const work = async (bridge) => {
    await bridge.report({ metric: 'cpu', value: 38 }, OPERATOR);
    await bridge.promise({ area: box(7, 1, 8, 2) }, { ...OPERATOR, name: HOSTILE });
    const list = await parsePickList(Buffer.from('carton,bay\nC-1,1\n'), { name: HOSTILE });
    await runShift(bridge, await checkOrders(bridge, list, OPERATOR), OPERATOR);
  };
  bolted = await logOf(work, { twin: { bolted: true } });
});

test('each reading has its chain, with the component that carried each link', async () => {
  const { claims, links } = await reportOn(bolted);
  const beliefs = recordsIn(bolted).filter(({ type }) => type === 'belief');
  const choice = recordsIn(bolted).find(({ type }) => type === 'choice');
  expect(claims).toHaveLength(beliefs.length);
  for (const claim of claims) expect(claim).toContain('</span> grounded</span>');
  const [before, probe, receipt, after, decision] = links(claims[0]);
  expect(before).toContain(`${Math.round(100 * beliefs[0].before.movable)}% movable`);
  expect(probe).toMatch(/Why: .*Expected information: 0\.\d+ bits.*By the planner built-in/);
  expect(probe).toContain(choice.why);
  expect(receipt).toMatch(/did not .*By the skill/);
  expect(after).toContain(`${Math.round(100 * beliefs[0].after.movable)}% movable`);
  expect(decision).toContain(`Its context said: ${Math.round(100 * beliefs[0].after.movable)}% movable`);
  expect(links(claims.at(-1))[4]).toContain('Its context said: under 1% movable');
});

test('the report ends with what was learned, and text stays text', async () => {
  const { html, section } = await reportOn(bolted);
  expect(section('beliefs')).toMatch(/bolted \d+%.*Memories.*C-1 does not move/s);
  expect(section('experience')).toMatch(/<circle class="stated".*<title>.*Trust.*built-in.*cpu/s);
  expect(section('events')).toMatch(/promised that .*began a shift of 1 pick.*pick 1 of the shift ended as failed/s);
  expect(section('events')).not.toMatch(/cpu|choice|belief|pickStart/);
  expect(html).not.toMatch(/<img|\u202e/);
});

test.each([
  ['override-probe', 'Probe'],
  ['dead-actuator', 'Receipt'],
  ['swap-sensors', 'Receipt'],
  ['freeze-state', 'Belief after'],
  ['unread-observation', 'Decision'],
])('%s breaks the chain at: %s', async (fault, title) => {
  const trial = { probes: 1, spendAll: true };
  const log = await logOf((bridge) => bridge.run(TASK, OPERATOR, { trial }), { fault });
  const { claims, links } = await reportOn(log);
  expect(claims[0]).toContain('broken at the stage');
  expect(links(claims[0]).filter((link) => link.includes('class="broken"'))).toEqual([
    expect.stringContaining(`<h4>${title}`),
  ]);
});

test('a claim is not called grounded where the audit has not said so', async () => {
  const unlisted = (audit) => ({ ...audit, counts: { 'grounding.unused': 101 } });
  for (const report of [await reportOn(bolted, unlisted), await reportOn(bolted, undefined, { integrityOnly: true })])
    expect(report.claims.map((claim) => claim.includes('not checked'))).toEqual(report.claims.map(() => true));
});

test("a carton's story tells each revision, and no choice that its proposal repeats", async () => {
  const { story } = await readLog(bolted, await auditLog(bolted), { filter: { carton: 'C-1' }, story: true });
  expect(story.find(({ type }) => type === 'belief').text).toMatch(/^C-1 did not .* goes from \d+% to \d+%$/);
  expect(story.map(({ type }) => type).join()).not.toMatch(/choice|telemetry|pickStart/);
});

test('each record has words, unless it is meant to be silent', () => {
  const by = OPERATOR;
  const protocol = { planner: 'p', mechanism: 'm', training: 2, trials: 3, shift: 0.75, seed: 7, faults: [] };
  const others = [
    { type: 'protocol', ...protocol, probeNoise: 0.08, probeCost: 0.05, budget: 1 },
    { type: 'restore', by, subject: 'braking' },
    { type: 'shiftResume', by, shift: 2 },
  ];
  const SILENT = ['context', 'observation', 'twin', 'request', 'close', 'pickStart'];
  const records = [...recordsIn(bolted), ...others].filter(({ type }) => !SILENT.includes(type));
  for (const record of records)
    expect(linesOf(record)).toMatchObject([{ text: expect.not.stringMatching(/undefined|NaN/) }]);
});
