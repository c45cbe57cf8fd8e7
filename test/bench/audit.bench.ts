import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listSegments } from '../../src/log/folder.ts';
import { generateSigningKey } from '../../src/log/keys.ts';
import { openLog } from '../../src/log/writer.ts';
import { repoRoot } from '../support/files.ts';

// Usage: tsx test/bench/audit.bench.ts [RECORDS]

const RECORDS = Number(process.argv[2] ?? 1_000_000);
const LINE_BYTES = 680;
const TARGET_RATIO = 2.5;
const TARGET_MB = 200;

/** Shaped like a decision, since the cost of skimming and parsing depends on the content. */
function decision(index) {
  const path = Array.from({ length: 10 }, (_, point) => [((index * 37 + point) % 20_000) / 1000, point + 0.125]);
  return {
    type: 'decision',
    proposal: index,
    verdict: 'allow',
    operator: 'operator',
    action: { type: 'navigate', path, speed: 0.5 },
    limits: { maxSpeed: 1.2, maxForce: { probe: 40, grip: 80, lift: 150 }, clearance: 0.1 },
    closest: { subject: 'rack-a', distance: 0.412 },
    violations: [],
    reason: '',
  };
}

async function writeLog(dir, key) {
  const writer = await openLog(dir, { key, trustedKeys: [] });
  const envelopeBytes = JSON.stringify({ seq: RECORDS - 1, time: new Date(), prev: '0'.repeat(64) }).length;
  const filler = 'the path is free of people and of obstacles; '.repeat(20);
  writer.append({ type: 'run', format: 1, key: writer.verifierKey });
  for (let index = 1; index < RECORDS - 1; index++) {
    const body = decision(index);
    body.reason = filler.slice(0, LINE_BYTES - envelopeBytes - JSON.stringify(body).length);
    writer.append(body);
    if (index % 1000 === 0) await writer.sync();
  }
  writer.append({ type: 'close' });
  await writer.close();
}

/** Runs a whole process, start-up included. CPU time is given too, since it suffers less from a busy machine. */
function timed(...command) {
  const script = 'TIMEFORMAT="time %R %U %S"; time "$@"';
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script, 'bash', ...command], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stdout}${stderr}`);
  const [wall, user, system] = /time (\S+) (\S+) (\S+)/.exec(stderr).slice(1).map(Number);
  return { wall, cpu: user + system, megabytes: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1000 };
}

const dir = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
try {
  const key = generateSigningKey();
  await writeLog(dir, key);
  const segments = listSegments(dir).map((name) => join(dir, name));
  const peer = timed('sha256sum', ...segments);
  // Some builds of sha256sum use the processor's SHA instructions and some do not. OpenSSL shows what those give.
  const fastPeer = spawnSync('openssl', ['version']).status === 0 && timed('openssl', 'dgst', '-sha256', ...segments);
  const peak = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';
  const cli = [
    process.execPath,
    '--import',
    peak,
    '--import',
    import.meta.resolve('tsx'),
    join(repoRoot, 'src/cli/main.ts'),
  ];
  const ours = timed(...cli, 'audit', dir, '--integrity-only', '--key', key.verifier.text);

  const seconds = ({ wall, cpu }) => `${wall.toFixed(2)} s (${cpu.toFixed(2)} s of CPU)`;
  const against = (value, target) => `target ${target}: ${value <= target ? 'met' : 'MISSED'}`;
  const ratio = ours.wall / peer.wall;
  console.log(`${RECORDS} records of ${LINE_BYTES} bytes`);
  console.log(`sha256sum               ${seconds(peer)}`);
  if (fastPeer) console.log(`openssl dgst -sha256    ${seconds(fastPeer)}`);
  console.log(`audit --integrity-only  ${seconds(ours)}`);
  console.log(`ratio                   ${ratio.toFixed(2)}, ${against(ratio, TARGET_RATIO)}`);
  console.log(`peak memory             ${ours.megabytes.toFixed(0)} MB, ${against(ours.megabytes, TARGET_MB)}`);
} finally {
  rmSync(dir, { recursive: true, force: true });
}
