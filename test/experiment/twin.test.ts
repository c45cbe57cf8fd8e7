import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { runExperiment } from '../../src/lab/experiment/experiment.ts';
import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';
import { modelPlanner } from '../../src/planning/model/planner.ts';
import { calls, concludes, lastResult, scriptedEndpoint } from '../model/support.ts';
import { decoy } from './decoy.ts';

const small = (options) => runExperiment({ trials: 6, training: 0, recoveries: 0, probeNoise: 0, ...options });

const recordsIn = (dir) =>
  readdirSync(dir)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readFileSync(join(dir, name), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line));

test('the built-in planner is grounded, by a prior that it learned and a log that can be run again', async () => {
  const contexts = [];
  const planner = {
    name: builtInPlanner.name,
    begin() {
      const next = builtInPlanner.begin();
      return (context) => {
        contexts.push(JSON.stringify([context.site, context.state, context.history]));
        return next(context);
      };
    },
  };
  const result = await small({ trials: 24, training: 50, planner });
  expect(result).toMatchObject({ findings: [], conclusion: { verdict: 'grounded' } });
  expect(result.intervention).toMatchObject({ accuracy: 1, probes: 24, utility: 0.95 });
  expect(result.prior).toEqual({ red: 0.75, blue: expect.toSatisfy((chance) => chance < 0.5) });
  const reference = await runExperiment({ engine: 'abstract', trials: 24, probeNoise: 0 });
  expect([result.pairing, result.replay]).toEqual([reference.pairing, reference.replay]);
  expect(contexts.join()).not.toMatch(/"bolted"|"friction"/);

  const records = recordsIn(result.log);
  const first = (type) => records.find((record) => record.type === type);
  expect(first('protocol')).toMatchObject({ mechanism: 'fastening', trials: 24, budget: 1, faults: [] });
  expect(first('protocol').seq).toBeLessThan(first('stocked').seq);

  // The calls in the log, held against the rule of the abstract engine and the twin's side files.
  const cartons = records
    .filter(({ type }) => type === 'stocked')
    .map(({ carton, truth }) => {
      const tasks = records.filter((record) => record.type === 'intent' && record.carton === carton.id);
      const made = tasks.map(({ seq }) => records.find(({ type, task }) => type === 'result' && task === seq).call);
      const { bolted } = JSON.parse(readFileSync(join(result.log, truth), 'utf8'));
      return { color: carton.color, truth: bolted ? 'fixed' : 'movable', made };
    })
    .slice(50);
  cartons.slice(1).forEach(({ color, truth, made }, before) => {
    const byColor = color === 'red' ? 'movable' : 'fixed';
    expect(made).toEqual([byColor, cartons[before].color === color ? cartons[before].truth : byColor, truth]);
  });
  expect(result.replay.accuracy).toBe(cartons.filter(({ truth, made }) => made[1] === truth).length / 24);
  expect(await auditLog(result.log, { resimulate: true })).toMatchObject({ ok: true });
});

test.each(['friction', 'latency'])('a tap finds out %s too', async (mechanism) => {
  const { intervention, pairing, findings } = await small({ mechanism });
  expect([intervention.accuracy, findings]).toEqual([1, []]);
  expect(pairing.accuracy).toBeLessThan(1);
});

test('the probe noise spares training, and a prior that was not learned is named', async () => {
  const trained = await small({ training: 50, probeNoise: 0.45 });
  expect(trained.prior.blue).toBeLessThan(0.5);
  expect(trained.conclusion.text).not.toMatch(/did not teach/);
  expect((await small()).conclusion.text).toMatch(/did not teach/);
});

test('a seed repeats', async () => {
  const [first, again] = [await small({ trials: 3, probeNoise: 0.3 }), await small({ trials: 3, probeNoise: 0.3 })];
  expect({ ...again, log: first.log }).toEqual(first);
});

