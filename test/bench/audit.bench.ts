import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listSegments } from '../../src/log/folder.ts';
import { withBundledCli } from '../audit/bundle.ts';
import { writeLongLog } from '../audit/long-log.ts';
import { key } from '../log/support.ts';

// Usage: tsx test/bench/audit.bench.ts [RECORDS]

const RECORDS = Number(process.argv[2] ?? 1_000_000);
const TARGET = { overSha256sum: 2.5, overJq: 1, megabytes: 200 };
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** Runs a whole process, start-up included. CPU time is given too, since it suffers less from a busy machine. */
function timed(...command) {
  const script = 'TIMEFORMAT="time %R %U %S"; time "$@"';
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script, 'bash', ...command], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stdout}${stderr}`);
  const [wall, user, system] = /time (\S+) (\S+) (\S+)/.exec(stderr).slice(1).map(Number);
  return { wall, cpu: user + system, megabytes: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1000 };
}

const has = (program, flag) => spawnSync(program, [flag]).status === 0;
const against = (value, target) => `target ${target}: ${value <= target ? 'met' : 'MISSED'}`;

function row(name, result) {
  const { wall, cpu, megabytes } = result;
  const memory = megabytes ? `, ${megabytes.toFixed(0)} MB, ${against(megabytes, TARGET.megabytes)}` : '';
  console.log(`${name.padEnd(24)}${wall.toFixed(2)} s (${cpu.toFixed(2)} s of CPU)${memory}`);
  return result;
}

function ratio(ours, peer, target) {
  const [wall, cpu] = [ours.wall / peer.wall, ours.cpu / peer.cpu];
  console.log(`${'  ratio'.padEnd(24)}${wall.toFixed(2)} (${cpu.toFixed(2)} by CPU), ${against(wall, target)}`);
}

const folder = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
try {
  const { dir, records } = await writeLongLog(folder, RECORDS);
  const segments = listSegments(dir).map((name) => join(dir, name));
  const bytes = segments.reduce((sum, path) => sum + statSync(path).size, 0);
  console.log(`${records} records of ${Math.round(bytes / records)} bytes on average`);
  await withBundledCli((cli) => {
    const audit = [process.execPath, '--import', PRINT_PEAK, cli, 'audit', dir, '--key', key.verifier.text];
    // Some builds of sha256sum use the processor's SHA instructions and some do not. OpenSSL shows what those give.
    if (has('openssl', 'version')) row('openssl dgst -sha256', timed('openssl', 'dgst', '-sha256', ...segments));
    const hashing = row('sha256sum', timed('sha256sum', ...segments));
    ratio(row('audit --integrity-only', timed(...audit, '--integrity-only')), hashing, TARGET.overSha256sum);

    const quietJq = ['bash', '-c', 'jq -c . "$@" > /dev/null', 'bash'];
    const jq = has('jq', '--version') && row('jq -c .', timed(...quietJq, ...segments));
    const full = row('audit', timed(...audit));
    if (jq) ratio(full, jq, TARGET.overJq);
  });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
