// Reads, reports and exports a long log: npx tsx test/bench/report.bench.ts [records]
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exportLog } from '../../src/audit/report/export/export.ts';
import { readLog } from '../../src/audit/report/reading.ts';
import { writeReport } from '../../src/cli/report.ts';
import { altered, linesOf, repeated, writeDay } from '../report/support.ts';

const home = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
process.env.PICKBRIDGE_HOME = home;
try {
  const day = await writeDay(join(home, 'day'));
  const lines = linesOf(day).slice(1);
  const rounds = Math.ceil(Number(process.argv[2] ?? 200_000) / lines.length);
  const log = altered(day, join(home, 'long'), ([run]) => [run]);
  const segment = join(log, '000000000000.jsonl');
  for (const line of repeated(lines, rounds)) appendFileSync(segment, `${line}\n`);
  const audit = { ok: true, records: 1 + rounds * lines.length, findings: [], notes: [], checked: [], signedBy: null };
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  console.log(`${audit.records} records, ${megabytes(statSync(segment).size)}`);

  const to = join(home, 'out');
  const jobs = {
    summary: () => readLog(log, audit, { filter: {} }),
    html: () => writeReport(log, audit, { filter: {} }, to),
    csv: () => exportLog(log, { what: 'csv', filter: {}, to }),
    mcap: () => exportLog(log, { what: 'mcap', filter: {}, to }),
  };
  for (const [name, job] of Object.entries(jobs)) {
    const before = process.cpuUsage();
    await job();
    const { user, system } = process.cpuUsage(before);
    const size = megabytes(statSync(to, { throwIfNoEntry: false })?.size ?? 0);
    const peak = megabytes(1024 * process.resourceUsage().maxRSS);
    console.log(`${name}: ${((user + system) / 1e6).toFixed(1)} s of CPU, ${size} written, peak memory so far ${peak}`);
  }
} finally {
  rmSync(home, { recursive: true });
}
