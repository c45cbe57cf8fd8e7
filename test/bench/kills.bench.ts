import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import seedrandom from 'seedrandom';
import { killAndResume } from '../audit/kills.ts';
import buildCli from '../support/build-cli.ts';

// Usage: tsx test/bench/kills.bench.ts [KILLS]

const KILLS = Number(process.argv[2] ?? 100);

function tally(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `${count} ${name}`).join(', ');
}

const folder = mkdtempSync(join(tmpdir(), 'pickbridge-kills-'));
process.env.PICKBRIDGE_HOME = join(folder, 'home');
const removeCli = await buildCli();
try {
  const { fellAt, records } = await killAndResume(process.env.PICKBRIDGE_TEST_CLI, folder, KILLS, seedrandom('kills'));
  const outcomes = (type) => tally(records.filter((record) => record.type === type).map(({ outcome }) => outcome));
  console.log(`${fellAt.length} kills of "run" in one log of ${records.length} records`);
  console.log(`last record at the kill  ${tally(fellAt)}`);
  console.log(`actions                  ${outcomes('outcome')}`);
  console.log(`tasks                    ${outcomes('result')}`);
  console.log('No synced record was lost, no action was repeated, and "audit --resimulate" found nothing.');
  rmSync(folder, { recursive: true });
} catch (error) {
  console.error(`The log is kept in ${folder}`);
  throw error;
} finally {
  removeCli();
}
