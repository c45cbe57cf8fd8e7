// npx tsx test/bench/encounters.bench.ts FIRST_SEED COUNT: the logged nearest approach against the twin's truth.
import { encounter } from '../support/encounter.ts';
import { median } from './speed/row.ts';

const [first = 1, count = 200] = process.argv.slice(2).map(Number);
const errors = [];
for (let seed = first; seed < first + count; seed += 1) {
  const { logged, truth } = await encounter(seed);
  errors.push({ distance: Math.abs(logged.distance - truth.distance), at: Math.abs(logged.at - truth.at) });
}
for (const [key, bound, unit] of [
  ['distance', 0.05, 'm'],
  ['at', 0.1, 's'],
]) {
  const values = errors.map((each) => each[key]);
  const within = values.filter((value) => value <= bound + 1e-9).length;
  console.log(
    `within ${bound} ${unit}: ${within} of ${count}; median ${median(values).toFixed(3)}, worst ${Math.max(...values).toFixed(3)}`,
  );
}
