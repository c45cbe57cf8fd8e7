import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import seedrandom from 'seedrandom';
import { expect, onTestFinished, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { localSigningKey } from '../../src/log/keyring.ts';
import { repoRoot, scratchDir } from '../support/files.ts';
import * as log from './support.ts';

const KILLS = Number(process.env.PICKBRIDGE_TEST_KILLS ?? 4);

async function startWriter(dir) {
  const args = ['--import', import.meta.resolve('tsx'), join(repoRoot, 'test/log/endless-writer.ts'), dir];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (text) => {
    output += text;
  });
  const synced = once(child, 'close').then(() => output.split('\n').slice(0, -1));
  await Promise.race([once(child.stdout, 'data'), synced]);
  expect(output).not.toBe('');
  return { child, synced };
}

test('kill -9 loses no synced record and leaves no lock', { timeout: 60_000 * KILLS }, async () => {
  const dir = scratchDir();
  const random = seedrandom('kills');
  const synced = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const writer = await startWriter(dir);
    await sleep(random() * 60);
    writer.child.kill('SIGKILL');
    synced.push(...(await writer.synced));
  }
  await log.writeRun(dir, 0, { key: await localSigningKey() });
  const lines = log.storedLines(dir);
  for (const line of synced) expect(lines[JSON.parse(line).seq]).toBe(line);
  expect(lines.filter((line) => line.includes('"recovery"'))).toHaveLength(KILLS);
  expect((await auditLog(dir, { passes: [] })).findings).toEqual([]);
});

test('a stalled writer keeps its lock, which a copy of its folder does not have', async () => {
  const dir = scratchDir();
  const key = await localSigningKey();
  const { child, synced } = await startWriter(dir);
  child.kill('SIGSTOP');
  await expect(log.open(dir, { key })).rejects.toThrow(/locked by another writer/);
  const copy = await log.writeRun(log.restore(log.snapshot(dir)), 1, { key });
  expect((await auditLog(copy, { passes: [] })).findings).toEqual([]);
  child.kill('SIGKILL');
  await synced;
  await (await log.open(dir, { key })).close();
});

test('of racing openers one wins, by whatever path they come', async () => {
  const dir = scratchDir();
  const alias = join(scratchDir(), 'alias');
  symlinkSync(dir, alias);
  const results = await Promise.allSettled([dir, alias, dir, alias].map((path) => log.open(path)));
  const winners = results.filter(({ status }) => status === 'fulfilled');
  expect(winners).toHaveLength(1);
  await winners[0].value.close();
  await (await log.open(alias)).close();
});
