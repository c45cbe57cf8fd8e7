import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { editLines, quickDisk, restore, snapshot, storedLines } from '../log/support.ts';
import { NUDGE, send, serving } from './support.ts';

const SEGMENT = '000000000000.jsonl';
const codesOf = ({ findings }) => findings.map(({ code }) => code);
/** Nothing looks at the folder but what the test does. */
const UNPROMPTED = { logOptions: { disk: quickDisk, checkpointEveryMs: 1e9 } };

describe('a log that goes under a running server', () => {
  it('lets nothing move, and leaves a whole log with the stop that followed', async () => {
    const { act, as, log, server, ofType } = await serving({ bridge: UNPROMPTED });
    await act(NUDGE);
    rmSync(log, { recursive: true });
    expect(await act(NUDGE)).toMatchObject({ outcome: 'refused', reason: expect.stringContaining('was removed') });
    const intent = await as.operator('submitIntent', { body: { text: 'move C-1 to bay 1' }, query: { wait: 60 } });
    expect([intent.outcome, ofType('effect').length]).toEqual(['refused', 1]);
    expect(await as.viewer('stop')).toMatchObject({ durable: false });

    const { logFault } = await as.viewer('state');
    await expect(server.close()).rejects.toThrow(logFault);
    const kept = /is kept in (.+)\.$/.exec(logFault)[1];
    expect((await auditLog(kept)).findings).toEqual([]);
    const next = await serving({ log: kept });
    expect((await next.as.viewer('state')).latch).toMatch(/emergency stop/);
  });

  it('shows in /health at once, which names no path to a stranger', async () => {
    const { log, url } = await serving({ bridge: UNPROMPTED });
    writeFileSync(join(log, SEGMENT), '');
    const { status, body } = await send(url, 'GET', '/health');
    expect([status, body]).toEqual([503, { ok: false, cause: 'log' }]);
  });

  it('in the middle of an action does not let that be called verified', async () => {
    const { act, bridge, log } = await serving({ bridge: UNPROMPTED });
    bridge.listen(({ type }) => type === 'effect' && rmSync(join(log, SEGMENT)));
    expect(await act(NUDGE)).toMatchObject({ outcome: 'unknown', reason: expect.stringContaining('was removed') });
  });

  it.each([
    ['edited', (log) => editLines(log, (lines) => lines.splice(1, 1, lines[1].replace('"time":"2', '"time":"1')))],
    ['removed', (log) => rmSync(log, { recursive: true })],
  ])('and is %s is not read from: clients get what the server remembers', async (_how, change) => {
    const { act, as, log, records } = await serving({ bridge: UNPROMPTED, recordsKept: 3 });
    await act(NUDGE);
    change(log);
    expect((await as.viewer('records')).records).toEqual(JSON.parse(JSON.stringify(records.slice(-3))));
  });
});

describe("the audit is held against the server's own head", () => {
  it('so an older copy that is sound in itself is a rollback, however often one asks', async () => {
    const { act, as, bridge, log } = await serving({ bridge: UNPROMPTED });
    await bridge.journal.log.checkpoint();
    const older = snapshot(log);
    await act(NUDGE);
    await bridge.journal.log.checkpoint();
    const head = readFileSync(join(log, 'checkpoint'), 'utf8');
    restore(older, log);
    expect((await auditLog(log)).ok).toBe(true);
    for (const result of [await as.viewer('audit'), await as.viewer('audit')]) {
      expect(result).toMatchObject({ ok: false, records: storedLines(log).length, checkpoint: head });
      expect(codesOf(result)).toEqual(['integrity.live', 'integrity.rollback']);
    }
  });

  it('and a folder that is gone is a finding, not an error', async () => {
    const { as, log } = await serving({ bridge: UNPROMPTED });
    rmSync(log, { recursive: true });
    const result = await as.viewer('audit');
    expect([result.ok, result.records, codesOf(result)]).toEqual([false, 0, ['integrity.live']]);
  });
});
