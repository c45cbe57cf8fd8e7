import { expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { closedLog, writeRun } from '../log/support.ts';
import { runCli } from '../support/cli.ts';

test('key prints the verifier key, and logs outlive its rotation', async () => {
  const first = await runCli(['key']);
  expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/^pickbridge\+[0-9a-f]{8}\+\S{44}\n$/) });
  const old = first.stdout.trim();
  const local = { key: undefined, trustedKeys: undefined };
  const dir = await closedLog(1, local);

  const { key, trusted } = JSON.parse((await runCli(['key', '--rotate', '--json'])).stdout);
  expect(trusted).toEqual([key, old]);
  expect(await auditLog(dir, { integrityOnly: true })).toMatchObject({ ok: true, signedBy: old });
  await writeRun(dir, 1, local);
  expect(await auditLog(dir, { integrityOnly: true })).toMatchObject({ ok: true, signedBy: key });
});
