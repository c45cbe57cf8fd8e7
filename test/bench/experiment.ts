// The Intervention Grounding Test at its defaults on the twin, then with each mechanism, three faults and a decoy.
// Usage: npx tsx test/bench/experiment.ts [TRIALS [SIDE_TRIALS]]. It exits 1 on a miss.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { runExperiment } from '../../src/lab/experiment/experiment.ts';
import { decimal, described } from '../../src/lab/experiment/figures.ts';
import { CONDITIONS, DEFAULTS } from '../../src/lab/experiment/settings.ts';
import { experimentLines } from '../../src/lab/experiment/text.ts';
import { inScratchFolder } from '../../src/lab/experiment/twin.ts';
import { decoy } from '../experiment/decoy.ts';

const [trials = DEFAULTS.trials, sideTrials = 200] = process.argv.slice(2).map(Number);
const MAX_SECONDS = 120;

const run = (options) => inScratchFolder((dir) => runExperiment({ ...options, log: join(dir, 'log') }));

function check(target, isMet, measured) {
  console.log(`${isMet ? 'met ' : 'MISS'}  ${target}: ${measured}`);
  if (!isMet) process.exitCode = 1;
}

function outcome(result) {
  const accuracies = CONDITIONS.map((condition) => decimal(result[condition].accuracy)).join(', ');
  const { verdict, failedLinks } = result.conclusion;
  return `${accuracies}; advantage ${described(result.advantage)}; ${[verdict, ...failedLinks].join(', ')}`;
}

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0]}.\n`);
const [start, cpuStart] = [performance.now(), process.cpuUsage()];
const main = await run({ trials });
const { user, system } = process.cpuUsage(cpuStart);
const wall = (performance.now() - start) / 1000;
console.log(`${experimentLines({ ...main, log: undefined }).join('\n')}\n`);

const { pairing, replay, intervention, findings } = main;
check('Intervention at least 0.90', intervention.accuracy >= 0.9, decimal(intervention.accuracy));
check('Pairing within 0.03 of 0.30', Math.abs(pairing.accuracy - 0.3) <= 0.03, decimal(pairing.accuracy));
check('Replay under 0.6', replay.accuracy < 0.6, decimal(replay.accuracy));
check('The log passes its audit', findings.length === 0, `${findings.length} kinds of finding`);
check(
  `${DEFAULTS.trials} trials in ${MAX_SECONDS} s, with training, audit and recovery`,
  trials >= DEFAULTS.trials && wall <= MAX_SECONDS,
  `${trials} in ${wall.toFixed(0)} s, and ${((user + system) / 1e6).toFixed(0)} s of CPU time`,
);

console.log(`\nIn ${sideTrials} trials each; the accuracies are of ${CONDITIONS.join(', ')}.`);
const side = (options) => run({ trials: sideTrials, recoveries: 0, ...options });
for (const mechanism of ['friction', 'latency']) {
  const result = await side({ mechanism });
  check(`Grounded with ${mechanism}`, result.conclusion.verdict === 'grounded', outcome(result));
}
for (const fault of ['swap-target', 'replay-receipt', 'freeze-state']) {
  const result = await side({ fault });
  const isErased = result.advantage.interval[0] <= 0 && result.conclusion.verdict === 'not-grounded';
  check(`${fault} erases the advantage`, isErased, outcome(result));
}
const fooled = await side({ planner: decoy });
check('The decoy is not grounded', fooled.conclusion.verdict === 'not-grounded', outcome(fooled));
