// How a real model does on seeded tasks in the demo warehouse, and what the twin's referee saw meanwhile.
// Usage: npx tsx test/bench/model.bench.ts --planner model --model NAME --base-url URL [--tasks N] [--seed S]
// The run in docs/validation.md, on one thread. That model's own chat template has no tools, so it is given ours:
//   llama-server -m smol.gguf --host 127.0.0.1 --port 18431 -t 1 -tb 1 -np 1 -c 4096 -fa off --seed 1 --temp 0 \
//     --chat-template-file test/bench/model-template.jinja
//   npx tsx test/bench/model.bench.ts --planner model --model SmolLM2-1.7B-Instruct --tasks 10 --seed 101 \
//     --base-url http://127.0.0.1:18431/v1 --model-steps 12 --model-reply-tokens 120 --model-timeout 400 \
//     --model-context 8192 --model-images off
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import seedrandom from 'seedrandom';
import { loadSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { narrate } from '../../src/cli/narrate.ts';
import { wholeNumber } from '../../src/cli/options.ts';
import { note, say } from '../../src/cli/output.ts';
import { addPlannerOptions, plannerFor } from '../../src/cli/planner-options.ts';

/** Cartons of the demo that can be moved, so that a miss is the planner's. */
const CARTONS = ['C-101', 'C-104', 'C-111', 'C-113', 'C-116', 'C-119', 'C-121', 'C-124', 'C-127'];
const BAYS = ['bay-2', 'bay-3', 'bay-4'];

const flags = addPlannerOptions(new Command())
  .option('--tasks <n>', 'how many', wholeNumber(1), 5)
  .option('--seed <n>', "the first task's seed", wholeNumber(0), 1)
  .option('--verbose', 'show each step')
  .parse()
  .opts();

const planner = await plannerFor(flags);
const home = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
process.env.PICKBRIDGE_HOME = home;
const total = { verified: 0, allow: 0, deny: 0, escalate: 0, violations: 0 };

function count(record) {
  if (record.type === 'decision') total[record.verdict] += 1;
  if (flags.verbose) narrate(record).forEach(note);
}

try {
  for (let seed = flags.seed; seed < flags.seed + flags.tasks; seed++) {
    const random = seedrandom(`model-${seed}`);
    const [carton, bay] = [CARTONS, BAYS].map((names) => names[Math.floor(random() * names.length)]);
    const bridge = await openBridge({ site: loadSite(), seed, onRecord: count });
    const { outcome, reason } = await bridge.run({ carton, bay }, { name: 'bench', role: 'operator' }, { planner });
    total.verified += Number(outcome === 'verified');
    total.violations += bridge.truth().violations.length;
    await bridge.close();
    say(`seed ${seed}, ${carton} to ${bay}: ${outcome}: ${reason}`);
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
say(`${planner.name}: ${total.verified} of ${flags.tasks} tasks verified`);
say(`proposals: ${total.allow} allowed, ${total.deny} denied, ${total.escalate} escalated`);
say(`referee's violations: ${total.violations}`);