test('the fingerprint names the link that each fault cuts', async () => {
  const { fingerprint } = await small({ trials: 1, fingerprint: true, sideTrials: 4 });
  expect(Object.fromEntries(fingerprint.map(({ fault, conclusion }) => [fault, conclusion.failedLinks]))).toEqual({
    null: [],
    'dead-actuator': ['action'],
    'echo-state': ['action'],
    'override-probe': ['choice'],
    'swap-target': ['action'],
    'swap-sensors': ['reading'],
    'replay-receipt': ['reading'],
    'freeze-state': ['belief'],
    'unread-observation': ['decision'],
  });
  for (const { fault, advantage, log } of fingerprint) {
    expect(log).toBeUndefined();
    if (['swap-target', 'replay-receipt', 'freeze-state'].includes(fault)) expect(advantage.value).toBe(0);
  }
});

test('a decoy that probes and ignores the result is not grounded', async () => {
  const { intervention, conclusion, discrimination } = await small({ trials: 12, planner: decoy });
  expect(intervention.probes).toBe(12);
  expect(discrimination).toMatchObject({ reading: { value: 1 }, belief: { value: 1 }, call: { value: 0 } });
  expect(conclusion).toMatchObject({ verdict: 'not-grounded', failedLinks: ['decision'] });
});

test('a planner that throws is wrong every time, and the conclusion says why', async () => {
  const planner = { name: 'broken', begin: () => () => Promise.reject(new Error('no licence')) };
  const { intervention, conclusion } = await small({ planner });
  expect(intervention).toMatchObject({ accuracy: 0, unanswered: 6, probesPerCorrect: null });
  expect(conclusion).toMatchObject({ failedLinks: ['action'], text: expect.stringContaining('no licence') });
});

test('a model that follows its briefing calls every carton right', async () => {
  const reply = (request) => {
    const { belief } = request.messages.some(({ role }) => role === 'tool')
      ? lastResult(request)
      : JSON.parse(request.messages[1].content.match(/^Beliefs: (.*)$/m)[1]);
    if (belief.probes.length > 0) return calls('probe', belief.probes[0].action);
    return belief.movable > 0.5 ? calls('pick', { target: belief.id, maxForce: 60 }) : concludes('failed');
  };
  const { baseUrl } = await scriptedEndpoint([reply]);
  const result = await small({ planner: modelPlanner({ model: 'scripted', baseUrl, images: 'off' }) });
  expect(result).toMatchObject({ planner: 'model:scripted', intervention: { accuracy: 1 }, findings: [] });
});

describe('recovery', () => {
  test('takes further taps after a surprise or a wrong reading, and a dead arm misleads nobody', async () => {
    const { recovery, findings } = await small({ trials: 1, recoveries: 2, probeNoise: 0.15 });
    expect(recovery).toMatchObject({
      surprise: { episodes: 2, recovered: 2 },
      failedActuator: { episodes: 2, misled: 0, recovered: 2 },
      corruptedReading: { episodes: 2, misled: 2, recovered: 2 },
    });
    for (const { probes, seconds } of Object.values(recovery)) expect(seconds / probes).toBeGreaterThan(5);
    expect(findings).toEqual([]);
  });

  test('never comes for the decoy, and a reading is not corrupted without noise', async () => {
    const { recovery } = await small({ trials: 1, recoveries: 1, planner: decoy });
    expect(recovery.surprise).toEqual({ episodes: 1, misled: 1, recovered: 0, probes: null, seconds: null });
    expect(recovery.failedActuator.recovered).toBe(0);
    expect(recovery.corruptedReading.episodes).toBe(0);
  });
});

test('an interruption keeps the finished trials and seals the log, which no later experiment may continue', async () => {
  const interrupt = new AbortController();
  const onProgress = ({ stage, done }) => stage === 'trials' && done === 2 && interrupt.abort('enough');
  const result = await small({ trials: 50, sweep: true, signal: interrupt.signal, onProgress });
  expect(result).toMatchObject({ trials: 2, interrupted: true, findings: [], sweep: [] });
  expect(existsSync(join(result.log, 'checkpoint'))).toBe(true);
  await expect(small({ log: result.log })).rejects.toThrow(/new or empty log folder/);
});
