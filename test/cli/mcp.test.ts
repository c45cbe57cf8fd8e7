import { expect, onTestFinished, test, vi } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { readRecords } from '../../src/log/reader.ts';
import { TokenFolder } from '../../src/server/identity/tokens.ts';
import { announce } from '../../src/server/running.ts';
import { CRAWL, clientOn, cliTransport, served } from '../mcp/support.ts';
import { roomFile } from '../model/support.ts';
import { startCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 170_000 });

async function recordsIn(log) {
  const records = [];
  for await (const record of readRecords(log)) records.push(record);
  return records;
}

test("on its own twin, the SDK's client looks and has a carton moved, and the log is sealed", async () => {
  const log = scratchDir();
  const { client, call, faults } = await clientOn(cliTransport(['--site', roomFile(), '--log', log, '--wait', '170']));
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('pick');
  expect(await call('getState')).toMatchObject({ isSimulated: true, site: { role: 'planner' }, cartonsFound: 2 });
  expect(await call('getCamera')).toMatchObject({ type: 'image', mimeType: 'image/png' });
  expect(await call('runIntent', { text: 'move C-2 to bay 1' })).toMatchObject({ outcome: 'refused' });
  expect(await call('runIntent', { text: 'move C-1 to bay 1' })).toMatchObject({ outcome: 'verified' });
  await client.close();
  expect(faults).toEqual([]);
  expect((await recordsIn(log)).at(-1).type).toBe('close');
  expect(await auditLog(log)).toMatchObject({ ok: true });
});

test('attached, it finds the running server, and brakes and gives up its token when the client goes', async () => {
  const { url, bridge, ofType } = await served({ pace: 1 });
  onTestFinished(await announce({ url, log: bridge.logDir, operators: [] }));
  const { client, call, faults } = await clientOn(cliTransport(['--attach', '--name', 'agent', '--wait', '0.05']));
  expect(await call('navigate', CRAWL)).toMatchObject({ status: 'running' });
  await eventually(() => expect(bridge.truth().robot[0]).toBeGreaterThan(2.001));
  await client.close();
  await eventually(() => expect(ofType('effect')).toMatchObject([{ status: 'stopped' }]));
  expect(ofType('proposal')).toMatchObject([{ identity: { name: 'agent', role: 'planner' } }]);
  expect([faults, await new TokenFolder().list()]).toEqual([[], []]);
});

test('SIGTERM in motion seals the log, and only protocol was on standard output', async () => {
  const log = scratchDir();
  const { child, output, done } = startCli(['mcp', '--site', roomFile(), '--log', log, '--pace', '1']);
  onTestFinished(() => child.kill('SIGKILL'));
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'navigate', arguments: CRAWL } };
  child.stdin.write(`not json\n${JSON.stringify(request)}\n`);
  await eventually(() => expect(output.stderr).toContain('allow'));
  child.kill('SIGTERM');
  const { code, stdout } = await done;
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ jsonrpc: '2.0', id: 1, result: {} });
  expect((await recordsIn(log)).at(-1).type).toBe('close');
});
