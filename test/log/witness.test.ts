// Against the real litewitness, from the folder that LITEWITNESS_BIN names. It keeps its key in an ssh-agent.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { readCheckpoint } from '../../src/log/checkpoint.ts';
import { localSigningKey } from '../../src/log/keyring.ts';
import { sha256 } from '../../src/log/merkle.ts';
import { until } from '../server/support.ts';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';

const BIN = process.env.LITEWITNESS_BIN;
const NAME = 'witness.test';
const TOO_FAST = { type: 'jog', speed: 9, turnRate: 0, duration: 0.1 };

async function listening(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { address: `127.0.0.1:${server.address().port}`, close };
}

function started(command, ...flags) {
  const child = spawn(command, flags, { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill());
  return child;
}

async function litewitness(log) {
  const folder = scratchDir();
  const [socket, key, db] = ['agent', 'key', 'db'].map((name) => join(folder, name));
  started('ssh-agent', '-D', '-a', socket);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  await until(() => existsSync(socket));
  execFileSync('ssh-add', ['-q', key], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
  const [, fingerprint] = String(execFileSync('ssh-keygen', ['-lf', `${key}.pub`])).split(' ');
  const control = (command, ...flags) =>
    execFileSync(join(BIN, 'witnessctl'), [command, '-db', db, '-origin', readCheckpoint(log).origin, ...flags], {
      stdio: 'ignore',
    });
  control('add-log');
  control('add-key', '-key', (await localSigningKey()).verifier.text);
  const { address, close } = await listening();
  close();
  started(
    join(BIN, 'litewitness'),
    '-db',
    db,
    '-ssh-agent',
    socket,
    '-key',
    fingerprint,
    '-name',
    NAME,
    '-listen',
    address,
  );
  const url = `http://${address}/`;
  await expect.poll(() => fetch(url).then(Boolean, () => false), { timeout: 60_000 }).toBe(true);
  const raw = Buffer.from(readFileSync(`${key}.pub`, 'utf8').split(' ')[1], 'base64').subarray(-32);
  const typed = Buffer.concat([Buffer.of(4), raw]);
  const id = sha256(Buffer.concat([Buffer.from(`${NAME}\n`), typed])).slice(0, 8);
  return { url, key: `${NAME}+${id}+${typed.toString('base64')}` };
}

/** Gives the warnings. */
async function work(log, denials, url) {
  const warnings = [];
  const logOptions = { witnesses: url && [new URL(url)], warn: (text) => warnings.push(text), checkpointEveryMs: 20 };
  const { bridge, propose } = await bridgeOn(hall(), { log, logOptions });
  for (let count = 0; count < denials; count += 1) await propose(TOO_FAST);
  await bridge.close();
  return warnings;
}

const codesOf = async (log, options) =>
  (await auditLog(log, { integrityOnly: true, ...options })).findings.map(({ code }) => code);

describe.skipIf(!BIN)('litewitness', () => {
  it('cosigns a growing log and refuses a forked one, and the audit names the rollback', async () => {
    const [log, copy] = [scratchDir(), scratchDir()];
    await work(log, 1);
    const { url, key } = await litewitness(log);
    const [asked, required] = [{ witnesses: [url] }, { witnessKeys: [key] }];
    expect(await codesOf(log, required)).toEqual(['integrity.witness']);
    expect(await work(log, 3, url)).toEqual([]);
    cpSync(log, copy, { recursive: true });
    // Across several blocks of the index.
    for (const denials of [300, 1, 150]) expect(await work(log, denials, url)).toEqual([]);
    expect(await codesOf(log, { ...required, integrityOnly: false })).toEqual([]);

    await work(log, 2);
    expect(await codesOf(log, required)).toEqual(['integrity.witness']);
    expect(await codesOf(log, { ...asked, ...required })).toEqual([]);

    expect(await codesOf(copy, asked)).toEqual(['integrity.rollback']);
    expect((await work(copy, 500, url)).at(-1)).toContain('rolled back or rewritten');
    expect(await codesOf(copy, asked)).toEqual(['integrity.fork']);
  });
});

it('a witness that never answers delays no task, and fails an audit that asks it', async () => {
  let asked = 0;
  const { address, close } = await listening(() => {
    asked += 1;
  });
  const [url, warnings] = [`http://${address}/`, []];
  const logOptions = { witnesses: [new URL(url)], warn: (text) => warnings.push(text), checkpointEveryMs: 20 };
  const { bridge } = await bridgeOn(hall(), { logOptions });
  await until(() => asked > 0);
  expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
  close();
  await bridge.close();
  expect(warnings.at(-1)).toContain('has not cosigned');
  expect(await codesOf(bridge.logDir, { witnesses: [url] })).toEqual(['integrity.witness']);
  expect(await codesOf(bridge.logDir)).toEqual([]);
});
