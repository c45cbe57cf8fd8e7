// Measures each speed target beside its peer. docs/validation.md gives the method: npm run bench -- --help
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { build } from 'tsdown';
import { wholeNumber } from '../../../src/cli/options.ts';
import { repoRoot } from '../../support/files.ts';
import { markdownTable } from './table.ts';

/** Each is a file here, and runs in a process of its own. */
const ROWS = ['decision', 'map', 'route', 'stop', 'twin', 'audit', 'restart'];
/** Files that a row starts as further processes. */
const HELPERS = ['stop-load'];

const program = new Command('npm run bench --')
  .description('Measure the speed targets. Exits 1 on a miss or a failure.')
  .addArgument(new Argument('[rows...]', 'the rows to run; default: all').choices(ROWS))
  .option('--quick', 'small sizes, for development')
  .option(
    '--records <n>',
    'the size of the long log (default: 1000000 for audit, 2000000 for restart; 100000 with --quick)',
    wholeNumber(10_000),
  )
  .option('--cpu', 'time by the processor, not the clock, for a busy machine; a stop is always by the clock')
  .option('--json', 'print one JSON document')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();
const options = program.opts();
const chosen = ROWS.filter((row) => program.args.length === 0 || program.args.includes(row));

/** The product as it is installed, and the rows likewise: tsx would slow every closure down by naming it. */
async function bundle(outDir) {
  const quietly = { cwd: repoRoot, dts: false, logLevel: 'error' };
  await build({ ...quietly, clean: false });
  const entry = Object.fromEntries([...chosen, ...HELPERS].map((name) => [name, `test/bench/speed/${name}.ts`]));
  await build({ ...quietly, config: false, entry, outDir, platform: 'node', deps: { neverBundle: [/^@dimforge/] } });
}

async function run(row, bundles) {
  const home = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
  const env = { ...process.env, PICKBRIDGE_HOME: home };
  const results = [];
  try {
    const child = fork(join(bundles, `${row}.mjs`), [JSON.stringify(options)], {
      env,
      execArgv: [],
      stdio: ['ignore', 2, 2, 'ipc'],
    });
    child.on('message', (result) => results.push({ row, ...result }));
    const [code] = await once(child, 'close');
    if (code !== 0) results.push({ row, work: row, result: 'FAILED', why: 'its error is on standard error' });
    return results;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

// Ctrl-C reaches the row's process too. This one stays to remove the files.
let isInterrupted = false;
process.on('SIGINT', () => {
  isInterrupted = true;
});

const machine = {
  processor: cpus()[0]?.model.trim(),
  cores: availableParallelism(),
  node: process.version,
  loadAtStart: Number(loadavg()[0].toFixed(1)),
};
const results = [];
// Two levels below the checkout, like the sources that find its files from their own place.
const bundles = mkdtempSync(join(repoRoot, 'node_modules', '.pickbridge-bench-'));
try {
  await bundle(bundles);
  for (const row of chosen) {
    if (isInterrupted) break;
    const start = performance.now();
    process.stderr.write(`${row}… `);
    results.push(...(await run(row, bundles)));
    console.error(`${((performance.now() - start) / 1000).toFixed(0)} s`);
  }
} finally {
  rmSync(bundles, { recursive: true, force: true });
}

const sizes = options.quick ? 'quick' : 'full';
const clock = options.cpu ? 'CPU' : 'wall';
if (options.json) {
  console.log(JSON.stringify({ machine, sizes, clock, results }, undefined, 2));
} else {
  const { processor, cores, node, loadAtStart } = machine;
  console.log(`\n${cores} cores of ${processor}, Node ${node}, ${sizes} sizes, ${clock} time.`);
  console.log(`The load average was ${loadAtStart} at the start.\n\n${markdownTable(results)}`);
}
process.exitCode = Number(isInterrupted || results.some(({ result }) => result === 'MISS' || result === 'FAILED'));
