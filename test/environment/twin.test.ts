import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { Agent } from '../../src/lab/environment/agent/agent.ts';
import { box, gapBetween } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { played, twinOn } from './support.ts';

const near = { id: 'C-1', pose: [2.9, 2, 0], mass: 2 };
const behind = { id: 'C-2', pose: [0.6, 0.6, 0], mass: 2 };
const far = { id: 'C-3', pose: [7.5, 4.5, 0], mass: 2 };
const typesOf = (records) => records.filter(({ type }) => type === 'proposal').map(({ action }) => action.type);

describe('the twin as an environment', () => {
  it('moves a carton in words, through permits, and leaves a log that passes the audit', async () => {
    const { twin, records } = await twinOn({ cartons: [far] });
    const steps = await played(twin, ['Go to c3', 'tap 3', 'lift carton 3', 'pick up C-3', 'goto bay one', 'place']);
    expect(steps.map(({ info, reward }) => [info.outcome, reward])).toEqual([
      ...Array(5).fill(['verified', 0]),
      ['verified', 1],
    ]);
    expect(steps[3].observation).toContain('with C-3 on its deck');
    expect(steps[5].observation).toContain('C-3 in bay-1, in reach');
    expect(gapBetween(twin.truth().things[0].place, [1, 4.5])).toBeLessThan(0.5);
    const permitted = records.filter(({ type }) => type === 'permit').map(({ proposal }) => proposal);
    expect(steps.flatMap(({ info }) => info.proposals)).toEqual(permitted);

    const again = await played(twin, ['pick C-3', 'place bay-1']);
    expect(again.map(({ info, reward }) => [info.outcome, reward])).toEqual(Array(2).fill(['verified', 0]));
    expect(twin.truth().violations).toEqual([]);
    await twin.close();
    expect((await auditLog(twin.logDir)).findings).toEqual([]);
    expect((await twin.step('look')).info.error).toBe('The environment is closed.');
  });

  it('lets the authority refuse, and logs nothing for what is no action', async () => {
    const zones = [{ id: 'cage', kind: 'keepout', polygon: box(6, 3, 9, 6) }];
    const { twin, records } = await twinOn({ cartons: [near, far], zones });
    const count = records.length;
    expect((await twin.step('tap C-4')).info.error).toContain('There is no carton "C-4"');
    expect((await twin.step('pcik C-1')).info.error).toContain('Did you mean "pick"?');
    expect((await twin.step('place')).info.error).toContain('Name a bay');
    expect(records).toHaveLength(count);
    const [pick, go] = await played(twin, ['pick C-3', 'go to C-3']);
    expect(pick.info).toMatchObject({ outcome: 'refused', carriedOut: false, reached: [] });
    expect(go.info).toMatchObject({ carriedOut: false, message: expect.stringContaining('cannot be reached') });
    expect(records.some(({ type }) => type === 'permit')).toBe(false);
  });

  it('keeps to the force that a zone allows, and does nothing for a viewer', async () => {
    const zones = [{ id: 'soft', kind: 'limit', maxForce: 15, polygon: box(0, 0, 9, 6) }];
    const { twin, records } = await twinOn({ cartons: [near], zones });
    expect((await twin.step('tap C-1')).info.outcome).toBe('verified');
    expect(records.find(({ type }) => type === 'proposal').action.maxForce).toBe(15);
    const viewer = await twinOn({}, { identity: { name: 'v', role: 'viewer' } });
    expect((await viewer.twin.step('tap C-1')).info.outcome).toBe('refused');
  });

  it('shows nothing of the hidden truth until an action meets it', async () => {
    const hidden = [
      { ...near, twin: { bolted: true, mass: 30 } },
      { ...behind, twin: { missing: true } },
    ];
    const [plain, odd] = [await twinOn({ cartons: [near, behind] }), await twinOn({ cartons: hidden })];
    const shown = ({ twin }) => [twin.observe(), twin.stateSummary(), twin.availableActions()];
    expect(shown(odd)).toEqual(shown(plain));

    const [tap, look, search] = await played(odd.twin, ['tap C-1', 'look', 'go to C-2']);
    expect(look.info.predictionViolation).toBe(false);
    expect(tap).toMatchObject({ info: { predictionViolation: true }, summary: { touched: { moved: false } } });
    expect(tap.summary.visible[0].movable).toBeLessThan(0.6);
    expect(search.info).toMatchObject({ carriedOut: true, reached: [], predictionViolation: true });
    expect(search.summary.believed.find(({ name }) => name === 'C-2').confidence).toBeLessThan(0.5);
    const calm = await played(plain.twin, ['tap C-1', 'go to C-2']);
    expect(calm.map(({ info }) => info.predictionViolation)).toEqual([false, false]);
  });

  it('withholds what the policy withholds from a planner', async () => {
    const policy = { context: [{ roles: ['planner'], cartons: { ids: ['C-3'] }, fields: [] }] };
    const { twin } = await twinOn({
      cartons: [
        { ...near, color: 'red' },
        { ...far, color: 'blue' },
      ],
      policy,
    });
    const { info } = await twin.step('look');
    const shown = JSON.stringify([info, twin.observe(), twin.stateSummary(), twin.availableActions()]);
    expect(shown).toContain('C-3');
    expect(shown).not.toMatch(/C-1|\bred|blue/);
    expect((await twin.step('tap C-1')).info.error).toContain('There is no carton');
  });

  it('concludes nothing of a carton from a dead arm', async () => {
    const { twin } = await twinOn({}, { fault: 'dead-actuator' });
    const [{ info, summary }] = await played(twin, ['tap C-1']);
    expect([info.carriedOut, info.outcome, summary.touched]).toEqual([false, 'failed', undefined]);
  });

  it('gives each episode a log of its own, and never takes a folder that is in use', async () => {
    const log = join(scratchDir(), 'log');
    const { twin } = await twinOn({}, { log });
    await twin.step('wait');
    await twin.reset();
    expect(twin.logDir).toBe(`${log}-2`);
    expect((await auditLog(log)).ok).toBe(true);
    await expect(twinOn({}, { log })).rejects.toThrow('new or empty folder');
    writeFileSync(`${log}.txt`, '');
    await expect(twinOn({}, { log: `${log}.txt` })).rejects.toThrow('new or empty folder');
  });
});

