// npx tsx test/bench/encounters.bench.ts FIRST_SEED COUNT: the logged nearest approach against the twin's truth.
import { encounter } from '../support/encounter.ts';
import { median } from './speed/row.ts';

/** A worker who has come and gone too early is passed at rest, a little farther off. That gap has no one least moment. */
const MET_WITHIN = 2;

const [first = 1, count = 200] = process.argv.slice(2).map(Number);
const errors = { met: [], 'passed at rest': [] };
for (let seed = first; errors.met.length < count; seed += 1) {
  const { logged, truth } = await encounter(seed);
  const error = { distance: Math.abs(logged.distance - truth.distance), at: Math.abs(logged.at - truth.at) };
  errors[truth.distance < MET_WITHIN ? 'met' : 'passed at rest'].push(error);
}
for (const [kind, all] of Object.entries(errors)) {
  for (const [key, bound, unit] of [
    ['distance', 0.05, 'm'],
    ['at', 0.1, 's'],
  ]) {
    const values = all.map((each) => each[key]);
    const within = values.filter((value) => value <= bound + 1e-9).length;
    const spread = `median ${median(values).toFixed(3)}, worst ${Math.max(...values).toFixed(3)}`;
    console.log(`${kind}, within ${bound} ${unit}: ${within} of ${all.length}; ${spread}`);
  }
}
