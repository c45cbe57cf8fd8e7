import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { TWIN_FAULTS } from '../../adapters/twin/fault-names.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { examineAll, orderAgain, STRONG_PROBES, scored, seededCartons } from '../grounding/cartons.ts';

// Usage: tsx test/bench/grounding.bench.ts [--cartons 1000] [--seed 1] [ROW ...]
// docs/validation.md gives the method and the figures.

const options = { cartons: { type: 'string', default: '1000' }, seed: { type: 'string', default: '1' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const seed = Number(values.seed);
const cartons = seededCartons(Number(values.cartons), seed);
const home = mkdtempSync(join(tmpdir(), 'pickbridge-grounding-'));
process.env.PICKBRIDGE_HOME = home;

const ROWS = {
  chosen: { strategy: 'probes', maxForce: STRONG_PROBES },
  never: { strategy: 'never', maxForce: STRONG_PROBES },
  every: { strategy: 'every', maxForce: STRONG_PROBES },
  gentle: { strategy: 'probes' },
  orders: { strategy: 'order', again: orderAgain },
};
const isWanted = (name) => positionals.length === 0 || positionals.includes(name);

async function run(name, some, settings) {
  const log = join(home, name);
  const { results, violations } = await examineAll(some, { ...settings, seed, log });
  const { findings } = await auditLog(log);
  rmSync(log, { recursive: true });
  return { results, violations: violations.length, findings: [...new Set(findings.map(({ code }) => code))] };
}

for (const [name, settings] of Object.entries(ROWS).filter(([name]) => isWanted(name))) {
  const { results, ...checks } = await run(name, cartons, settings);
  const figures = Object.entries(scored(results, settings.strategy)).map(([key, value]) => [key, +value.toFixed(3)]);
  const seconds = results.flatMap(({ second, isMovable }) => (second && !isMovable ? [second] : []));
  const again = seconds.length > 0 && {
    secondOrders: seconds.length,
    secondPicks: seconds.reduce((sum, { picks }) => sum + picks, 0),
    wronglyKnownFixed: results.filter(({ second, isMovable }) => second && isMovable).length,
    retired: seconds.filter(({ isRetired }) => isRetired).length,
  };
  console.log(name, JSON.stringify({ ...Object.fromEntries(figures), ...again, ...checks }));
}

for (const fault of isWanted('faults') ? [undefined, ...TWIN_FAULTS] : []) {
  // Without misread probes, so that whatever is falsely verified is the fault's doing.
  const { results, ...checks } = await run(fault ?? 'clean', cartons.slice(0, 50), {
    strategy: 'delivery',
    fault,
    misread: 0,
  });
  const count = (isSo) => results.reduce((sum, result) => sum + Number(isSo(result)), 0);
  const figures = {
    orders: results.length,
    delivered: count(({ outcome }) => outcome === 'verified'),
    calledBolted: count(({ reason, belief }) => /bolt/.test(reason) || belief.isKnownFixed),
    falselyVerified: count(({ falselyVerified }) => falselyVerified),
  };
  console.log(fault ?? 'no fault', JSON.stringify({ ...figures, ...checks }));
}
rmSync(home, { recursive: true });
