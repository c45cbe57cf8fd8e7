// Does a stop hold, does nothing start late, and is each carton delivered once, whatever befalls a shift?
//   npx tsx test/bench/stops.bench.ts [RUNS] [FIRST_SEED]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chaosRun } from '../server/chaos.ts';

const [runs = 1000, first = 1] = process.argv.slice(2).map(Number);
const totals = { runs, 'runs with faults': 0 };
for (let seed = first; seed < first + runs; seed += 1) {
  const folder = mkdtempSync(join(tmpdir(), 'stops-'));
  const { faults, counts, log } = await chaosRun(seed, folder);
  for (const [what, times] of Object.entries(counts)) totals[what] = (totals[what] ?? 0) + times;
  totals['runs with faults'] += Number(faults.length > 0);
  if (faults.length > 0) console.log(`seed ${seed}, log ${log}:\n  ${faults.join('\n  ')}`);
  else rmSync(folder, { recursive: true });
}
console.table(totals);
process.exitCode = Number(totals['runs with faults'] > 0);
