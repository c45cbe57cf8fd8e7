// npx tsx test/bench/people-bytes.bench.ts [CHECKOUT]: the log's bytes for a pick among people, of this checkout or another.
import './home.ts';
import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { repoRoot, scratchDir } from '../support/files.ts';

const { loadSite, openBridge } = await import(join(resolve(process.argv[2] ?? repoRoot), 'src/index.ts'));
const CARTONS = ['C-101', 'C-104', 'C-111', 'C-113', 'C-116', 'C-119', 'C-121', 'C-124', 'C-127'];
const OPERATOR = { name: 'bench', role: 'operator' };

const log = scratchDir();
let [verified, incidents] = [0, 0];
const bridge = await openBridge({
  site: loadSite(),
  log,
  seed: 77,
  onRecord: ({ type }) => type === 'incident' && incidents++,
});
for (const carton of CARTONS) {
  if ((await bridge.run({ carton, bay: 'bay-3' }, OPERATOR)).outcome !== 'verified') continue;
  verified += 1;
  await bridge.collect(carton, OPERATOR);
}
await bridge.close();
const bytes = readdirSync(log).reduce(
  (sum, name) => sum + (name.endsWith('.jsonl') ? statSync(join(log, name)).size : 0),
  0,
);
console.log(`${verified} picks, ${incidents} incidents, ${Math.round(bytes / verified)} bytes a pick`);
