// npx tsx test/bench/soak.ts [LINES] [SEED] [LOG FOLDER]: a long shift on the twin. It exits 1 unless all held.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { sharedPath } from '../support/files.ts';
import { soak } from './soak-shift.ts';

const SAMPLES = 10;
const MEGABYTE = 1024 * 1024;
/** Each pick keeps its result until the shift ends, and the first ones also fill caches and compile code. */
const MAX_HEAP_PER_PICK = 4096;

const [lines = 1000, seed = 1] = process.argv.slice(2, 4).map(Number);
const scratch = mkdtempSync(join(tmpdir(), 'pickbridge-soak-'));
process.env.PICKBRIDGE_HOME ??= scratch;
setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const cpuSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const samples = [];

function onPick({ result, done, tally }) {
  if (result.outcome !== 'verified') console.log(`line ${result.line}: ${result.outcome}: ${result.reason}`);
  if (done % Math.ceil(tally.picks / SAMPLES) !== 0 && done !== tally.picks) return;
  collectGarbage();
  const { heapUsed, rss } = process.memoryUsage();
  samples.push({ done, heapUsed, cpu: cpuSeconds() });
  const memory = `heap ${(heapUsed / MEGABYTE).toFixed(1)} MB, RSS ${(rss / MEGABYTE).toFixed(0)} MB`;
  console.log(`${done} of ${tally.picks} picks: ${memory}, ${cpuSeconds().toFixed(0)} s of CPU`);
}

try {
  const bytes = readFileSync(sharedPath('data', 'pick-list', 'df_lines.csv'));
  const found = await soak(bytes, { lines, seed, log: process.argv[4] ?? join(scratch, 'log'), onPick });
  const { shift, violations, discrepancies, audit } = found;
  const [half, last] = [samples[Math.floor((samples.length - 1) / 2)], samples.at(-1)];
  const growth = (last.heapUsed - half.heapUsed) / Math.max(1, last.done - half.done);
  console.log(`${found.lines} lines, ${shift.picks} picks:`, shift.outcomes, shift.halted ?? '');
  console.log(`${(shift.seconds / 3600).toFixed(1)} h simulated, ${shift.picksPerHour.toFixed(1)} picks per hour`);
  console.log(`${(shift.seconds / last.cpu).toFixed(0)} times real time, by CPU time`);
  console.log(`${found.fullBays} full bays collected, ${found.holdsForPeople} holds for people`);
  console.log(
    'Cartons passed over:',
    shift.tasks.flatMap(({ passedOver = [] }) => passedOver),
  );
  console.log('Violations:', violations);
  console.log('Discrepancies:', discrepancies);
  console.log(`Heap growth over the second half: ${growth.toFixed(0)} bytes a pick (at most ${MAX_HEAP_PER_PICK})`);
  console.log(`Audit of ${audit.records} records, ${(found.logBytes / MEGABYTE).toFixed(0)} MB:`, audit.findings);
  const isSound = violations.length + discrepancies.length === 0 && audit.ok && !shift.halted;
  process.exitCode = isSound && growth <= MAX_HEAP_PER_PICK ? 0 : 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
