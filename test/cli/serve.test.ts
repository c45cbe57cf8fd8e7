import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { localVerifierKeys } from '../../src/log/keyring.ts';
import { apiClient } from '../../src/server/client.ts';
import { TINY_SITE, writeYaml } from '../adapters/ros/support/rig.ts';
import { storedLines } from '../log/support.ts';
import { CREEP, NUDGE, until } from '../server/support.ts';
import { runCli, startCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

async function serve(args, env, isReady = (text) => text.endsWith('\n')) {
  const cli = startCli(['serve', '--port', '0', ...args], { env });
  onTestFinished(() => void cli.child.kill('SIGKILL'));
  await until(() => isReady(cli.output.stdout) || cli.child.exitCode !== null);
  expect(cli.child.exitCode, cli.output.stderr).toBeNull();
  return cli;
}

const tokenOf = (link) => new URL(link).hash.replace('#token=', '');
const allFilesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join();

describe('pickbridge serve', () => {
  it('needs nothing set up: it prints links that work, stores no secret, and on SIGTERM stops and seals', async () => {
    const home = scratchDir();
    const env = { PICKBRIDGE_HOME: home, PICKBRIDGE_TOKEN: '' };
    const first = await serve(['--json', '--pace', '1'], env);
    const { url, link, supervisorLink, log } = JSON.parse(first.output.stdout);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const [token, second] = [tokenOf(link), tokenOf(supervisorLink)];
    const call = apiClient(url, token);
    expect((await apiClient(url, second)('me')).identity).toMatchObject({
      name: 'demo-supervisor',
      role: 'supervisor',
    });
    await call('submitAction', { body: { action: CREEP } });
    await until(async () => (await call('state')).readings.base.speed < -0.01);
    first.child.kill('SIGTERM');
    const { code, stderr } = await first.done;
    expect(code).toBe(0);
    const records = storedLines(log).map((line) => JSON.parse(line));
    expect(records.find(({ type }) => type === 'effect')).toMatchObject({
      status: 'stopped',
      detail: 'interrupted by SIGTERM',
    });
    expect(records.at(-1).type).toBe('close');
    expect((await auditLog(log, { keys: (await localVerifierKeys(home)).map(({ text }) => text) })).findings).toEqual(
      [],
    );
    for (const secret of [token, second]) expect(stderr + allFilesIn(home)).not.toContain(secret);

    const again = await serve([], env, (text) => text.includes('seals the log'));
    const [, nextUrl, nextToken] = /Console: +(\S+)\/#token=(\S+)/.exec(again.output.stdout);
    for (const each of [token, nextToken])
      expect((await apiClient(nextUrl, each)('me')).identity.role).toBe('operator');
    expect((await apiClient(nextUrl, second)('me')).identity.role).toBe('supervisor');

    const elsewhere = await serve(['--json', '--demo-supervisor', '--site', writeYaml('site.yaml', TINY_SITE)], env);
    for (const each of [second, nextToken]) {
      const me = apiClient(JSON.parse(elsewhere.output.stdout).url, each)('me');
      await expect(me).rejects.toMatchObject({ status: 401 });
    }
    again.child.kill('SIGINT');
    expect((await again.done).code).toBe(0);
  });

  it("continues the site's last log with its latches, load and shift, until someone begins anew", async () => {
    const env = { PICKBRIDGE_HOME: scratchDir(), PICKBRIDGE_TOKEN: '' };
    const site = writeYaml('site.yaml', TINY_SITE);
    const start = async (...flags) => {
      const cli = await serve(['--json', '--site', site, ...flags], env);
      return { ...cli, ...JSON.parse(cli.output.stdout) };
    };
    const first = await start('--pace', '8');
    const on = ({ url }) => apiClient(url, tokenOf(first.link));
    await on(first)('startShift', { body: Buffer.from('carton,bay\nC-104,4\n'), query: { name: 'morning' } });
    await until(async () => (await on(first)('state')).load);
    await on(first)('stop');
    const [latch] = (await on(first)('state')).latches;
    const beside = await start();
    expect(beside.output.stderr).toContain("Another server has this site's log");
    beside.child.kill('SIGKILL');
    first.child.kill('SIGKILL');
    await first.done;

    const second = await start();
    expect(second.log).toBe(first.log);
    expect(await on(second)('state')).toMatchObject({ latches: [latch], load: { id: 'C-104' }, jobs: [] });
    expect(second.output.stderr).toMatch(/Latch \d+ still stands.*carries C-104.*"morning" has 1 pick left/s);
    await on(second)('beginAnew');
    await until(() => second.output.stderr.includes('Begun anew'));
    expect(await on(second)('state')).toMatchObject({ latches: [], cartons: [{ id: 'C-104' }] });
    expect(JSON.parse(storedLines(first.log).at(-1)).type).toBe('close');
    await on(second)('stop');
    second.child.kill('SIGINT');
    expect((await second.done).code).toBe(0);

    const fresh = await start('--fresh');
    expect([fresh.log.slice(-6), (await on(fresh)('state')).latches]).toEqual(['twin-3', []]);
  });

  it('is reached from a terminal by token, approve and reset', async () => {
    const env = { PICKBRIDGE_HOME: scratchDir(), PICKBRIDGE_TOKEN: 'the-operators-token' };
    const operators = [{ name: 'visitor', role: 'viewer' }];
    const site = writeYaml('site.yaml', { ...TINY_SITE, operators, policy: { approval: { actions: ['jog'] } } });
    const server = await serve(['--json', '--site', site], env);
    const welcome = JSON.parse(server.output.stdout);
    expect(welcome).toEqual({ url: welcome.url, link: `${welcome.url}/`, log: welcome.log });
    const call = apiClient(welcome.url, env.PICKBRIDGE_TOKEN);
    const cli = (args, token = '') => runCli(args, { env: { ...env, PICKBRIDGE_TOKEN: token } });

    const token = (
      await cli(['token', 'create', 'night-shift', '--role', 'supervisor', '--expires', '8h'])
    ).stdout.trim();
    const { id } = await call('submitAction', { body: { action: NUDGE } });
    const { proposal } = await until(async () => (await call('listApprovals')).approvals[0]);
    expect((await cli(['approve'], token)).stdout).toContain(`pickbridge approve ${proposal}`);
    expect(await cli(['approve', `${proposal}`], env.PICKBRIDGE_TOKEN)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('other than the proposer'),
    });
    expect((await cli(['approve', `${proposal}`], token)).code).toBe(0);
    expect((await call('getAction', { params: { id }, query: { wait: 60 } })).outcome).toBe('verified');

    await call('stop');
    expect((await cli(['reset', '--operator', 'visitor'])).code).toBe(1);
    const reset = await cli(['reset', '--log', welcome.log, '--operator', 'day-shift', '--json']);
    expect(JSON.parse(reset.stdout).recorded.by).toEqual({ name: 'day-shift', role: 'operator' });
    expect(await call('state')).not.toHaveProperty('latch');

    expect(JSON.parse((await cli(['token', 'revoke', 'night-shift', '--json'])).stdout).revoked).toHaveLength(1);
    await expect(apiClient(welcome.url, token)('me')).rejects.toMatchObject({ status: 401 });
    expect(readdirSync(join(env.PICKBRIDGE_HOME, 'tokens'))).toEqual([]);
  });

  it('exits 2 for a port that is taken, with its log sealed', async () => {
    const taken = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void taken.close());
    await once(taken, 'listening');
    const log = scratchDir();
    const run = await runCli(['serve', '--port', `${taken.address().port}`, '--log', log]);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining('it is in use') });
    expect(storedLines(log).at(-1)).toContain('"close"');
  });
});
