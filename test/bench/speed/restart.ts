// The built `serve` on a long log and on an empty one, and what it takes to look old records up.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import seedrandom from 'seedrandom';
import { packagedFile } from '../../../adapters/package.ts';
import { listSegments } from '../../../src/log/folder.ts';
import { verifyReceipt } from '../../../src/log/receipt.ts';
import { readSnapshot } from '../../../src/log/snapshot.ts';
import { pathOf } from '../../../src/server/client.ts';
import { writeLongLog } from '../../audit/long-log.ts';
import { key } from '../../log/support.ts';
import { scratchDir } from '../../support/files.ts';
import { count, figure, median, ms, options, report, sized } from './row.ts';

const RECORDS = options.records ?? sized(2_000_000, 100_000);
const TARGET = { overEmpty: 2, lookUpMs: 100 };
const STARTS = 5;
const LOOK_UPS = 40;
const TOKEN = 'the-token-of-the-restart-benchmark';
/** Has the server say how much processor time it has used, in milliseconds, whenever it is asked. */
const TELL_CPU =
  'data:text/javascript,process.on("message",()=>{const u=process.cpuUsage();process.send((u.user+u.system)/1e3)});process.channel.unref()';

async function serve(log) {
  const start = performance.now();
  const args = ['--import', TELL_CPU, packagedFile('dist', 'cli.js'), 'serve', '--log', log, '--port', '0', '--json'];
  const env = { ...process.env, PICKBRIDGE_TOKEN: TOKEN };
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  const closed = once(child, 'close');
  let errors = '';
  child.stderr.on('data', (text) => {
    errors += text;
  });
  const { value: said } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (!said) throw new Error(`serve did not start: ${errors}`);
  const wall = performance.now() - start;
  const cpuSoFar = async () => {
    child.send('cpu');
    return (await once(child, 'message'))[0];
  };
  const stop = async () => {
    child.kill('SIGINT');
    await closed;
  };
  return { url: JSON.parse(said).url, wall, cpu: await cpuSoFar(), cpuSoFar, stop };
}

async function timeStart(log) {
  const { wall, cpu, stop } = await serve(log);
  await stop();
  return { wall, cpu };
}

async function timeLookUps(server, what, isRight) {
  const random = seedrandom(what);
  const times = [];
  for (let turn = 0; turn < LOOK_UPS; turn++) {
    const seq = Math.floor(random() * RECORDS);
    const [cpu, start] = [await server.cpuSoFar(), performance.now()];
    const response = await fetch(`${server.url}${pathOf(what, { seq })}`, {
      headers: { authorization: `Bearer ${TOKEN}` },
    });
    const answer = await response.json();
    times.push({ wall: performance.now() - start, cpu: (await server.cpuSoFar()) - cpu });
    if (!response.ok || !isRight(answer, seq)) throw new Error(`The ${what} of ${seq} is ${JSON.stringify(answer)}`);
  }
  const of = (name) => times.map((time) => time[name]);
  const [worst, worstCpu] = [Math.max(...of('wall')), Math.max(...of('cpu'))];
  report({
    work: `An old ${what} of that log, the slowest of ${LOOK_UPS}`,
    measured: `${ms(worst)}; ${ms(worstCpu)} of CPU`,
    peer: `The median: ${ms(median(of('wall')))}; ${ms(median(of('cpu')))} of CPU`,
    target: `Under ${TARGET.lookUpMs} ms`,
    isMet: (options.cpu ? worstCpu : worst) < TARGET.lookUpMs,
    figures: { worst, worstCpu, median: median(of('wall')), medianCpu: median(of('cpu')) },
  });
}

const pem = key.privateKey.export({ type: 'pkcs8', format: 'pem' });
writeFileSync(join(process.env.PICKBRIDGE_HOME, 'signing-key.pem'), pem, { mode: 0o600 });
const { dir, records } = await writeLongLog(scratchDir(), RECORDS);
const bytes = listSegments(dir).reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
const tail = records - readSnapshot(dir, [key.verifier]).head.size;
const snapshot = readFileSync(join(dir, 'state.snapshot'));

const [empty, long] = [[], []];
for (let turn = 0; turn < STARTS; turn++) {
  empty.push(await timeStart(scratchDir()));
  // A start may have taken a snapshot, which would spare the next its tail.
  writeFileSync(join(dir, 'state.snapshot'), snapshot);
  long.push(await timeStart(dir));
}
const middle = (starts) => ({
  wall: median(starts.map(({ wall }) => wall)),
  cpu: median(starts.map(({ cpu }) => cpu)),
});
const [onEmpty, onLong] = [middle(empty), middle(long)];
const [ratio, cpuRatio] = [onLong.wall / onEmpty.wall, onLong.cpu / onEmpty.cpu];
report({
  work: `Starting \`serve\` on ${count(records)} records, ${figure(bytes / 1e6)} MB, ${count(tail)} of them after the snapshot`,
  measured: `${ms(onLong.wall)}, ${figure(ratio)}×; ${ms(onLong.cpu)} of CPU, ${figure(cpuRatio)}×`,
  peer: `On an empty log: ${ms(onEmpty.wall)}; ${ms(onEmpty.cpu)} of CPU`,
  target: `At most ${TARGET.overEmpty}×`,
  isMet: (options.cpu ? cpuRatio : ratio) <= TARGET.overEmpty,
  figures: { records, tail, snapshotBytes: snapshot.length, onEmpty, onLong },
});

const server = await serve(dir);
try {
  await timeLookUps(server, 'receipt', (receipt, seq) => receipt.records.some((record) => record.seq === seq));
  await timeLookUps(server, 'proof', (proof, seq) => verifyReceipt(proof, [key.verifier]).record?.seq === seq);
} finally {
  await server.stop();
}
