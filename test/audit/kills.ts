import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { recordsOf, TINY } from './support.ts';

/** A preload that prints the size of each segment as soon as a sync of it has ended. */
const SYNC_WITNESS = new URL('sync-witness.mjs', import.meta.url).href;

function startWitnessed(cli, args) {
  const child = spawn(process.execPath, ['--import', SYNC_WITNESS, cli, ...args]);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  return { child, output, done: once(child, 'close').then(([code, signal]) => ({ code, signal, ...output })) };
}

/** What must hold of any log after a restart, however its runs ended. It does not lean on the audit. */
export function assertRecovered(records) {
  const ofType = (type) => records.filter((record) => record.type === type);
  const nextRun = (seq) => ofType('run').find((run) => run.seq > seq)?.seq ?? Infinity;
  for (const [opening, closing, field] of [
    ['proposal', 'outcome', 'proposal'],
    ['intent', 'result', 'task'],
  ]) {
    for (const { seq } of ofType(opening)) {
      const ends = ofType(closing).filter((end) => end[field] === seq);
      assert.equal(ends.length, 1, `record ${seq} has one end`);
      if (ends[0].seq > nextRun(seq)) assert.equal(ends[0].outcome, 'unknown', `record ${seq} was cut short`);
    }
  }
  for (const permit of ofType('permit')) {
    const uses = ofType('effect').filter((effect) => effect.permit === permit.seq);
    assert.ok(
      uses.length <= 1 && uses.every(({ seq }) => seq < nextRun(permit.seq)),
      `permit ${permit.seq} is not repeated`,
    );
    assert.ok(permit.seq < nextRun(permit.proposal), `permit ${permit.seq} is for a proposal of its own run`);
    const before = records.slice(0, permit.seq).findLast(({ type }) => type === 'run' || type === 'observation');
    assert.equal(before.type, 'observation', `the world was read before permit ${permit.seq}`);
  }
}

/**
 * Kills `run` at random moments, each time in the log that the last kill left, and then lets a run finish. The carton
 * is sent to and fro, so that there is always work. Gives the kinds of record at which the kills fell.
 */
export async function killAndResume(cli, folder, kills, random) {
  const [site, dir] = [join(folder, 'site.json'), join(folder, 'log')];
  writeFileSync(site, JSON.stringify({ ...TINY, bays: [...TINY.bays, { id: 'bay-2', pose: [3.4, 2.8, 0] }] }));
  const start = (bay) => startWitnessed(cli, ['run', `move C-1 to bay ${bay}`, '--site', site, '--log', dir, '--json']);
  const stored = () => readFileSync(join(dir, '000000000000.jsonl'));
  const fellAt = [];
  let synced = Buffer.alloc(0);
  let bay = 1;
  while (fellAt.length < kills) {
    const { child, output, done } = start(bay);
    const syncs = () => [...output.stderr.matchAll(/^synced (\d+)$/gm)].map(([, size]) => Number(size));
    // Counted in syncs, so that kills fall all over a task on a slow machine as on a fast one.
    const after = 1 + Math.floor(random() * 9);
    while (syncs().length < after && child.exitCode === null && child.signalCode === null) await sleep(1);
    await sleep(random() * random() * 150);
    child.kill('SIGKILL');
    const { signal, code, stdout, stderr } = await done;
    assert.ok(signal === 'SIGKILL' || code < 2, stderr);
    const bytes = stored();
    assert.ok(bytes.subarray(0, synced.length).equals(synced), 'what earlier runs synced is still there');
    assert.ok(bytes.length >= (syncs().at(-1) ?? 0), 'what this run synced is there');
    synced = bytes.subarray(0, Math.max(synced.length, ...syncs()));
    const records = recordsOf(dir);
    if (signal && records.at(-1)?.type !== 'close') fellAt.push(records.at(-1)?.type);
    const isThere = records.findLast(({ type }) => type === 'result')?.outcome === 'verified';
    if (isThere && (stdout !== '' || records.at(-1).type === 'result')) bay = 3 - bay;
  }

  const last = await start(bay).done;
  assert.equal(last.code, 0, last.stdout + last.stderr);
  assert.ok(stored().subarray(0, synced.length).equals(synced), 'what was synced is still there');
  const records = recordsOf(dir);
  assertRecovered(records);
  const audit = await startWitnessed(cli, ['audit', dir, '--resimulate', '--json']).done;
  assert.deepEqual(JSON.parse(audit.stdout).findings, []);
  return { fellAt, records };
}