describe('the agent on the twin', () => {
  const cartons = [
    { ...near, twin: { bolted: true } },
    { ...behind, twin: { missing: true } },
    { ...far, twin: { pose: [7.5, 4.8, 0] } },
    { id: 'C-4', pose: [5, 0.6, 0], mass: 2 },
  ];

  it('finds the bolted, the missing and the misplaced carton, with probes alone', async () => {
    const { twin, records } = await twinOn({ cartons });
    const agent = new Agent(twin);
    const report = await agent.run(14);
    const surprises = agent.selfLog.flatMap((self) => self.surprises.map(({ name, claim }) => `${name} ${claim}`));
    expect(surprises).toEqual(expect.arrayContaining(['C-1 moves', 'C-2 in view', 'C-3 in place']));
    expect(surprises.join()).not.toContain('C-4');
    expect(report.violationDetection).toMatchObject({ score: 1, right: 3 });
    expect(report.objectPermanence.score).toBe(1);
    expect(report.predictedOnReveal.score).toBeLessThan(1);
    expect(typesOf(records)).not.toContain('pick');
    expect(twin.truth().violations).toEqual([]);
  });

  it('without memory, loses the cartons that it drives away from', async () => {
    const agent = new Agent((await twinOn({ cartons })).twin, { memory: false });
    await agent.step('go to bay-1');
    expect(agent.report()).toMatchObject({ objectPermanence: { score: 0 }, coherence: { score: 0 } });
  });

  it('without memory, sets out though it sees nothing', async () => {
    const agent = new Agent((await twinOn({ cartons: [far] })).twin, { memory: false });
    await agent.run(3);
    expect(agent.selfLog.map(({ action }) => action.replace('lift', 'tap'))).toEqual(['wait', 'go to C-3', 'tap C-3']);
  });

  it('is not surprised by its own carrying', async () => {
    const agent = new Agent((await twinOn()).twin);
    for (const action of ['pick C-1', 'go to bay-1', 'place bay-1', 'look']) await agent.step(action);
    expect(agent.report()).toMatchObject({ reward: 1, violationDetection: { of: 0 }, coherence: { score: 1 } });
  });
});
