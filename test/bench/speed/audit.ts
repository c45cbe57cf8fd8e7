// Whole processes of the built CLI on a long log, beside sha256sum and jq on the same files.
import { spawnSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packagedFile } from '../../../adapters/package.ts';
import { listSegments } from '../../../src/log/folder.ts';
import { writeLongLog } from '../../audit/long-log.ts';
import { key } from '../../log/support.ts';
import { scratchDir } from '../../support/files.ts';
import { count, figure, median, options, report, sized, skip } from './row.ts';

const RECORDS = options.records ?? sized(1_000_000, 100_000);
/** Two runs of one audit differ by up to a tenth in memory, as the collector's timing does. */
const TARGET = { overSha256sum: 1.5, overJq: 1, megabytes: 200, growth: 1.1 };
/** A shorter audit ends before its heap has reached its working size. */
const SETTLED_RECORDS = 100_000;
const SHORT_RUNS = 3;
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

function run(...command) {
  const script = 'TIMEFORMAT="time %R %U %S"; time "$@" > /dev/null';
  const env = { ...process.env, LC_ALL: 'C' };
  const { status, stderr } = spawnSync('bash', ['-c', script, 'bash', ...command], { encoding: 'utf8', env });
  if (status !== 0) throw new Error(`${command.join(' ')} exited with ${status}: ${stderr}`);
  const [wall, user, system] = /time (\S+) (\S+) (\S+)/.exec(stderr).slice(1).map(Number);
  const peaks = [...stderr.matchAll(/peak (\d+)/g)].map(([, kibibytes]) => (Number(kibibytes) * 1024) / 1e6);
  return { seconds: options.cpu ? user + system : wall, cpuSeconds: user + system, megabytes: Math.max(...peaks) };
}

const has = (program) => spawnSync(program, ['--version']).status === 0;

function audit(dir, ...flags) {
  const cli = packagedFile('dist', 'cli.js');
  return run(process.execPath, '--import', PRINT_PEAK, cli, 'audit', dir, '--key', key.verifier.text, ...flags);
}

function medianRun(once) {
  const runs = Array.from({ length: SHORT_RUNS }, once);
  const middle = median(runs.map(({ seconds }) => seconds));
  return runs.find(({ seconds }) => seconds === middle);
}

function compare(work, { seconds, cpuSeconds }, name, peer, target, most) {
  if (!peer) return skip(work, `${figure(seconds)} s, but ${name} is not installed`);
  report({
    work,
    measured: `${figure(seconds)} s, ${figure(seconds / peer.seconds)}×; ${figure(cpuSeconds)} s of CPU`,
    peer: `${name}: ${figure(peer.seconds)} s`,
    target,
    isMet: seconds <= most * peer.seconds,
    figures: { seconds, cpuSeconds, peerSeconds: peer.seconds },
  });
}

const tenth = await writeLongLog(scratchDir(), RECORDS / 10);
const peakAtTenth = audit(tenth.dir).megabytes;
rmSync(tenth.dir, { recursive: true });

const { dir, records } = await writeLongLog(scratchDir(), RECORDS);
const segments = listSegments(dir).map((name) => join(dir, name));
const bytes = segments.reduce((sum, path) => sum + statSync(path).size, 0);
const size = `${count(records)} records, ${figure(bytes / 1e6)} MB`;

const hashing = has('sha256sum') && medianRun(() => run('sha256sum', ...segments));
const integrity = medianRun(() => audit(dir, '--integrity-only'));
const { overSha256sum } = TARGET;
compare(
  `\`audit --integrity-only\`, ${size}`,
  integrity,
  '`sha256sum`',
  hashing,
  `At most ${overSha256sum}×`,
  overSha256sum,
);

const jq = has('jq') && run('jq', '-c', '.', ...segments);
const full = audit(dir);
compare('A full `audit` of that log', full, '`jq -c .`', jq, 'Faster', TARGET.overJq);
const mayGrow = RECORDS / 10 < SETTLED_RECORDS;
report({
  work: 'Its peak memory',
  measured: `${figure(full.megabytes)} MB`,
  peer: `At a tenth of the size: ${figure(peakAtTenth)} MB`,
  target: `Under ${TARGET.megabytes} MB${mayGrow ? '' : ', and no more than at a tenth, to within 10%'}`,
  isMet: full.megabytes < TARGET.megabytes && (mayGrow || full.megabytes <= TARGET.growth * peakAtTenth),
  figures: { megabytes: full.megabytes, megabytesAtTenth: peakAtTenth, records },
});
