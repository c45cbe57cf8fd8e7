import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { workerFor } from '../../src/audit/second-thread.ts';
import { Findings } from '../../src/log/findings.ts';
import * as log from '../log/support.ts';
import { repoRoot } from '../support/files.ts';
import { ann, audit, codesOf, forge, session, set, tiny } from './support.ts';

let worker, honest;

beforeAll(async () => {
  honest = await session(async (bridge, propose) => {
    for (const action of ['tooFast', 'pick', 'toBay', 'place']) await propose(action);
    await bridge.collect('C-1', ann);
  });
  // Inside the checkout, so that it finds its dependencies.
  const cache = join(repoRoot, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'pickbridge-'));
  const outfile = join(folder, 'worker.mjs');
  const entryPoints = [join(repoRoot, 'src/audit/worker.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
  worker = pathToFileURL(outfile);
  return () => rmSync(folder, { recursive: true });
});

/** The result on two threads, which must be that on one, but for the order of the findings on one record. */
async function onTwoThreads(dir, options = {}) {
  const inOrder = (result) => ({ ...result, findings: result.findings.map((each) => JSON.stringify(each)).sort() });
  const result = await audit(dir, { ...options, worker });
  expect(inOrder(result)).toEqual(inOrder(await audit(dir, options)));
  return result;
}

test('an honest log passes, and another policy is answered', async () => {
  const { policy } = tiny({ policy: { maxSpeed: 0.5 } }).site;
  expect(await onTwoThreads(honest, { policy })).toMatchObject({ ok: true, policy: { decisions: 4, changed: 1 } });
});

test('each thread finds its lies, in a log of more blocks than may wait', async () => {
  const { dir } = forge(honest, ({ records, nth }) => {
    for (const record of records) record.padding = ' '.repeat(100_000);
    set(nth('collected'), { carton: 'C-9' });
    set(nth('permit', -1).terms, { finishBy: 1e6 });
  });
  expect(codesOf(await onTwoThreads(dir))).toEqual(['authority.terms', 'custody.unknown']);
});

test.each([
  ['a record that does not fit the format', 'authority.format', ({ nth }) => set(nth('twin'), { snapshot: 1 })],
  ['a state that cannot be rebuilt', 'authority.unchecked', ({ nth }) => set(nth('run'), { robot: 'nobody' })],
])('%s is reported once, though both threads meet it', async (_, code, edit) => {
  expect((await onTwoThreads(forge(honest, edit).dir)).counts[code]).toBe(1);
});

test('neither thread judges past a gap', async () => {
  const dir = log.restore(log.snapshot(honest));
  log.editLines(dir, (lines) => lines.splice(4, 1, 'no record'));
  expect(codesOf(await onTwoThreads(dir))).toEqual(['integrity.malformed']);
});

test.each([
  ['cannot start', () => new URL('absent.mjs', worker)],
  ['ends without an answer', () => new URL('data:text/javascript,')],
])('a log does not pass if the second thread %s', async (_, file) => {
  expect(codesOf(await audit(honest, { worker: file() }))).toEqual(['authority.unchecked', 'grounding.unchecked']);
});

test('the sources have no built worker beside them, and audit on one thread', () => {
  expect(workerFor(honest)).toBeUndefined();
});

test("what the other thread left unlisted is counted with this one's", () => {
  const [own, other] = [new Findings(), new Findings()];
  for (let seq = 0; seq < 130; seq++) {
    other.add('authority.verdict', seq, 'wrong');
    other.note('said');
  }
  own.add('authority.verdict', 0, 'wrong');
  own.absorb(other.contents());
  expect([own.list().length, own.tally()]).toEqual([100, { 'authority.verdict': 131 }]);
  expect(own.notes().slice(100)).toEqual([
    '30 more notes are not listed.',
    '31 more findings of authority.verdict are not listed.',
  ]);
});
