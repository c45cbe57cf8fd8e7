import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { apiClient } from '../../src/server/client.ts';
import { CLOSE } from '../../src/server/contract.ts';
import { hashOf, TokenFolder } from '../../src/server/identity/tokens.ts';
import { NUDGE, serving, watch } from '../server/support.ts';
import { scratchDir } from '../support/files.ts';

const MODEL = { name: 'model-1', role: 'planner', authenticated: true };
const newFolder = () => new TokenFolder(join(scratchDir(), 'tokens'));

describe('a token', () => {
  it('is stored as a hash, for its owner alone', async () => {
    const folder = newFolder();
    const { token, entry } = await folder.issue(MODEL);
    const [name] = readdirSync(folder.dir);
    expect(name + readFileSync(join(folder.dir, name), 'utf8')).not.toContain(token.slice(3));
    expect([folder.dir, join(folder.dir, name)].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
    expect(await folder.list()).toEqual([entry]);
  });

  it('is not its hash, nor a file that is damaged', async () => {
    const folder = newFolder();
    const [first, second] = [await folder.issue(MODEL), await folder.issue(MODEL)];
    writeFileSync(join(folder.dir, `${hashOf(second.token)}.json`), '{"identity": {"name": "x", "role": "root"');
    const { url } = await serving({ folder });
    expect((await apiClient(url, first.token)('me')).identity).toEqual(MODEL);
    for (const token of [first.entry.hash, second.token])
      await expect(apiClient(url, token)('me')).rejects.toMatchObject({ status: 401 });
  });

  it('works once it is issued, and when it is revoked loses its requests, its stream and its work', async () => {
    const folder = newFolder();
    const { url, creeping, finished } = await serving({ folder });
    const { token, entry } = await folder.issue(MODEL);
    const call = apiClient(url, token);
    const stream = await watch(url, token);
    const running = await creeping(call);
    const waiting = await call('submitAction', { body: { action: NUDGE } });
    await folder.revoke(entry);
    expect(await stream.closed).toBe(CLOSE.revoked);
    for (const operation of ['state', 'stop']) await expect(call(operation)).rejects.toMatchObject({ status: 401 });
    expect((await finished(running)).report.effect).toMatchObject({
      status: 'stopped',
      detail: 'the token was revoked',
    });
    expect((await finished(waiting)).outcome).toBe('refused');
  });

  it('is refused on the very next request after it is revoked, and once it has expired', async () => {
    const folder = newFolder();
    const [revoked, expired] = [await folder.issue(MODEL), await folder.issue(MODEL, -1)];
    const { url } = await serving({ folder });
    await folder.revoke(revoked.entry);
    for (const { token } of [revoked, expired])
      await expect(apiClient(url, token)('me')).rejects.toMatchObject({ status: 401 });
  });

  it('can stop the robot while the disk that holds the tokens hangs', async () => {
    const folder = newFolder();
    const { token } = await folder.issue(MODEL);
    const { url } = await serving({ folder });
    folder.find = () => new Promise(() => {});
    expect(await apiClient(url, token)('stop')).toMatchObject({ latch: 'emergency stop by model-1' });
  });
});
