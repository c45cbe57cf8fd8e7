// How long lint takes on a full warehouse, and how often it agrees with the planner: npx tsx test/bench/lint.bench.ts
import { parseSite } from '../../adapters/files/site.ts';
import { lintSite } from '../../src/audit/lint/lint.ts';
import { clutteredSite, verdictsOn } from '../lint/random-sites.ts';
import { box } from '../report/support.ts';

const RACKS = 10;
const SITES = Number(process.argv[2] ?? 100);

function warehouse(aisle) {
  const rows = Array.from({ length: RACKS }, (_, row) => aisle + row * (aisle + 1));
  return parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [45, RACKS * (aisle + 1) + aisle],
    ],
    obstacles: rows.map((y, row) => ({ id: `rack-${row}`, polygon: box(8, y, 40, y + 1) })),
    bays: [2, 5, 8, 11].map((y) => ({ id: `bay-${y}`, pose: [2, y, 0] })),
    robots: [{ id: 'picker', pose: [5, 3, 0] }],
    cartons: rows.flatMap((y, row) =>
      Array.from({ length: 50 }, (_, place) => ({
        id: `C-${row}-${place}`,
        pose: [9 + 0.6 * place, place % 2 ? y - 0.2 : y + 1.2, 0],
        mass: 5,
      })),
    ),
  });
}

for (const aisle of [3, 2, 1.4]) {
  const loaded = warehouse(aisle);
  const before = process.cpuUsage();
  const { findings } = lintSite(loaded);
  const { user, system } = process.cpuUsage(before);
  console.log(
    `500 cartons, aisles of ${aisle} m: ${((user + system) / 1e6).toFixed(1)} s of CPU, ${findings.length} findings`,
  );
}

const verdicts = [];
for (let seed = 0; seed < SITES; seed += 1) {
  for (const verdict of await verdictsOn(clutteredSite(seed))) verdicts.push({ seed, ...verdict });
}
const differing = verdicts.filter(({ lint, planner }) => lint !== planner);
const passed = verdicts.filter(({ lint }) => lint).length;
console.log(
  `${verdicts.length} cartons on ${SITES} sites, ${passed} passed by lint; the planner differs on ${differing.length}`,
);
for (const verdict of differing) console.log(JSON.stringify(verdict));
